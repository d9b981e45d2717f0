package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/batchyard/batchyard/internal/decode"
)

const (
	// connectTimeout keeps an outage's 503 quick. It applies to each host of the URL.
	connectTimeout = 3 * time.Second
	// pingTimeout bounds the pool's test of an idle connection, so that a caller
	// gets past those to a server that has vanished without closing them.
	pingTimeout = time.Second
	// The worker has its own connections, so that a flood of requests cannot cost it the lease.
	requestConnections = 10
	workerConnections  = 8
)

// A settingsError means that the URL, or a file that a connection needs, could not
// be read. Once the store is open that is an outage: the file may be in mid-rotation.
type settingsError struct{ cause error }

func (e *settingsError) Error() string { return e.cause.Error() }
func (e *settingsError) Unwrap() error { return e.cause }

// poolConfig gives the settings of the requests' pool.
func poolConfig(options Options) (*pgxpool.Config, error) {
	config, err := readSettings(options)
	if err != nil {
		return nil, err
	}
	if !strings.Contains(options.URL, "pool_max_conns") {
		config.MaxConns = requestConnections
	}
	if config.PingTimeout == 0 {
		config.PingTimeout = pingTimeout
	}
	config.BeforeConnect = func(_ context.Context, conn *pgx.ConnConfig) error {
		current, err := readSettings(options)
		if err != nil {
			return err
		}
		*conn = *current.ConnConfig
		return nil
	}
	config.PrepareConn = func(ctx context.Context, conn *pgx.Conn) (keep bool, err error) {
		return checkStillSuitable(ctx, conn) == nil, nil
	}
	return config, nil
}

// connect opens a connection outside the pools.
func connect(ctx context.Context, options Options) (*pgx.Conn, error) {
	config, err := readSettings(options)
	if err != nil {
		return nil, err
	}
	conn, err := pgx.ConnectConfig(ctx, config.ConnConfig)
	if err != nil {
		return nil, fmt.Errorf("connect to Postgres: %w", err)
	}
	return conn, nil
}

// readSettings is called for each new connection, since passwords and certificates
// rotate. Parsing the URL reads the files that it names, such as sslcert and passfile.
func readSettings(options Options) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(options.URL)
	if err != nil {
		return nil, &settingsError{fmt.Errorf("database URL: %w", err)}
	}
	conn := config.ConnConfig
	if options.PasswordFile != "" {
		conn.Password, err = readPassword(options.PasswordFile)
		if err != nil {
			return nil, &settingsError{err}
		}
	}
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = connectTimeout
	}
	if conn.RuntimeParams["application_name"] == "" {
		conn.RuntimeParams["application_name"] = "batchyard"
	}
	if options.Schema != "" {
		conn.RuntimeParams["search_path"] = pgx.Identifier{options.Schema}.Sanitize()
	}

	// pgx gives no validator for target_session_attrs=any, whether that was chosen or is its default.
	choseAny := strings.Contains(options.URL, "target_session_attrs") || os.Getenv("PGTARGETSESSIONATTRS") != ""
	if conn.ValidateConnect == nil && !choseAny {
		conn.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
	// A session that refuses a write may do so for as long as it lives, when a new one would not.
	survives := conn.OnPgError
	conn.OnPgError = func(session *pgconn.PgConn, answer *pgconn.PgError) bool {
		return !readOnly(answer) && survives(session, answer)
	}
	return config, nil
}

// readPassword drops the line ending that editors and `echo` add. Spaces may be part of a password.
func readPassword(path string) (string, error) {
	text, err := decode.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("read the database password: %w", err)
	}
	password := strings.TrimRight(string(text), "\r\n")
	if password == "" {
		return "", fmt.Errorf("the database password file %s is empty", path)
	}
	return password, nil
}

// checkStillSuitable applies target_session_attrs again to a session that has turned
// read-only while open, as those of a former primary can. Postgres announces such
// a change with its next reply, so a healthy session costs no round trip.
func checkStillSuitable(ctx context.Context, conn *pgx.Conn) error {
	session := conn.PgConn()
	if session.ParameterStatus("default_transaction_read_only") != "on" && session.ParameterStatus("in_hot_standby") != "on" {
		return nil
	}
	validate := conn.Config().ValidateConnect
	if validate == nil {
		return nil
	}
	return validate(ctx, session)
}

// checkWritable asks the server, whatever target_session_attrs says.
func checkWritable(ctx context.Context, conn *pgx.Conn) error {
	err := pgconn.ValidateConnectTargetSessionAttrsReadWrite(ctx, conn.PgConn())
	if errors.Is(err, pgconn.ErrReadOnlyConnection) {
		return fmt.Errorf("the database takes no writes: %w", err)
	}
	return err
}

// Ping reports whether the database answers and takes writes.
func (s *Store) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	return s.requestPool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		err := checkWritable(ctx, conn.Conn())
		if err != nil {
			_ = conn.Conn().Close(ctx) // or it would fail every later Ping too
		}
		return err
	})
}

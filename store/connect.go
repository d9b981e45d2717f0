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
	// The sizes of the pools. The worker has its own, so that a flood of requests cannot cost it the lease.
	// So has Ping, or a busy replica would be taken out of service and its load would fall on the others.
	requestConnections = 10
	workerConnections  = 8
	pingConnections    = 1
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
		// With no error, the pool closes an unsuitable connection and tries another.
		unsuitable := checkStillSuitable(ctx, conn)
		return unsuitable == nil, nil
	}
	return config, nil
}

// openPools makes the requests' pool with the given settings, and the others with their own sizes.
func openPools(ctx context.Context, config *pgxpool.Config) (requestPool, workerPool, pingPool *pgxpool.Pool, err error) {
	workerPool, err = openPoolOfSize(ctx, config, workerConnections)
	if err != nil {
		return nil, nil, nil, err
	}
	pingPool, err = openPoolOfSize(ctx, config, pingConnections)
	if err != nil {
		workerPool.Close()
		return nil, nil, nil, err
	}
	requestPool, err = pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		workerPool.Close()
		pingPool.Close()
		return nil, nil, nil, err
	}
	return requestPool, workerPool, pingPool, nil
}

func openPoolOfSize(ctx context.Context, config *pgxpool.Config, size int32) (*pgxpool.Pool, error) {
	config = config.Copy()
	config.MaxConns = size
	config.MinConns = 0
	return pgxpool.NewWithConfig(ctx, config)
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

// readSettings gives the settings of a connection. It is called for each new one, since passwords and
// certificates rotate. Parsing the URL reads the files that it names, such as sslcert and passfile.
func readSettings(options Options) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(options.URL)
	if err != nil {
		return nil, &settingsError{cause: fmt.Errorf("database URL: %w", err)}
	}
	conn := config.ConnConfig
	if options.PasswordFile != "" {
		conn.Password, err = readPassword(options.PasswordFile)
		if err != nil {
			return nil, &settingsError{cause: err}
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
	requireWritableByDefault(conn, options.URL)
	closeOnReadOnlyError(conn)
	return config, nil
}

// requireWritableByDefault makes target_session_attrs=read-write the default,
// so that of a URL's several hosts the primary is chosen.
func requireWritableByDefault(conn *pgx.ConnConfig, url string) {
	// pgx sets no validator for target_session_attrs=any, whether the operator chose that or it is pgx's default.
	chosen := strings.Contains(url, "target_session_attrs") || os.Getenv("PGTARGETSESSIONATTRS") != ""
	if conn.ValidateConnect == nil && !chosen {
		conn.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	}
}

// closeOnReadOnlyError has pgx close a session that rejects a write. It may do so
// for as long as it lives, when a new one would not.
func closeOnReadOnlyError(conn *pgx.ConnConfig) {
	staysOpenByDefault := conn.OnPgError
	conn.OnPgError = func(session *pgconn.PgConn, pgErr *pgconn.PgError) (staysOpen bool) {
		if readOnly(pgErr) {
			return false
		}
		return staysOpenByDefault(session, pgErr)
	}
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
	readOnlyByDefault := session.ParameterStatus("default_transaction_read_only") == "on"
	onStandby := session.ParameterStatus("in_hot_standby") == "on"
	if !readOnlyByDefault && !onStandby {
		return nil
	}
	validate := conn.Config().ValidateConnect
	if validate == nil {
		return nil
	}
	return validate(ctx, session)
}

// checkWritable asks the server whether the session takes writes, whatever target_session_attrs says.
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
	err := ping(ctx, s.pingPool)
	if hasCode(err, codeTooManyConnections) {
		// The replica can still serve requests on the connections that it has.
		return ping(ctx, s.requestPool)
	}
	return err
}

func ping(ctx context.Context, pool *pgxpool.Pool) error {
	return pool.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		err := checkWritable(ctx, conn.Conn())
		if err != nil {
			_ = conn.Conn().Close(ctx) // or it would fail every later Ping too
		}
		return err
	})
}

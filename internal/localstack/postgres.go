package localstack

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/batchyard/batchyard/internal/localstack/child"
	"github.com/batchyard/batchyard/internal/localstack/programs"
)

const (
	postgresUser = "batchyard"
	// Room for many parallel tests, each with a pool of its own.
	postgresMaxConnections = 1000

	postgresFastShutdown = syscall.SIGINT
	// Ends all backends with no checkpoint, so that the next start is a crash
	// recovery. SIGKILL would leave backends and shared memory behind.
	postgresImmediateShutdown = syscall.SIGQUIT
)

// PostgresOptions are the Options that matter to Postgres alone.
type PostgresOptions struct {
	Dir      string
	Progress io.Writer
	NoFsync  bool
}

// Postgres is a running Postgres server with no cluster beside it.
type Postgres struct {
	// URL connects as a superuser.
	URL     string
	service *service
}

// StartPostgres starts Postgres alone. ctx bounds only the start.
func StartPostgres(ctx context.Context, options PostgresOptions) (*Postgres, error) {
	w, err := openWorkspace(options.Dir, options.Progress)
	if err != nil {
		return nil, err
	}
	postgres, err := startPostgres(ctx, w, options.NoFsync)
	if err != nil {
		w.close()
	}
	return postgres, err
}

// Stop shuts Postgres down and releases its directory.
func (p *Postgres) Stop() {
	p.service.stop(postgresFastShutdown)
	p.service.workspace.close()
}

func startPostgres(ctx context.Context, w *workspace, noFsync bool) (*Postgres, error) {
	data := w.path("postgres")
	major, err := dataVersion(w.path("postgres", "PG_VERSION"))
	if err != nil {
		return nil, err
	}
	paths, err := programs.FindPostgres(ctx, major, w.progress)
	if err != nil {
		return nil, err
	}
	passwordFile, password, err := w.credential("postgres-password", randomSecret)
	if err != nil {
		return nil, err
	}
	account, err := postgresAccount()
	if err != nil {
		return nil, err
	}
	w.say("Starting Postgres")
	if major == 0 {
		if err := initDatabase(ctx, paths["initdb"], account, data, passwordFile, noFsync); err != nil {
			return nil, err
		}
	}
	url := func(port int) string {
		return fmt.Sprintf("postgres://%s:%s@%s/postgres?sslmode=disable", postgresUser, password, loopback(port))
	}
	s := &service{
		name: "postgres", workspace: w, orphaning: child.Orphaning{Signal: postgresImmediateShutdown},
		command: func(port int) *exec.Cmd {
			cmd := exec.Command(paths["postgres"], "-D", data, "-p", strconv.Itoa(port),
				"-c", "listen_addresses=127.0.0.1", "-c", "unix_socket_directories=",
				"-c", "max_connections="+strconv.Itoa(postgresMaxConnections), "-c", "fsync="+strconv.FormatBool(!noFsync))
			cmd.SysProcAttr = account.attributes()
			return cmd
		},
		ready: func(ctx context.Context, port int) error {
			conn, err := pgconn.Connect(ctx, url(port))
			if err != nil {
				return err
			}
			return conn.Close(ctx)
		},
	}
	if err := s.start(ctx); err != nil {
		return nil, err
	}
	return &Postgres{URL: url(s.port), service: s}, nil
}

// dataVersion returns the major version that wrote the data, or 0 if there is no data yet.
func dataVersion(versionFile string) (int, error) {
	text, err := os.ReadFile(versionFile)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	major, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		return 0, fmt.Errorf("read %s: %w", versionFile, err)
	}
	return major, nil
}

// initDatabase works aside and renames, so that an interrupted run is not taken for a database.
func initDatabase(ctx context.Context, initdb string, account account, data, passwordFile string, noFsync bool) error {
	staging := data + ".new"
	if err := os.RemoveAll(staging); err != nil {
		return err
	}
	if err := os.Mkdir(staging, 0o700); err != nil {
		return err
	}
	if err := account.own(staging); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, initdb, "--pgdata", staging, "--username", postgresUser, "--pwfile", passwordFile,
		"--auth", "scram-sha-256", "--encoding", "UTF8", "--locale", "C")
	if noFsync {
		cmd.Args = append(cmd.Args, "--no-sync")
	}
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr, cmd.Dir, cmd.Env, cmd.SysProcAttr = &output, &output, "/", cleanEnvironment(), account.attributes()
	process, err := child.Start(cmd, child.Kill)
	if err != nil {
		return fmt.Errorf("start initdb: %w", err)
	}
	if code := process.Wait(); code != 0 {
		return cmp.Or(ctx.Err(), fmt.Errorf("initdb exited with code %d:\n%s", code, bytes.TrimSpace(output.Bytes())))
	}
	return os.Rename(staging, data)
}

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
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/batchyard/batchyard/internal/localstack/child"
	"github.com/batchyard/batchyard/internal/localstack/programs"
)

const (
	postgresUser = "batchyard"
	// postgresName names the first server's data directory and log.
	postgresName = "postgres"
	// postgresMaxConnections leaves room for many parallel tests, each with a pool of its own.
	postgresMaxConnections = 1000

	// postgresFastShutdown disconnects the clients and writes a checkpoint.
	postgresFastShutdown = syscall.SIGINT
	// postgresImmediateShutdown ends all backends with no checkpoint, so that the next start
	// is a crash recovery. SIGKILL would leave backends and shared memory behind.
	postgresImmediateShutdown = syscall.SIGQUIT
)

// PostgresOptions are the Options that matter to Postgres alone.
type PostgresOptions struct {
	Dir      string
	Progress io.Writer
	NoFsync  bool
	// NoAutovacuum keeps the tables' statistics, and so the plans of queries, from changing by themselves.
	NoAutovacuum bool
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
	var settings []string
	if options.NoAutovacuum {
		settings = append(settings, "autovacuum=off")
	}
	postgres, err := startPostgres(ctx, w, options.NoFsync, settings...)
	if err != nil {
		w.close()
		return nil, err
	}
	return postgres, nil
}

// Stop shuts Postgres down and releases its directory.
func (p *Postgres) Stop() {
	p.service.stop(postgresFastShutdown)
	p.service.workspace.close()
}

func startPostgres(ctx context.Context, w *workspace, noFsync bool, settings ...string) (*Postgres, error) {
	setup, err := preparePostgres(ctx, w, noFsync)
	if err != nil {
		return nil, err
	}
	s := setup.service(postgresName, settings...)
	if err := s.start(ctx); err != nil {
		return nil, err
	}
	return &Postgres{URL: setup.url(s.port), service: s}, nil
}

// A postgresSetup is what the Postgres servers of one workspace have in common.
type postgresSetup struct {
	workspace *workspace
	programs  programs.Paths
	account   account
	password  string
	noFsync   bool
}

// preparePostgres finds the programs, and makes the data directory postgresName if it is missing.
func preparePostgres(ctx context.Context, w *workspace, noFsync bool) (*postgresSetup, error) {
	major, err := dataVersion(w.path(postgresName, "PG_VERSION"))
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
	setup := &postgresSetup{
		workspace: w,
		programs:  paths,
		account:   account,
		password:  string(password),
		noFsync:   noFsync,
	}

	w.say("Starting Postgres")
	hasData := major != 0
	if hasData {
		return setup, nil
	}
	initdb := exec.CommandContext(ctx, paths["initdb"],
		"--username", postgresUser,
		"--pwfile", passwordFile,
		"--auth", "scram-sha-256",
		"--encoding", "UTF8",
		"--locale", "C",
	)
	if err := setup.makeData(ctx, postgresName, initdb); err != nil {
		return nil, err
	}
	return setup, nil
}

// url connects as a superuser to the first of the ports that answers.
func (p *postgresSetup) url(ports ...int) string {
	var hosts []string
	for _, port := range ports {
		hosts = append(hosts, loopback(port))
	}
	return fmt.Sprintf("postgres://%s:%s@%s/postgres?sslmode=disable", postgresUser, p.password, strings.Join(hosts, ","))
}

// service describes the server whose data directory and log have that name. Each setting is "key=value".
func (p *postgresSetup) service(name string, settings ...string) *service {
	return &service{
		name:      name,
		workspace: p.workspace,
		orphaning: child.Orphaning{Signal: postgresImmediateShutdown},
		command:   func(port int) *exec.Cmd { return p.serverCommand(name, port, settings) },
		ready:     p.probe,
	}
}

func (p *postgresSetup) serverCommand(name string, port int, settings []string) *exec.Cmd {
	cmd := exec.Command(p.programs["postgres"],
		"-D", p.workspace.path(name),
		"-p", strconv.Itoa(port),
		"-c", "listen_addresses=127.0.0.1",
		"-c", "unix_socket_directories=",
		"-c", "max_connections="+strconv.Itoa(postgresMaxConnections),
		"-c", "fsync="+strconv.FormatBool(!p.noFsync),
	)
	for _, setting := range settings {
		cmd.Args = append(cmd.Args, "-c", setting)
	}
	cmd.SysProcAttr = p.account.attributes()
	return cmd
}

// probe succeeds if the server on the port accepts our password.
func (p *postgresSetup) probe(ctx context.Context, port int) error {
	conn, err := pgconn.Connect(ctx, p.url(port))
	if err != nil {
		return err
	}
	return conn.Close(ctx)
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

// makeData has initdb or pg_basebackup write a data directory. The program writes to another
// directory, which is then renamed, so that an interrupted run is not taken for a database.
func (p *postgresSetup) makeData(ctx context.Context, name string, cmd *exec.Cmd) error {
	data := p.workspace.path(name)
	staging := data + ".new"
	if err := os.RemoveAll(staging); err != nil {
		return err
	}
	if err := os.Mkdir(staging, 0o700); err != nil {
		return err
	}
	if err := p.account.own(staging); err != nil {
		return err
	}
	cmd.Args = append(cmd.Args, "--pgdata", staging)
	if p.noFsync {
		cmd.Args = append(cmd.Args, "--no-sync")
	}
	var output bytes.Buffer
	cmd.Stdout = &output
	cmd.Stderr = &output
	cmd.Dir = "/"
	cmd.Env = append(cleanEnvironment(), cmd.Env...)
	cmd.SysProcAttr = p.account.attributes()
	program := filepath.Base(cmd.Path)
	process, err := child.Start(cmd, child.Kill)
	if err != nil {
		return fmt.Errorf("start %s: %w", program, err)
	}
	code := process.Wait()
	if code != 0 {
		return cmp.Or(ctx.Err(), fmt.Errorf("%s exited with code %d:\n%s", program, code, bytes.TrimSpace(output.Bytes())))
	}
	return os.Rename(staging, data)
}

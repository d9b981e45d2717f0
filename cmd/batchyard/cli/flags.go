package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/klog/v2"

	"github.com/batchyard/batchyard/store"
)

// flagsFromEnvironment fills each flag that was not given from BATCHYARD_<FLAG>.
func flagsFromEnvironment(cmd *cobra.Command, _ []string) error {
	var problems []error
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		variable := "BATCHYARD_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		value := os.Getenv(variable)
		if value == "" || flag.Changed {
			return
		}
		if err := flag.Value.Set(value); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", variable, err))
		}
	})
	return errors.Join(problems...)
}

// warnOfBlankFlags catches an unset shell variable, which would otherwise silently choose another database,
// cluster or directory. It only warns, because scripts pass a blank to mean the default.
func warnOfBlankFlags(cmd *cobra.Command, log *slog.Logger) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Value.String() == "" {
			log.Warn(fmt.Sprintf("--%s is blank, so its default is used", flag.Name))
		}
	})
}

// databaseFlags are shared by serve and migrate.
type databaseFlags struct {
	url          string
	passwordFile string
	schema       string
}

func (d *databaseFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&d.url, "database-url", "", "Postgres `URL` (default $DATABASE_URL)")
	flags.StringVar(&d.passwordFile, "database-password-file", "",
		"`file` with the Postgres password, read for each new connection; wins over the URL's")
	flags.StringVar(&d.schema, "database-schema", "", "Postgres `schema` for the tables, made if missing")
}

func (d *databaseFlags) options() (store.Options, error) {
	url := cmp.Or(d.url, os.Getenv("DATABASE_URL"))
	if url == "" {
		return store.Options{}, errors.New(
			"no database: give --database-url or set DATABASE_URL (`batchyard dev` brings its own)")
	}
	return store.Options{URL: url, PasswordFile: d.passwordFile, Schema: d.schema}, nil
}

// logFlags are shared by serve and dev.
type logFlags struct {
	level  string
	format string
}

func (l *logFlags) register(flags *pflag.FlagSet, level, format string) {
	flags.StringVar(&l.level, "log-level", level, "least `level` to log: debug, info, warn or error")
	flags.StringVar(&l.format, "log-format", format, "log `format`: text or json")
}

// install makes the process's logger, which also receives what client-go logs.
func (l *logFlags) install(w io.Writer) (*slog.Logger, error) {
	var level slog.Level
	if err := level.UnmarshalText([]byte(l.level)); err != nil {
		return nil, fmt.Errorf("unknown log level %q: use debug, info, warn or error", l.level)
	}
	options := &slog.HandlerOptions{Level: level}
	var log *slog.Logger
	switch l.format {
	case "text":
		log = slog.New(slog.NewTextHandler(w, options))
	case "json":
		log = slog.New(slog.NewJSONHandler(w, options))
	default:
		return nil, fmt.Errorf("unknown log format %q: use text or json", l.format)
	}
	slog.SetDefault(log)
	klog.SetSlogLogger(log.With("from", "client-go"))
	return log, nil
}

package cli

import (
	"bytes"
	"context"
	"log/slog"
	"os"
	"time"

	"github.com/batchyard/batchyard/cmd/batchyard/app"
	"github.com/batchyard/batchyard/internal/config"
)

// The file is polled, because a ConfigMap changes by swapping a link further up its path.
const configPoll = time.Second

// A configFile is the configuration of a running replica. With no path it never changes.
type configFile struct {
	path string
	log  *slog.Logger

	applied []byte // the text in effect
	seen    []byte // the text at the last poll
	refusal string // the last one logged
}

func (f *configFile) load() (*config.Config, error) {
	if f.path == "" {
		return config.Dev(), nil
	}
	f.applied, _ = os.ReadFile(f.path) // Load reports what is wrong
	settings, err := config.Load(f.path)
	if err != nil {
		return nil, err
	}
	f.logWarnings(settings)
	return settings, nil
}

func (f *configFile) logWarnings(settings *config.Config) {
	for _, warning := range settings.Warnings() {
		f.log.Warn("the configuration may not work as meant", "file", f.path, "warning", warning)
	}
}

// follow keeps the replica's configuration current until ctx ends or the replica fails.
func (f *configFile) follow(ctx context.Context, replica *app.App, hangups <-chan os.Signal) error {
	var polls <-chan time.Time
	if f.path != "" {
		ticker := time.NewTicker(configPoll)
		defer ticker.Stop()
		polls = ticker.C
	}
	for {
		select {
		case <-ctx.Done():
			return nil
		case err := <-replica.Failed():
			return err
		case <-hangups:
			f.poll()
			f.refusal = ""
			f.reload(ctx, replica)
		case <-polls:
			if f.poll() {
				f.reload(ctx, replica)
			}
		}
	}
}

// poll reports whether there is new text. It must be the same twice running, since half a file can be valid.
func (f *configFile) poll() bool {
	text, _ := os.ReadFile(f.path) // a missing file is a change too, which Load explains
	settled := bytes.Equal(text, f.seen)
	f.seen = text
	if !settled {
		f.refusal = ""
	}
	return settled && !bytes.Equal(text, f.applied)
}

// reload is repeated at each poll while it fails, since the cause may be a busy port or a database outage.
func (f *configFile) reload(ctx context.Context, replica *app.App) {
	next, err := config.Load(f.path)
	if err == nil {
		err = replica.Reload(ctx, next)
	}
	switch {
	case err == nil:
		f.applied, f.refusal = f.seen, ""
		f.log.Info("reloaded the configuration", "file", f.path)
		f.logWarnings(next)
	case err.Error() != f.refusal:
		f.refusal = err.Error()
		f.log.Error("refused the new configuration; the old one stays", "file", f.path, "error", err)
	}
}

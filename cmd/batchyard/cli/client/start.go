package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/help"
)

// startFlags belong to every command that starts work.
type startFlags struct {
	wait    bool
	timeout time.Duration
	key     string
	// startAt is what --at or --in came to. The same flag may mean another time later, and so make another request.
	startAt time.Time
}

func (f *startFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&f.wait, "wait", "w", false, "show progress until it ends, and exit with 1 unless it succeeded")
	f.registerWithoutWait(cmd)
}

func (f *startFlags) registerWithoutWait(cmd *cobra.Command) {
	timeoutFlag(cmd, &f.timeout)
	cmd.Flags().StringVar(&f.key, "idempotency-key", "",
		"repeating the command with the same `key` within 24 hours starts nothing new (default a random key)")
	help.Put(cmd.Flags(), help.Safety, "idempotency-key")
}

// waits is also true for --timeout alone, which would otherwise mean nothing.
func (f *startFlags) waits() bool { return f.wait || f.timeout > 0 }

// A keyedRequest is a request that carries an idempotency key.
type keyedRequest func(key *string) (*http.Response, error)

// startWork sends a request that starts work. Every try has the same idempotency key, so the work starts once.
// If the tries run out and one of them may have been accepted, it tells the user the key to repeat the command with.
func startWork[T any](ctx context.Context, c *client, f startFlags, send keyedRequest) (T, error) {
	key := cmp.Or(f.key, rand.Text())
	inDoubt := false
	result, err := call[T](ctx, c, repeatable, func() (*http.Response, error) {
		reply, err := send(&key)
		if c.mayHaveBeenAccepted(reply, err) {
			inDoubt = true
		}
		return reply, err
	})
	if err == nil {
		return result, nil
	}
	if reply, ok := errors.AsType[*errorReply](err); ok {
		c.warn(reply.Warnings...)
		keyIsSpent := reply.Code == http.StatusConflict && strings.Contains(reply.Message, "Idempotency-Key")
		if keyIsSpent && !f.startAt.IsZero() {
			return result, fmt.Errorf("%w.\n%s", err, startTimeHasMoved)
		}
		if !reply.isServerError() {
			return result, err
		}
	}
	if inDoubt {
		c.say("The request may have been accepted. "+
			"To be sure that it runs once, repeat the command with --idempotency-key %s%s", key, f.sameStartTime())
	}
	return result, err
}

// startTimeHasMoved follows the server's advice to use a new key, which would make a repeated command run twice.
const startTimeHasMoved = "But if you are repeating a command, its first try was accepted, and a new key would run it twice. " +
	"The request differs because --in or --at now means another time"

// sameStartTime ends the advice on how to repeat a command.
func (f *startFlags) sameStartTime() string {
	if f.startAt.IsZero() {
		return ""
	}
	return fmt.Sprintf(", and with --at %s in place of your --at or --in", f.startAt.Format(time.RFC3339))
}

// mayHaveBeenAccepted judges one try. A 200 counts too, since its body may still break off.
func (c *client) mayHaveBeenAccepted(reply *http.Response, err error) bool {
	if err != nil {
		return !c.connectionError(err).neverSent()
	}
	return reply.StatusCode == http.StatusOK || reply.StatusCode >= http.StatusInternalServerError
}

// afterStart prints the name of new work, and waits for it if asked to.
// The name is alone on standard output, so that a script can keep it.
func (c *client) afterStart(ctx context.Context, t target, f startFlags) error {
	if c.format == "table" {
		c.out.Line("%s", t.name())
	}
	if f.waits() {
		return c.await(ctx, f.timeout, c.watchTarget(t))
	}
	c.sayIfPaused(ctx, t)
	c.sayStartTime(t.startAt())
	return c.print(t.status(), func() {
		jobs := 1
		if t.batch != nil {
			jobs = t.batch.Counts.Total
		}
		c.hint("Submitted %s. To follow: batchyard wait %s", display.Count(jobs, "job"), c.nameOn(c.err, t.name()))
	})
}

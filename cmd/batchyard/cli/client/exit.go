package client

import (
	"context"
	"errors"
)

// Exit codes other than 0.
const (
	ExitFailed      = 1 // the work failed or was stopped
	ExitRefused     = 2 // the command or its request was wrong
	ExitTimedOut    = 3
	ExitUnreachable = 4
	ExitInterrupted = 130
)

// An Exit ends the program with a code. With no Cause, all has been said already.
type Exit struct {
	Code  int
	Cause error
}

func (e *Exit) Error() string {
	if e.Cause == nil {
		return ""
	}
	return e.Cause.Error()
}

func exitWith(code int, cause error) error { return &Exit{code, cause} }

// classify gives every error of a client command its exit code.
func classify(ctx context.Context, err error) error {
	if _, ok := errors.AsType[*Exit](err); ok || err == nil {
		return err
	}
	if ctx.Err() != nil {
		return exitWith(ExitInterrupted, nil)
	}
	refused, _ := errors.AsType[*refusal](err)
	if _, lost := errors.AsType[*unreachable](err); lost || refused != nil && refused.Code >= 500 {
		return exitWith(ExitUnreachable, err)
	}
	return exitWith(ExitRefused, err)
}

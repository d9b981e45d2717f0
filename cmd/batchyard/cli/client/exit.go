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

// An Exit ends the program with a code. Cause is nil if the user has already been told why.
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

func exitWith(code int, cause error) error { return &Exit{Code: code, Cause: cause} }

// withExitCode gives every error of a client command its exit code.
func withExitCode(ctx context.Context, err error) error {
	_, hasCode := errors.AsType[*Exit](err)
	if err == nil || hasCode {
		return err
	}
	if ctx.Err() != nil {
		return exitWith(ExitInterrupted, nil)
	}
	if _, ok := errors.AsType[*connectionError](err); ok {
		return exitWith(ExitUnreachable, err)
	}
	if reply, ok := errors.AsType[*errorReply](err); ok && reply.isServerError() {
		return exitWith(ExitUnreachable, err)
	}
	return exitWith(ExitRefused, err)
}

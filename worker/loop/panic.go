package loop

import (
	"fmt"
	"runtime/debug"
)

// A panicError is a panic that was caught, so that one bad row does not end the process.
type panicError struct {
	value any
	stack []byte
}

func (e *panicError) Error() string { return fmt.Sprintf("panic: %v\n%s", e.value, e.stack) }

// RecoverAsError turns a panic into the error of the function that defers it.
func RecoverAsError(err *error) {
	if value := recover(); value != nil {
		*err = &panicError{value: value, stack: debug.Stack()}
	}
}

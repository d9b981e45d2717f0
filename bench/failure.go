package main

// A failure ends the run, unless it is caught. It travels as a panic, so that the measurements read as plain steps.
// catch turns it back into an error.
type failure struct{ error }

// check ends the run on an error.
func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// catch runs do, and returns the failure that ended it, if any.
func catch(do func()) (err error) {
	defer func() {
		recovered := recover()
		switch cause := recovered.(type) {
		case nil:
		case failure:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	do()
	return nil
}

// must is check for a call that also returns a value.
func must[V any](value V, err error) V {
	check(err)
	return value
}

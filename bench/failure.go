package main

// A failure ends the run. It travels as a panic, so that the measurements read as plain steps.
// onStack turns it back into an error.
type failure struct{ error }

// check ends the run on an error.
func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// must is check for a call that also returns a value.
func must[V any](value V, err error) V {
	check(err)
	return value
}

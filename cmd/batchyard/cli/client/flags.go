package client

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// mayBeBlank has the flags whose empty or white value is a real one, or changes nothing that a command does.
// Any other counts as left out, so an unset shell variable may widen the command or aim it elsewhere.
var mayBeBlank = []string{"token", "ca-file", "payload", "id", "delimiter"}

// A recordedFlag remembers each value that it was given, where pflag keeps only the last.
type recordedFlag struct {
	pflag.Value
	name   string
	values []string
}

func (f *recordedFlag) Set(value string) error {
	f.values = append(f.values, value)
	return f.Value.Set(value)
}

type recordedFlags []*recordedFlag

// recordFlags must be called once all the flags are defined.
func recordFlags(flags *pflag.FlagSet) (recorded recordedFlags) {
	flags.VisitAll(func(flag *pflag.Flag) {
		// The help knows an empty default by the value's type, which the wrapper hides. It leaves out a default of 0.
		if flag.DefValue == "0s" || flag.DefValue == "[]" {
			flag.DefValue = "0"
		}
		wrapper := &recordedFlag{Value: flag.Value, name: flag.Name}
		flag.Value = wrapper
		recorded = append(recorded, wrapper)
	})
	return recorded
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// givenBlank reports whether the flag's last value, which is the one that counts, is blank.
func givenBlank(flags *pflag.FlagSet, name string) bool {
	return flags.Changed(name) && isBlank(flags.Lookup(name).Value.String())
}

// warnings names the flags that may be slips.
func (recorded recordedFlags) warnings() []string {
	var blank []string
	for _, flag := range recorded {
		if slices.ContainsFunc(flag.values, isBlank) && !slices.Contains(mayBeBlank, flag.name) {
			blank = append(blank, fmt.Sprintf("--%s is empty; give it a value, or leave it out", flag.name))
		}
	}
	return append(blank, recorded.repeated()...)
}

// repeated warns of each value that a later one replaces. It shows no values, since they may be secret.
func (recorded recordedFlags) repeated() (warnings []string) {
	for _, flag := range recorded {
		_, isList := flag.Value.(pflag.SliceValue)
		seen := map[string]string{}
		for _, value := range flag.values {
			subject := "--" + flag.name
			if isList { // of NAME=VALUE
				name, _, _ := strings.Cut(value, "=")
				subject += " " + name
			}
			if earlier, given := seen[subject]; given && earlier != value {
				warnings = append(warnings, subject+" is given more than once; the last counts")
			}
			seen[subject] = value
		}
	}
	return warnings
}

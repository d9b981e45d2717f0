package client

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// mayBeBlank lists the flags for which a blank value is meant or is harmless. Any other blank flag counts as left out
// and gets a warning, because an unset shell variable could widen the command or send it to another server.
var mayBeBlank = []string{"token", "ca-file", "payload", "id", "delimiter"}

// plainLists are the flags that take many values, none of which replaces another.
var plainLists = []string{"file", "each-file", "after", "depends-on"}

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

// recordFlags wraps every flag in a recordedFlag. Call it once all the flags are defined.
func recordFlags(flags *pflag.FlagSet) recordedFlags {
	var recorded recordedFlags
	flags.VisitAll(func(flag *pflag.Flag) {
		// The help leaves out an empty default, which pflag recognises by the value's type. The wrapper
		// hides that type, but "0" counts as empty for any.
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

// givenValues gives a copy of every value that the flag was given. It needs recordFlags.
func givenValues(flags *pflag.FlagSet, name string) []string {
	return slices.Clone(flags.Lookup(name).Value.(*recordedFlag).values)
}

// warnings names the flags that were given blank, or twice with different values.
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
func (recorded recordedFlags) repeated() []string {
	var warnings []string
	for _, flag := range recorded {
		if slices.Contains(plainLists, flag.name) {
			continue
		}
		_, isList := flag.Value.(pflag.SliceValue)
		seen := map[string]string{}
		for _, value := range flag.values {
			subject := "--" + flag.name
			if isList {
				// A list takes NAME=VALUE many times, and only the same NAME replaces a value.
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

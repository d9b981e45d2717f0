package client

import (
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/batchyard/batchyard/api"
)

// quotePatternHint explains a stray argument that is likely the second match of a pattern which the shell has expanded.
// It is empty for any other argument.
func quotePatternHint(flags *pflag.FlagSet, stray string) string {
	if _, err := os.Stat(stray); err != nil {
		return ""
	}
	for _, flag := range []string{"each-file", "file"} {
		if flags.Changed(flag) {
			return fmt.Sprintf("--%s takes one path, and may be repeated. Put a pattern in quotes, as in --%[1]s '*%s'",
				flag, path.Ext(stray))
		}
	}
	return ""
}

// oneArgument is arguments(1, 1) for a command that takes --file.
func oneArgument(cmd *cobra.Command, args []string) error {
	err := arguments(1, 1)(cmd, args)
	if len(args) > 1 {
		// The pattern may stand before the command's own argument, or after it.
		for _, stray := range args[:2] {
			if hint := quotePatternHint(cmd.Flags(), stray); hint != "" {
				return fmt.Errorf("%w\n%s", err, hint)
			}
		}
	}
	return err
}

// fileField matches the path of a request's list of files, or of something in it.
var fileField = regexp.MustCompile(`(?i)(^|\.)files($|\[)`)

// explainLocalFiles adds to the error of a request that lists files by their names on this machine, and not by ids.
func (found inspection) explainLocalFiles(err error) error {
	lacksID := func(file api.InputFile) bool { return file.ID == "" }
	byName := slices.ContainsFunc(found.DefaultRadixJobComponentConfig.Files, lacksID) ||
		slices.ContainsFunc(found.JobScheduleDescriptions, func(job api.JobScheduleDescription) bool {
			return slices.ContainsFunc(job.Files, lacksID)
		}) ||
		slices.ContainsFunc(found.problems, func(problem api.FieldError) bool { return fileField.MatchString(problem.Field) })
	if !byName {
		return err
	}
	return fmt.Errorf("%w\nTo send a file of this machine, leave it out of \"files\" and give --file PATH", err)
}

package client

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/batchyard/batchyard/cmd/batchyard/cli/localfiles"
)

// suggestFile explains the likeliest failure of a first run: the command names a file that only this machine has.
func (c *client) suggestFile(command []string, sent []*localfiles.File) {
	for i, argument := range command {
		if _, value, isOption := strings.Cut(argument, "="); isOption && strings.HasPrefix(argument, "-") {
			argument = value
		}
		info, err := os.Stat(argument)
		// The image most likely has a program such as /bin/sh too.
		isSystemProgram := i == 0 && filepath.IsAbs(argument)
		if err != nil || !info.Mode().IsRegular() || isSystemProgram {
			continue
		}
		pathInJob := localfiles.PathInJob(argument)
		wasSent := slices.ContainsFunc(sent, func(file *localfiles.File) bool { return file.Path == pathInJob })
		switch {
		case !wasSent:
			c.say("hint: %s is a file on this machine, and the job did not get it. Send it with --file %s", argument, shellWord(argument))
		case !filepath.IsLocal(argument):
			c.say("hint: the job finds %s as %s, in its working directory", argument, pathInJob)
		}
	}
}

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

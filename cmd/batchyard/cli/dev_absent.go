//go:build nolocalstack

package cli

import (
	"errors"

	"github.com/spf13/cobra"
)

const devIsAbsent = "this binary was built for the container image, without the local Postgres and Kubernetes " +
	"that dev runs.\nFor one that has them, run `make install` in a checkout of Batchyard, " +
	"or unpack an archive that `make dist` built."

// devCommand stands in for dev in the image's binary, which is built with the tag nolocalstack. The image has
// none of the programs that the local stack starts, and a deployed server has no use for code that starts them.
func devCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "dev",
		Short:   "Say where to get a binary that runs everything on this machine",
		Example: "  batchyard dev",
		// The real command's flags get the same answer, and not "unknown flag".
		DisableFlagParsing: true,
		RunE:               func(*cobra.Command, []string) error { return errors.New(devIsAbsent) },
	}
}

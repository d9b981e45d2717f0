package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/internal/auth"
)

func tokenCommand() *cobra.Command {
	var name, role string
	cmd := &cobra.Command{
		Use:     "token",
		Short:   "Make a bearer token and its entry for the configuration",
		Long:    "Make a bearer token and its entry for the configuration. The token is shown once and stored nowhere.",
		Example: "  batchyard token --name ci --role submitter",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !slices.Contains([]string{"viewer", "submitter", "admin"}, role) {
				return fmt.Errorf("unknown role %q: use viewer, submitter or admin", role)
			}
			token, digest := auth.NewToken()
			_, err := fmt.Fprintf(cmd.OutOrStdout(), `# Give this to the caller, as BATCHYARD_TOKEN:
token: %s

# Add this to the configuration:
auth:
  tokens:
    - {name: %q, sha256: %q, role: %s}
`, token, name, digest, role)
			return err
		},
	}
	cmd.Flags().StringVar(&name, "name", "ci", "the caller's `name`, recorded with each change")
	cmd.Flags().StringVar(&role, "role", "submitter", "the caller's `role`: viewer, submitter or admin")
	return cmd
}

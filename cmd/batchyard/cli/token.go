package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/internal/auth"
	"github.com/batchyard/batchyard/internal/config"
)

func tokenCommand() *cobra.Command {
	var name, role, scope string
	var maxPriority int32
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Make a bearer token and its entry for the configuration",
		Long:  "Make a bearer token and its entry for the configuration. The token is shown once and stored nowhere.",
		Example: `  batchyard token --name ci --role submitter
  batchyard token --name geo --scope own --max-priority 10`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !slices.Contains([]string{"viewer", "submitter", "admin"}, role) {
				return fmt.Errorf("unknown role %q: use viewer, submitter or admin", role)
			}
			if !slices.Contains([]string{config.ScopeAll, config.ScopeOwn}, scope) {
				return fmt.Errorf("unknown scope %q: use all or own", scope)
			}
			limits := ""
			if scope == config.ScopeOwn {
				limits += ", scope: own"
			}
			if cmd.Flags().Changed("max-priority") {
				limits += fmt.Sprintf(", maxPriority: %d", maxPriority)
			}
			token, digest := auth.NewToken()
			_, err := fmt.Fprintf(cmd.OutOrStdout(), `# Give this to the caller, as BATCHYARD_TOKEN:
token: %s

# Add this to the configuration:
auth:
  tokens:
    - {name: %q, sha256: %q, role: %s%s}
`, token, name, digest, role, limits)
			return err
		},
	}
	cmd.Flags().StringVar(&name, "name", "ci", "the caller's `name`, recorded with each change")
	cmd.Flags().StringVar(&role, "role", "submitter", "the caller's `role`: viewer, submitter or admin")
	cmd.Flags().StringVar(&scope, "scope", config.ScopeAll, "the role's `scope`: all, or own for only what the caller submits")
	cmd.Flags().Int32Var(&maxPriority, "max-priority", 0, "the highest `priority` that the caller may ask for (default any)")
	return cmd
}

package cli

import (
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/cmd/batchyard/cli/radix"
	"github.com/batchyard/batchyard/internal/auth"
	"github.com/batchyard/batchyard/internal/config"
	"github.com/batchyard/batchyard/store"
)

func migrateCommand() *cobra.Command {
	var database databaseFlags
	var moveCluster bool
	cmd := &cobra.Command{
		Use:   "migrate",
		Short: "Bring the database's schema up to date",
		Long:  "Bring the database's schema up to date, as `serve` does when it starts.",
		Example: `  batchyard migrate --database-url postgres://db.example/batchyard
  batchyard migrate --move-cluster   # after restoring a backup beside another cluster`,
		Args:    cobra.NoArgs,
		PreRunE: flagsFromEnvironment,
		RunE: func(cmd *cobra.Command, _ []string) error {
			warnOfBlankFlags(cmd, slog.Default())
			options, err := database.options()
			if err != nil {
				return err
			}
			schemaVersion, err := store.Migrate(cmd.Context(), options)
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "The schema is at version %d.\n", schemaVersion)
			if !moveCluster {
				return nil
			}
			s, err := store.Open(cmd.Context(), options)
			if err != nil {
				return err
			}
			defer s.Close()
			if err := s.UnbindCluster(cmd.Context()); err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), "The next replica to start binds the database to its own cluster and namespace.")
			return nil
		},
	}
	database.register(cmd.Flags())
	cmd.Flags().BoolVar(&moveCluster, "move-cluster", false, "forget which cluster and namespace the database belongs to; stop every replica first")
	return cmd
}

func configCommand() *cobra.Command {
	var strict bool
	check := &cobra.Command{
		Use:     "check FILE",
		Short:   "List every problem in a configuration",
		Example: "  batchyard config check batchyard.yaml",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			settings, err := config.Load(args[0])
			if err != nil {
				return err
			}
			printWarnings(cmd, settings)
			if strict && len(settings.Warnings()) > 0 {
				return fmt.Errorf("%s has warnings, which --strict makes errors", args[0])
			}
			var names []string
			for _, component := range settings.Components {
				names = append(names, component.Name)
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s is valid. Components: %s.\n", args[0], strings.Join(names, ", "))
			if settings.Auth == nil {
				fmt.Fprintln(cmd.OutOrStdout(), "It has no auth, so it can be served on loopback only.")
			}
			return nil
		},
	}
	check.Flags().BoolVar(&strict, "strict", false, "make every warning an error")
	importRadix := importRadixCommand()
	cmd := &cobra.Command{Use: "config", Short: "Check a configuration, or import one from Radix", Example: check.Example + "\n" + importRadix.Example}
	cmd.AddCommand(check, importRadix)
	return cmd
}

func printWarnings(cmd *cobra.Command, settings *config.Config) {
	for _, warning := range settings.Warnings() {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", warning)
	}
}

func importRadixCommand() *cobra.Command {
	var environment string
	var images map[string]string
	cmd := &cobra.Command{
		Use:   "import-radix FILE",
		Short: "Print the configuration for a radixconfig.yaml",
		Long:  "Print the configuration for one environment of a radixconfig.yaml. What was not carried over goes to standard error.",
		Example: `  batchyard config import-radix radixconfig.yaml --environment prod \
    --image compute=registry.example/compute:1.4 > batchyard.yaml`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := os.ReadFile(args[0])
			if err != nil {
				return err
			}
			converted, notes, err := radix.Import(text, environment, images)
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			for _, note := range notes {
				fmt.Fprintln(cmd.ErrOrStderr(), "note:", note)
			}
			if settings, err := config.Parse(converted); err == nil { // the notes tell of what is not valid
				printWarnings(cmd, settings)
			}
			_, err = cmd.OutOrStdout().Write(converted)
			return err
		},
	}
	cmd.Flags().StringVar(&environment, "environment", "", "the Radix environment's `name`; needed when there are several")
	cmd.Flags().StringToStringVar(&images, "image", nil, "a job's image, as `NAME=REF`; may be repeated")
	return cmd
}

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

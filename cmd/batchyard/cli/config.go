package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/cmd/batchyard/cli/display"
	"github.com/batchyard/batchyard/cmd/batchyard/cli/radix"
	"github.com/batchyard/batchyard/internal/config"
)

func configCommand() *cobra.Command {
	check := checkConfigCommand()
	importRadix := importRadixCommand()
	cmd := &cobra.Command{
		Use:     "config",
		Short:   "Check a configuration, or import one from Radix",
		Example: check.Example + "\n" + importRadix.Example,
	}
	cmd.AddCommand(check, importRadix)
	return cmd
}

func checkConfigCommand() *cobra.Command {
	var strict bool
	cmd := &cobra.Command{
		Use:     "check FILE",
		Short:   "List every problem in a configuration",
		Example: "  batchyard config check batchyard.yaml",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return checkConfig(cmd, args[0], strict) },
	}
	cmd.Flags().BoolVar(&strict, "strict", false, "make every warning an error")
	return cmd
}

func checkConfig(cmd *cobra.Command, path string, strict bool) error {
	settings, err := config.Load(path)
	if err != nil {
		return err
	}
	printWarnings(cmd, settings)
	if strict && len(settings.Warnings()) > 0 {
		return fmt.Errorf("%s has warnings, which --strict makes errors", path)
	}
	var names []string
	for _, component := range settings.Components {
		names = append(names, component.Name)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "%s is valid. Components: %s.\n", path, strings.Join(names, ", "))
	if settings.Auth == nil {
		fmt.Fprintln(cmd.OutOrStdout(), "It has no auth, so it can be served on loopback only.")
	}
	return nil
}

func printWarnings(cmd *cobra.Command, settings *config.Config) {
	for _, warning := range settings.Warnings() {
		fmt.Fprintln(cmd.ErrOrStderr(), display.NewScreen(cmd.ErrOrStderr()).Wrap("warning: "+warning))
	}
}

type importRadixFlags struct {
	environment string
	images      map[string]string // by the job's name
}

func importRadixCommand() *cobra.Command {
	var f importRadixFlags
	cmd := &cobra.Command{
		Use:   "import-radix FILE",
		Short: "Print the configuration for a radixconfig.yaml",
		Long: "Print the configuration for one environment of a radixconfig.yaml. " +
			"What was not carried over goes to standard error.",
		Example: `  batchyard config import-radix radixconfig.yaml --environment prod \
    --image compute=registry.example/compute:1.4 > batchyard.yaml`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.environment, "environment", "", "the Radix environment's `name`; needed when there are several")
	flags.StringToStringVar(&f.images, "image", nil, "a job's image, as `NAME=REF`; may be repeated")
	return cmd
}

func (f *importRadixFlags) run(cmd *cobra.Command, path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	converted, notes, err := radix.Import(text, f.environment, f.images)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, note := range notes {
		fmt.Fprintln(cmd.ErrOrStderr(), "note:", note)
	}
	// An error is not printed, because the notes already say what is not valid.
	if settings, err := config.Parse(converted); err == nil {
		printWarnings(cmd, settings)
	}
	_, err = cmd.OutOrStdout().Write(converted)
	return err
}

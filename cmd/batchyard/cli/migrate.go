package cli

import (
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/batchyard/batchyard/store"
)

type migrateFlags struct {
	database    databaseFlags
	moveCluster bool
}

func migrateCommand() *cobra.Command {
	var f migrateFlags
	cmd := &cobra.Command{
		Use:   "migrate",
		Short: "Bring the database's schema up to date",
		Long:  "Bring the database's schema up to date, as `serve` does when it starts.",
		Example: `  batchyard migrate --database-url postgres://db.example/batchyard

  # After restoring a backup for use with another cluster
  batchyard migrate --move-cluster`,
		Args:    cobra.NoArgs,
		PreRunE: flagsFromEnvironment,
		RunE:    func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	f.database.register(cmd.Flags())
	cmd.Flags().BoolVar(&f.moveCluster, "move-cluster", false,
		"forget which cluster and namespace the database belongs to; stop every replica first")
	return cmd
}

func (f *migrateFlags) run(cmd *cobra.Command) error {
	warnOfBlankFlags(cmd, slog.Default())
	options, err := f.database.options()
	if err != nil {
		return err
	}
	schemaVersion, err := store.Migrate(cmd.Context(), options)
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "The schema is at version %d.\n", schemaVersion)
	if !f.moveCluster {
		return nil
	}

	db, err := store.Open(cmd.Context(), options)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := db.UnbindCluster(cmd.Context()); err != nil {
		return err
	}
	fmt.Fprintln(cmd.OutOrStdout(), "The next replica to start binds the database to its own cluster and namespace.")
	return nil
}

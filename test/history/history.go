// Package history fills a database with finished batches, for the benchmark and
// the tests that need a long past without running it.
package history

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

// batchKeyColumns names the tables that hold a batch, each with the column that has the batch's key.
var batchKeyColumns = map[string]string{
	"batches":  "key",
	"specs":    "batch",
	"jobs":     "batch",
	"attempts": "batch",
}

// changedColumns gives the SQL for each column in which a copy differs from the original, in whichever
// table has that column. The names copy and age are columns of the temporary table copies.
var changedColumns = map[string]string{
	"key":      "copy",
	"batch":    "copy",
	"name":     "left(name, 38) || lpad(copy::text, 8, '0')",
	"batch_id": "'batch-' || copy",
	"job_id":   "job_id || '-' || copy",
	"created":  "created - age",
	"ended":    "ended - age",
	"released": "true",
}

// Multiply stores copies of a finished batch, with its descriptions, jobs and attempts.
// The copies are a second apart, and the newest is two hours older than the original.
func Multiply(ctx context.Context, databaseURL, batchName string, copies int) error {
	conn, err := pgx.Connect(ctx, databaseURL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)

	var originalKey int64
	err = conn.QueryRow(ctx, `
		SELECT key
		FROM batches
		WHERE name = $1 AND ended IS NOT NULL`, batchName).Scan(&originalKey)
	if err != nil {
		return fmt.Errorf("find finished batch %s: %w", batchName, err)
	}
	// The replica role turns off the checks of foreign keys. They hold by construction,
	// and checking them would double the time.
	_, err = conn.Exec(ctx, fmt.Sprintf(`
		SET session_replication_role = replica;
		CREATE TEMPORARY TABLE copies AS
		SELECT nextval('batch_keys') AS copy, (%[1]d - n + 7200) * interval '1 second' AS age
		FROM generate_series(1, %[1]d) n`, copies))
	if err != nil {
		return err
	}
	for table, keyColumn := range batchKeyColumns {
		if err := copyRows(ctx, conn, table, keyColumn, originalKey); err != nil {
			return err
		}
	}
	_, err = conn.Exec(ctx, `ANALYZE`)
	return err
}

// copyRows repeats the original batch's rows in one table, once for each row of copies.
func copyRows(ctx context.Context, conn *pgx.Conn, table, keyColumn string, originalKey int64) error {
	rows, _ := conn.Query(ctx, `
		SELECT attname::text
		FROM pg_attribute
		WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped
		ORDER BY attnum`, table) // CollectRows returns the error
	columns, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return err
	}
	for i, column := range columns {
		if expression, ok := changedColumns[column]; ok {
			columns[i] = expression
		}
	}
	_, err = conn.Exec(ctx, fmt.Sprintf(`
		INSERT INTO %[1]s
		SELECT %[2]s
		FROM copies, LATERAL (SELECT * FROM %[1]s WHERE %[3]s = %[4]d OFFSET 0) original`,
		table, strings.Join(columns, ", "), keyColumn, originalKey))
	if err != nil {
		return fmt.Errorf("copy %s: %w", table, err)
	}
	return nil
}

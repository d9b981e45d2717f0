package main

import (
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/batchyard/batchyard/api"
)

// writes counts what Postgres writes for each job. The counts for pods rise on a busy machine,
// where fewer jobs change at one moment and so share a commit.
func (b *bench) writes() {
	const posts = 10_000
	const podJobs = 200
	s := b.serve()
	defer s.stop()

	s.countWrites("a held POST /jobs, 16 clients", posts, func() {
		s.flood(heldJob, func(number int64) bool { return number <= posts })
	})
	s.countWrites("a submit of 100,000 jobs", bulkJobs, func() {
		s.submit("/batches?jobs=false", batchOf(bulkJobs, api.BatchScheduleDescription{Suspend: true}))
	})
	s.countWrites("200 jobs in pods of their own, from submit to release", podJobs, func() {
		name := s.submit("/batches?jobs=false", batchOf(podJobs, api.BatchScheduleDescription{}))
		s.awaitSuccess("batch", name)
	})
	b.awaitEmpty(s.namespace)
}

// countWrites runs work, waits for the events, webhooks and releases that follow from it, and prints what was
// written for each of its jobs. Nothing else may write to the server's database meanwhile.
//
// It reads the write-ahead log, because the statistics of Postgres do not count index entries.
func (s *server) countWrites(name string, jobs int, work func()) {
	ctx := s.bench.ctx
	conn := must(pgx.Connect(ctx, s.databaseURL))
	defer conn.Close(ctx)
	must(conn.Exec(ctx, `CREATE EXTENSION IF NOT EXISTS pg_walinspect`))
	// The slot keeps a checkpoint from removing the log before it is read. It ends with the connection.
	must(conn.Exec(ctx, `SELECT pg_create_physical_replication_slot('bench_' || pg_backend_pid(), true, true)`))

	from := s.awaitSettled(conn)
	work()
	to := s.awaitSettled(conn)

	var tables, indexes writeCounts
	var walBytes float64
	for _, r := range s.readLog(conn, from, to) {
		tables.add(r.Relation, r.Rows/float64(jobs))
		indexes.add(r.Relation, r.IndexEntries/float64(jobs))
		walBytes += r.Bytes / float64(jobs)
	}
	var storedBytes, textBytes float64
	row := conn.QueryRow(ctx, eventBytes, from.position, jobs)
	check(row.Scan(&storedBytes, &textBytes))

	fmt.Printf("\nWritten for each job: %s\n", name)
	fmt.Printf("  rows %s\n", tables)
	fmt.Printf("  index entries %s\n", indexes)
	fmt.Printf("  event bytes %.0f as stored, %.0f as text\n", storedBytes, textBytes)
	fmt.Printf("  WAL bytes %.0f, without images of whole pages\n", walBytes)
}

// eventBytes gives the size of the changes after the position $1, divided by $2.
const eventBytes = `
	SELECT coalesce(sum(pg_column_size(change)), 0)::float / $2, coalesce(sum(octet_length(change::text)), 0)::float / $2
	FROM changes
	WHERE position > $1`

// A writeMark is how far the database has come at one moment.
type writeMark struct {
	lsn      string // in the write-ahead log
	position int64  // in the table changes
}

// awaitSettled waits until the worker has nothing left to write, and marks that moment.
func (s *server) awaitSettled(conn *pgx.Conn) writeMark {
	const sql = `
		SELECT pg_current_wal_flush_lsn()::text, head,
			(components = '{}' OR position = head)
			AND NOT EXISTS (SELECT FROM outbox)
			AND NOT EXISTS (SELECT FROM deliveries)
			AND NOT EXISTS (SELECT FROM attempts WHERE NOT released)
		FROM feed, notifier`
	var mark writeMark
	s.bench.await("the worker to finish writing", func() bool {
		var settled bool
		row := conn.QueryRow(s.bench.ctx, sql)
		check(row.Scan(&mark.lsn, &mark.position, &settled))
		return settled
	})
	return mark
}

// relationWrites is what the log holds for one table or index.
type relationWrites struct {
	Relation     string  // empty for records such as commits, and for the catalogs
	Rows         float64 // inserted, updated or deleted
	IndexEntries float64
	Bytes        float64
}

// readLog sums up the write-ahead log between two marks, with the most written relation first.
func (s *server) readLog(conn *pgx.Conn, from, to writeMark) []relationWrites {
	// A record names its relation's file as "rel tablespace/database/file". COPY writes many rows in one
	// record, whose description begins with their number. An entry that splits a page has no other record.
	const sql = `
		WITH files AS (
			SELECT split_part(split_part(block_ref, '/', 3), ' ', 1) AS file,
				sum(CASE
					WHEN resource_manager = 'Heap' AND record_type ~ '^(INSERT|UPDATE|HOT_UPDATE|DELETE)' THEN 1
					WHEN record_type ^@ 'MULTI_INSERT' THEN substring(description FROM '\d+')::integer
					ELSE 0
				END) AS rows,
				count(*) FILTER (
					WHERE resource_manager = 'Btree' AND record_type IN ('INSERT_LEAF', 'INSERT_POST', 'SPLIT_L', 'SPLIT_R')
				) AS entries,
				sum(record_length - fpi_length) AS bytes
			FROM pg_get_wal_records_info($1::text::pg_lsn, $2::text::pg_lsn)
			GROUP BY 1
		)
		SELECT coalesce(c.relname::text, ''), rows::float, entries::float, bytes::float
		FROM files
		LEFT JOIN pg_class c ON c.relfilenode::text = file AND c.oid >= $3
		ORDER BY rows + entries DESC, 1`
	// firstUserOID is the lowest id of an object that is not part of Postgres itself.
	const firstUserOID = 16384
	rows := must(conn.Query(s.bench.ctx, sql, from.lsn, to.lsn, firstUserOID))
	return must(pgx.CollectRows(rows, pgx.RowToStructByPos[relationWrites]))
}

// writeCounts is a total with its larger parts.
type writeCounts struct {
	total float64
	parts []string
}

func (c *writeCounts) add(relation string, count float64) {
	if relation == "" {
		return
	}
	c.total += count
	if count >= 0.05 {
		c.parts = append(c.parts, fmt.Sprintf("%s %.2f", relation, count))
	}
}

func (c writeCounts) String() string {
	return fmt.Sprintf("%.2f: %s", c.total, strings.Join(c.parts, ", "))
}

package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/localstack/programs"
)

const (
	clients     = 16      // how many connections send at once, to Batchyard or to Postgres
	postSeconds = 5       // how long one measurement of the submit rate lasts
	bulkJobs    = 100_000 // the largest batch that Batchyard accepts

	// plainTable is the baseline's table. It is the least that could keep a job:
	// a name to find it by, its id and its payload.
	plainTable = `
		CREATE TABLE plain (
			name text PRIMARY KEY,
			job_id text NOT NULL,
			payload bytea NOT NULL,
			created timestamptz NOT NULL DEFAULT now()
		)`
)

// heldJob is the request for a job that stays in Postgres.
var heldJob = `{"jobId": "job", "suspend": true, "payload": "` + payload + `"}`

// posts measures how many single jobs are accepted in a second, against pgbench inserting one row for each.
func (b *bench) posts() {
	s := b.serve()
	defer s.stop()
	b.sql(s.databaseURL, plainTable)
	script := b.dir + "/insert.sql"
	check(os.WriteFile(script, []byte(`INSERT INTO plain VALUES (gen_random_uuid(), 'job', '`+payload+`');`), 0o600))
	pgbench := b.findPgbench()

	b.compare(s, row{
		name:    "Accepted POST /jobs a second, 16 clients, jobs held",
		unit:    "/s",
		target:  0.3,
		atLeast: true,
		ours: func() float64 {
			deadline := time.Now().Add(postSeconds * time.Second)
			return s.flood(heldJob, func(int64) bool { return time.Now().Before(deadline) })
		},
		baseline: func() float64 { return b.runPgbench(pgbench, script, s.databaseURL) },
		settle:   func() { b.sql(s.databaseURL, "CHECKPOINT") },
	})
}

// findPgbench gives the path of the pgbench that is installed beside the Postgres server.
func (b *bench) findPgbench() string {
	postgres := must(programs.FindPostgres(b.ctx, 0, os.Stderr))["postgres"]
	dir := filepath.Dir(must(filepath.EvalSymlinks(postgres)))
	return filepath.Join(dir, "pgbench")
}

// pgbenchRate captures the transactions a second in pgbench's output.
var pgbenchRate = regexp.MustCompile(`tps = ([0-9.]+)`)

// runPgbench repeats the script for postSeconds, and returns how many times a second it ran.
func (b *bench) runPgbench(pgbench, script, databaseURL string) float64 {
	cmd := exec.CommandContext(b.ctx, pgbench,
		"-n", // no vacuum
		"-f", script,
		"-c", strconv.Itoa(clients),
		"-j", "2", // threads
		"-T", strconv.Itoa(postSeconds),
		databaseURL,
	)
	match := pgbenchRate.FindSubmatch(must(cmd.Output()))
	return must(strconv.ParseFloat(string(match[1]), 64))
}

// flood posts one job over and over, and returns how many were accepted in a second. Before each post
// it asks shouldSend, with the post's number counted from 1 over all clients. It writes to sockets
// directly, so as to take no more of the machine than pgbench does.
func (s *server) flood(body string, shouldSend func(number int64) bool) float64 {
	request := fmt.Sprintf("POST /api/v1/jobs HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\n\r\n%s", s.address, len(body), body)
	var lastNumber, accepted atomic.Int64
	runClient := func() error {
		conn, err := net.Dial("tcp", s.address)
		if err != nil {
			return err
		}
		defer conn.Close()
		replies := bufio.NewReader(conn)
		for {
			number := lastNumber.Add(1)
			if !shouldSend(number) {
				return nil
			}
			if err := postJob(conn, replies, request); err != nil {
				return err
			}
			accepted.Add(1)
		}
	}

	var group errgroup.Group
	seconds := timed(func() {
		for range clients {
			group.Go(runClient)
		}
		check(group.Wait())
	})
	return float64(accepted.Load()) / seconds
}

// postJob writes a whole HTTP request to the connection, and reads its reply, which must be a 200.
func postJob(conn net.Conn, replies *bufio.Reader, request string) error {
	if _, err := io.WriteString(conn, request); err != nil {
		return err
	}
	response, err := http.ReadResponse(replies, nil)
	if err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		return fmt.Errorf("POST /jobs: %s (%w)", response.Status, err)
	}
	return nil
}

// bulk measures the submit of one very large batch, against a COPY of as many rows.
func (b *bench) bulk() {
	s := b.serve()
	defer s.stop()
	b.sql(s.databaseURL, plainTable)
	conn := must(pgx.Connect(b.ctx, s.databaseURL))
	defer conn.Close(b.ctx)
	request := batchOf(bulkJobs, api.BatchScheduleDescription{Suspend: true})

	b.compare(s, row{
		name:   "Submit 100,000 jobs in one batch",
		unit:   "s",
		target: 5,
		ours: func() float64 {
			return timed(func() { s.submit("/batches?jobs=false", request) })
		},
		baseline: func() float64 { return b.plainCopy(conn) },
		settle:   func() { b.sql(s.databaseURL, "CHECKPOINT") },
	})
}

// plainCopy gives the seconds that a COPY of bulkJobs rows into plainTable takes.
func (b *bench) plainCopy(conn *pgx.Conn) float64 {
	prefix := fmt.Sprintf("batch-%040s", b.newName()) // as long as the name of a real batch
	rows := make([][]any, bulkJobs)
	for i := range rows {
		rows[i] = []any{fmt.Sprintf("%s-%08d", prefix, i), "job-" + strconv.Itoa(i), []byte(payload)}
	}
	columns := []string{"name", "job_id", "payload"}
	return timed(func() {
		must(conn.CopyFrom(b.ctx, pgx.Identifier{"plain"}, columns, pgx.CopyFromRows(rows)))
	})
}

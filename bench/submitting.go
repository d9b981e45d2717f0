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
	clients     = 16
	postSeconds = 5
	bulkJobs    = 100_000

	// plainTable is the least that could keep a job: a name to find it by, its id and its payload.
	plainTable = `CREATE TABLE plain (name text PRIMARY KEY, job_id text NOT NULL, payload bytea NOT NULL, created timestamptz NOT NULL DEFAULT now())`
)

func (b *bench) posts() {
	s := b.serve("")
	defer s.stop()
	b.sql(s.dbURL, plainTable)
	script := b.dir + "/insert.sql"
	check(os.WriteFile(script, []byte(`INSERT INTO plain VALUES (gen_random_uuid(), 'job', '`+payload+`');`), 0o600))
	postgres := must(programs.FindPostgres(b.ctx, 0, os.Stderr))["postgres"]
	pgbench := filepath.Join(filepath.Dir(must(filepath.EvalSymlinks(postgres))), "pgbench")

	b.compare(s, row{
		name: "Accepted POST /jobs a second, 16 clients, jobs held", unit: "/s", target: 0.3, atLeast: true,
		ours: func() float64 {
			deadline := time.Now().Add(postSeconds * time.Second)
			return s.flood(`{"jobId": "job", "suspend": true, "payload": "`+payload+`"}`, func(int64) bool { return time.Now().Before(deadline) })
		},
		baseline: func() float64 {
			output := must(exec.CommandContext(b.ctx, pgbench, "-n", "-f", script, "-c", strconv.Itoa(clients), "-j", "2", "-T", strconv.Itoa(postSeconds), s.dbURL).Output())
			return must(strconv.ParseFloat(string(regexp.MustCompile(`tps = ([0-9.]+)`).FindSubmatch(output)[1]), 64))
		},
		settle: func() { b.sql(s.dbURL, "CHECKPOINT") },
	})
}

// flood posts one job over and over while more allows, and returns the rate. It
// writes to sockets directly, so as to take no more of the machine than pgbench does.
func (s *server) flood(body string, more func(sent int64) bool) float64 {
	request := fmt.Sprintf("POST /api/v1/jobs HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\n\r\n%s", s.address, len(body), body)
	var sent, accepted atomic.Int64
	var group errgroup.Group
	seconds := timed(func() {
		for range clients {
			group.Go(func() error {
				conn, err := net.Dial("tcp", s.address)
				if err != nil {
					return err
				}
				defer conn.Close()
				for replies := bufio.NewReader(conn); more(sent.Add(1)); accepted.Add(1) {
					if _, err := io.WriteString(conn, request); err != nil {
						return err
					}
					response, err := http.ReadResponse(replies, nil)
					if err != nil {
						return err
					}
					if _, err := io.Copy(io.Discard, response.Body); err != nil || response.StatusCode != http.StatusOK {
						return fmt.Errorf("POST /jobs: %s (%w)", response.Status, err)
					}
				}
				return nil
			})
		}
		check(group.Wait())
	})
	return float64(accepted.Load()) / seconds
}

func (b *bench) bulk() {
	s := b.serve("")
	defer s.stop()
	b.sql(s.dbURL, plainTable)
	conn := must(pgx.Connect(b.ctx, s.dbURL))
	defer conn.Close(b.ctx)
	request := batchOf(bulkJobs, api.BatchScheduleDescription{Suspend: true})

	b.compare(s, row{
		name: "Submit 100,000 jobs in one batch", unit: "s", target: 5,
		ours: func() float64 { return timed(func() { s.submit("/batches?jobs=false", request) }) },
		baseline: func() float64 {
			rows, prefix := make([][]any, bulkJobs), fmt.Sprintf("batch-%040s", b.newName())
			for i := range rows {
				rows[i] = []any{fmt.Sprintf("%s-%08d", prefix, i), "job-" + strconv.Itoa(i), []byte(payload)}
			}
			return timed(func() {
				must(conn.CopyFrom(b.ctx, pgx.Identifier{"plain"}, []string{"name", "job_id", "payload"}, pgx.CopyFromRows(rows)))
			})
		},
		settle: func() { b.sql(s.dbURL, "CHECKPOINT") },
	})
}

package store

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/runner/protocol"
	"github.com/batchyard/batchyard/internal/timing"
)

// While its job runs, a runner waits to hear that the job must stop, or that someone wants its log. One goroutine
// reads all such news for its replica, so that any number of waiting runners cost one query and hold no connection.
const (
	// runnerNewsPoll is how often the news is read without a signal, since one can be lost.
	runnerNewsPoll = time.Second
	// runnerNewsPause is the least time between two reads.
	runnerNewsPause = 50 * time.Millisecond
)

// A runKey identifies one run by its runner, and the exchange that gave it the job.
type runKey struct {
	runner   batch.JobKey
	exchange int64
}

// runnerNews holds what was last read.
type runnerNews struct {
	watchers atomic.Int64
	due      chan struct{} // wakes followRunnerNews

	mu       sync.Mutex
	byRun    map[runKey]protocol.WatchReply // only the runs that have news
	replaced chan struct{}                  // closed when byRun is replaced
}

func newRunnerNews() *runnerNews {
	return &runnerNews{due: make(chan struct{}, 1), replaced: make(chan struct{})}
}

func (n *runnerNews) of(run runKey) (news protocol.WatchReply, replaced <-chan struct{}) {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.byRun[run], n.replaced
}

func (n *runnerNews) replace(byRun map[runKey]protocol.WatchReply) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.byRun = byRun
	close(n.replaced)
	n.replaced = make(chan struct{})
}

// WatchRunner stores the log that a watch carries, and answers it. It holds
// one with no log until there is news or ctx ends, and then gives no error.
func (s *Store) WatchRunner(ctx context.Context, runner RunnerID, watch *protocol.Watch, tailBytes int) (protocol.WatchReply, error) {
	if err := s.checkRunnerLives(ctx, runner.Key, watch.Process); err != nil {
		return protocol.WatchReply{}, err
	}

	// A tail that is longer than a runner can hold is built up in the store.
	alwaysSend := tailBytes > protocol.MaxLogBytes

	if watch.Log != nil {
		reply, err := s.saveLiveLog(ctx, runner.Key, watch, tailBytes)
		reply.SendLog = reply.SendLog || alwaysSend
		return reply, err
	}

	if s.runnerNews.watchers.Add(1) == 1 {
		nudge(s.runnerNews.due) // nothing was read while nobody watched
	}
	defer s.runnerNews.watchers.Add(-1)

	for {
		reply, replaced := s.runnerNews.of(runKey{runner: runner.Key, exchange: watch.Number})
		reply.SendLog = reply.SendLog || alwaysSend
		if reply.SendLog || (reply.Stop && !watch.Stopping) {
			return reply, nil
		}
		select {
		case <-replaced:
		case <-ctx.Done():
			return reply, nil
		}
	}
}

// checkRunnerLives refuses a runner that has been given up, and any process but the one that it is bound to.
func (s *Store) checkRunnerLives(ctx context.Context, runner batch.JobKey, process string) error {
	const sql = `SELECT true FROM runners WHERE batch = $1 AND seq = $2 AND process = $3 AND NOT over`
	var lives bool
	err := s.read(ctx, func(t *tx) error {
		return t.scanRow(sql, []any{runner.Batch, runner.Seq, batch.CleanText(process)}, &lives)
	})
	if err == nil && !lives {
		return refuse(Gone, "this runner's pod has been given up, or another process has called for it first")
	}
	return err
}

// followRunnerNews keeps the news up to date while anyone watches, until ctx ends.
func (s *Store) followRunnerNews(ctx context.Context) {
	signalled, stop := s.Subscribe(TopicStops | TopicRunnerLogs)
	defer stop()
	poll := time.NewTicker(runnerNewsPoll)
	defer poll.Stop()

	for {
		select {
		case <-ctx.Done():
			return
		case <-signalled:
		case <-s.runnerNews.due:
		case <-poll.C:
		}
		if s.runnerNews.watchers.Load() == 0 {
			continue
		}

		byRun, err := s.readRunnerNews(ctx)
		if err != nil {
			s.log.Debug("could not read the news for runners", "error", err)
		} else {
			s.runnerNews.replace(byRun)
		}
		timing.Sleep(ctx, runnerNewsPause)
	}
}

// These are about the runner r, its batch b and the job j that it holds.
const (
	withHeldJob = `,
		LATERAL (SELECT * FROM batches WHERE key = r.batch OFFSET 0) b,
		LATERAL (SELECT * FROM jobs WHERE batch = r.batch AND seq = r.job OFFSET 0) j`
	logIsWanted = `coalesce(r.log_wanted_until > now(), false)`
)

func (s *Store) readRunnerNews(ctx context.Context) (map[runKey]protocol.WatchReply, error) {
	const sql = `
		SELECT r.batch, r.seq, r.exchanges, ` + jobIsHalting + `, ` + logIsWanted + `
		FROM runners r` + withHeldJob + `
		WHERE r.seq < 0 AND (` + jobIsHalting + ` OR ` + logIsWanted + `)`

	byRun := map[runKey]protocol.WatchReply{}
	err := s.read(ctx, func(t *tx) error {
		var run runKey
		var news protocol.WatchReply
		targets := []any{&run.runner.Batch, &run.runner.Seq, &run.exchange, &news.Stop, &news.SendLog}
		return t.each(sql, nil, targets, func() { byRun[run] = news })
	})
	return byRun, err
}

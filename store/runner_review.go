package store

import (
	"context"

	"github.com/batchyard/batchyard/internal/allocate"
	"github.com/batchyard/batchyard/internal/batch"
)

// A CrewSurvey is what the worker needs in order to review the runners.
type CrewSurvey struct {
	Batches []int64 // the keys of those that have crews

	// These are for allocate.Reclaim. Crews is empty while no limit is reached.
	Crews []allocate.Crew
	Usage allocate.Usage
	Lanes []allocate.Lane
}

// SurveyCrews finds the batches that have crews and, if a limit is reached, who competes with them for slots.
func (l *Leader) SurveyCrews(ctx context.Context, read QueueRead) (survey CrewSurvey, err error) {
	limits := read.Limits
	err = l.read(ctx, func(t *tx) (err error) {
		survey = CrewSurvey{}
		survey.Batches, err = column[int64](t, `SELECT key FROM batches WHERE has_crews ORDER BY key`)
		if err != nil || len(survey.Batches) == 0 || !limits.MayBind() {
			return err
		}
		survey.Usage, err = loadUsage(t, limits)
		if err != nil || !limits.Binding(&survey.Usage) {
			return err
		}
		survey.Crews, err = loadCrews(t, limits)
		if err != nil {
			return err
		}
		survey.Lanes, err = l.loadCompetingLanes(t, read, &survey)
		return err
	})
	return survey, err
}

// loadCrews gives owners and demands only where loadUsage does, so that a crew can be taken out of the usage.
func loadCrews(t *tx, limits allocate.Limits) ([]allocate.Crew, error) {
	demands, err := loadDemandsOfCrews(t, limits)
	if err != nil {
		return nil, err
	}

	const sql = `SELECT key, component, owner, priority, live, crews FROM batches WHERE has_crews ORDER BY key`
	var crews []allocate.Crew
	var row allocate.Crew
	var stored batch.Crews
	targets := []any{&row.Batch, &row.Component, &row.Owner, &row.Priority, &row.Live, jsonTarget{&stored}}
	err = t.each(sql, nil, targets, func() {
		if !limits.TellsOwnersApart(row.Component) {
			row.Owner = ""
		}
		for _, crew := range stored.ByShape {
			row.Shape = crew.Shape
			row.Demand = demands[laneKey{batch: row.Batch, shape: crew.Shape}]
			row.Serving = int(crew.Serving)
			row.Leaving = int(crew.Retired)
			row.LastJoined = crew.LastJoined
			crews = append(crews, row)
		}
		stored = batch.Crews{} // or the next row's JSON would be decoded on top of this one's
	})
	return crews, err
}

// loadDemandsOfCrews gives the demand of one runner of each crew. The others have the same, or nearly.
func loadDemandsOfCrews(t *tx, limits allocate.Limits) (map[laneKey]batch.Demand, error) {
	if !limits.HasBudgets() {
		return nil, nil
	}
	const sql = `SELECT DISTINCT ON (batch, shape) batch, shape, demand FROM runners WHERE NOT over ORDER BY batch, shape`
	demands := map[laneKey]batch.Demand{}
	var lane laneKey
	var demand batch.Demand
	err := t.each(sql, nil, []any{&lane.batch, &lane.shape, jsonTarget{&demand}}, func() {
		demands[lane] = demand
		demand = nil // or the next row's JSON would be decoded on top of this one's
	})
	return demands, err
}

// loadCompetingLanes reads the front of the queue, with each lane's Room cut to the jobs that are really
// queued in it. No runner should go for a job that is held, or that waits for a dependency.
func (l *Leader) loadCompetingLanes(t *tx, read QueueRead, survey *CrewSurvey) ([]allocate.Lane, error) {
	components, err := loadOpenComponents(t, read.Limits)
	if err != nil {
		return nil, err
	}
	lanes, err := l.loadFront(t, read, &survey.Usage, components, func(allocate.Pool) bool { return true })
	if err != nil {
		return nil, err
	}

	runners := 0
	for _, crew := range survey.Crews {
		runners += crew.Serving + crew.Leaving
	}
	most := map[laneKey]int32{}
	for _, lane := range lanes {
		most[laneKey{batch: lane.Batch, shape: lane.Shape}] = int32(min(lane.Room, runners))
	}
	queued, err := countQueued(t, most)
	for i, lane := range lanes {
		lanes[i].Room = int(queued[laneKey{batch: lane.Batch, shape: lane.Shape}])
	}
	return lanes, err
}

// countQueued counts the queued jobs of some lanes, each up to a number.
func countQueued(t *tx, most map[laneKey]int32) (map[laneKey]int32, error) {
	const sql = `
		SELECT batch, shape, (
			SELECT count(*) FROM (
				SELECT FROM jobs WHERE queued AND batch = g.batch AND shape = g.shape ORDER BY seq LIMIT g.n) j)
		FROM unnest($1::bigint[], $2::bigint[], $3::integer[]) g (batch, shape, n)`
	counts := map[laneKey]int32{}
	var lane laneKey
	var count int32
	err := t.each(sql, laneLimitArrays(most), []any{&lane.batch, &lane.shape, &count}, func() { counts[lane] = count })
	return counts, err
}

// ReviewRunners applies batch.ReviewRunners to the batches. caps may name other batches too.
func (l *Leader) ReviewRunners(ctx context.Context, batches []int64, caps []allocate.Cap) (locked []int64, err error) {
	return l.editFree(ctx, batches, func(e *edit) error {
		runners, err := e.loadRunners(true, `FROM runners r WHERE batch = ANY ($1) AND NOT over ORDER BY batch, seq DESC`, e.keys())
		if err != nil {
			return err
		}
		if err := e.loadHeldJobs(runners); err != nil {
			return err
		}

		most := map[laneKey]int32{}
		for _, b := range e.batches {
			for _, crew := range b.Crews.ByShape {
				most[laneKey{batch: b.Key, shape: crew.Shape}] = crew.Starting + crew.Idle + 1
			}
		}
		queued, err := countQueued(e.tx, most)
		if err != nil {
			return err
		}

		for _, b := range e.batches {
			b.shortOfRunners = b.ReviewRunners(reviewOf(b, queued, caps), e.now)
		}
		return nil
	})
}

// reviewOf picks out one batch's part of what an edit has loaded for a review.
func reviewOf(b *editedBatch, queued map[laneKey]int32, caps []allocate.Cap) batch.Review {
	review := batch.Review{Held: b.bySeq, Queued: map[int64]int32{}, Keep: map[int64]int32{}}
	for _, r := range b.runners {
		review.Runners = append(review.Runners, r.Runner)
	}
	for _, crew := range b.Crews.ByShape {
		review.Queued[crew.Shape] = queued[laneKey{batch: b.Key, shape: crew.Shape}]
	}
	for _, limit := range caps {
		if limit.Batch == b.Key {
			review.Keep[limit.Shape] = int32(limit.Keep)
		}
	}
	return review
}

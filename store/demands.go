package store

import (
	"context"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/batchyard/batchyard/internal/allocate"
	"github.com/batchyard/batchyard/internal/batch"
	"github.com/batchyard/batchyard/internal/kube"
)

// An attempt stores what its pod requests. A queued job does not, since that would slow down
// every submit for the sake of installations with budgets. Its demand is worked out from its settings.

// loadDemands gives what the jobs' pods would request, in the order of the jobs. revisions names that of each batch, by key.
// Of a job it needs only the key, the spec and the overrides.
func (s *Store) loadDemands(t *tx, jobs []*batch.Job, revisions map[int64]string) ([]batch.Demand, error) {
	if len(jobs) == 0 {
		return nil, nil
	}
	specs, err := loadSpecSummaries(t, jobs)
	if err != nil {
		return nil, err
	}

	demands := make([]batch.Demand, len(jobs))
	usual := map[int64]batch.Demand{} // by batch, of the jobs that take their size from its defaults
	for i, j := range jobs {
		isUsual := j.Overrides == nil && !batch.SetsSize(specs.of(j).Settings)
		if isUsual && usual[j.Key.Batch] != nil {
			demands[i] = usual[j.Key.Batch]
			continue
		}
		revision, err := s.revision(t, revisions[j.Key.Batch])
		if err != nil {
			return nil, err
		}
		demands[i] = kube.Demand(revision, specs.effectiveSettings(revision, j, j.Overrides))
		if isUsual {
			usual[j.Key.Batch] = demands[i]
		}
	}
	return demands, nil
}

// maxCachedDemands is ample for the fronts of all lanes that a launch reads.
const maxCachedDemands = 20_000

// A demandCache has the demands of jobs with no overrides, since every launch looks at much the same ones.
type demandCache = lru.Cache[demandKey, batch.Demand]

// A demandKey has the batch's name, because a failover that loses commits can give its key out twice.
type demandKey struct {
	batchName string
	spec      int32
}

func newDemandCache() *demandCache {
	cache, _ := lru.New[demandKey, batch.Demand](maxCachedDemands) // fails only for a size below 1
	return cache
}

// A nextJob is the first queued job of a lane.
type nextJob struct {
	batch.Job
	batchName string
	revision  string
}

func (j *nextJob) demandKey() demandKey { return demandKey{batchName: j.batchName, spec: j.Spec} }

// fillNextDemands sets the Demand of the lanes that a budget binds. One that has run out keeps
// none, so it fits. It gets room for one job, which is enough for a claim to come and close it.
func (l *Leader) fillNextDemands(t *tx, limits allocate.Limits, lanes []allocate.Lane) error {
	budgeted := map[laneKey]*allocate.Lane{}
	for i := range lanes {
		if limits.Budgeted(lanes[i].Component) {
			budgeted[keyOfLane(&lanes[i])] = &lanes[i]
		}
	}
	next, err := loadNextJobs(t, budgeted)
	if err != nil {
		return err
	}

	var unknown []*batch.Job
	revisions := map[int64]string{}
	for key, lane := range budgeted {
		j := next[key]
		if j == nil {
			lane.Room = 1
			continue
		}
		if demand, cached := l.demands.Get(j.demandKey()); cached && j.Overrides == nil {
			lane.Demand = demand
			continue
		}
		unknown = append(unknown, &j.Job)
		revisions[key.batch] = j.revision
	}

	demands, err := l.store.loadDemands(t, unknown, revisions)
	for i, demand := range demands {
		key := laneKey{batch: unknown[i].Key.Batch, shape: unknown[i].Shape}
		budgeted[key].Demand = demand
		if unknown[i].Overrides == nil {
			l.demands.Add(next[key].demandKey(), demand)
		}
	}
	return err
}

func loadNextJobs(t *tx, lanes map[laneKey]*allocate.Lane) (map[laneKey]*nextJob, error) {
	if len(lanes) == 0 {
		return nil, nil
	}
	one := map[laneKey]int32{}
	for key := range lanes {
		one[key] = 1
	}
	const sql = `
		SELECT j.batch, j.shape, j.spec, j.overrides, b.name, b.revision ` + frontOfLanes + `,
			LATERAL (SELECT name, revision FROM batches WHERE key = j.batch OFFSET 0) b`
	next := map[laneKey]*nextJob{}
	var j nextJob
	targets := []any{&j.Key.Batch, &j.Shape, &j.Spec, jsonTarget{&j.Overrides}, &j.batchName, &j.revision}
	err := t.each(sql, laneLimitArrays(one), targets, func() {
		next[laneKey{batch: j.Key.Batch, shape: j.Shape}] = new(j)
		j = nextJob{} // or the next row's JSON would be decoded on top of this one's
	})
	return next, err
}

// FillMissingDemands gives the live attempts that release 1.0.0 claimed their demands and owners, so that budgets count them.
// No edit writes those two columns, so it needs no batch's lock.
func (l *Leader) FillMissingDemands(ctx context.Context) error {
	var keys []batch.JobKey
	err := l.read(ctx, func(t *tx) (err error) {
		keys, err = jobKeys(t, `SELECT batch, seq FROM attempts WHERE ended IS NULL AND runner = 0 AND demand IS NULL`)
		return err
	})
	if err != nil {
		return err
	}
	for group := range slices.Chunk(keys, chunk) {
		if err := l.write(ctx, func(t *tx) error { return l.store.fillDemandsOfAttempts(t, group) }); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) fillDemandsOfAttempts(t *tx, keys []batch.JobKey) error {
	jobs, err := loadJobs(t, byJobKeys, keyArrays(keys)...)
	if err != nil {
		return err
	}
	jobs = slices.DeleteFunc(jobs, func(j *batch.Job) bool { return !j.Live() })
	batches, err := loadBatchesOfJobs(t, jobs)
	if err != nil {
		return err
	}
	for _, j := range jobs {
		j.Overrides = j.Current.Policy.Overrides // the job's own may belong to its next attempt
	}
	demands, err := s.loadDemands(t, jobs, revisionsOf(batches))
	if err != nil {
		return err
	}

	for i, j := range jobs {
		t.queue(`UPDATE attempts SET demand = $1, owner = $2 WHERE (batch, seq, number) = ($3, $4, $5) AND ended IS NULL`,
			marshal(demands[i]), batches[j.Key.Batch].Owner, j.Key.Batch, j.Key.Seq, j.Attempt)
	}
	return nil
}

func revisionsOf(batches map[int64]*batch.Batch) map[int64]string {
	revisions := make(map[int64]string, len(batches))
	for key, b := range batches {
		revisions[key] = b.Revision
	}
	return revisions
}

package batch

import (
	"slices"
	"time"

	"github.com/batchyard/batchyard/api"
)

const (
	// MaxJobs is the most jobs in one batch.
	MaxJobs = 100_000
	// MaxPayloadBytes leaves a payload room in a Secret, which holds 1 MiB.
	MaxPayloadBytes = 1_000_000
)

// A Submission is a request to run a batch that has passed the checks of package plan.
type Submission struct {
	Type        api.BatchType
	BatchID     string
	Labels      api.Labels
	Defaults    Settings
	Specs       []Spec
	Count       int32     // jobs to run, cycling through Specs; with Until, the most
	Suspend     bool      // the batch starts suspended; a single job's hold is stored here too
	StartAt     time.Time // a single job's is stored here too
	Open        bool
	Priority    int32
	MaxParallel int32 // 0 is no limit; never 0 with Until
	ReusePods   bool
	Tolerance   string
	Until       string
	After       []string // distinct batch names, in lower case
	AfterAnyEnd bool     // the batches in After need only end, and not succeed
	// DefaultAnyEnd is the batch's dependencyRule, for the jobs that are added later.
	DefaultAnyEnd bool

	// Staging names a setting for which some job needs a runner to move its files. It is empty if none does.
	Staging string
	// ReadsUpstream means that some job gets the results and outputs of its dependencies.
	ReadsUpstream bool
	// HasReplicas means that some job has that setting, from whichever level.
	HasReplicas bool
	// BeyondDefaultCluster means that its component lists some other cluster.
	BeyondDefaultCluster bool

	// SpecOf gives the position in Specs of each job's description, or is nil if the jobs cycle through
	// them. Only a copy of some of a batch's jobs needs it, to store what those share once.
	SpecOf []int32
}

// A Spec is one job description. It never changes once stored.
type Spec struct {
	JobID         string
	Labels        api.Labels // the job's own, without the batch's
	Settings      Settings   // the job's own, without the batch's defaults
	Payload       []byte
	PayloadSecret *api.PayloadSecretRef
	DependsOn     []int32 // distinct positions in Specs
	AnyEnd        bool    // those in DependsOn need only end, and not succeed
	Suspend       bool
	StartAt       time.Time
	Shape         int64 // see ShapeOf
}

// NewSinceFirstRelease names a field of the request that release 1.0.0 does not know, and whose
// jobs it would run wrongly. It is empty if there is none.
func (s *Submission) NewSinceFirstRelease() string {
	if s.Open {
		return "open"
	}
	if !s.StartAt.IsZero() || AnyHasStartTime(s.Specs) {
		return "startAt"
	}
	if s.AfterAnyEnd || anyHasAnyEnd(s.Specs) {
		return "dependencyRule"
	}
	if s.HasReplicas {
		return "replicas"
	}
	if s.BeyondDefaultCluster {
		return "a component with clusters"
	}
	return s.RunnerSetting()
}

// RunnerSetting names a setting for which some of the jobs need a runner, or is empty.
func (s *Submission) RunnerSetting() string {
	if s.ReusePods {
		return "reusePods"
	}
	return s.Staging
}

// AnyHasStartTime reports whether some of the descriptions have a StartAt.
func AnyHasStartTime(specs []Spec) bool {
	return slices.ContainsFunc(specs, func(spec Spec) bool { return !spec.StartAt.IsZero() })
}

// A CopyLayout has what a copy of a batch cannot say in a request.
type CopyLayout struct {
	SpecOf []int32 // as in Submission
	// DependsOn has the positions that each description depends on. The ids in an open batch may repeat, and so not tell.
	DependsOn [][]int32
}

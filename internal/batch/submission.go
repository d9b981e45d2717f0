package batch

import "github.com/batchyard/batchyard/api"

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
	Count       int32 // jobs to run, cycling through Specs; with Until, the most
	Suspend     bool  // the batch starts suspended; a single job's hold is stored here too
	Priority    int32
	MaxParallel int32 // 0 is no limit; never 0 with Until
	ReusePods   bool
	Tolerance   string
	Until       string
	After       []string // distinct batch names, in lower case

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
	Suspend       bool
	Shape         int64 // see ShapeOf
}

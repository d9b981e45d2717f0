package batch

// A Cause says why a job waits or ended: a word for programs, a sentence for people.
type Cause struct {
	Reason  string `json:"reason,omitempty"`
	Message string `json:"message,omitempty"`
}

// Why a job is queued. These are worked out when it is read. Only Suspended and Scheduled
// are ever stored, on a held attempt that must keep its slot because a create may still land.
const (
	ReasonQueued               = "Queued"
	ReasonSuspended            = "Suspended"
	ReasonWaitingForDependency = "WaitingForDependency"
	ReasonScheduled            = "Scheduled"
	ReasonRestartBackoff       = "RestartBackoff"
	ReasonBatchMaxParallel     = "BatchMaxParallel"
	ReasonComponentMaxParallel = "ComponentMaxParallel"
	ReasonGlobalMaxParallel    = "GlobalMaxParallel"
	ReasonOwnerBudget          = "OwnerBudget"
	ReasonComponentBudget      = "ComponentBudget"
	ReasonGlobalBudget         = "GlobalBudget"
	ReasonPaused               = "Paused"
	ReasonMaxStarting          = "MaxStarting"
	ReasonClusterUnavailable   = "ClusterUnavailable"
	ReasonClusterDraining      = "ClusterDraining"
	ReasonClusterMaxParallel   = "ClusterMaxParallel"
	ReasonClusterBudget        = "ClusterBudget"
	ReasonRunnerFailed         = "RunnerFailed"
	ReasonNoWorker             = "NoWorker"
)

// ReasonSetAside is given by a batch on which the worker keeps failing, and by its jobs that nothing else holds up.
const ReasonSetAside = "SetAside"

// ReasonOpen is given by an open batch that has no unfinished job.
const ReasonOpen = "Open"

// Why a live attempt is not running.
const (
	ReasonStarting         = "Starting"
	ReasonUnschedulable    = "Unschedulable"
	ReasonImagePull        = "ImagePullBackOff"
	ReasonInvalidImage     = "InvalidImageName"
	ReasonMissingSecret    = "MissingSecret"
	ReasonQuotaExceeded    = "QuotaExceeded"
	ReasonAdmissionDenied  = "AdmissionDenied"
	ReasonForbidden        = "Forbidden"
	ReasonThrottled        = "Throttled"
	ReasonCreateFailed     = "CreateFailed"
	ReasonHeldByController = "HeldByController"
	ReasonNotReady         = "NotReady"
	ReasonRetrying         = "Retrying"
	ReasonRestarting       = "Restarting"
	ReasonRemoving         = "Removing"
	ReasonDeleteRefused    = "DeleteRefused"
)

// Why an attempt failed or stopped.
const (
	ReasonExitCode          = "NonZeroExitCode"
	ReasonOOMKilled         = "OOMKilled"
	ReasonDeadlineExceeded  = "DeadlineExceeded"
	ReasonStartError        = "StartError"
	ReasonInputsNotFetched  = "InputsNotFetched"
	ReasonOutputsNotStored  = "OutputsNotStored"
	ReasonInitFailed        = "InitContainerFailed"
	ReasonProbeFailed       = "ProbeFailed"
	ReasonEvicted           = "Evicted"
	ReasonStartTimeout      = "StartTimeout"
	ReasonRejected          = "Rejected"
	ReasonOrphaned          = "Orphaned"
	ReasonStopRequested     = "StopRequested"
	ReasonMoved             = "Moved"
	ReasonRestarted         = "Restarted"
	ReasonDependencyFailed  = "DependencyFailed"
	ReasonToleranceExceeded = "FailureToleranceExceeded"
)

// Why a batch has its outcome.
const (
	ReasonJobsFailed          = "JobsFailed"
	ReasonJobsStopped         = "JobsStopped"
	ReasonFailuresTolerated   = "FailuresTolerated"
	ReasonUntilMet            = "UntilConditionMet"
	ReasonUntilNotMet         = "UntilConditionNotMet"
	ReasonMaxInstancesReached = "MaxInstancesReached"
)

// StopRequested is the cause of a stop that a caller asked for.
func StopRequested() Cause {
	return Cause{Reason: ReasonStopRequested, Message: "A request stopped the job."}
}

// startingCause is the cause of a live attempt that is not running yet, with nothing known to be wrong.
func startingCause() Cause {
	return Cause{Reason: ReasonStarting, Message: "Kubernetes is starting the job."}
}

func successCause() Cause { return Cause{Message: "The job succeeded."} }

// Package batch holds the state of batches, jobs and attempts, and the rules by which
// it changes. It does no I/O and reads no clock: the store loads the state, calls a
// rule with the time, and saves what changed. Package plan checks requests before they get here.
//
// A [Batch] has jobs, a [Job] has at most one live [Attempt], and an attempt is one
// Kubernetes Job. In this package "job" is ours and "Job" is Kubernetes'. The receivers
// and parameters b, j, a, o and m are always a batch, a job, an attempt, an [Observation]
// and a [Moment].
//
// Start with [Decide] to see how a job is run and how a stop reaches its pod,
// and with [Settings] to add a per-job setting.
//
// The state:
//
//   - batch.go, job.go and attempt.go have the three types and their simple changes.
//   - submission.go has a checked request, and revision.go a component's settings at one time.
//   - settings.go merges the levels of per-job settings, with resources.go, images.go and autoscalers.go.
//   - attempt_policy.go has the settings that are stored with an attempt.
//   - shape.go groups jobs that start or are stuck together, and names.go names batches and jobs.
//
// An attempt in the cluster:
//
//   - decide.go is the entry point. decide_uncreated.go goes on before the Job exists,
//     and decide_created.go after.
//   - observation.go records what the worker saw, with pod.go and pod_merge.go.
//   - starting.go says why an attempt is not running, and when to give up on its start.
//   - shutdown.go takes an attempt out of the cluster, and after_program.go a pod that outlives its program.
//   - verdict.go judges how an attempt ended, and restart.go whether another follows.
//   - stuck.go says what counts as stuck, and release.go when an ended attempt's objects may go.
//
// Gangs (replicas):
//
//   - gang.go says how a gang's pods are read, and which gang_*.go file does what.
//
// Jobs in shared pods (reusePods):
//
//   - runner.go has a runner, and crew.go the sum of a batch's runners, with how many it should have.
//   - runner_exchange.go takes a result from a runner and gives it a job, whose side is in shared_run.go.
//   - runner_decide.go follows a runner's pod, and runner_review.go has the rules that come with time.
//
// A batch as a whole:
//
//   - requests.go carries a stop or a restart to all its jobs, and update.go scales it.
//   - open.go lets it take more jobs, and start_time.go holds it, or one job, until a time.
//   - counts.go counts its jobs, and settle.go draws its condition and outcome from the counts.
//   - dependencies.go has dependsOn and after, until.go the until condition, and share.go amounts such as 5%.
//   - stop_allowed.go says which stops are refused, and wait.go when a caller's wait is over.
//   - cron.go says when a schedule ticks, and cron_policy.go what a tick does about earlier runs.
//   - schedule.go has a schedule's state.
//
// What callers see:
//
//   - status.go renders the API's types, under the component's rules in status_rules.go, with usage.go.
//   - reasons.go lists the reasons, and explain.go and explain_shutdown.go word the messages.
//   - webhook.go gathers changes into webhook bodies.
//   - problems.go says what is wrong with a request.
//
// text.go and times.go have small helpers.
package batch

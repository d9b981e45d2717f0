package store

import (
	"time"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/batch"
)

// This file maps columns to Go fields. Each table has three lists: its key, the columns that never
// change, and those that do. A new column needs a migration and one line here, which serves reads,
// inserts, updates and COPY. fields.go has the kinds of column.
//
// A few columns are named differently from their fields, because released versions read them.

// batchTable has a row for each batch, and one around each single job. Its row lock guards the batch's jobs too.
var batchTable = newTable("batches", "b",
	[]field[batch.Batch]{
		plain("key", "bigint", func(b *batch.Batch) *int64 { return &b.Key }),
	},
	[]field[batch.Batch]{
		plain("name", "text", func(b *batch.Batch) *string { return &b.Name }),
		plain("component", "text", func(b *batch.Batch) *string { return &b.Component }),
		plain("revision", "text", func(b *batch.Batch) *string { return &b.Revision }),
		enum("type", "text", func(b *batch.Batch) *api.BatchType { return &b.Type }),
		plain("batch_id", "text", func(b *batch.Batch) *string { return &b.BatchID }),
		document("labels", "jsonb", func(b *batch.Batch) *api.Labels { return &b.Labels }),
		enum("origin", "text", func(b *batch.Batch) *api.Origin { return &b.Origin }),
		plain("parent", "text", func(b *batch.Batch) *string { return &b.Parent }),
		plain("schedule", "text", func(b *batch.Batch) *string { return &b.Schedule }),
		plain("submitted_by", "text", func(b *batch.Batch) *string { return &b.SubmittedBy }),
		plain("owner", "text", func(b *batch.Batch) *string { return &b.Owner }),
		plain("inherited_name", "text", func(b *batch.Batch) *string { return &b.InheritedName }),
		document("submitter_limits", "json", func(b *batch.Batch) *api.CallerLimits { return &b.SubmitterLimits }),
		plain("uneven", "boolean", func(b *batch.Batch) *bool { return &b.Uneven }),
		plain("reuse_pods", "boolean", func(b *batch.Batch) *bool { return &b.ReusePods }),
		lookedUp(`coalesce((SELECT action FROM set_aside WHERE batch = b.key), '')`,
			func(b *batch.Batch) *string { return &b.SetAside }),
		lookedUpDocument(`(SELECT pause FROM pauses WHERE component = b.component)`,
			func(b *batch.Batch) **api.Pause { return &b.Pause }),
		plain("tolerance", "text", func(b *batch.Batch) *string { return &b.Tolerance }),
		plain("until", "text", func(b *batch.Batch) *string { return &b.Until }),
		timestamp("created", func(b *batch.Batch) *time.Time { return &b.Created }),
	},
	[]field[batch.Batch]{
		plain("spec_count", "integer", func(b *batch.Batch) *int32 { return &b.SpecCount }),
		plain("has_dependencies", "boolean", func(b *batch.Batch) *bool { return &b.HasDependencies }),
		plain("has_any_end", "boolean", func(b *batch.Batch) *bool { return &b.HasAnyEnd }),
		plain("count", "integer", func(b *batch.Batch) *int32 { return &b.Count }),
		plain("priority", "integer", func(b *batch.Batch) *int32 { return &b.Priority }),
		plain("max_parallel", "integer", func(b *batch.Batch) *int32 { return &b.MaxParallel }),
		plain("suspended", "boolean", func(b *batch.Batch) *bool { return &b.Suspended }),
		timestamp("start_at", func(b *batch.Batch) *time.Time { return &b.StartAt }),
		timestamp("not_before", func(b *batch.Batch) *time.Time { return &b.NotBefore }),
		plain("open", "boolean", func(b *batch.Batch) *bool { return &b.Open }),
		plain("closed_by_stop", "boolean", func(b *batch.Batch) *bool { return &b.ClosedByStop }),
		document("shapes", "json", func(b *batch.Batch) *[]int64 { return &b.Shapes }),
		plain("removed", "boolean", func(b *batch.Batch) *bool { return &b.Removed }),
		plain("stop_reason", "text", func(b *batch.Batch) *string { return &b.StopReason }),
		document("pending", "json", func(b *batch.Batch) *[]batch.Request { return &b.Pending }),
		plain("last_request", "bigint", func(b *batch.Batch) *int64 { return &b.LastRequest }),
		plain("request_cursor", "integer", func(b *batch.Batch) *int32 { return &b.Cursor }),
		enum("condition", "text", func(b *batch.Batch) *api.Condition { return &b.Condition }),
		enum("outcome", "text", func(b *batch.Batch) *api.Outcome { return &b.Outcome }),
		derived("reason", "text", (*batch.Batch).Reason),
		document("counts", "json", func(b *batch.Batch) *api.Counts { return &b.Counts }),
		plain("live", "integer", func(b *batch.Batch) *int32 { return &b.Live }),
		plain("next_index", "integer", func(b *batch.Batch) *int32 { return &b.NextIndex }),
		plain("next_seq", "integer", func(b *batch.Batch) *int32 { return &b.NextSeq }),
		document("after", "json", func(b *batch.Batch) *[]batch.Upstream { return &b.After }),
		document("metrics", "json", func(b *batch.Batch) *map[string]batch.Metric { return &b.Metrics }),
		plain("until_met", "boolean", func(b *batch.Batch) *bool { return &b.UntilMet }),
		plain("new_failure", "boolean", func(b *batch.Batch) *bool { return &b.NewFailure }),
		plain("untold", "integer", func(b *batch.Batch) *int32 { return &b.JobsWithStaleDependants }),
		plain("reopened", "boolean", func(b *batch.Batch) *bool { return &b.Reopened }),
		plain("runners_made", "integer", func(b *batch.Batch) *int32 { return &b.RunnersMade }),
		document("crews", "json", func(b *batch.Batch) *batch.Crews { return &b.Crews }),
		plain("too_new_for_first_release", "boolean", func(b *batch.Batch) *bool { return &b.TooNewForFirstRelease }),
		derived("has_crews", "boolean", (*batch.Batch).HasCrews),
		timestamp("started", func(b *batch.Batch) *time.Time { return &b.Started }),
		timestamp("ended", func(b *batch.Batch) *time.Time { return &b.Ended }),
		timestamp("updated", func(b *batch.Batch) *time.Time { return &b.Updated }),
		timestamp("restarted", func(b *batch.Batch) *time.Time { return &b.Restarted }),
	},
)

// jobTable has a narrow row for each job. What the job is to run is in specTable.
var jobTable = newTable("jobs", "j",
	[]field[batch.Job]{
		plain("batch", "bigint", func(j *batch.Job) *int64 { return &j.Key.Batch }),
		plain("seq", "integer", func(j *batch.Job) *int32 { return &j.Key.Seq }),
	},
	[]field[batch.Job]{
		plain("component", "text", func(j *batch.Job) *string { return &j.Component }),
		plain("index", "integer", func(j *batch.Job) *int32 { return &j.Index }),
		plain("spec", "integer", func(j *batch.Job) *int32 { return &j.Spec }),
		plain("job_id", "text", func(j *batch.Job) *string { return &j.JobID }),
		document("labels", "jsonb", func(j *batch.Job) *api.Labels { return &j.Labels }),
		plain("needed", "boolean", func(j *batch.Job) *bool { return &j.Needed }), // markNeeded sets it later, too
		timestamp("start_at", func(j *batch.Job) *time.Time { return &j.StartAt }),
		timestamp("added", func(j *batch.Job) *time.Time { return &j.Added }),
		plain("any_end", "boolean", func(j *batch.Job) *bool { return &j.AnyEnd }),
	},
	[]field[batch.Job]{
		plain("shape", "bigint", func(j *batch.Job) *int64 { return &j.Shape }),
		plain("held", "boolean", func(j *batch.Job) *bool { return &j.Held }),
		plain("removed", "boolean", func(j *batch.Job) *bool { return &j.Removed }),
		document("stop", "json", func(j *batch.Job) *batch.Cause { return &j.Stop }),
		plain("restart", "boolean", func(j *batch.Job) *bool { return &j.Restart }),
		document("overrides", "json", func(j *batch.Job) **batch.Settings { return &j.Overrides }),
		timestamp("restarted", func(j *batch.Job) *time.Time { return &j.Restarted }),
		plain("applied", "bigint", func(j *batch.Job) *int64 { return &j.Applied }),
		plain("attempt", "integer", func(j *batch.Job) *int32 { return &j.Attempt }),
		enum("phase", "phase", func(j *batch.Job) *api.Phase { return &j.Phase }),
		derived("queued", "boolean", (*batch.Job).Queued),
		plain("running", "boolean", func(j *batch.Job) *bool { return &j.Running }),
		plain("reason", "text", func(j *batch.Job) *string { return &j.Cause.Reason }),
		plain("message", "text", func(j *batch.Job) *string { return &j.Cause.Message }),
		plain("restarts", "integer", func(j *batch.Job) *int32 { return &j.Restarts }),
		timestamp("not_before", func(j *batch.Job) *time.Time { return &j.NotBefore }),
		timestamp("ended", func(j *batch.Job) *time.Time { return &j.Ended }),
		timestamp("updated", func(j *batch.Job) *time.Time { return &j.Updated }),
		plain("unmet", "integer", func(j *batch.Job) *int32 { return &j.Unmet }),
		plain("broken", "integer", func(j *batch.Job) *int32 { return &j.Broken }),
		plain("untold", "boolean", func(j *batch.Job) *bool { return &j.DependantsStale }),
	},
)

// attemptTable has a row for each attempt, from its claim on.
var attemptTable = newTable("attempts", "a",
	[]field[batch.Attempt]{
		plain("batch", "bigint", func(a *batch.Attempt) *int64 { return &a.Job.Batch }),
		plain("seq", "integer", func(a *batch.Attempt) *int32 { return &a.Job.Seq }),
		plain("number", "integer", func(a *batch.Attempt) *int32 { return &a.Number }),
	},
	[]field[batch.Attempt]{
		plain("component", "text", func(a *batch.Attempt) *string { return &a.Component }),
		plain("shape", "bigint", func(a *batch.Attempt) *int64 { return &a.Shape }),
		document("terms", "json", func(a *batch.Attempt) *batch.AttemptPolicy { return &a.Policy }),
		document("demand", "json", func(a *batch.Attempt) *batch.Demand { return &a.Demand }),
		plain("owner", "text", func(a *batch.Attempt) *string { return &a.Owner }),
		plain("secret", "text", func(a *batch.Attempt) *string { return &a.Secret }),
		plain("payload_secret", "text", func(a *batch.Attempt) *string { return &a.PayloadSecret }),
		derived("expendable", "boolean", (*batch.Attempt).RepeatsForEver),
	},
	[]field[batch.Attempt]{
		plain("epoch", "bigint", func(a *batch.Attempt) *int64 { return &a.Epoch }),
		plain("cluster", "text", func(a *batch.Attempt) *string { return &a.Cluster }),
		plain("moving", "boolean", func(a *batch.Attempt) *bool { return &a.Moving }),
		plain("runner", "integer", func(a *batch.Attempt) *int32 { return &a.Runner }),
		plain("false_starts", "integer", func(a *batch.Attempt) *int32 { return &a.FalseStarts }),
		plain("uid", "text", func(a *batch.Attempt) *string { return &a.UID }),
		timestamp("name_held_until", func(a *batch.Attempt) *time.Time { return &a.NameHeldUntil }),
		timestamp("start_clock", func(a *batch.Attempt) *time.Time { return &a.StartClock }),
		document("gave_up", "json", func(a *batch.Attempt) *batch.Cause { return &a.GaveUp }),
		enum("phase", "phase", func(a *batch.Attempt) *api.Phase { return &a.Phase }),
		enum("stage", "text", func(a *batch.Attempt) *batch.Stage { return &a.Stage }),
		plain("reason", "text", func(a *batch.Attempt) *string { return &a.Cause.Reason }),
		plain("message", "text", func(a *batch.Attempt) *string { return &a.Cause.Message }),
		plain("failed", "integer", func(a *batch.Attempt) *int32 { return &a.Failed }),
		plain("exit_code", "integer", func(a *batch.Attempt) **int32 { return &a.ExitCode }),
		document("pods", "json", func(a *batch.Attempt) *[]batch.Pod { return &a.Pods }),
		reportColumn(),
		timestamp("created", func(a *batch.Attempt) *time.Time { return &a.Created }),
		timestamp("started", func(a *batch.Attempt) *time.Time { return &a.Started }),
		timestamp("ended", func(a *batch.Attempt) *time.Time { return &a.Ended }),
		plain("released", "boolean", func(a *batch.Attempt) *bool { return &a.Released }),
	},
)

// defaultsPosition is where a batch's default settings are kept among its specs.
const defaultsPosition = -1

// A specKey identifies a description by its position in its batch's request.
type specKey struct {
	batch    int64
	position int32
}

// A specRow is one job description as submitted. Several jobs may run the same one.
type specRow struct {
	specKey
	batch.Spec
}

// specTable has the descriptions, which are wide and never change.
var specTable = newTable("specs", "s",
	[]field[specRow]{
		plain("batch", "bigint", func(s *specRow) *int64 { return &s.batch }),
		plain("position", "integer", func(s *specRow) *int32 { return &s.position }),
	},
	[]field[specRow]{
		plain("job_id", "text", func(s *specRow) *string { return &s.JobID }),
		document("labels", "json", func(s *specRow) *api.Labels { return &s.Labels }),
		document("settings", "json", func(s *specRow) *batch.Settings { return &s.Settings }),
		document("payload_secret", "json", func(s *specRow) **api.PayloadSecretRef { return &s.PayloadSecret }),
		document("depends_on", "json", func(s *specRow) *[]int32 { return &s.DependsOn }),
		plain("any_end", "boolean", func(s *specRow) *bool { return &s.AnyEnd }),
		plain("suspend", "boolean", func(s *specRow) *bool { return &s.Suspend }),
		timestamp("start_at", func(s *specRow) *time.Time { return &s.StartAt }),
		plain("shape", "bigint", func(s *specRow) *int64 { return &s.Shape }),
		plain("payload", "bytea", func(s *specRow) *[]byte { return &s.Payload }),
	},
	nil,
)

// A dependencyRow says that one job of a batch depends on another. Both are given by sequence number.
type dependencyRow struct {
	batch             int64
	needed, dependant int32
	// applied is the state of the needed job that the dependant has counted. It lags behind the real one.
	applied batch.DependencyState
}

// dependencyTable has a row for each entry of a job's dependsOn.
var dependencyTable = newTable("job_dependencies", "d",
	[]field[dependencyRow]{
		plain("batch", "bigint", func(d *dependencyRow) *int64 { return &d.batch }),
		plain("dependant", "integer", func(d *dependencyRow) *int32 { return &d.dependant }),
		plain("needed", "integer", func(d *dependencyRow) *int32 { return &d.needed }),
	},
	nil,
	[]field[dependencyRow]{
		enum("heard", "text", func(d *dependencyRow) *batch.DependencyState { return &d.applied }),
	},
)

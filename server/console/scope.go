package console

import (
	"slices"

	"github.com/batchyard/batchyard/api"
	"github.com/batchyard/batchyard/internal/auth"
)

// These methods only decide what is offered and read. The API decides what is allowed.

// CanSubmit reports whether the visitor may submit to the current component.
func (v *visit) CanSubmit() bool { return auth.Covers(v.Role(), api.RoleSubmitter) }

// CanHandle reports whether the visitor may change the page's batch or job, and read its logs, payloads and files.
func (v *visit) CanHandle() bool { return v.CanSubmit() && !v.viewOnly }

// OwnOnly reports whether the visitor's role holds only for what they submitted.
func (v *visit) OwnOnly() bool { return v.Caller.Limits[v.Component].OwnOnly }

// ChangesOthers reports whether the visitor may change what others submitted.
func (v *visit) ChangesOthers() bool {
	return auth.Covers(v.roleOverOthers(v.Component), api.RoleSubmitter)
}

// SeesOthers reports whether a component shows the visitor what others submitted.
func (v *visit) SeesOthers(component string) bool { return v.roleOverOthers(component) != "" }

// FiltersBySubmitter reports whether a list can hold the work of more than one submitter.
func (v *visit) FiltersBySubmitter() bool {
	return v.SeesOthers(v.Component) && v.Caller.Name != "anonymous"
}

// CanPause reports whether the visitor may pause a component, which holds everyone's jobs.
func (v *visit) CanPause(component string) bool { return v.roleOverOthers(component) == api.RoleAdmin }

func (v *visit) roleOverOthers(component string) api.Role {
	limits := v.Caller.Limits[component]
	if limits.OwnOnly {
		return limits.RoleOverOthers
	}
	return v.Caller.Roles[component]
}

// ownerMatters reports whether the visitor sees batches and jobs that they may not change, beside those that they may.
func (v *visit) ownerMatters() bool {
	return v.CanSubmit() && v.SeesOthers(v.Component) && !v.ChangesOthers()
}

// checkBatchOwner sets viewOnly if a batch is another's. It asks the API, because
// submittedBy cannot tell: two people may share a name, and a child job has its parent's owner.
func (v *visit) checkBatchOwner(name string) error {
	if !v.ownerMatters() {
		return nil
	}
	params := &api.GetBatchesParams{Q: &name, Mine: new(true), Jobs: new(false), IncludeRemoving: new(true)}
	own, err := read[[]api.BatchStatus](v.api().GetBatches(v.ctx, params))
	v.viewOnly = !slices.ContainsFunc(own, func(b api.BatchStatus) bool { return b.Name == name })
	return err
}

// checkJobOwner does the same for a job.
func (v *visit) checkJobOwner(job api.JobStatus) error {
	if job.BatchName != "" {
		return v.checkBatchOwner(job.BatchName)
	}
	if !v.ownerMatters() {
		return nil
	}
	params := &api.GetJobsParams{Q: &job.Name, Mine: new(true), IncludeRemoving: new(true)}
	own, err := read[[]api.JobStatus](v.api().GetJobs(v.ctx, params))
	v.viewOnly = !slices.ContainsFunc(own, func(other api.JobStatus) bool { return other.Name == job.Name })
	return err
}

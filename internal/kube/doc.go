// Package kube translates between Batchyard and Kubernetes. Apart from reading
// logs, it sends no requests: its callers do that with the [Client] in client.go.
//
// These files turn a [Launch] into the objects of one attempt:
//
//   - manifest.go: the Job, Service and Secret, and the placeholder Job
//   - manifest_pod.go: the pod and the job's container, where most per-job settings take effect
//   - manifest_inputs.go: the payload file, the token file and the environment
//   - manifest_placement.go: the choice of nodes
//   - manifest_security.go: the security settings
//   - manifest_runner.go: the pod of a runner, and the process of a job that it runs
//   - labels.go: the labels by which we know our own objects
//
// These files turn what the cluster reports into the types that the rules in package batch read:
//
//   - object_state.go: a Job or a pod as an [ObjectState], and whether it is ours
//   - pod_status.go: one version of a pod as a batch.Pod
//   - pod_waiting.go: why a pod does not start or is not ready
//   - pod_ending.go: how the job's container ended, and who ended it
//   - pod_lookup.go: finding a container or a condition in a pod
//   - report.go: the report that a program leaves in its termination message
//   - runner_result.go: how a run in a shared pod ended, by its runner's account
//   - events.go: events as [Warnings], for the causes that no status shows
//   - create_failure.go: the error of a create as a batch.CreateFailure
//   - cause.go: the reasons and messages that several of these share
//   - logs.go: a container's log, without the errors that the kubelet appends to it
//
// "The job's container" and "own" mean the container that runs the job's program. It is named after the component.
package kube

// Package plan checks requests against a component, and turns them into
// submissions for the store. It does no I/O.
//
// A check does not stop at the first problem. It collects them, each with the JSON
// path of its field, so that a caller can correct a request in one go.
//
// Submissions:
//
//   - plan.go has the entry points [Job] and [Batch], and checks all but the per-job settings.
//   - planner.go checks each job's settings over its batch's defaults, and works out its shape.
//   - dependencies.go resolves dependsOn, and finds cycles.
//   - addition.go checks jobs that are added to an open batch.
//
// Per-job settings ([batch.Settings] says how to add one):
//
//   - settings.go checks each setting by itself.
//   - resources.go checks amounts, by themselves and against each other and their ceilings.
//   - component.go checks a component's configuration, and what it lets a request set.
//   - images.go decides which images a component allows.
//   - process_size.go bounds the variables, command and arguments together.
//   - overrides.go checks the settings of a restart or a copy.
//
// report.go checks what a running job reports, and checker.go collects the problems for all of these.
package plan

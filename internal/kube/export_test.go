package kube

// The test against a real control plane stands outside the package, because
// localstack imports it. These names let that test share the fixtures.
const (
	SampleJob    = sampleJob
	RichRevision = richRevision
	RichSettings = richSettings
)

var (
	SampleLaunch  = sampleLaunch
	ManifestOf    = manifestOf
	AttemptNameOf = func(l Launch) string { return l.attemptName() }
)

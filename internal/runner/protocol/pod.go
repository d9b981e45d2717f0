package protocol

// This file is how a runner's pod is laid out. The server writes the manifest, and the runner relies on it.

// ImageProgram is where Batchyard's image has the runner.
const ImageProgram = "/usr/bin/batchyard-runner"

// The runner's commands. An init container runs `batchyard-runner install DIRECTORY`, which copies the program
// there as ProgramName. The job's container then runs that copy as `batchyard-runner run`.
const (
	CommandInstall = "install"
	CommandRun     = "run"
	ProgramName    = "batchyard-runner"
)

// VariablePrefix begins the variables that configure a runner. Its jobs do not inherit them.
const VariablePrefix = "BATCHYARD_RUNNER_"

// The variables that configure a runner.
const (
	VariableURL       = VariablePrefix + "URL"        // the address below which the paths lie
	VariableCA        = VariablePrefix + "CA"         // certificates in PEM to trust beside the usual ones; optional
	VariableTokenFile = VariablePrefix + "TOKEN_FILE" // holds the runner's own token
	VariablePod       = VariablePrefix + "POD"
	VariableNode      = VariablePrefix + "NODE"

	// The runner writes each job's payload and token to these files. Jobs read them through other, read-only mounts.
	VariableJobPayloadFile = VariablePrefix + "JOB_PAYLOAD_FILE"
	VariableJobTokenFile   = VariablePrefix + "JOB_TOKEN_FILE"

	// VariableReportFile is the container's termination message, and VariableReportBytes how much of it the kubelet keeps.
	VariableReportFile  = VariablePrefix + "REPORT_FILE"
	VariableReportBytes = VariablePrefix + "REPORT_BYTES"
)

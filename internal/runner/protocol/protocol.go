// Package protocol is what a runner and the server say to each other.
//
// It is private to Batchyard, but a runner may be one release older than the server. So within a version of the
// paths, fields are only added, both sides ignore those that they do not know, and a missing one keeps its meaning.
//
// files.go has the requests that move files. Any other is a POST of JSON, with the runner's token as its bearer token.
// A reply of 200 has JSON too. StatusRefused and 401 are final. After any other status, or none, the runner sends the
// same request again.
package protocol

import (
	"net/http"
	"time"
)

// The paths, below the address at which a component's jobs reach their scheduler.
const (
	PathPrefix   = "/runner/v1/"
	ExchangePath = PathPrefix + "exchange"
	WatchPath    = PathPrefix + "watch"
)

// StatusRefused tells a runner that nothing more is wanted of it. The body says why.
const StatusRefused = http.StatusGone

const (
	// MaxLogBytes is the most of a job's output that a runner holds, and so that one request carries.
	MaxLogBytes = 1 << 20
	// MaxReportBytes is how much a runner reads from the end of a report file. A kubelet reads as much.
	MaxReportBytes = 4 << 10
	// MaxRequestBytes allows for a log and a report in base64.
	MaxRequestBytes = 2 << 20
	// LongestWatch is how long the server holds a watch open at most. Proxies commonly allow a minute.
	LongestWatch = 20 * time.Second
)

// An Exchange hands in the last job's result, and asks for the next job.
type Exchange struct {
	// Process is a random name that the runner's process gives itself. The server serves only the first that calls.
	Process string `json:"process"`
	// Number is 1 at first, and one more after each reply. A repeat gets the same job and changes nothing.
	Number int64  `json:"number"`
	Pod    string `json:"pod"`
	Node   string `json:"node,omitempty"`
	// Result is there if, and only if, the last reply had a job.
	Result *Result `json:"result,omitempty"`
	// Leaving means that the runner takes no more jobs.
	Leaving bool `json:"leaving,omitempty"`
}

// A Reply gives a job, or says to exit, or else to wait and ask again.
type Reply struct {
	Job              *Job  `json:"job,omitempty"`
	Exit             bool  `json:"exit,omitempty"`
	WaitMilliseconds int64 `json:"waitMilliseconds,omitempty"`
}

// A Job is one run of a program.
type Job struct {
	// Stop means that a stop came before this repeat of the reply. The runner answers NotStarted.
	Stop bool `json:"stop,omitempty"`
	// Command is the program and its arguments. Each word is expanded as a kubelet does, from Variables.
	Command []string `json:"command"`
	// Variables are laid over the runner's own environment, in order.
	Variables []Variable `json:"variables"`
	// ExpandInherited lets $(NAME) refer to all of the runner's environment too. A container's
	// envFrom needs that, since a runner cannot tell those variables from its image's.
	ExpandInherited bool `json:"expandInherited,omitempty"`

	Payload []byte `json:"payload,omitempty"` // if it is empty, there is no payload file
	Token   string `json:"token"`

	// Staging is nil unless the job has files, outputs or upstream.
	Staging *Staging `json:"staging,omitempty"`

	// At the time limit, as on a stop, the program gets SIGTERM. After the grace period it gets SIGKILL.
	TimeLimitSeconds int64 `json:"timeLimitSeconds"`
	GraceSeconds     int64 `json:"graceSeconds"`

	// LogBytes is how much of the end of its output to keep. It is at most MaxLogBytes, and may be 0.
	LogBytes int `json:"logBytes,omitempty"`
	// Banner is a line that goes into the pod's own log before the job's output, if there is any.
	// By it the server finds the log of a job whose runner was killed.
	Banner string `json:"banner"`
}

// ClosingBanner is the line that follows a job's output in the pod's own log, once the job has ended.
func ClosingBanner(banner string) string { return banner + " ended" }

// A Variable is one environment variable. Its Value is expanded as a kubelet does, from the variables before it.
type Variable struct {
	Name  string `json:"name"`
	Value string `json:"value,omitempty"`
	// Inherited means that the kubelet has given the value to the runner, as for one from a Secret.
	Inherited bool `json:"inherited,omitempty"`
}

// An Ending says what ended a job's program.
type Ending string

// The endings. Of several signals, the first counts.
const (
	Exited      Ending = "Exited"      // by itself: the runner sent it no signal
	OutOfMemory Ending = "OutOfMemory" // it failed, and the kernel had killed a process of the container for its memory
	Stopped     Ending = "Stopped"     // it was signalled because a watch said to stop
	TimedOut    Ending = "TimedOut"    // it was signalled at its time limit
	Interrupted Ending = "Interrupted" // it was signalled because the runner was
	StartError  Ending = "StartError"  // it could not be started
	NotStarted  Ending = "NotStarted"  // the runner did not try to start it, and never will
	NoInputs    Ending = "NoInputs"    // it was not started, because its files or upstream could not be fetched
)

// A Result is how a job ended.
type Result struct {
	Ending   Ending `json:"ending"`
	ExitCode int32  `json:"exitCode,omitempty"` // 128 plus the signal, for a program that a signal killed
	Error    string `json:"error,omitempty"`    // of a StartError or NoInputs

	Started         time.Time `json:"started,omitzero"`
	Seconds         float64   `json:"seconds,omitempty"`
	CPUSeconds      float64   `json:"cpuSeconds,omitempty"`
	PeakMemoryBytes int64     `json:"peakMemoryBytes,omitempty"`

	Report []byte `json:"report,omitempty"` // the end of the report file
	// ReportLeftOut means that there was a report, but no room for it in a LastWord.
	ReportLeftOut bool     `json:"reportLeftOut,omitempty"`
	Log           LogPiece `json:"log,omitzero"`

	// A job that keeps outputs, and whose program has started, has one of these two.
	// OutputError is whole sentences that name what is missing and why, in at most MaxOutputErrorBytes.
	OutputsStored bool   `json:"outputsStored,omitempty"`
	OutputError   string `json:"outputError,omitempty"`
}

// A LogPiece is the end of a job's output so far, less what the server has confirmed that it has.
type LogPiece struct {
	Offset int64  `json:"offset,omitempty"` // how many bytes of output came before Text
	Text   []byte `json:"text,omitempty"`
}

// A Watch is the request that a runner keeps open while a job runs.
//
// One with a Log is answered at once. Any other is answered when there is news, or after LongestWatch.
type Watch struct {
	Process string `json:"process"`
	Number  int64  `json:"number"` // of the exchange that gave the job
	// Stopping means that the runner knows of a stop, which is then no news.
	Stopping bool `json:"stopping,omitempty"`
	// Log is there, even with no text, if the last reply asked for it.
	Log *LogPiece `json:"log,omitempty"`
}

// A WatchReply says what is wanted of the running job.
type WatchReply struct {
	Stop    bool `json:"stop,omitempty"`
	SendLog bool `json:"sendLog,omitempty"`
}

// A LastWord tells the server what a runner had done, if its pod ends while they are out of touch.
//
// The container's termination message is each job's report file. From before each exchange until just
// before it starts the next job, the runner keeps this there instead. So a pod that ends with a last word
// was running no job: the result in it is true, and any job from that exchange's reply has not started.
//
// A runner in a job's own pod makes no exchanges, and hands its one result in this way. See CommandWrap.
type LastWord struct {
	Process string  `json:"batchyardRunner"`
	Number  int64   `json:"number"`
	Result  *Result `json:"result,omitempty"` // without its log
}

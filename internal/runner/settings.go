//go:build unix

package runner

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// settings are what the pod's manifest tells the runner.
type settings struct {
	url            string
	certificates   string // in PEM
	tokenFile      string
	pod            string
	node           string
	jobPayloadFile string
	jobTokenFile   string
	reportFile     string
	reportBytes    int

	// Only tests change these two.
	oomFiles []string
	timing   timing
}

// timing is how long the runner waits for things.
type timing struct {
	FirstReply   time.Duration // for its first reply, before it gives up
	LastExchange time.Duration // for a reply once it is terminating
	Try          time.Duration // for one request, before it sends it again
	WatchAfter   time.Duration // before it opens a watch, which a short job is spared
	LogInterval  time.Duration // between the pieces of a live log
	Leftovers    time.Duration // for the processes that it has killed to be gone
}

func settingsFromEnvironment() settings {
	reportBytes, err := strconv.Atoi(os.Getenv(protocol.VariableReportBytes))
	if err != nil || reportBytes <= 0 {
		reportBytes = protocol.MaxReportBytes
	}
	ownCgroups, _ := os.ReadFile("/proc/self/cgroup") // only Linux has it
	return settings{
		url:            strings.TrimRight(os.Getenv(protocol.VariableURL), "/"),
		certificates:   os.Getenv(protocol.VariableCA),
		tokenFile:      os.Getenv(protocol.VariableTokenFile),
		pod:            os.Getenv(protocol.VariablePod),
		node:           os.Getenv(protocol.VariableNode),
		jobPayloadFile: os.Getenv(protocol.VariableJobPayloadFile),
		jobTokenFile:   os.Getenv(protocol.VariableJobTokenFile),
		reportFile:     os.Getenv(protocol.VariableReportFile),
		reportBytes:    reportBytes,
		oomFiles:       oomFiles(string(ownCgroups)),
		timing: timing{
			FirstReply:   time.Minute,
			LastExchange: 3 * time.Second,
			Try:          15 * time.Second,
			WatchAfter:   250 * time.Millisecond,
			LogInterval:  200 * time.Millisecond,
			Leftovers:    5 * time.Second,
		},
	}
}

// check names the first required variable that is missing.
func (s settings) check() error {
	required := []struct{ name, value string }{
		{protocol.VariableURL, s.url},
		{protocol.VariableTokenFile, s.tokenFile},
		{protocol.VariableJobPayloadFile, s.jobPayloadFile},
		{protocol.VariableJobTokenFile, s.jobTokenFile},
		{protocol.VariableReportFile, s.reportFile},
	}
	for _, variable := range required {
		if variable.value == "" {
			return fmt.Errorf("needs the variable %s", variable.name)
		}
	}
	return nil
}

//go:build unix

package runner

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

func TestResultHasTheExitCode(t *testing.T) {
	p := startPod(t)
	for script, want := range map[string]int32{"true": 0, "exit 3": 3, "exit 255": 255, "kill -KILL $$": 137} {
		wantEnd(t, p.run(shell(script)), protocol.Exited, want)
	}
}

func TestResultHasTheProgramsUsage(t *testing.T) {
	p := startPod(t)
	before := time.Now()
	result := p.run(shell("dd if=/dev/zero of=/dev/null bs=67108864 count=2 && sleep 0.1"))
	wantEnd(t, result, protocol.Exited, 0)
	if result.Started.Before(before) || result.Seconds < 0.1 || result.Seconds > time.Since(result.Started).Seconds() {
		t.Errorf("it was given at %s, started at %s and took %f s", before, result.Started, result.Seconds)
	}
	if result.CPUSeconds <= 0 || result.CPUSeconds > result.Seconds {
		t.Errorf("it used %f s of CPU in %f s", result.CPUSeconds, result.Seconds)
	}
	if result.PeakMemoryBytes < 64<<20 || result.PeakMemoryBytes > 128<<20 {
		t.Errorf("its peak memory is %d bytes, with a buffer of 64 MiB", result.PeakMemoryBytes)
	}
}

func TestProgramThatCannotStartIsAStartError(t *testing.T) {
	p := startPod(t)
	check(t, os.WriteFile(p.path("data"), nil, 0o644))
	for want, job := range map[string]protocol.Job{
		`exec: "no-such-program": executable file not found in $PATH`: jobOf("no-such-program"),
		`exec: "./missing": no such file or directory`:                jobOf("./missing"),
		`exec: "./data": permission denied`:                           jobOf("./data"),
		`exec: "echo": invalid argument`:                              jobOf("echo", "a\x00b"),
		"the job has no command":                                      jobOf(),
	} {
		equal(t, "the result", p.run(job), protocol.Result{Ending: protocol.StartError, ExitCode: 128, Error: want})
	}
	equal(t, "the next job's output", p.output(jobOf("echo", "fine")), "fine\n")
}

func TestStoppedJobIsNotStarted(t *testing.T) {
	p := startPod(t)
	job := jobOf("touch", "ran")
	job.Stop = true
	equal(t, "the result", p.run(job), protocol.Result{Ending: protocol.NotStarted})
	equal(t, "whether it ran", p.exists("ran"), false)
}

func TestTimeLimitSendsSIGTERM(t *testing.T) {
	p := startPod(t)
	job := jobOf("sleep", "600")
	job.TimeLimitSeconds = 1
	result := p.run(job)
	wantEnd(t, result, protocol.TimedOut, 143)
	if result.Seconds < 1 {
		t.Errorf("it was signalled after %f s", result.Seconds)
	}
}

func TestHugeTimeLimitDoesNotOverflow(t *testing.T) {
	p := startPod(t)
	job := jobOf("sleep", "0.05")
	job.TimeLimitSeconds = 1 << 62
	wantEnd(t, p.run(job), protocol.Exited, 0)
}

func TestSIGTERMReachesOnlyTheMainProcessAndSIGKILLReachesAll(t *testing.T) {
	p := startPod(t)
	p.write("child.sh", "trap 'touch child-signalled' TERM; echo $$ >child; "+untilTerminated)
	job := shell("trap 'echo signalled' TERM; sh child.sh & while :; do wait; done")
	job.GraceSeconds = 1
	p.give(job)
	p.awaitFile("ready")
	stopped := time.Now()
	p.nextWatch().reply(protocol.WatchReply{Stop: true})

	result := *p.handedIn().Result
	wantEnd(t, result, protocol.Stopped, 137)
	if waited := time.Since(stopped); waited < time.Second {
		t.Errorf("it was killed after %s", waited)
	}
	equal(t, "the output", string(result.Log.Text), "signalled\n")
	equal(t, "whether the child got SIGTERM", p.exists("child-signalled"), false)
	equal(t, "whether the child is gone", isGone(p.readPID("child")), true)
}

func TestFirstSignalDecidesTheEndingAndIsTheOnlyOne(t *testing.T) {
	p := startPod(t)
	job := shell("trap 'echo TERM >>signals' TERM; " + untilTerminated)
	job.GraceSeconds = 2
	p.give(job)
	p.awaitFile("ready")
	p.nextWatch().reply(protocol.WatchReply{Stop: true})
	p.awaitFile("signals")
	p.signal(syscall.SIGTERM)

	wantEnd(t, *p.handedIn().Result, protocol.Stopped, 137)
	equal(t, "the signals", p.read("signals"), "TERM\n")
	p.wantExit(143)
}

func TestLeftoversAreGoneBeforeTheResult(t *testing.T) {
	p := startPod(t)
	p.give(shell("sleep 600 & echo $! >leftover; echo done"))
	exchange := p.handedIn()
	equal(t, "the output", string(exchange.Result.Log.Text), "done\n")
	equal(t, "whether the leftover is gone", isGone(p.readPID("leftover")), true)
	equal(t, "leaving", exchange.Leaving, false)
}

func TestOrphansAreReapedWhileTheJobRuns(t *testing.T) {
	p := startPod(t)
	// kill -0 succeeds until the orphan is reaped.
	job := shell("(sh -c 'sleep 0.05; exit 9' & echo $! >orphan); while kill -0 $(cat orphan); do sleep 0.01; done")
	wantEnd(t, p.run(job), protocol.Exited, 0)
}

func TestKillForMemoryMakesTheRunnerLeave(t *testing.T) {
	const kill = "echo 'oom_kill 3' >memory.events; "
	for name, c := range map[string]struct {
		script   string
		ending   protocol.Ending
		exitCode int32
		leaving  bool
	}{
		"the job is killed":          {kill + "kill -KILL $$", protocol.OutOfMemory, 137, true},
		"the job fails with a child": {kill + "exit 1", protocol.OutOfMemory, 1, true},
		"the job survives it":        {kill + "true", protocol.Exited, 0, true},
		"the job is killed by other": {"kill -KILL $$", protocol.Exited, 137, false},
	} {
		t.Run(name, func(t *testing.T) {
			p := startPod(t)
			p.give(shell(c.script))
			exchange := p.handedIn()
			wantEnd(t, *exchange.Result, c.ending, c.exitCode)
			equal(t, "leaving", exchange.Leaving, c.leaving)
			if c.leaving {
				p.wantExit(0)
			}
		})
	}
}

func TestOOMCountIsFoundOnBothCgroupVersions(t *testing.T) {
	equal(t, "on v2", oomFiles("0::/pods/a\n"), []string{"/sys/fs/cgroup/pods/a/memory.events", "/sys/fs/cgroup/memory.events"})
	equal(t, "on v1", oomFiles("5:cpu,cpuacct:/b\n4:memory:/pods/a\n"),
		[]string{"/sys/fs/cgroup/memory/pods/a/memory.oom_control", "/sys/fs/cgroup/memory/memory.oom_control"})

	p := newPod(t)
	const version1 = "oom_kill_disable 0\nunder_oom 0\noom_kill 0\n"
	p.write("control", version1)
	counter := openOOMCounter([]string{p.path("missing"), p.path("control")})
	equal(t, "a rise at first", counter.update(), false)
	p.write("control", strings.Replace(version1, "oom_kill 0", "oom_kill 1", 1))
	equal(t, "a rise after a kill", counter.update(), true)
	equal(t, "a second rise", counter.update(), false)
	equal(t, "a rise with no file", openOOMCounter(nil).update(), false)
}

package runner

import (
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// daemon starts a process that leaves the job's session and keeps its output open.
const daemon = "setsid sh -c 'echo $$ >pid; mv pid daemon; exec sleep 600' & until test -e daemon; do sleep 0.01; done; "

// startAsInit makes the runner process 1 of its own namespace, as it is in a container.
func startAsInit(t *testing.T) *pod {
	p := newPod(t)
	p.cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWPID,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	p.start()
	return p
}

func TestProcess1KillsADaemonBeforeTheNextJob(t *testing.T) {
	p := startAsInit(t)
	equal(t, "the job's parent", p.output(shell(daemon+"echo $PPID")), "1\n")
	equal(t, "the next job's view", p.output(shell("kill -0 $(cat daemon) 2>/dev/null || echo gone")), "gone\n")
}

func TestProcess1PassesSIGTERMOn(t *testing.T) {
	p := startAsInit(t)
	p.give(shell(untilTerminated))
	p.awaitFile("ready")
	p.signal(syscall.SIGTERM)
	wantEnd(t, *p.handedIn().Result, protocol.Interrupted, 143)
	p.wantExit(143)
}

func TestOtherRunnerSparesADaemonAndDoesNotWaitForItsOutput(t *testing.T) {
	p := startPod(t)
	output := p.output(shell(daemon + "echo done"))
	pid := p.readPID("daemon")
	equal(t, "the output", output, "done\n")
	check(t, syscall.Kill(pid, syscall.SIGKILL)) // fails if it was not spared
}

func TestRunnerLeavesIfALeftoverWillNotGo(t *testing.T) {
	p := newPod(t)
	p.timing.Leftovers = 50 * time.Millisecond
	p.start()
	// The inner sleep stays in the job's process group. Its parent leaves the group, and never reaps it.
	p.write("parent.sh", "sleep 600 & exec setsid sh -c 'echo $$ >pid; mv pid daemon; exec sleep 600'")
	// Until the parent has become sleep it is a shell, which would reap the other.
	const parentIsSleep = "read pid <daemon; until grep -qx sleep /proc/$pid/comm; do sleep 0.01; done"
	p.give(shell("sh parent.sh & " + after("daemon") + parentIsSleep))
	exchange := p.handedIn()
	check(t, syscall.Kill(p.readPID("daemon"), syscall.SIGKILL))
	wantEnd(t, *exchange.Result, protocol.Exited, 0)
	equal(t, "leaving", exchange.Leaving, true)
}

func TestJobLeadsItsOwnSession(t *testing.T) {
	p := startPod(t)
	// These fields are the ids of the process, its group and its session.
	ids := strings.Fields(p.output(shell("cut -d ' ' -f 1,5,6 /proc/$$/stat")))
	equal(t, "the ids", ids, []string{ids[0], ids[0], ids[0]})
}

func TestJobInheritsNoneOfTheRunnersFiles(t *testing.T) {
	p := startPod(t)
	output, files, _ := strings.Cut(p.output(shell("readlink /proc/$$/fd/1 /proc/$$/fd/*; true")), "\n")
	if strings.Contains(files, p.dir) || strings.Count(files, output) != 2 {
		t.Errorf("the job has these open:\n%s", files)
	}
}

func TestJobsTimersAreNotRelaxed(t *testing.T) {
	p := startPod(t)
	want, err := os.ReadFile("/proc/self/timerslack_ns")
	check(t, err)
	equal(t, "the slack", p.output(jobOf("cat", "/proc/self/timerslack_ns")), string(want))
}

func TestRunnerKeepsNoFileOpenForAJobThatHasEnded(t *testing.T) {
	p := newPod(t)
	p.timing.WatchAfter = time.Hour
	p.start()
	openFiles := func() int {
		p.run(jobOf("./missing"))
		p.output(jobOf("echo", "hello"))
		entries, err := os.ReadDir("/proc/" + strconv.Itoa(p.cmd.Process.Pid) + "/fd")
		check(t, err)
		return len(entries)
	}
	first := openFiles()
	equal(t, "the open files after more jobs", openFiles(), first)
}

func TestJobDiesWithARunnerThatIsKilled(t *testing.T) {
	p := startPod(t)
	p.give(shell("echo $$ >pid; " + untilTerminated))
	p.awaitFile("ready")
	p.signal(syscall.SIGKILL)
	await(t, "the job's end", func() bool {
		status, err := os.ReadFile("/proc/" + strconv.Itoa(p.readPID("pid")) + "/stat")
		return err != nil || strings.Contains(string(status), ") Z ")
	})
}

// It is not parallel, because reap would take the children of other tests.
func TestProgramThatHasExitedUnnoticedIsNotSignalled(t *testing.T) {
	path, err := exec.LookPath("true")
	check(t, err)
	pid, err := syscall.ForkExec(path, []string{"true"}, nil)
	check(t, err)
	await(t, "the exit", func() bool {
		return unix.Waitid(unix.P_PID, pid, &unix.Siginfo{}, unix.WEXITED|unix.WNOWAIT, nil) == nil
	})

	job := &runningJob{processes: &processes{}, program: &program{pid: pid}, ending: protocol.Exited}
	job.terminate(protocol.Stopped)
	equal(t, "the ending", job.ending, protocol.Exited)
	equal(t, "whether it is reaped", job.program.exited, true)
}

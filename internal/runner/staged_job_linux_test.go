package runner

import (
	"os"
	"syscall"
	"testing"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

// asPlainUser makes the runner process 1 with no privileges, as in most pods. Root could read any file.
func asPlainUser() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWPID,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: 1000, HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: 1000, HostID: os.Getgid(), Size: 1}},
	}
}

func TestWhatAJobMadeUnreadableIsStoredAndRemoved(t *testing.T) {
	p := newPod(t)
	server := p.serveFiles()
	p.cmd.SysProcAttr = asPlainUser()
	p.start()
	job := writing(`mkdir -p a/b; printf x >a/b/c; ln -s a/b/c link; chmod 0 a/b/c a/b a .
		cd $POD/files/work; odd=$(printf '\377'); mkdir $odd; touch $odd/f; chmod 0 $odd .`)
	job.Staging.Files = []protocol.Input{server.input("in", "in")}
	result := p.run(job)
	wantEnd(t, result, protocol.Exited, 0)
	wantStored(t, result)
	equal(t, "the outputs", server.takeOutputs(), map[string]string{"a/b/c": "x", "link": "x"})
	equal(t, "what the next job finds", p.output(jobOf("ls", "files")), "cache\n")

	wantMissing(t, p.run(writing(`touch $(printf '\377')`)), `"\xff" was not stored: the path is not UTF-8.`)
}

func TestRunnerLeavesIfItCannotRemoveAJobsFolders(t *testing.T) {
	p := newPod(t)
	p.serveFiles()
	p.cmd.SysProcAttr = asPlainUser()
	p.start()
	p.give(writing("chmod 555 .."))
	exchange := p.handedIn()
	check(t, os.Chmod(p.path("files"), 0o755))
	wantStored(t, *exchange.Result)
	equal(t, "leaving", exchange.Leaving, true)
}

func TestWrapperAsProcess1IsNotHeldUpByADaemon(t *testing.T) {
	p, server := newOwnPodWriting(t, "echo $PPID >parent; cd $POD; "+daemon+untilTerminated)
	p.cmd.SysProcAttr = asPlainUser()
	p.start()
	p.awaitFile("ready")
	p.signal(syscall.SIGTERM)
	wantStored(t, p.wantWrapped(143))
	equal(t, "the outputs", server.takeOutputs(), map[string]string{"parent": "1\n"})
}

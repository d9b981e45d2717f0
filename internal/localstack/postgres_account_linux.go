package localstack

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// account is who Postgres runs as, since it refuses to run as root.
type account int

const (
	currentUser account = iota
	// remappedRoot is root under another id in a user namespace, and so keeps access to root's files.
	remappedRoot
	// nobody is for where user namespaces are refused, as in most containers.
	nobody
)

// nobodyID is the id of both accounts that replace root. initdb needs an id
// that the user database knows, and every system has this one.
const nobodyID = 65534

// postgresAccount chooses the account. For root, it tries whether user namespaces work.
func postgresAccount() (account, error) {
	if os.Geteuid() != 0 {
		return currentUser, nil
	}
	probe := exec.Command("/bin/sh", "-c", ":")
	probe.SysProcAttr = remappedRoot.attributes()
	if err := probe.Run(); err != nil {
		return nobody, nil
	}
	return remappedRoot, nil
}

// attributes makes a program run as the account.
func (a account) attributes() *syscall.SysProcAttr {
	switch a {
	case remappedRoot:
		return &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER,
			UidMappings: []syscall.SysProcIDMap{{ContainerID: nobodyID, HostID: 0, Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{ContainerID: nobodyID, HostID: os.Getegid(), Size: 1}},
		}
	case nobody:
		// The capability lets it through the private directories above its data.
		return &syscall.SysProcAttr{
			Credential:  &syscall.Credential{Uid: nobodyID, Gid: nobodyID},
			AmbientCaps: []uintptr{unix.CAP_DAC_OVERRIDE},
		}
	default:
		return nil
	}
}

// own makes the account the owner of a directory, which Postgres demands of its data.
func (a account) own(dir string) error {
	if a != nobody {
		return nil
	}
	return os.Chown(dir, nobodyID, nobodyID)
}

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
	// disguisedRoot is root under another id in a user namespace, and so keeps access to root's files.
	disguisedRoot
	// nobody is for where user namespaces are refused, as in most containers.
	nobody

	// initdb needs an id that the user database knows, and every system has this one.
	nobodyID = 65534
)

func postgresAccount() (account, error) {
	if os.Geteuid() != 0 {
		return currentUser, nil
	}
	probe := exec.Command("/bin/sh", "-c", ":")
	probe.SysProcAttr = disguisedRoot.attributes()
	if probe.Run() == nil {
		return disguisedRoot, nil
	}
	return nobody, nil
}

func (a account) attributes() *syscall.SysProcAttr {
	switch a {
	case disguisedRoot:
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

func (a account) own(dir string) error {
	if a != nobody {
		return nil
	}
	return os.Chown(dir, nobodyID, nobodyID)
}

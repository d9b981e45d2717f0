//go:build !linux

package localstack

import (
	"errors"
	"os"
	"syscall"
)

// account is who Postgres runs as: here, always the current user.
type account struct{}

func postgresAccount() (account, error) {
	if os.Geteuid() == 0 {
		return account{}, errors.New("on this system Postgres cannot be started by root: run as an ordinary user")
	}
	return account{}, nil
}

func (account) attributes() *syscall.SysProcAttr { return nil }
func (account) own(string) error                 { return nil }

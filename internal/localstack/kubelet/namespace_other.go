//go:build !linux

package kubelet

import (
	"errors"
	"os"
)

var errNoNamespaces = errors.New("network namespaces need Linux")

func newNamespace() (*os.File, error)          { return nil, errNoNamespaces }
func inNamespace(*os.File, func() error) error { return errNoNamespaces }

//go:build unix

package runner

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/batchyard/batchyard/internal/runner/protocol"
)

const (
	// imageCertificates is where Batchyard's image has the public certificate authorities.
	imageCertificates = "/etc/ssl/certs/ca-certificates.crt"
	// certificatesName is the name of their copy beside the installed program.
	certificatesName = "ca-certificates.crt"
)

// Install copies this program into dir, for any user to run. The certificate authorities go
// beside it, because the job's image may have none.
func Install(dir string) error {
	self, err := os.Executable()
	if err != nil {
		return fmt.Errorf("find this program: %w", err)
	}
	if err := copyFile(self, filepath.Join(dir, protocol.ProgramName), 0o755); err != nil {
		return fmt.Errorf("copy this program into %s: %w", dir, err)
	}
	err = copyFile(imageCertificates, filepath.Join(dir, certificatesName), 0o644)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("copy the certificate authorities into %s: %w", dir, err)
	}
	return nil
}

// installedCertificates returns what Install put beside this program, if anything.
func installedCertificates() []byte {
	self, err := os.Executable()
	if err != nil {
		return nil
	}
	certificates, _ := os.ReadFile(filepath.Join(filepath.Dir(self), certificatesName))
	return certificates
}

// copyFile replaces the target in one step, and sets its mode whatever the umask.
func copyFile(from, to string, mode fs.FileMode) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	partial, err := os.CreateTemp(filepath.Dir(to), ".partial-")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())

	_, copyErr := io.Copy(partial, source)
	chmodErr := partial.Chmod(mode)
	closeErr := partial.Close()
	if err := errors.Join(copyErr, chmodErr, closeErr); err != nil {
		return err
	}
	return os.Rename(partial.Name(), to)
}

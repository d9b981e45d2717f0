package app

import (
	"cmp"
	"encoding/pem"
	"os"
	"path/filepath"

	"github.com/batchyard/batchyard/internal/kube"
)

func (a *App) runnerImage() string {
	return cmp.Or(a.config.Load().Runner.Image, a.options.RunnerImage)
}

// runnerObstacle says why a component's jobs cannot share pods, or is empty.
//
// A replica's own address does for a job that may call it once. It does not
// for a runner, which would be cut off from its work when that replica goes.
func (a *App) runnerObstacle(component string) string {
	current := a.config.Load()
	hasURL := current.URL != "" || a.options.JobAddress != nil
	if c := current.Component(component); c != nil && c.URL != "" {
		hasURL = true
	}

	switch {
	case a.runnerImage() == "":
		return "needs runner.image in the server's configuration: Batchyard's own image, from which pods copy the runner"
	case !hasURL:
		return "needs url in the server's configuration: the address at which pods reach the server"
	default:
		return ""
	}
}

// runnerLaunch gives what a new runner's pod needs of this replica.
func (a *App) runnerLaunch() kube.RunnerLaunch {
	return kube.RunnerLaunch{Image: a.runnerImage(), CA: a.ownCertificates()}
}

// ownCertificates gives the server's certificates and, from a ca.crt beside them as cert-manager writes it, their
// authority's. A runner could not otherwise know a server whose certificate is private. They are public data.
func (a *App) ownCertificates() string {
	if a.options.TLSCertFile == "" {
		return ""
	}

	var certificates []byte
	for _, file := range []string{a.options.TLSCertFile, filepath.Join(filepath.Dir(a.options.TLSCertFile), "ca.crt")} {
		rest, _ := os.ReadFile(file) // a runner that lacks it says so
		for {
			var block *pem.Block
			block, rest = pem.Decode(rest)
			if block == nil {
				break
			}
			// The same file may hold the private key.
			if block.Type == "CERTIFICATE" {
				certificates = append(certificates, pem.EncodeToMemory(block)...)
			}
		}
	}
	return string(certificates)
}

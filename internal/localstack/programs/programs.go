// Package programs finds the programs of the local stack, and installs the
// missing ones from conda-forge into the user's cache.
package programs

import (
	"context"
	"io"
	"os/exec"
	"path/filepath"
)

// Package is a pinned conda-forge package and the programs that we use from it.
type Package struct {
	Name     string
	Version  string
	Programs []string

	binDir     string   // where in the package the programs are, if not bin
	systemDirs []string // where distributions put them, if not on PATH
}

// The packages of the local stack.
var (
	Etcd         = Package{Name: "etcd", Version: "3.4.16", Programs: []string{"etcd"}}
	ControlPlane = Package{
		Name:     "kubernetes-server",
		Version:  "1.34.3",
		Programs: []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler"},
	}
	Bubblewrap = Package{Name: "bubblewrap", Version: "0.11.1", Programs: []string{"bwrap"}}
	SeaweedFS  = Package{Name: "seaweedfs", Version: "4.18", Programs: []string{"weed"}}
	Kubelet    = Package{Name: "kubernetes-node", Version: "1.34.3", Programs: []string{"kubelet"}}
	CNIPlugins = Package{
		Name:       "cni-plugins",
		Version:    "1.3.0",
		Programs:   []string{"bridge", "host-local", "loopback"},
		binDir:     "lib/cni",
		systemDirs: []string{"/opt/cni/bin", "/usr/lib/cni", "/usr/libexec/cni"},
	}
)

// Paths maps a program's name to its absolute path.
type Paths map[string]string

// Find returns the package's programs from PATH or the cache, installing them if need be.
func (p Package) Find(ctx context.Context, progress io.Writer) (Paths, error) {
	for _, dir := range append([]string{""}, p.systemDirs...) {
		if paths, ok := p.lookIn(dir); ok {
			return paths, nil
		}
	}
	return p.install(ctx, progress)
}

// lookIn looks for all the programs in dir, or on PATH if dir is empty.
func (p Package) lookIn(dir string) (Paths, bool) {
	paths := Paths{}
	for _, name := range p.Programs {
		path, err := exec.LookPath(filepath.Join(dir, name))
		if err != nil || !filepath.IsAbs(path) {
			return nil, false
		}
		paths[name] = path
	}
	return paths, true
}

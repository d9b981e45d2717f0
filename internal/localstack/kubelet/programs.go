package kubelet

import (
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/batchyard/batchyard/internal/localstack/programs"
)

// systemPrograms are the programs that the user must have installed.
var systemPrograms = []string{
	"containerd", "containerd-shim-runc-v2", "ctr", "runc", "busybox", "ip", "unshare", "nsenter", "flock",
}

// Programs are those that the node runs.
type Programs struct{ paths programs.Paths }

// FindPrograms checks that this machine can run the node, and installs what conda-forge has of it.
func FindPrograms(ctx context.Context, progress io.Writer) (Programs, error) {
	if runtime.GOOS != "linux" {
		return Programs{}, errors.New("the kubelet node needs Linux: use the process node")
	}
	if os.Geteuid() != 0 {
		return Programs{}, errors.New("the kubelet node needs root: run with sudo, or use the process node")
	}
	paths := programs.Paths{}
	for _, name := range systemPrograms {
		path, ok := findSystemProgram(name)
		if !ok {
			return Programs{}, fmt.Errorf("the kubelet node cannot find %s: "+
				"on Debian or Ubuntu, run `apt-get install containerd runc busybox-static iproute2 util-linux`", name)
		}
		paths[name] = path
	}
	if err := checkStatic(paths["busybox"]); err != nil {
		return Programs{}, err
	}
	for _, pkg := range []programs.Package{programs.Kubelet, programs.CNIPlugins} {
		found, err := pkg.Find(ctx, progress)
		if err != nil {
			return Programs{}, err
		}
		maps.Copy(paths, found)
	}
	return Programs{paths: paths}, nil
}

func findSystemProgram(name string) (path string, ok bool) {
	for _, dir := range filepath.SplitList(searchPath()) {
		path, err := exec.LookPath(filepath.Join(dir, name))
		if err == nil && filepath.IsAbs(path) {
			return path, true
		}
	}
	return "", false
}

// searchPath is PATH followed by the system's usual directories, which PATH may lack.
func searchPath() string { return os.Getenv("PATH") + ":/usr/sbin:/usr/bin:/sbin:/bin" }

// checkStatic makes sure that busybox is linked statically, since it is the only program in its image.
func checkStatic(busybox string) error {
	file, err := elf.Open(busybox)
	if err != nil {
		return fmt.Errorf("read %s: %w", busybox, err)
	}
	defer file.Close()
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			return fmt.Errorf("%s needs shared libraries, so it cannot be an image by itself: install busybox-static", busybox)
		}
	}
	return nil
}

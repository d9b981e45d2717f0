package kubelet

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"text/template"

	"github.com/batchyard/batchyard/internal/localstack/programs"
)

// ownDir holds the node's scripts and settings. Inside the node, /var/lib and
// /var/log are those under Config.Dir, which also keeps socket paths short.
const ownDir = "/var/lib/batchyard"

//go:embed files
var files embed.FS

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
	for _, name := range []string{"containerd", "containerd-shim-runc-v2", "ctr", "runc", "busybox", "ip", "unshare", "nsenter", "flock"} {
		for _, dir := range filepath.SplitList(searchPath()) {
			if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(path) {
				paths[name] = path
				break
			}
		}
		if paths[name] == "" {
			return Programs{}, fmt.Errorf("the kubelet node cannot find %s: on Debian or Ubuntu, run `apt-get install containerd runc busybox-static iproute2 util-linux`", name)
		}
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
	return Programs{paths}, nil
}

func searchPath() string { return os.Getenv("PATH") + ":/usr/sbin:/usr/bin:/sbin:/bin" }

func (n *Node) writeFiles(port int) error {
	bin := n.ownPath("bin")
	if err := errors.Join(os.RemoveAll(bin), os.MkdirAll(n.config.Dir, 0o700)); err != nil {
		return err
	}
	if err := errors.Join(os.MkdirAll(bin, 0o755), os.MkdirAll(filepath.Join(n.config.Dir, "var", "log"), 0o755)); err != nil {
		return err
	}
	for name, path := range n.config.Programs.paths {
		if err := os.Symlink(path, filepath.Join(bin, name)); err != nil {
			return err
		}
	}
	contents := map[string][]byte{"kubeconfig": n.config.Kubeconfig, "cluster.crt": n.config.Cert, "cluster.key": n.config.Key}
	templates, err := template.ParseFS(files, "files/*")
	if err != nil {
		return err
	}
	values := map[string]any{"Port": port, "NodeIP": nodeIP, "DNSIP": dnsIP, "PodRange": podRange, "SandboxImage": sandboxImage}
	for _, t := range templates.Templates() {
		var text bytes.Buffer
		if err := t.Execute(&text, values); err != nil {
			return err
		}
		contents[t.Name()] = text.Bytes()
	}
	for name, text := range contents {
		// Replaced, not rewritten: an earlier node's shell may still be reading its script.
		_ = os.Remove(n.ownPath(name))
		if err := os.WriteFile(n.ownPath(name), text, 0o600); err != nil {
			return err
		}
	}
	return nil
}

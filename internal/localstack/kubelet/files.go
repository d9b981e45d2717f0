package kubelet

import (
	"bytes"
	"embed"
	"os"
	"path/filepath"
	"text/template"
)

// ownDir holds the node's scripts and settings. Inside the node, /var/lib and
// /var/log are those under Config.Dir, which also keeps socket paths short.
const ownDir = "/var/lib/batchyard"

// files holds a template for each of the node's scripts and settings.
//
//go:embed files
var files embed.FS

// ownPath is where the host sees a file of ownDir.
func (n *Node) ownPath(name string) string { return filepath.Join(n.config.Dir, ownDir, name) }

// writeFiles fills ownDir. The kubelet will listen on port.
func (n *Node) writeFiles(port int) error {
	if err := os.MkdirAll(n.config.Dir, 0o700); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(n.config.Dir, "var", "log"), 0o755); err != nil {
		return err
	}
	if err := n.linkPrograms(); err != nil {
		return err
	}
	contents, err := renderTemplates(port)
	if err != nil {
		return err
	}
	contents["kubeconfig"] = n.config.Kubeconfig
	contents["cluster.crt"] = n.config.Cert
	contents["cluster.key"] = n.config.Key
	for name, text := range contents {
		// An earlier node's shell may still be reading its script, so each file is replaced and not written over.
		_ = os.Remove(n.ownPath(name))
		if err := os.WriteFile(n.ownPath(name), text, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// linkPrograms gathers all the node's programs in one directory, which comes first on the node's PATH.
func (n *Node) linkPrograms() error {
	bin := n.ownPath("bin")
	if err := os.RemoveAll(bin); err != nil {
		return err
	}
	if err := os.MkdirAll(bin, 0o755); err != nil {
		return err
	}
	for name, path := range n.config.Programs.paths {
		if err := os.Symlink(path, filepath.Join(bin, name)); err != nil {
			return err
		}
	}
	return nil
}

// renderTemplates gives the contents of the embedded files by name.
func renderTemplates(port int) (map[string][]byte, error) {
	templates, err := template.ParseFS(files, "files/*")
	if err != nil {
		return nil, err
	}
	values := map[string]any{
		"Port":         port,
		"NodeIP":       nodeIP,
		"DNSIP":        dnsIP,
		"PodRange":     podRange,
		"SandboxImage": sandboxImage,
	}
	contents := map[string][]byte{}
	for _, t := range templates.Templates() {
		var text bytes.Buffer
		if err := t.Execute(&text, values); err != nil {
			return nil, err
		}
		contents[t.Name()] = text.Bytes()
	}
	return contents, nil
}

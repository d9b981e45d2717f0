package kubelet

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/batchyard/batchyard/internal/localstack/child"
	"github.com/batchyard/batchyard/internal/runner/protocol"
)

const (
	// BusyboxImage is made from this machine's busybox.
	BusyboxImage = "localhost/busybox:1"
	// RunnerImage holds only batchyard-runner.
	RunnerImage = "localhost/batchyard-runner:1"
	// sandboxImage stands in for Kubernetes' pause image, which holds a pod's namespaces open.
	sandboxImage = "localhost/sandbox:1"
)

// LoadBaseImages makes BusyboxImage and the sandbox's image, and loads them. The node can pull no image.
func (n *Node) LoadBaseImages(ctx context.Context) error {
	layer, err := busyboxLayer(ctx, n.config.Programs.paths["busybox"])
	if err != nil {
		return fmt.Errorf("make %s: %w", BusyboxImage, err)
	}
	if err := n.loadImage(ctx, BusyboxImage, imageConfig{Cmd: []string{"sh"}}, layer); err != nil {
		return err
	}
	return n.loadImage(ctx, sandboxImage, imageConfig{Cmd: []string{"sleep", "2147483647"}}, layer)
}

// LoadRunnerImage makes RunnerImage from the program at path, and loads it.
func (n *Node) LoadRunnerImage(ctx context.Context, path string) error {
	program, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("make %s: %w", RunnerImage, err)
	}
	layer, err := makeTar(
		directory("usr/", 0o755),
		directory("usr/bin/", 0o755),
		regularFile(strings.TrimPrefix(protocol.ImageProgram, "/"), 0o755, program),
	)
	if err != nil {
		return fmt.Errorf("make %s: %w", RunnerImage, err)
	}
	// The user is that of Batchyard's own image. The container that copies the runner refuses to run as root.
	return n.loadImage(ctx, RunnerImage, imageConfig{Cmd: []string{protocol.ImageProgram}, User: "65532:65532"}, layer)
}

// An imageConfig is what differs between the configurations of the node's images.
type imageConfig struct {
	Cmd  []string
	User string // empty for root
}

func (n *Node) loadImage(ctx context.Context, name string, image imageConfig, layer []byte) error {
	archive, err := imageArchive(name, image, layer)
	if err != nil {
		return fmt.Errorf("load %s: %w", name, err)
	}
	if err := n.ImportImage(ctx, bytes.NewReader(archive)); err != nil {
		return fmt.Errorf("load %s: %w", name, err)
	}
	return nil
}

// ImportImage loads the images of an OCI or `docker save` archive.
func (n *Node) ImportImage(ctx context.Context, archive io.Reader) error {
	// The socket's full path may be too long for a socket address, so ctr finds it through its working directory.
	cmd := exec.CommandContext(ctx, n.config.Programs.paths["ctr"],
		"--address", "/proc/self/cwd/containerd.sock",
		"--namespace", "k8s.io",
		"images", "import", "-",
	)
	var output bytes.Buffer
	cmd.Dir = n.ownPath("")
	cmd.Stdin = archive
	cmd.Stdout = &output
	cmd.Stderr = &output
	process, err := child.Start(cmd, child.Kill)
	if err != nil {
		return err
	}
	code := process.Wait()
	if code != 0 {
		return errors.Join(ctx.Err(), fmt.Errorf("ctr exited with code %d: %s", code, bytes.TrimSpace(output.Bytes())))
	}
	return nil
}

type tarEntry struct {
	tar.Header
	contents []byte
}

func regularFile(name string, mode int64, contents []byte) tarEntry {
	return tarEntry{Header: tar.Header{Name: name, Mode: mode, Size: int64(len(contents))}, contents: contents}
}

func directory(name string, mode int64) tarEntry {
	return tarEntry{Header: tar.Header{Typeflag: tar.TypeDir, Name: name, Mode: mode}}
}

func symlink(name, target string) tarEntry {
	return tarEntry{Header: tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target, Mode: 0o777}}
}

// busyboxLayer makes a file system with busybox, and a link to it for each of its commands.
func busyboxLayer(ctx context.Context, busybox string) ([]byte, error) {
	binary, err := os.ReadFile(busybox)
	if err != nil {
		return nil, err
	}
	applets, err := exec.CommandContext(ctx, busybox, "--list").Output()
	if err != nil {
		return nil, err
	}
	entries := []tarEntry{
		directory("bin/", 0o755),
		directory("etc/", 0o755),
		directory("tmp/", 0o1777),
		regularFile("etc/passwd", 0o644, []byte("root:x:0:0:root:/:/bin/sh\n")),
		regularFile("etc/group", 0o644, []byte("root:x:0:\n")),
		regularFile("bin/busybox", 0o755, binary),
	}
	for applet := range strings.FieldsSeq(string(applets)) {
		if applet != "busybox" {
			entries = append(entries, symlink("bin/"+applet, "busybox"))
		}
	}
	return makeTar(entries...)
}

// imageArchive returns a one-layer image in the format of `docker save`.
func imageArchive(name string, image imageConfig, layer []byte) ([]byte, error) {
	layerDigest := fmt.Sprintf("sha256:%x", sha256.Sum256(layer))
	config, err := json.Marshal(map[string]any{
		"architecture": runtime.GOARCH,
		"os":           "linux",
		"config":       map[string]any{"Env": []string{"PATH=/bin"}, "Cmd": image.Cmd, "User": image.User},
		"rootfs":       map[string]any{"type": "layers", "diff_ids": []string{layerDigest}},
	})
	if err != nil {
		return nil, err
	}
	manifest, err := json.Marshal([]map[string]any{{
		"Config":   "config.json",
		"RepoTags": []string{name},
		"Layers":   []string{"layer.tar"},
	}})
	if err != nil {
		return nil, err
	}
	return makeTar(
		regularFile("layer.tar", 0o644, layer),
		regularFile("config.json", 0o644, config),
		regularFile("manifest.json", 0o644, manifest),
	)
}

func makeTar(entries ...tarEntry) ([]byte, error) {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	for _, entry := range entries {
		if err := writer.WriteHeader(&entry.Header); err != nil {
			return nil, err
		}
		if _, err := writer.Write(entry.contents); err != nil {
			return nil, err
		}
	}
	err := writer.Close()
	return archive.Bytes(), err
}

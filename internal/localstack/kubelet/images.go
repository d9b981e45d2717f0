package kubelet

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"debug/elf"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/batchyard/batchyard/internal/localstack/child"
)

const (
	// BusyboxImage is made from this machine's busybox.
	BusyboxImage = "localhost/busybox:1"
	sandboxImage = "localhost/sandbox:1"
)

// LoadBaseImages loads BusyboxImage and the image that holds each pod's namespaces open.
func (n *Node) LoadBaseImages(ctx context.Context) error {
	layer, err := busyboxLayer(ctx, n.config.Programs.paths["busybox"])
	if err != nil {
		return fmt.Errorf("make %s: %w", BusyboxImage, err)
	}
	for name, command := range map[string][]string{BusyboxImage: {"sh"}, sandboxImage: {"sleep", "2147483647"}} {
		archive, err := imageArchive(name, command, layer)
		if err == nil {
			err = n.ImportImage(ctx, bytes.NewReader(archive))
		}
		if err != nil {
			return fmt.Errorf("load %s: %w", name, err)
		}
	}
	return nil
}

// ImportImage loads the images of an OCI or `docker save` archive.
func (n *Node) ImportImage(ctx context.Context, archive io.Reader) error {
	// The socket's full path may be longer than a socket address can be.
	cmd := exec.CommandContext(ctx, n.config.Programs.paths["ctr"], "--address", "/proc/self/cwd/containerd.sock", "--namespace", "k8s.io", "images", "import", "-")
	var output bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = n.ownPath(""), archive, &output, &output
	process, err := child.Start(cmd, child.Kill)
	if err != nil {
		return err
	}
	if code := process.Wait(); code != 0 {
		return errors.Join(ctx.Err(), fmt.Errorf("ctr exited with code %d: %s", code, bytes.TrimSpace(output.Bytes())))
	}
	return nil
}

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

type tarEntry struct {
	tar.Header
	contents []byte
}

func regularFile(name string, mode int64, contents []byte) tarEntry {
	return tarEntry{tar.Header{Name: name, Mode: mode, Size: int64(len(contents))}, contents}
}

func busyboxLayer(ctx context.Context, busybox string) ([]byte, error) {
	binary, readErr := os.ReadFile(busybox)
	applets, listErr := exec.CommandContext(ctx, busybox, "--list").Output()
	if err := errors.Join(readErr, listErr); err != nil {
		return nil, err
	}
	entries := []tarEntry{
		{Header: tar.Header{Typeflag: tar.TypeDir, Name: "bin/", Mode: 0o755}},
		{Header: tar.Header{Typeflag: tar.TypeDir, Name: "etc/", Mode: 0o755}},
		{Header: tar.Header{Typeflag: tar.TypeDir, Name: "tmp/", Mode: 0o1777}},
		regularFile("etc/passwd", 0o644, []byte("root:x:0:0:root:/:/bin/sh\n")),
		regularFile("etc/group", 0o644, []byte("root:x:0:\n")),
		regularFile("bin/busybox", 0o755, binary),
	}
	for applet := range strings.FieldsSeq(string(applets)) {
		if applet != "busybox" {
			entries = append(entries, tarEntry{Header: tar.Header{Typeflag: tar.TypeSymlink, Name: "bin/" + applet, Linkname: "busybox", Mode: 0o777}})
		}
	}
	return makeTar(entries...)
}

// imageArchive returns a one-layer image in the format of `docker save`.
func imageArchive(name string, command []string, layer []byte) ([]byte, error) {
	config, configErr := json.Marshal(map[string]any{
		"architecture": runtime.GOARCH, "os": "linux",
		"config": map[string]any{"Env": []string{"PATH=/bin"}, "Cmd": command},
		"rootfs": map[string]any{"type": "layers", "diff_ids": []string{fmt.Sprintf("sha256:%x", sha256.Sum256(layer))}},
	})
	manifest, manifestErr := json.Marshal([]map[string]any{{"Config": "config.json", "RepoTags": []string{name}, "Layers": []string{"layer.tar"}}})
	if err := errors.Join(configErr, manifestErr); err != nil {
		return nil, err
	}
	return makeTar(regularFile("layer.tar", 0o644, layer), regularFile("config.json", 0o644, config), regularFile("manifest.json", 0o644, manifest))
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

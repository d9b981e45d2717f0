// Command image packs Batchyard's two static programs into the image that the
// Dockerfile describes, as an archive for `docker load` or `ctr images import`.
package main

import (
	"archive/tar"
	"bytes"
	"debug/elf"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// options are the command's flags. All but tag are paths.
type options struct {
	binary       string
	runner       string
	certificates string
	license      string
	tag          string
	output       string
}

func main() {
	var o options
	flag.StringVar(&o.binary, "binary", "", "a static Linux build of batchyard")
	flag.StringVar(&o.runner, "runner", "", "the same of batchyard-runner")
	flag.StringVar(&o.certificates, "certificates", "", "a PEM bundle of certificate authorities")
	flag.StringVar(&o.license, "license", "", "the licence's text")
	flag.StringVar(&o.tag, "tag", "", "the image's name")
	flag.StringVar(&o.output, "output", "", "the archive to write")
	flag.Parse()
	if err := writeImage(o); err != nil {
		fmt.Fprintln(os.Stderr, "image:", err)
		os.Exit(1)
	}
}

func writeImage(o options) error {
	tag, err := name.NewTag(o.tag)
	if err != nil {
		return fmt.Errorf("the image's name: %w", err)
	}
	architecture, err := staticArchitecture(o.binary)
	if err != nil {
		return fmt.Errorf("%s: %w", o.binary, err)
	}
	runnerArchitecture, err := staticArchitecture(o.runner)
	if err != nil {
		return fmt.Errorf("%s: %w", o.runner, err)
	}
	if runnerArchitecture != architecture {
		return fmt.Errorf("%s is built for %s, but %s for %s", o.runner, runnerArchitecture, o.binary, architecture)
	}
	layer, err := rootLayer(o)
	if err != nil {
		return err
	}
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS:           "linux",
		Architecture: architecture,
		RootFS:       v1.RootFS{Type: "layers"},
		Config: v1.Config{
			Env:          []string{"PATH=/usr/bin"},
			User:         "65532:65532",
			ExposedPorts: map[string]struct{}{"8080/tcp": {}},
			Entrypoint:   []string{"/usr/bin/batchyard"},
			Cmd:          []string{"serve"},
		},
	})
	if err != nil {
		return err
	}
	image, err = mutate.AppendLayers(image, layer)
	if err != nil {
		return err
	}
	return tarball.WriteToFile(o.output, tag, image)
}

// staticArchitecture returns the binary's architecture, or an error if the binary could not run in the image.
func staticArchitecture(binary string) (string, error) {
	file, err := elf.Open(binary)
	if err != nil {
		return "", fmt.Errorf("not a Linux program: %w", err)
	}
	defer file.Close()
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			return "", fmt.Errorf("needs shared libraries, which the image lacks: build it with CGO_ENABLED=0")
		}
	}
	switch file.Machine {
	case elf.EM_X86_64:
		return "amd64", nil
	case elf.EM_AARCH64:
		return "arm64", nil
	default:
		return "", fmt.Errorf("is built for %s, not amd64 or arm64", file.Machine)
	}
}

// rootLayer packs the image's files. It records no times or owners, so equal files give an equal image.
func rootLayer(o options) (v1.Layer, error) {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	for _, dir := range []string{"etc/", "etc/ssl/", "etc/ssl/certs/", "usr/", "usr/bin/"} {
		if err := writer.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: dir, Mode: 0o755}); err != nil {
			return nil, err
		}
	}
	files := []struct {
		name   string
		source string
		mode   int64
	}{
		{name: "LICENSE", source: o.license, mode: 0o644},
		{name: "etc/ssl/certs/ca-certificates.crt", source: o.certificates, mode: 0o644},
		{name: "usr/bin/batchyard", source: o.binary, mode: 0o755},
		{name: "usr/bin/batchyard-runner", source: o.runner, mode: 0o755},
	}
	for _, file := range files {
		contents, err := os.ReadFile(file.source)
		if err != nil {
			return nil, fmt.Errorf("the image's /%s: %w", file.name, err)
		}
		header := &tar.Header{Name: file.name, Mode: file.mode, Size: int64(len(contents))}
		if err := writer.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := writer.Write(contents); err != nil {
			return nil, err
		}
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithCompressedCaching)
}

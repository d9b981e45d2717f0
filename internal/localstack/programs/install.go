package programs

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/batchyard/batchyard/internal/localstack/child"
)

// install returns the programs from the cache, first putting them there if they are missing.
func (p Package) install(ctx context.Context, progress io.Writer) (Paths, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, fmt.Errorf("%s is not on PATH and there is no cache to install it in: %w", p.Name, err)
	}
	cache = filepath.Join(cache, "batchyard")
	prefix := filepath.Join(cache, p.Name+"-"+p.Version)
	if paths, ok := p.installedIn(prefix); ok {
		return paths, nil
	}
	installer, err := p.findInstaller()
	if err != nil {
		return nil, err
	}
	unlock, err := lockCache(ctx, cache, progress)
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", cache, err)
	}
	defer unlock()
	// Another process may have installed the package while we waited for the lock.
	if paths, ok := p.installedIn(prefix); ok {
		return paths, nil
	}
	if err := p.runInstaller(ctx, installer, prefix, progress); err != nil {
		return nil, fmt.Errorf("install %s from conda-forge (or put %s on PATH yourself): %w", p.spec(), p.programList(), err)
	}
	paths, ok := p.installedIn(prefix)
	if !ok {
		return nil, fmt.Errorf("%s was installed in %s but lacks one of %s", p.spec(), prefix, p.programList())
	}
	return paths, nil
}

func (p Package) spec() string        { return p.Name + "=" + p.Version }
func (p Package) programList() string { return strings.Join(p.Programs, ", ") }

// completeMarker is a file that tells a finished installation from an interrupted one. Conda
// packages embed the path at which they are installed, so they cannot be installed elsewhere and then renamed.
const completeMarker = ".complete"

func (p Package) installedIn(prefix string) (Paths, bool) {
	if _, err := os.Stat(filepath.Join(prefix, completeMarker)); err != nil {
		return nil, false
	}
	return p.lookIn(filepath.Join(prefix, cmp.Or(p.binDir, "bin")))
}

func (p Package) findInstaller() (string, error) {
	// These tools' set-up scripts define them as shell functions, and leave the program's path in a variable.
	for _, name := range []string{"micromamba", "mamba", "conda", os.Getenv("MAMBA_EXE"), os.Getenv("CONDA_EXE")} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("cannot find %s: install micromamba, mamba or conda, "+
		"and Batchyard will fetch %s from conda-forge by itself; or install %s %s and put it on PATH",
		p.programList(), p.spec(), p.Name, p.Version)
}

// lockCache waits until no other process is installing into the cache.
func lockCache(ctx context.Context, cache string, progress io.Writer) (unlock func(), err error) {
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(cache, "install.lock"))
	unlock = func() { _ = lock.Unlock() }
	locked, err := lock.TryLock()
	if err != nil {
		return nil, err
	}
	if locked {
		return unlock, nil
	}
	fmt.Fprintf(progress, "Waiting for another installation in %s\n", cache)
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return nil, err
	}
	return unlock, nil
}

func (p Package) runInstaller(ctx context.Context, installer, prefix string, progress io.Writer) error {
	if err := os.RemoveAll(prefix); err != nil {
		return err
	}
	fmt.Fprintf(progress, "Installing %s %s from conda-forge into %s\n", p.Name, p.Version, prefix)
	var output bytes.Buffer
	cmd := exec.CommandContext(ctx, installer, "create", "--yes", "--quiet",
		"--prefix", prefix,
		"--override-channels", "--channel", "conda-forge",
		p.spec(),
	)
	cmd.Stdout = &output
	cmd.Stderr = &output
	cmd.WaitDelay = time.Second
	process, err := child.Start(cmd, child.Kill)
	if err != nil {
		return err
	}
	began := time.Now()
	for !process.Exited() {
		select {
		case <-process.Done():
		case <-time.After(10 * time.Second):
			fmt.Fprintf(progress, "  still installing %s (%s)\n", p.Name, time.Since(began).Round(time.Second))
		}
	}
	code := process.Wait()
	if code != 0 {
		return cmp.Or(ctx.Err(), fmt.Errorf("%s exited with code %d:\n%s", installer, code, bytes.TrimSpace(output.Bytes())))
	}
	return os.WriteFile(filepath.Join(prefix, completeMarker), nil, 0o644)
}

//go:build unix

package staging

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// A file that is open only for reading stands for a full disk.
func TestFailureToWriteAnInputIsFinal(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "text")
	}))
	defer server.Close()
	stager, err := New(Config{Directory: t.TempDir(), URL: server.URL, Stall: time.Minute})
	check(t, err)
	file, err := os.OpenFile(filepath.Join(t.TempDir(), "input"), os.O_RDONLY|os.O_CREATE, readableFile)
	check(t, err)
	defer file.Close()

	job := Job{Say: func(message string) { t.Fatalf("it %s", message) }}
	err = stager.newFetchSession(job).download(t.Context(), "id", digest{}, file)
	if !errors.Is(err, syscall.EBADF) {
		t.Errorf("got %v, want the disk's error", err)
	}
}

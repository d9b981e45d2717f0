package harness

import (
	"io"
	"log/slog"
	"strings"
	"sync"
)

func debugLogger(w io.Writer) *slog.Logger {
	return slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{Level: slog.LevelDebug}))
}

// A logBuffer collects a log that a test reads while replicas are writing it.
type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *logBuffer) Write(line []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(line)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// tail gives the last n lines. It leaves out successful requests, since a test's polling would fill it.
func (b *logBuffer) tail(n int) string {
	var lines []string
	for line := range strings.Lines(b.String()) {
		if !strings.Contains(line, " status=200") {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines[max(0, len(lines)-n):], "")
}

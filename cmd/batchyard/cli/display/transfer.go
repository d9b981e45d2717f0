package display

import (
	"fmt"
	"time"

	"github.com/batchyard/batchyard/api"
)

// Bytes gives a size in the largest binary unit that it reaches, as in "1.5 MiB".
func Bytes(size int64) string {
	if size < 1<<10 {
		return Count(int(size), "byte")
	}
	value := float64(size) / (1 << 10)
	units := []string{"KiB", "MiB", "GiB", "TiB"}
	for value >= 1<<10 && len(units) > 1 {
		value /= 1 << 10
		units = units[1:]
	}
	return fmt.Sprintf("%.1f %s", value, units[0])
}

// A Transfer is how far the work on some files has come.
type Transfer struct {
	Verb              string // as in "Uploading"
	Files, TotalFiles int
	Bytes, TotalBytes int64
	Elapsed           time.Duration
}

// ShowTransfer redraws the bar on a terminal. Elsewhere it writes nothing.
func (p *Progress) ShowTransfer(t Transfer) {
	if !p.Screen.IsTerminal() {
		return
	}
	text := fmt.Sprintf(" %s %d/%d", t.Verb, t.Files, t.TotalFiles)
	// The bar draws counts, so the bytes are given as so many out of a thousand.
	counts := api.Counts{Total: t.TotalFiles, Succeeded: t.Files}
	if t.TotalBytes > 0 {
		counts = api.Counts{Total: 1000, Succeeded: int(1000 * t.Bytes / t.TotalBytes)}
		text += fmt.Sprintf(", %s of %s", Bytes(t.Bytes), Bytes(t.TotalBytes))
	}
	if t.Bytes > 0 && t.Elapsed >= time.Second {
		perSecond := float64(t.Bytes) / t.Elapsed.Seconds()
		left := time.Duration(float64(t.TotalBytes-t.Bytes) / perSecond * float64(time.Second))
		text += fmt.Sprintf(" (%s/s, %s left)", Bytes(int64(perSecond)), Duration(left))
	}
	p.draw(counts, p.barWidth(), text)
}

package decode

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"
)

func inUTF16(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestTextBecomesUTF8(t *testing.T) {
	for _, text := range []string{"a", `{"jobId":"blåbær 😀"}`, "id,名前\n1,一二三", "Ω,b\n1,2\n"} {
		for form, data := range map[string]string{
			"plain":        text,
			"marked":       "\ufeff" + text,
			"marked twice": "\ufeff\ufeff" + text,
			"LE":           inUTF16(text, binary.LittleEndian),
			"BE":           inUTF16(text, binary.BigEndian),
			"marked LE":    inUTF16("\ufeff"+text, binary.LittleEndian),
			"marked BE":    inUTF16("\ufeff"+text, binary.BigEndian),
		} {
			if got, err := Text([]byte(data)); err != nil || string(got) != text {
				t.Errorf("%s %q: got %q, %v", form, text, got, err)
			}
		}
	}
}

func TestTextLeavesOtherBytesAlone(t *testing.T) {
	for _, data := range []string{"", "caf\xe9", "id,payload\n1,a\x00b\n"} {
		if got, err := Text([]byte(data)); err != nil || string(got) != data {
			t.Errorf("%q: got %q, %v", data, got, err)
		}
	}
}

func TestBrokenUTF16IsRefused(t *testing.T) {
	for data, want := range map[string]string{
		"\xff\xfea\x00b":                "middle of a character",
		"\xff\xfe\n\x00\x00\xd8a\x00":   "line 2",
		"\xff\xfe\x00\x00a\x00\x00\x00": "UTF-32",
	} {
		if _, err := Text([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", data, err, want)
		}
	}
}

func TestNearestSuggestsOnlyWhatIsClose(t *testing.T) {
	known := []string{"args", "image", "imageTagName", "jobId", "payload", "timeLimitSeconds"}
	for word, want := range map[string]string{
		"paylod": "payload", "JOB_ID": "jobId", "timeLimit": "timeLimitSeconds", "imageTagname": "imageTagName",
		"colour": "", "x": "", "": "", strings.Repeat("a", 1000): "",
	} {
		if got := Nearest(word, known); got != want {
			t.Errorf("%.20q: got %q, want %q", word, got, want)
		}
	}
}

func TestUTF16MayHoldAReplacementCharacterOfItsOwn(t *testing.T) {
	const text = "caf\ufffd"
	got, err := Text([]byte(inUTF16("\ufeff"+text, binary.LittleEndian)))
	if err != nil || string(got) != text {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestUTF16LosesEveryLeadingMark(t *testing.T) {
	got, err := Text([]byte(inUTF16("\ufeff\ufeff{}", binary.LittleEndian)))
	if err != nil || string(got) != "{}" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestATokenFileMayBeSavedAsWindowsSavesIt(t *testing.T) {
	for _, data := range []string{"token\r\n", "\ufefftoken\r\n", inUTF16("\ufefftoken\r\n", binary.LittleEndian)} {
		path := filepath.Join(t.TempDir(), "token")
		if err := os.WriteFile(path, []byte(data), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := ReadFile(path); err != nil || string(got) != "token\r\n" {
			t.Errorf("%q: got %q, %v", data, got, err)
		}
	}
}

package rows

import (
	"encoding/csv"
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func payloads(table *Table) (all []string) {
	for _, row := range table.Rows {
		all = append(all, row.Payload)
	}
	return all
}

func TestFilesAsSpreadsheetsSaveThemGiveTheSameRows(t *testing.T) {
	const clean = "site,code,depth\nTromsø,007,\"1,5\"\nBergen,012,\"2,5\"\n"
	encoded := func(e encoding.Encoding) string {
		text, err := e.NewEncoder().String(clean)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	want := []string{`{"site":"Tromsø","code":"007","depth":"1,5"}`, `{"site":"Bergen","code":"012","depth":"2,5"}`}
	for name, c := range map[string]struct{ text, note string }{
		"clean":               {text: clean},
		"byte-order mark":     {text: "\ufeff" + clean},
		"UTF-16":              {text: encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM))},
		"Windows-1252":        {encoded(charmap.Windows1252), "Windows-1252"},
		"CRLF":                {text: strings.ReplaceAll(clean, "\n", "\r\n")},
		"CR":                  {text: strings.ReplaceAll(clean, "\n", "\r")},
		"semicolons":          {text: "site;code;depth\nTromsø;007;1,5\nBergen;012;2,5"},
		"tabs":                {text: "site\tcode\tdepth\nTromsø\t007\t1,5\nBergen\t012\t2,5\n"},
		"sep line":            {text: "sep=:\nsite:code:depth\nTromsø:007:1,5\nBergen:012:2,5\n"},
		"typed spaces":        {text: "site, code, depth\nTromsø, 007, \"1,5\"\nBergen, 012, \"2,5\"\n"},
		"blank rows":          {text: "\n;;\nsite;code;depth\n\nTromsø;007;1,5\n ; ;\nBergen;012;2,5\n;;\n"},
		"empty columns":       {text: ";site;code;depth;;\n;Tromsø;007;1,5;;\n;Bergen;012;2,5;;\n"},
		"title":               {"Sites in May\n" + clean, "line 2"},
		"padded title":        {"Sites,,\n,,\n" + clean, "line 3"},
		"title with a comma":  {"Sites, May\n\nsite;code;depth\nTromsø;007;1,5\nBergen;012;2,5\n", "line 3"},
		"comment":             {"# exported\n" + clean, "line 2"},
		"two files joined":    {"site;code;depth\nTromsø;007;1,5\n\ufeffsite;code;depth\nBergen;012;2,5\n", "line 3 repeats"},
		"JSON Lines":          {text: want[0] + "\r\n\r\n" + want[1]},
		"indented JSON array": {text: "[\n  " + strings.ReplaceAll(want[0], ":", ": ") + ",\n  " + want[1] + "\n]\n"},
	} {
		for _, needed := range [][]string{nil, {"Site"}} {
			table, err := Read([]byte(c.text), Options{Needed: needed})
			if err != nil {
				t.Errorf("%s, needing %v: %v", name, needed, err)
				continue
			}
			if diff := cmp.Diff(want, payloads(table)); diff != "" {
				t.Errorf("%s, needing %v:\n%s", name, needed, diff)
			}
			if notes := strings.Join(table.Notes, "\n"); !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
				t.Errorf("%s, needing %v: the notes are %q, want %q", name, needed, notes, c.note)
			}
		}
	}
}

func TestCellsStayAsTheyAre(t *testing.T) {
	for _, c := range []struct {
		text    string
		options Options
		want    []string
	}{
		{text: "part,size\ndisk,5\" wide\n\"a\nb\", x \n",
			want: []string{`{"part":"disk","size":"5\" wide"}`, `{"part":"a\nb","size":" x "}`}},
		{text: "name\n<a>\nb\n", want: []string{`{"name":"<a>"}`, `{"name":"b"}`}},
		{text: "a,b\nx,\ny,\n", want: []string{`{"a":"x","b":""}`, `{"a":"y","b":""}`}},
		{text: "cmd\na;b\nc;d\n", options: Options{Needed: []string{"cmd"}}, want: []string{`{"cmd":"a;b"}`, `{"cmd":"c;d"}`}},
		{text: "2024,2025\n1,2\n", options: Options{HeaderLine: 1}, want: []string{`{"2024":"1","2025":"2"}`}},
		{text: "a;b,c\n1;2,3\n", options: Options{Delimiter: ';'}, want: []string{`{"a":"1","b,c":"2,3"}`}},
		{text: `{"n": 12345678901234567890.10, "deep": [1, null]}`,
			want: []string{`{"n":12345678901234567890.10,"deep":[1,null]}`}},
	} {
		table, err := Read([]byte(c.text), c.options)
		if err != nil {
			t.Errorf("%q: %v", c.text, err)
		} else if diff := cmp.Diff(c.want, payloads(table)); diff != "" {
			t.Errorf("%q:\n%s", c.text, diff)
		}
	}
}

func TestDoubtfulFilesAreRefusedWithTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                               "empty",
		"a,b\n":                          "no rows",
		"PK\x03\x04":                     "save the sheet as CSV",
		"a,b\n1,2\n3,4,5\n6,7\n":         "line 3 has 3 cells",
		"a,b\n1,2\n3\n6,7\n":             "line 3 has only 1",
		"a,b\n1,2\n\"3,4\n5,6\n":         "line 3 has a quoted cell",
		"a,b\nx,5\" wide\n\"3,4\n5,6\n":  "line 3 has a quoted cell",
		"a,b,a\n1,2,3\n":                 `"a" twice`,
		"a,,b\n0,x,y\n1,z,w\n":           "does not name",
		"north,12\nsouth,13\n":           "does not look like a header",
		"cmd\na;b\nc;d\n":                "may be a title or the header",
		"a,b\nø,1\n\xf8,2\n":             "line 2 is UTF-8 but line 3 is not",
		"{\"a\":1}\n\n{\"a\":}\n":        "line 3 is not valid JSON",
		"{\"a\":1}\n[2]\n":               "line 2 is not a JSON object",
		"{\"a\":1,\"a\":2}\n":            `"a" twice`,
		"[{\"a\":1},\n{\"a\":2}":         "line 2",
		"{\"a\":1}\n}\n{\"a\":\"b\"}\n ": "malformed after the row on line 1",
	} {
		if _, err := Read([]byte(text), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func TestATotalRowIsKeptWithAWarning(t *testing.T) {
	table, err := Read([]byte("site,n\nnorth,1\nsouth,2\nTotal,3\n"), Options{})
	if err != nil || len(table.Rows) != 3 || len(table.Notes) != 1 || !strings.Contains(table.Notes[0], "line 4") {
		t.Errorf("got %+v, %v", table, err)
	}
}

func TestWhatACSVWriterWritesIsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cell := rapid.StringOf(rapid.RuneFrom([]rune("a0 ,;|\t\"\n#ø{")))
		var text strings.Builder
		writer := csv.NewWriter(&text)
		writer.Comma = rapid.SampledFrom([]rune(",;\t|")).Draw(t, "delimiter")
		records := [][]string{{"id", "value"}}
		var want []map[string]string
		for _, value := range rapid.SliceOfN(cell, 1, 6).Draw(t, "values") {
			records = append(records, []string{"x", value})
			want = append(want, map[string]string{"id": "x", "value": value})
		}
		if err := writer.WriteAll(records); err != nil {
			t.Fatal(err)
		}
		table, err := Read([]byte(text.String()), Options{Needed: []string{"id"}})
		if err != nil {
			t.Fatalf("%q: %v", text.String(), err)
		}
		var got []map[string]string
		if err := json.Unmarshal([]byte("["+strings.Join(payloads(table), ",")+"]"), &got); err != nil ||
			!cmp.Equal(want, got) {
			t.Fatalf("%q gave %q, %v", text.String(), got, err)
		}
	})
}

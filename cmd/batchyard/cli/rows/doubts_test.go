package rows

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

// A reading is a file, and the rows or the error that it must give.
type reading struct {
	name    string
	text    string
	options Options
	want    []string // payloads
	note    string   // part of a note; if empty, there must be none
	err     string   // part of the error
}

func (r reading) check(t *testing.T, data []byte) {
	t.Helper()
	table, err := Read(data, r.options)
	if r.err != "" {
		if err == nil || !strings.Contains(err.Error(), r.err) {
			t.Errorf("the error is %v, want %q", err, r.err)
		}
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(r.want, payloads(table)); diff != "" {
		t.Error(diff)
	}
	notes := strings.Join(table.Notes, "\n")
	if !strings.Contains(notes, r.note) || r.note == "" && notes != "" {
		t.Errorf("the notes are %q, want %q", notes, r.note)
	}
}

// checkReadings tries each text as it is, and as Windows saves it.
func checkReadings(t *testing.T, readings []reading) {
	for _, r := range readings {
		windows := strings.ReplaceAll(r.text, "\n", "\r\n")
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
		if err != nil {
			t.Fatal(err)
		}
		for form, text := range map[string]string{"plain": r.text, "Excel": "\ufeff" + windows, "PowerShell": utf16} {
			t.Run(r.name+"/"+form, func(t *testing.T) { r.check(t, []byte(text)) })
		}
	}
}

func TestATieBetweenDelimitersIsSettledOrRefused(t *testing.T) {
	const semicolons = "well;Length, m\nA;1,5\nB;2,5\n"
	tabs := strings.ReplaceAll(semicolons, ";", "\t")
	want := []string{`{"well":"A","Length, m":"1,5"}`, `{"well":"B","Length, m":"2,5"}`}
	checkReadings(t, []reading{
		{name: "csv names no one delimiter", text: semicolons, options: Options{FileName: "a.csv"}, err: "--delimiter"},
		{name: "no name", text: tabs, err: "--delimiter"},
		{name: "the flag", text: semicolons, options: Options{Delimiter: ';'}, want: want},
		{name: "a needed column", text: semicolons, options: Options{Needed: []string{"well"}}, want: want},
		{name: "tsv", text: tabs, options: Options{FileName: "A.TSV.gz"}, want: want},
		{name: "tsv with more commas than tabs", text: "a\tb,c,d\nx\t1,2,3\n",
			options: Options{FileName: "a.tsv", HeaderLine: 1}, want: []string{`{"a":"x","b,c,d":"1,2,3"}`}},
		{name: "tsv with no tabs", text: "a,b\nx,1\n", options: Options{FileName: "a.tsv"},
			want: []string{`{"a":"x","b":"1"}`}},
		{name: "csv with bars in cells", text: "a,b|c\nx,y|z\n", options: Options{FileName: "a.csv", HeaderLine: 1},
			want: []string{`{"a":"x","b|c":"y|z"}`}},
		{name: "quoted semicolons", text: "a,\"b;c\"\nx,\"y;z\"\n", options: Options{HeaderLine: 1},
			want: []string{`{"a":"x","b;c":"y;z"}`}},
		{name: "quoted commas", text: "a;\"b,c,d\"\nx;\"1,2,3\"\n", options: Options{HeaderLine: 1},
			want: []string{`{"a":"x","b,c,d":"1,2,3"}`}},
		{name: "one gives more columns", text: "a;b;c, m\nx;y;1,5\n", want: []string{`{"a":"x","b":"y","c, m":"1,5"}`},
			note: "--delimiter"},
	})
}

func TestAnUnnamedFirstColumnIsTheIndex(t *testing.T) {
	want := []string{`{"index":"0","well":"A"}`, `{"index":"1","well":"B"}`}
	checkReadings(t, []reading{
		{name: "pandas", text: ",well\n0,A\n1,B\n", want: want},
		{name: "R", text: "\"\",\"well\"\n\"0\",\"A\"\n\"1\",\"B\"\n", want: want},
		{name: "needed, under a title", text: "Wells\n,well\n0,A\n1,B\n",
			options: Options{Needed: []string{"index", "well"}}, want: want, note: "line 2"},
		{name: "empty, so skipped", text: ",well,n\n,A,1\n", want: []string{`{"well":"A","n":"1"}`}},
		{name: "the name is taken", text: ",index\n0,A\n", err: "already called index"},
		{name: "only the first", text: ",,well\n0,x,A\n", err: "column 2, which the header on line 1 does not name"},
	})
}

func TestAFileWithNoHeaderLosesNoRowUnannounced(t *testing.T) {
	const list = "a.nc\nb.nc\n"
	checkReadings(t, []reading{
		{name: "the flag", text: list, options: Options{NoHeader: true}, want: []string{`{"1":"a.nc"}`, `{"1":"b.nc"}`}},
		{name: "several columns", text: "A;1\nA;1\n", options: Options{NoHeader: true},
			want: []string{`{"1":"A","2":"1"}`, `{"1":"A","2":"1"}`}},
		{name: "a list with commas", text: "Doe, J.pdf\n", options: Options{NoHeader: true, Needed: []string{"1"}},
			want: []string{`{"1":"Doe","2":"J.pdf"}`}, note: "--delimiter"},
		{name: "a list kept whole", text: "Doe, J.pdf\n",
			options: Options{NoHeader: true, Needed: []string{"1"}, Delimiter: '\t'}, want: []string{`{"1":"Doe, J.pdf"}`}},
		{name: "a cell that equals a column's name", text: "1;2,5;x\n2;3;y\n",
			options: Options{NoHeader: true, Needed: []string{"2"}},
			want:    []string{`{"1":"1","2":"2,5","3":"x"}`, `{"1":"2","2":"3","3":"y"}`}},
		{name: "a space that does not show", text: "a.nc \n", options: Options{NoHeader: true},
			want: []string{`{"1":"a.nc "}`}, note: "line 1 starts or ends with a space"},
		{name: "uneven rows", text: "A,1\nB\nC,3\n", options: Options{NoHeader: true}, err: "line 2 has only 1"},
		{name: "no flag", text: list, want: []string{`{"a.nc":"b.nc"}`}, note: "--no-header"},
		{name: "no flag and columns of text", text: "a.nc,north\nb.nc,south\n",
			want: []string{`{"a.nc":"b.nc","north":"south"}`}, note: "--no-header"},
		{name: "no flag and one line", text: "a.nc\n", err: "--no-header"},
		{name: "no flag and numbers", text: "1\n2\n", err: "--no-header"},
		{name: "the header is used", text: "file\nb.nc\n", options: Options{Needed: []string{"File"}},
			want: []string{`{"file":"b.nc"}`}},
		{name: "the header is named", text: "file\nb.nc\n", options: Options{HeaderLine: 1}, want: []string{`{"file":"b.nc"}`}},
		{name: "JSON has keys", text: `{"a": 1}`, options: Options{NoHeader: true}, err: "--no-header"},
	})
}

func TestJSONThatHoldsNoRowsIsNotReadAsATable(t *testing.T) {
	const notAnObject = "is not a JSON object"
	checkReadings(t, []reading{
		{name: "strings", text: "[\n \"A\",\n \"B\"\n]\n", err: "line 2 " + notAnObject},
		{name: "strings on one line", text: `["A", "B"]`, err: notAnObject},
		{name: "numbers", text: "[1,\n2,\n3]\n", err: notAnObject},
		{name: "lists", text: "[[\"A\", 1],\n[\"B\", 2]]\n", err: notAnObject},
		{name: "lines of lists", text: "[1,2]\n[3,4]\n", err: notAnObject},
		{name: "a trailing comma", text: "[\n1,\n2,\n]\n", err: notAnObject},
		{name: "an empty list", text: "[\n]\n", err: "no rows"},
		{name: "a comment first", text: "// wells\n{\"a\":1}\n{\"a\":2}\n", options: Options{FileName: "a.jsonl"},
			err: "line 1 is not valid JSON"},
		{name: "wrapped", text: `{"rows":[{"a":1},{"a":2}]}`, want: []string{`{"rows":[{"a":1},{"a":2}]}`}, note: `"rows"`},
		{name: "by column", text: `{"a":{"0":1},"b":{"0":2}}`, want: []string{`{"a":{"0":1},"b":{"0":2}}`}, note: "one job"},
		{name: "one row in a list", text: `[{"rows":[{"a":1}]}]`, want: []string{`{"rows":[{"a":1}]}`}},
		{name: "brackets in a header", text: "[id],[well]\n1,A\n", want: []string{`{"[id]":"1","[well]":"A"}`}},
		{name: "a web page", text: "<html>\n<table>\n</table>\n</html>\n", err: "HTML or XML"},
	})
}

func TestLinesThatMayNotBeRowsAreNamed(t *testing.T) {
	want := []string{`{"well":"A","length":"1"}`}
	checkReadings(t, []reading{
		{name: "a comment as wide as the table", text: "# by a tool, v3\nwell,length\nA,1\n", err: "--header-line 2"},
		{name: "and the header named", text: "# by a tool, v3\nwell,length\nA,1\n", options: Options{HeaderLine: 2},
			want: want},
		{name: "a wider comment", text: "# by a tool, v3, today\nwell,length\nA,1\n", want: want, note: "line 2"},
		{name: "a comment over text", text: "# by me, today\nwell,field\nA,B\n", note: "--header-line",
			want: []string{`{"# by me":"well","today":"field"}`, `{"# by me":"A","today":"B"}`}},
		{name: "numpy's header", text: "# x,y\n1,2\n", want: []string{`{"# x":"1","y":"2"}`}},
		{name: "a column called #", text: "#,well\na,A\n", want: []string{`{"#":"a","well":"A"}`}, note: "--no-header"},
		{name: "a row commented out", text: "well,length\nA,1\n#B,2\n", want: append(want, `{"well":"#B","length":"2"}`),
			note: "line 3 starts with #"},
		{name: "colours", text: "colour,n\n#fff,1\n#000,2\n",
			want: []string{`{"colour":"#fff","n":"1"}`, `{"colour":"#000","n":"2"}`}},
		{name: "units", text: "well,length\n,m\nA,1\n", want: []string{`{"well":"","length":"m"}`, want[0]},
			note: "line 2 has text where the rows below have numbers"},
	})
}

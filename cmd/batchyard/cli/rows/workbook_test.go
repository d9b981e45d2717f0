package rows

import (
	"archive/zip"
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func addSheet(t *testing.T, book *excelize.File, sheet string, rows ...[]any) {
	t.Helper()
	_, err := book.NewSheet(sheet)
	must(t, err)
	for i, row := range rows {
		cell, err := excelize.CoordinatesToCellName(1, i+1)
		must(t, err)
		must(t, book.SetSheetRow(sheet, cell, &row))
	}
}

func newBook(t *testing.T, rows ...[]any) *excelize.File {
	t.Helper()
	book := excelize.NewFile()
	addSheet(t, book, "Sheet1", rows...)
	return book
}

func saved(t *testing.T, book *excelize.File, options ...excelize.Options) []byte {
	t.Helper()
	var data bytes.Buffer
	must(t, book.Write(&data, options...))
	return data.Bytes()
}

// zipped makes an archive of names and their contents, which alternate.
func zipped(t *testing.T, namesAndContents ...string) []byte {
	t.Helper()
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for i := 0; i < len(namesAndContents); i += 2 {
		part, err := archive.Create(namesAndContents[i])
		must(t, err)
		_, err = io.WriteString(part, namesAndContents[i+1])
		must(t, err)
	}
	must(t, archive.Close())
	return data.Bytes()
}

// withCell is a workbook with the header "a", "b" and one row, whose cell B2 is the given XML.
func withCell(t *testing.T, cell string) []byte {
	t.Helper()
	data := saved(t, newBook(t, []any{"a", "b"}, []any{1, 2}))
	return replaced(t, data, `<c r="B2"><v>2</v></c>`, cell)
}

// replaced edits the XML inside a workbook.
func replaced(t *testing.T, data []byte, before, after string) []byte {
	t.Helper()
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	must(t, err)
	var parts []string
	for _, file := range archive.File {
		reader, err := file.Open()
		must(t, err)
		content, err := io.ReadAll(reader)
		must(t, err)
		parts = append(parts, file.Name, strings.Replace(string(content), before, after, 1))
	}
	return zipped(t, parts...)
}

func TestWorkbookCellsAreReadAsDisplayed(t *testing.T) {
	book := newBook(t,
		[]any{"Wells in May"},
		[]any{},
		[]any{"well", "code", "day", "share", "sum", "open", "remark"},
		[]any{"Tromsø", 7, 45323, 0.25, 0.30000000000000004, true, "two\nlines"},
		[]any{"012", 12, 45324, 1, 123456789012, false},
	)
	for column, style := range map[string]excelize.Style{"B": {CustomNumFmt: new("000")}, "C": {NumFmt: 14}, "D": {NumFmt: 9}} {
		id, err := book.NewStyle(&style)
		must(t, err)
		must(t, book.SetCellStyle("Sheet1", column+"4", column+"5", id))
	}
	reading{note: "line 3", want: []string{
		`{"well":"Tromsø","code":"007","day":"2024-02-01","share":"25%","sum":"0.3","open":"TRUE","remark":"two\nlines"}`,
		`{"well":"012","code":"012","day":"2024-02-02","share":"100%","sum":"123456789012","open":"FALSE","remark":""}`,
	}}.check(t, saved(t, book))
}

func TestTheFirstVisibleSheetIsReadUnlessOneIsNamed(t *testing.T) {
	book := newBook(t, []any{"a", "b"}, []any{"hidden", 1})
	addSheet(t, book, "May", []any{"a", "b"}, []any{"may", 2})
	addSheet(t, book, "June", []any{"a", "b"}, []any{"june", 3})
	addSheet(t, book, "July")
	book.SetActiveSheet(2)
	must(t, book.SetSheetVisible("Sheet1", false))
	data := saved(t, book)

	reading{want: []string{`{"a":"may","b":"2"}`}}.check(t, data)
	reading{options: Options{Sheet: "june"}, want: []string{`{"a":"june","b":"3"}`}}.check(t, data)
	reading{options: Options{Sheet: "June", NoHeader: true}, want: []string{`{"1":"a","2":"b"}`, `{"1":"june","2":"3"}`},
		note: "column names"}.check(t, data)
	reading{options: Options{Sheet: "April"}, err: `"May" "June"`}.check(t, data)
	reading{options: Options{Sheet: "July"}, err: "--sheet"}.check(t, data)
	reading{options: Options{Delimiter: ';'}, err: "--delimiter"}.check(t, data)
	reading{options: Options{Sheet: "May"}, err: "--sheet"}.check(t, []byte("a,b\nx,1\n"))
}

func TestACellMergedDownwardsHoldsForEachOfItsRows(t *testing.T) {
	book := newBook(t, []any{"field", "well"}, []any{"Troll", "A"}, []any{nil, "B"}, []any{nil, "C"})
	must(t, book.MergeCell("Sheet1", "A2", "A3"))
	want := []string{`{"field":"Troll","well":"A"}`, `{"field":"Troll","well":"B"}`, `{"field":"","well":"C"}`}
	reading{options: Options{HeaderLine: 1}, want: want}.check(t, saved(t, book))
}

func TestHiddenRowsBecomeJobsWithAWarning(t *testing.T) {
	book := newBook(t, []any{"a", "b"}, []any{"x", 1}, []any{"y", 2})
	must(t, book.SetRowVisible("Sheet1", 3, false))
	reading{want: []string{`{"a":"x","b":"1"}`, `{"a":"y","b":"2"}`}, note: "line 3 is hidden"}.check(t, saved(t, book))
}

func TestAFormulaGivesItsStoredValueOrAnError(t *testing.T) {
	const noValue = "B2 has a formula with no stored value"
	for cell, r := range map[string]reading{
		`<c r="B2"><f>A2*5</f><v>5</v></c>`:              {want: []string{`{"a":"1","b":"5"}`}},
		`<c r="B2" t="str"><f>""</f><v></v></c>`:         {want: []string{`{"a":"1","b":""}`}},
		`<c r="B2" t="e"><f>1/0</f><v>#DIV/0!</v></c>`:   {want: []string{`{"a":"1","b":"#DIV/0!"}`}, note: "B2"},
		`<c r="B2"><f>A2*5</f><v/></c>`:                  {err: noValue},
		`<c r="B2" t="str"><f>A2*5</f></c>`:              {err: noValue},
		`<c r="B2"><f t="shared" si="0"/></c>`:           {err: noValue},
		`<c r="B2"><v>2</v></c><c r="C2"><v>3</v></row>`: {err: "damaged"},
	} {
		t.Run(cell, func(t *testing.T) { r.check(t, withCell(t, cell)) })
	}
}

func TestAZeroThatMayStandInForAFormulasValueIsWarnedOf(t *testing.T) {
	const zero = `<c r="B2"><f>A2*5</f><v>0</v></c>`
	want := []string{`{"a":"1","b":"0"}`}
	calculated := withCell(t, zero)
	reading{want: want}.check(t, calculated)

	// As XlsxWriter, and so pandas, saves it.
	uncalculated := replaced(t, calculated, `<calcPr `, `<calcPr fullCalcOnLoad="1" `)
	reading{want: want, note: "B2 has a formula whose value may never have been calculated"}.check(t, uncalculated)
}

func TestAMissingColumnNamesTheSheet(t *testing.T) {
	table, err := Read(saved(t, newBook(t, []any{"About"}, []any{"this book"})), Options{})
	must(t, err)
	_, err = table.Column("well")
	if err == nil || !strings.Contains(err.Error(), `"Sheet1"`) || !strings.Contains(err.Error(), "--sheet") {
		t.Errorf("got %v", err)
	}
}

func TestWhatIsNoReadableWorkbookIsNamed(t *testing.T) {
	plain := saved(t, newBook(t, []any{"a", "b"}, []any{1, 2}))

	var huge bytes.Buffer
	archive := zip.NewWriter(&huge)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", UncompressedSize64: 1 << 63})
	must(t, err)
	must(t, archive.Close())

	sparse := newBook(t, []any{"a", "b"})
	must(t, sparse.SetCellValue("Sheet1", "XFD1", "c"))
	for row := 2; row < 2000; row++ {
		cell, err := excelize.CoordinatesToCellName(1, row)
		must(t, err)
		must(t, sparse.SetCellValue("Sheet1", cell, row))
	}

	for want, data := range map[string][]byte{
		"password":     saved(t, newBook(t, []any{"a"}), excelize.Options{Password: "secret"}),
		"(.xls)":       []byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + strings.Repeat("\x00", 504)),
		"(.ods)":       zipped(t, "mimetype", "application/vnd.oasis.opendocument.spreadsheet", "content.xml", "<a/>"),
		"(.xlsb)":      zipped(t, "xl/workbook.bin", ""),
		"unpack":       zipped(t, "rows.csv", "a,b\n1,2\n"),
		"damaged":      plain[:len(plain)/2],
		"256 MiB":      huge.Bytes(),
		"million cell": saved(t, sparse),
	} {
		t.Run(want, func(t *testing.T) { reading{err: want}.check(t, data) })
	}
}

func TestOnlyTheDefaultDateAndTimeFormatArrivesAsISO(t *testing.T) {
	book := newBook(t, []any{"default", "own"}, []any{45323.5, 45323.5})
	for cell, style := range map[string]excelize.Style{"A2": {NumFmt: 22}, "B2": {CustomNumFmt: new("d.m.yy h:mm")}} {
		id, err := book.NewStyle(&style)
		must(t, err)
		must(t, book.SetCellStyle("Sheet1", cell, cell, id))
	}
	reading{options: Options{HeaderLine: 1},
		want: []string{`{"default":"2024-02-01 12:00","own":"1.2.24 12:00"}`}}.check(t, saved(t, book))
}

package rows

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/xuri/excelize/v2"
)

// Values of a stored cell's type.
const (
	errorCell       = "e"
	formulaTextCell = "str"
)

// A storedSheet is what excelize's row reader does not tell. That reader shows a
// formula that was never calculated as an empty cell, and ends without an error
// where the XML is broken.
type storedSheet struct {
	Cells  []storedCell `xml:"sheetData>row>c"`
	Merged []struct {
		Range string `xml:"ref,attr"`
	} `xml:"mergeCells>mergeCell"`

	// uncalculated is true if the workbook asks whoever opens it to calculate its formulas.
	uncalculated bool
}

// A storedCell is a cell as the sheet's XML has it. A field is nil if its element is absent.
type storedCell struct {
	Name    string    `xml:"r,attr"`
	Type    string    `xml:"t,attr"`
	Formula *struct{} `xml:"f"`
	Value   *string   `xml:"v"`
	Text    *struct{} `xml:"is"`
}

// lacksResult is true of the formulas that libraries such as openpyxl write.
func (c storedCell) lacksResult() bool {
	if c.Formula == nil || c.Text != nil {
		return false
	}
	if c.Value == nil {
		return true
	}
	// Only a formula that gives text can have an empty result.
	return *c.Value == "" && c.Type != formulaTextCell
}

// hasZeroResult is true of the formulas that XlsxWriter writes, and of those that do give 0.
func (c storedCell) hasZeroResult() bool {
	return c.Formula != nil && c.Value != nil && *c.Value == "0"
}

func (c storedCell) holdsError() bool { return c.Type == errorCell && c.Value != nil }

// readStoredSheet follows the workbook's links from a sheet's name to its part of the archive.
func readStoredSheet(book *excelize.File, name string) (*storedSheet, error) {
	bookPart, err := followLink(book, "", func(l link) bool { return strings.HasSuffix(l.Type, "/officeDocument") })
	if err != nil {
		return nil, err
	}
	var workbook struct {
		Sheets []struct {
			Name   string `xml:"name,attr"`
			LinkID string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
		Calculation struct {
			OnLoad bool `xml:"fullCalcOnLoad,attr"`
		} `xml:"calcPr"`
	}
	if err := decodePart(book, bookPart, &workbook); err != nil {
		return nil, err
	}
	linkIDs := map[string]string{}
	for _, sheet := range workbook.Sheets {
		linkIDs[sheet.Name] = sheet.LinkID
	}
	sheetPart, err := followLink(book, bookPart, func(l link) bool { return l.ID == linkIDs[name] })
	if err != nil {
		return nil, err
	}
	sheet := &storedSheet{uncalculated: workbook.Calculation.OnLoad}
	if err := decodePart(book, sheetPart, sheet); err != nil {
		return nil, err
	}
	return sheet, nil
}

// A link leads from one part of the archive to another.
type link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

// followLink names the part that another links to. The archive's own links are those from "".
func followLink(book *excelize.File, from string, wanted func(link) bool) (string, error) {
	directory, file := path.Split(from)
	linksPart := directory + "_rels/" + file + ".rels"
	var links struct {
		All []link `xml:"Relationship"`
	}
	if err := decodePart(book, linksPart, &links); err != nil {
		return "", err
	}
	for _, l := range links.All {
		if !wanted(l) {
			continue
		}
		if fromRoot, ok := strings.CutPrefix(l.Target, "/"); ok {
			return fromRoot, nil
		}
		return path.Join(directory, l.Target), nil
	}
	return "", fmt.Errorf("%s lacks a link", linksPart)
}

// decodePart decodes the XML of a part that excelize has unzipped.
func decodePart(book *excelize.File, name string, into any) error {
	part, _ := book.Pkg.Load(name)
	content, found := part.([]byte)
	if !found {
		return &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	decoder := xml.NewDecoder(bytes.NewReader(content))
	decoder.CharsetReader = book.CharsetReader
	return decoder.Decode(into)
}

package rows

import (
	"fmt"
	"slices"
	"strings"
)

// extensionDelimiters are the extensions that name one delimiter. ".csv" is not
// among them: where decimals have a comma, Excel separates cells with semicolons.
var extensionDelimiters = map[string]rune{".tsv": '\t', ".tab": '\t', ".psv": '|'}

// A fit is how well one delimiter suits the start of a file.
type fit struct {
	delimiter rune
	hasNeeded bool // a record has the columns that the template uses
	width     int  // the usual number of cells, or 0 if that is one
	records   int  // how many records have that many
	cutsQuote bool // a quote ends up inside a cell that is not quoted
}

// measureFit cuts the start of the text at the delimiter, and says how well that went.
func measureFit(text string, delimiter rune, needed []string) fit {
	d := dialect{delimiter: delimiter, spaced: delimiter != '\t'}
	sample, _ := d.records(text, sampleRecords) // the wrong delimiter may break quoting
	header := findNeeded(sample, needed)
	f := fit{
		delimiter: delimiter,
		hasNeeded: header >= 0,
		cutsQuote: slices.ContainsFunc(sample, func(r record) bool { return r.bareQuote }),
	}
	if f.hasNeeded && len(sample[header].cells) == 1 {
		return f // a lone column, whose cells may hold anything
	}
	if width, records := usualWidth(sample); width > 1 {
		f.width = width
		f.records = records
	}
	return f
}

// chooseDelimiter narrows the candidates step by step, and refuses to choose between equals. It prefers, in order:
//  1. those that give a header with the columns that the template uses,
//  2. those that cut the most lines into the same number of cells,
//  3. the one that the file's extension names,
//  4. those that leave quotes around whole cells,
//  5. those that give the most cells,
//  6. in a .csv file, the comma and the semicolon.
func (t *Table) chooseDelimiter(text string, options Options) (rune, error) {
	var fits []fit
	for _, delimiter := range ",\t;|" {
		fits = append(fits, measureFit(text, delimiter, options.Needed))
	}
	fits = prefer(fits, func(f fit) bool { return f.hasNeeded })
	fits = greatest(fits, func(f fit) int { return f.records })
	fits = prefer(fits, func(f fit) bool { return f.delimiter == extensionDelimiters[options.extension()] })
	if fits[0].width == 0 {
		return fits[0].delimiter, nil // the file has one column
	}
	rivals := prefer(fits, func(f fit) bool { return !f.cutsQuote })

	widest := greatest(rivals, func(f fit) int { return f.width })
	chosen := widest
	if options.extension() == ".csv" {
		chosen = prefer(widest, func(f fit) bool { return f.delimiter == ',' || f.delimiter == ';' })
	}
	if len(chosen) > 1 {
		return 0, fmt.Errorf("the lines can be cut into %d cells in more than one way: give %s",
			chosen[0].width, delimiterFlags(chosen))
	}
	namedByExtension := chosen[0].delimiter == extensionDelimiters[options.extension()]
	if options.onlyFirstColumn && !namedByExtension {
		t.note("the lines are cut at %q, but the template uses only column 1: give %s if that is right, "+
			"or else --delimiter with a character that no line holds", chosen[0].delimiter, delimiterFlags(chosen))
	}
	if len(widest) < len(rivals) {
		t.note("the lines can be cut into cells in more than one way, and %q is taken as it gives the most: "+
			"to be sure, give %s", chosen[0].delimiter, delimiterFlags(rivals))
	}
	return chosen[0].delimiter, nil
}

// prefer keeps the fits that are wanted, or all of them if none is.
func prefer(fits []fit, wanted func(fit) bool) []fit {
	if !slices.ContainsFunc(fits, wanted) {
		return fits
	}
	return slices.DeleteFunc(slices.Clone(fits), func(f fit) bool { return !wanted(f) })
}

// greatest keeps the fits that share the greatest measure.
func greatest(fits []fit, measure func(fit) int) []fit {
	most := 0
	for _, f := range fits {
		most = max(most, measure(f))
	}
	return prefer(fits, func(f fit) bool { return measure(f) == most })
}

func delimiterFlags(fits []fit) string {
	var flags []string
	for _, f := range fits {
		if f.delimiter == '\t' {
			flags = append(flags, "--delimiter tab")
		} else {
			flags = append(flags, fmt.Sprintf("--delimiter '%c'", f.delimiter))
		}
	}
	return strings.Join(flags, " or ")
}

// dialectOf takes spaces to be part of the cells, unless the first line of the table has them too.
func dialectOf(text string, delimiter rune, options Options) dialect {
	d := dialect{delimiter: delimiter}
	sample, _ := d.records(text, sampleRecords) // reading the whole file reports what is wrong
	if delimiter == '\t' || len(sample) == 0 {
		return d
	}
	first := sample[0]
	if !options.NoHeader {
		at, err := findHeader(sample, options)
		if err != nil {
			return d
		}
		first = sample[at]
	}
	d.spaced = len(first.cells) > 1 && strings.HasPrefix(first.cells[1], " ")
	return d
}

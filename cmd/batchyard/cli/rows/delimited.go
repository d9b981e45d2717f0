package rows

import (
	"errors"
	"regexp"
)

var (
	// Excel reads and writes a first line that names the delimiter.
	delimiterLine = regexp.MustCompile(`(?i)^"?sep=(.)"?[,;\t]*\n`)
	errEmpty      = errors.New("the file is empty")
)

// readDelimited reads CSV and its kin. A sep= line decides the delimiter, then the options, and then the content.
func (t *Table) readDelimited(text string, options Options) error {
	delimiter := options.Delimiter
	if named := delimiterLine.FindStringSubmatch(text); named != nil {
		delimiter = []rune(named[1])[0]
		text = text[len(named[0])-1:] // the line break stays, so that lines keep their numbers
	}
	if delimiter == 0 {
		chosen, err := t.chooseDelimiter(text, options)
		if err != nil {
			return err
		}
		delimiter = chosen
	}
	records, err := dialectOf(text, delimiter, options).allRecords(text)
	if err != nil {
		return err
	}
	if len(records) == 0 {
		return errEmpty
	}
	return t.readRecords(records, options)
}

package text

import (
	"bytes"
	"regexp"
)

// A Dialect says how the lines of a file are cut into cells.
type Dialect struct {
	Separator byte
	Width     int // of a row, if it is known
	Marked    Marked
	Remarks   bool // a comment may follow a row
	Dicts     bool // the last cell may be a dict of Python's, without quotes around it
}

// Two separators stand for more than themselves.
const (
	Blanks = ' ' // any run of spaces and tabs
	Own    = 0   // whatever follows the first cell of each line, so that the comma in "1;2;0,5" belongs to a number
)

// Marked says what a line is that starts with a comment's mark: #, % or //.
type Marked uint8

// Where the first column holds text, "#ff0000,3" is more than a comment.
const (
	Comment  Marked = iota
	Doubtful        // an error if it has a row's width, and neither a space after the mark nor quotes
	RowIfFits
	Row
)

// failedCell matches what a spreadsheet writes for a formula that failed, which is no comment.
var failedCell = regexp.MustCompile(`^#(N/A|DIV/0!|REF!|VALUE!|NAME\?|NUM!|NULL!)`)

// unmarked returns a comment's text, if the line starts like one. A spreadsheet puts quotes around some.
func unmarked(line []byte) (rest []byte, marked bool) {
	line = bytes.TrimPrefix(Trim(line), []byte(`"`))
	if bytes.HasPrefix(line, []byte("//")) {
		return bytes.TrimLeft(line, "/"), true
	}
	rest = bytes.TrimLeft(line, "#%")
	return rest, len(rest) < len(line) && !failedCell.Match(line)
}

// isEmpty reports whether a line is blank, or a spreadsheet's empty row. One pair
// of quotes at its start is how a writer says that the row is meant.
func isEmpty(line []byte) bool {
	line = Trim(line)
	if rest, meant := bytes.CutPrefix(line, []byte(`""`)); meant && bytes.IndexByte(rest, '"') < 0 {
		return false
	}
	for k := 0; k < len(line); k++ {
		if bytes.HasPrefix(line[k:], []byte(`""`)) && (k == 0 || line[k-1] != '"') {
			k++
		} else if !isHard(line[k]) && !isSpace(line[k]) {
			return false
		}
	}
	return true
}

// skips reports whether a line is no row, whatever its cells.
func (d *Dialect) skips(line []byte) bool {
	rest, marked := unmarked(line)
	if !marked || d.Marked == Row {
		return isEmpty(line)
	}
	if Trim(line)[0] == '"' {
		return d.Width == 0
	}
	spaced := len(rest) == 0 || isSpace(rest[0])
	return d.Marked == Comment || spaced && (d.Marked == Doubtful || d.Separator == Blanks)
}

// startsRow reports whether the first letter of some text shows that it starts with a row.
func startsRow(text []byte) bool {
	if len(text) > 1 && text[0] == '"' {
		text = text[1:]
	}
	return len(text) > 0 && isPlain(text[0]) && text[0] != '/' && text[0] != ';'
}

// ownSeparator returns what follows the first cell of a line.
func ownSeparator(line []byte) byte {
	line = Trim(line)
	k := 0
	for k < len(line) && !isSpace(line[k]) && !isHard(line[k]) {
		k++
	}
	for k < len(line) && isSpace(line[k]) {
		k++
	}
	if k < len(line) && isHard(line[k]) {
		return line[k]
	}
	return Blanks
}

func isHard(c byte) bool { return c == ',' || c == ';' || c == '|' }

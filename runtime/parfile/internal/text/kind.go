package text

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"
)

// A Kind is what a cell looks like.
type Kind uint8

// The kinds.
const (
	Missing Kind = iota
	Whole
	Fraction
	Date // or a time of day
	Word // any other text
)

// IsNumber reports whether k is Whole or Fraction.
func (k Kind) IsNumber() bool { return k == Whole || k == Fraction }

var date = regexp.MustCompile(`^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d)($|[T ]\d\d?:\d\d)|^\d\d?:\d\d(:\d\d(\.\d+)?)?$`)

// IsMissing reports whether a cell is empty, or says so as R, pandas, a database or a spreadsheet does.
func IsMissing(cell []byte) bool {
	switch string(Trim(cell)) {
	case "", "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "None", `\N`:
		return true
	}
	return false
}

// KindOf takes "inf" and "nan" for fractions only in the spellings that programs write.
func KindOf(cell []byte) Kind {
	if _, ok := digits(cell); ok {
		return Whole
	}
	if cell = Trim(cell); IsMissing(cell) {
		return Missing
	}
	switch string(cell) {
	case "nan", "NaN", "inf", "Inf":
		return Fraction
	}
	if c := cell[0]; !isDigit(c) && c != '-' && c != '+' && c != '.' && !bytes.HasPrefix(cell, []byte("\u2212")) {
		return Word
	}
	if v, err := exact(cell); err == nil {
		if _, whole := v.Whole(); whole || v.Rounded() {
			return Whole
		}
		return Fraction
	}
	if date.Match(cell) {
		return Date
	}
	return Word
}

// Kinds counts the cells of each kind.
type Kinds [Word + 1]int

// Numbers counts both kinds of number.
func (k Kinds) Numbers() int { return k[Whole] + k[Fraction] }

// Numeric reports whether at least half of the cells that are not missing are numbers.
func (k Kinds) Numeric() bool { return k.Numbers() > 0 && k.Numbers() >= k[Date]+k[Word] }

// Words returns the words of a column's name in lower case, so that FromNode2 and from_node.2 have the same three.
func Words(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsLower(previous) && unicode.IsUpper(r) || unicode.IsDigit(previous) != unicode.IsDigit(r) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// Plain returns a name without case or punctuation.
func Plain(name string) string { return strings.Join(Words(name), "") }

var total = regexp.MustCompile(`(?i)^((grand|sub) ?)?(totals?|sum|mean|average):?$`)

// IsTotal reports whether a cell is the label of a spreadsheet's row of sums.
func IsTotal(cell []byte) bool {
	return len(cell) >= 3 && len(cell) <= 13 && strings.IndexByte("tsgma", cell[0]|0x20) >= 0 && total.Match(cell)
}

// IsNumber reports whether a cell holds one.
func IsNumber(cell string) bool { return KindOf([]byte(cell)).IsNumber() }

package protocol

import (
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// An Encoding says what a position's character counts. The default is UTF-16.
type Encoding string

// The encodings.
const (
	UTF8  Encoding = "utf-8"
	UTF16 Encoding = "utf-16"
	UTF32 Encoding = "utf-32"
)

// next returns the size of the first character of s, in bytes and in e's units.
func (e Encoding) next(s string) (size, units int) {
	r, size := utf8.DecodeRuneInString(s)
	switch e {
	case UTF8:
		return size, size
	case UTF32:
		return size, 1
	}
	return size, utf16.RuneLen(r)
}

// A Text converts between byte offsets and positions. As in gopls and the
// compiler, a line ends with \n or \r\n, and not with \r alone.
type Text struct {
	content  string
	encoding Encoding
	starts   []int
}

// NewText indexes the lines of content.
func NewText(content string, encoding Encoding) Text {
	t := Text{content, encoding, make([]int, 1, strings.Count(content, "\n")+1)}
	for start := 0; ; {
		n := strings.IndexByte(content[start:], '\n')
		if n < 0 {
			return t
		}
		start += n + 1
		t.starts = append(t.starts, start)
	}
}

func (t Text) String() string { return t.content }

func (t Text) lineOf(offset int) int {
	line, isStart := slices.BinarySearch(t.starts, offset)
	if !isStart {
		line--
	}
	return line
}

// end returns the offset of a line's terminator.
func (t Text) end(line int) int {
	if line+1 == len(t.starts) {
		return len(t.content)
	}
	return len(strings.TrimSuffix(t.content[:t.starts[line+1]-1], "\r"))
}

// LineEnd returns the offset at which the line that holds offset ends.
func (t Text) LineEnd(offset int) int { return t.end(t.lineOf(offset)) }

// Offset takes a position past the end of its line, or of the text, as that end.
func (t Text) Offset(p Position) int {
	if p.Line < 0 {
		return 0
	} else if p.Line >= len(t.starts) {
		return len(t.content)
	}
	offset, end := t.starts[p.Line], t.end(p.Line)
	for offset < end {
		size, units := t.encoding.next(t.content[offset:end])
		if p.Character -= units; p.Character < 0 {
			break
		}
		offset += size
	}
	return offset
}

// Offsets returns the bytes that a range covers.
func (t Text) Offsets(r Range) (start, end int) {
	start = t.Offset(r.Start)
	return start, max(start, t.Offset(r.End))
}

// Position is the inverse of Offset.
func (t Text) Position(offset int) Position {
	p := Position{Line: t.lineOf(offset)}
	for at, end := t.starts[p.Line], min(offset, t.end(p.Line)); at < end; {
		size, units := t.encoding.next(t.content[at:])
		at, p.Character = at+size, p.Character+units
	}
	return p
}

// Range is the inverse of Offsets.
func (t Text) Range(start, end int) Range { return Range{t.Position(start), t.Position(end)} }

// Apply returns the text after a change.
func (t Text) Apply(change ContentChange) Text {
	start, end := 0, len(t.content)
	if change.Range != nil {
		start, end = t.Offsets(*change.Range)
	}
	return NewText(t.content[:start]+change.Text+t.content[end:], t.encoding)
}

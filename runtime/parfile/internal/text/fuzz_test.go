package text

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"testing"
)

type memoryLines struct {
	rest    []byte
	skipped int
}

func (m *memoryLines) Peek() (line []byte, number int, err error) {
	if len(m.rest) == 0 {
		err = io.EOF
	}
	line, _ = Cut(m.rest)
	return line, m.skipped + 1, err
}

func (m *memoryLines) Skip() {
	_, m.rest = Cut(m.rest)
	m.skipped++
}

func parseAll(file []byte) (h Header, cells []Cell, err error) {
	lines := &memoryLines{rest: file}
	if h, err = ReadHeader(lines, false); err != nil {
		return h, nil, err
	}
	parse := h.Edges.Parser()
	if h.IsMarket {
		parse = h.Market.Parser()
	}
	for ; len(lines.rest) > 0; lines.Skip() {
		if line, _, _ := lines.Peek(); !IsBlank(line) {
			c, err := parse(line, len(cells))
			if err != nil {
				return h, nil, err
			}
			cells = append(cells, c)
		}
	}
	return h, cells, nil
}

var (
	lineEnd = regexp.MustCompile(`\r\n|\r|\n`)
	control = regexp.MustCompile(`[\x00-\x1f\x7f]`)
)

// FuzzSyntax needs no file and no ranks, so it gets much further than parfile's own.
// Errors have to be short and inert, entries in range, and dress without effect.
func FuzzSyntax(f *testing.F) {
	for _, seed := range []string{
		"# roads\n1\t2\n3 4 # end\n",
		"Roads of 1999\n;;\nid;Target;\"source id\";weight\n0;1;2;0,5\n1;7.0;3;-.27\n",
		",from,to,name\n0,1,2,\"a, b\"\n1,2,18446744073709551615,\n",
		"1 2 {'weight': 1.5D+03}\n2 3 {'weight': inf}\n",
		"%%MatrixMarket matrix coordinate complex Hermitian\n% c\n3 3 2\n1 1 4 0\n3 1 1e-2 -2\n",
		"%%MatrixMarket matrix coordinate pattern symmetric\n2,2,1\n2,1\n",
		"%%MatrixMarket matrix array integer skew-symmetric\n3 3\n1\n-9223372036854775808\n3\n",
		"%%MatrixMarket matrix array real general\n1 2\n1,25\n\u22122\n",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		h, cells, err := parseAll(file)
		if err != nil && (len(err.Error()) > 400 || control.MatchString(err.Error())) {
			t.Errorf("the error is %q", err)
		}
		for _, c := range cells {
			if h.IsMarket && (c.Row >= uint64(h.Market.Rows) || c.Col >= uint64(h.Market.Cols)) {
				t.Errorf("%+v lies outside %+v", c, h.Market)
			}
		}
		if err != nil {
			return
		}
		for name, dressed := range map[string][]byte{
			"CRLF and blank lines": lineEnd.ReplaceAll(file, []byte("\r\n \r\n")),
			"a byte-order mark":    append(bytes.Clone(byteOrderMark), file...),
			"comments":             lineEnd.ReplaceAll(file, []byte("\n# 1 2\n")),
		} {
			if _, got, err := parseAll(dressed); err != nil || fmt.Sprint(got) != fmt.Sprint(cells) {
				t.Errorf("with %s: %v, %v; without: %v", name, got, err, cells)
			}
		}
	})
}

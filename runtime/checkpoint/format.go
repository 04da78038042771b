package checkpoint

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strconv"
	"strings"
)

// A file is a preamble, a section for each item, and a table of the items.
const (
	magic        = "\x89commopt\r\n\x1a\n"
	version      = 1
	preambleSize = 36
	maxTableSize = 16 << 20
)

// A preamble is laid out like this in every version, so that a newer file is
// never taken for a damaged one, nor the reverse.
type preamble struct {
	Magic       [len(magic)]byte
	Version     uint32
	TableOffset uint64
	TableSize   uint32
	TableCRC    uint32
	CRC         uint32 // of the fields above
}

type kind string

const (
	arrayKind  kind = "array"
	listsKind  kind = "lists"
	tableKind  kind = "table"
	valueKind  kind = "value"
	sliceKind  kind = "slice"
	stringKind kind = "string"
)

// An entry describes an item and its section.
type entry struct {
	Name   string `json:"name"`
	Kind   kind   `json:"kind"`
	Type   string `json:"type"`
	Shape  []int  `json:"shape,omitempty"`
	Offset int64  `json:"offset"`
	Bytes  int64  `json:"bytes"`
	CRC    uint32 `json:"crc32"`
}

func (e entry) String() string {
	var lengths []string
	for _, n := range e.Shape {
		lengths = append(lengths, strconv.Itoa(n))
	}
	shape, element := strings.Join(lengths, "x"), printable(e.Type)
	switch e.Kind {
	case arrayKind:
		return fmt.Sprintf("an array of %s %s", shape, element)
	case listsKind:
		return fmt.Sprintf("%s lists of %s", shape, element)
	case tableKind:
		return "a table of type " + element
	case valueKind:
		return "a value of type " + element
	case sliceKind:
		return "a slice of " + element
	case stringKind:
		return "a string"
	}
	return fmt.Sprintf("of the kind %q", e.Kind)
}

// printable keeps a file's text from steering the terminal.
func printable(s string) string {
	quoted := strconv.Quote(s)
	return quoted[1 : len(quoted)-1]
}

type table []entry

const namesShown = 20

// find returns the entry that fits an item's.
func (t table) find(want entry) (entry, error) {
	k := slices.IndexFunc(t, func(e entry) bool { return e.Name == want.Name })
	if k < 0 {
		var names []string
		for _, e := range t[:min(len(t), namesShown)] {
			names = append(names, strconv.Quote(e.Name))
		}
		if len(t) > namesShown {
			names = append(names, "...")
		}
		return want, fmt.Errorf("%w: it has no item %q among its %d (%s)", ErrMismatch, want.Name, len(t), strings.Join(names, ", "))
	}
	e := t[k]
	if e.Kind != want.Kind || e.Type != want.Type || want.Shape != nil && !slices.Equal(e.Shape, want.Shape) {
		return e, fmt.Errorf("%w: item %q is %v in the file, but %v in the program", ErrMismatch, e.Name, e, want)
	}
	return e, nil
}

// writeTable completes a file whose sections go up to end.
func writeTable(file io.WriterAt, items table, end int64) error {
	var text []byte
	for _, e := range items {
		line, err := json.Marshal(e)
		if err != nil {
			return err
		}
		text = append(append(text, line...), '\n')
	}
	if len(text) > maxTableSize {
		return fmt.Errorf("describing the items takes more than %d bytes; put many small ones in a slice", maxTableSize)
	}
	if _, err := file.WriteAt(text, end); err != nil {
		return err
	}
	p := preamble{[len(magic)]byte([]byte(magic)), version, uint64(end), uint32(len(text)), crc32.ChecksumIEEE(text), 0}
	head, err := binary.Append(nil, binary.LittleEndian, p)
	if err != nil {
		return err
	}
	binary.LittleEndian.PutUint32(head[preambleSize-4:], crc32.ChecksumIEEE(head[:preambleSize-4]))
	_, err = file.WriteAt(head, 0)
	return err
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}

// readTable returns entries that lie within the file, and a checksum that stands for all of it.
func readTable(file io.ReaderAt, size int64) (items table, sum uint32, err error) {
	p, err := readPreamble(file, size)
	if err != nil {
		return nil, 0, err
	}
	text := make([]byte, p.TableSize)
	if _, err := file.ReadAt(text, int64(p.TableOffset)); err != nil {
		return nil, 0, err
	}
	if crc32.ChecksumIEEE(text) != p.TableCRC {
		return nil, 0, damaged("its table of items fails its checksum")
	}
	end, seen := int64(preambleSize), make(map[string]bool)
	for line := range bytes.Lines(text) {
		var e entry
		if err := json.Unmarshal(line, &e); err != nil {
			return nil, 0, damaged("line %d of its table of items: %v", len(items)+1, err)
		}
		if seen[e.Name] {
			return nil, 0, damaged("two items are named %q", e.Name)
		}
		if e.Offset != end || e.Bytes < 0 || e.Bytes > int64(p.TableOffset)-end {
			return nil, 0, damaged("item %q is out of place", e.Name)
		}
		items, end, seen[e.Name] = append(items, e), end+e.Bytes, true
	}
	return items, p.TableCRC, nil
}

func readPreamble(file io.ReaderAt, size int64) (p preamble, err error) {
	head := make([]byte, min(size, preambleSize))
	if _, err := file.ReadAt(head, 0); err != nil {
		return p, err
	}
	switch {
	case size == 0:
		return p, damaged("it is empty")
	case !bytes.HasPrefix(head, []byte(magic[:min(len(head), len(magic))])):
		return p, foreign(head)
	case size < preambleSize:
		return p, damaged("it ends after %d bytes", size)
	}
	if _, err := binary.Decode(head, binary.LittleEndian, &p); err != nil {
		return p, err
	}
	switch whole := p.TableOffset + uint64(p.TableSize); {
	case crc32.ChecksumIEEE(head[:preambleSize-4]) != p.CRC:
		return p, damaged("its first %d bytes fail their checksum", preambleSize)
	case p.Version > version:
		return p, fmt.Errorf("%w: it has format %d, and this program reads up to %d; rebuild it with a later release", ErrVersion, p.Version, version)
	case p.Version == 0 || p.TableSize > maxTableSize || p.TableOffset < preambleSize || whole < p.TableOffset:
		return p, damaged("its first %d bytes make no sense", preambleSize)
	case whole != uint64(size):
		return p, damaged("it has %d bytes, but was saved with %d", size, whole)
	}
	return p, nil
}

// foreign explains a file that lacks the magic bytes.
func foreign(head []byte) error {
	text := bytes.ReplaceAll(head, []byte{0}, nil) // so that UTF-16 reads as ASCII does
	at := bytes.Index(text, []byte("commopt"))
	switch {
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return agreedError{"it is compressed; run gunzip on it first", ErrDamaged}
	case at > 0 && text[at-1] >= 0x80:
		return damaged("it was converted as if it were text; copy it as binary")
	}
	return agreedError{"it is not a checkpoint", ErrDamaged}
}

// Package npy owns NumPy's format for one array: its header, and the bytes of
// its elements. It knows nothing of files or ranks.
package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
)

// Magic starts every file.
const Magic = "\x93NUMPY"

const (
	maxHeader   = 1 << 20
	maxElements = 1 << 48
	maxBytes    = 1 << 60
	maxDims     = 64 // as in NumPy
	alignment   = 64
)

// A Header describes an array.
type Header struct {
	Item    Item
	Fortran bool // the first index varies fastest
	Shape   []int
}

// Len returns the number of items in an array of some shape.
func Len(shape []int) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}

// Tuple writes a shape or an index as Python does.
func Tuple(numbers []int) string {
	inside := strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ", ")
	if len(numbers) == 1 {
		inside += ","
	}
	return "(" + inside + ")"
}

// Index returns the index of the item that is at a place in the file.
func (h *Header) Index(place int) []int {
	index := make([]int, len(h.Shape))
	for k := range index {
		axis := len(index) - 1 - k
		if h.Fortran {
			axis = k
		}
		index[axis], place = place%h.Shape[axis], place/h.Shape[axis]
	}
	return index
}

// Bytes returns the header of an array in C order, whose items are packed. It is in version 1.0 if that has room.
func (h *Header) Bytes() []byte {
	dictionary := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': %s, }", h.Item.descr(), Tuple(h.Shape))
	padded := func(prefix int) string {
		return dictionary + strings.Repeat(" ", alignment-1-(prefix+len(dictionary))%alignment) + "\n"
	}
	if text := padded(len(Magic) + 4); len(text) <= math.MaxUint16 {
		return append(binary.LittleEndian.AppendUint16([]byte(Magic+"\x01\x00"), uint16(len(text))), text...)
	}
	text := padded(len(Magic) + 6)
	return append(binary.LittleEndian.AppendUint32([]byte(Magic+"\x02\x00"), uint32(len(text))), text...)
}

// ReadHeader reads up to the first item, and returns the header's text for [Parse], in UTF-8.
func ReadHeader(r io.Reader) (dictionary string, err error) {
	read := func(n int) []byte {
		b := make([]byte, n)
		if err == nil {
			if _, err = io.ReadFull(r, b); err == io.EOF || err == io.ErrUnexpectedEOF {
				err = errors.New("the file ends within its header")
			}
		}
		return b
	}
	if magic := read(len(Magic)); string(magic) != Magic {
		return "", errors.New("this is not a .npy file, which starts with \\x93NUMPY")
	}
	var length int
	version := read(2)
	if err == nil && (version[0] < 1 || version[0] > 3 || version[1] != 0) {
		return "", fmt.Errorf("the format's version is %d.%d; want 1.0, 2.0 or 3.0", version[0], version[1])
	}
	if version[0] == 1 {
		length = int(binary.LittleEndian.Uint16(read(2)))
	} else if length = int(binary.LittleEndian.Uint32(read(4))); length > maxHeader {
		return "", fmt.Errorf("the header claims %d bytes, and may have 1 MiB", length)
	}
	text := read(length)
	if version[0] < 3 { // in Latin-1
		letters := make([]rune, len(text))
		for k, b := range text {
			letters[k] = rune(b)
		}
		return string(letters), err
	}
	return string(text), err
}

// Parse returns the header that a dictionary stands for.
func Parse(dictionary string) (h Header, err error) {
	top, err := parseLiteral(dictionary)
	if err == errTooDeep {
		return h, err
	}
	values := map[string]literal{}
	for k := 0; k+1 < len(top.items); k += 2 {
		values[top.items[k].text] = top.items[k+1]
	}
	descr, order, shape := values["descr"], values["fortran_order"], values["shape"]
	if err != nil || top.kind != '{' || len(top.items) != 6 || descr.kind == 0 || order.kind == 0 || shape.kind == 0 {
		return h, fmt.Errorf("the header %.80q is not a dictionary of descr, fortran_order and shape", strings.TrimSpace(dictionary))
	}
	if h.Item, err = parseItem(descr); err != nil {
		return h, err
	}
	if h.Fortran = order.source == "True"; !h.Fortran && order.source != "False" {
		return h, fmt.Errorf("fortran_order is %.40q; want True or False", order.source)
	}
	if h.Shape, err = parseShape(shape); err == nil && int64(Len(h.Shape)) > maxBytes/int64(h.Item.Size) {
		err = fmt.Errorf("the shape %.80q is too large: an array has at most 2^60 bytes", shape.source)
	}
	return h, err
}

func parseShape(tuple literal) (shape []int, _ error) {
	notLengths := func() error { return fmt.Errorf("the shape %.80q is not a tuple of lengths", tuple.source) }
	if tuple.kind != '(' {
		return nil, notLengths()
	}
	if len(tuple.items) > maxDims {
		return nil, fmt.Errorf("the shape %.80q has more than %d dimensions", tuple.source, maxDims)
	}
	total := uint64(1)
	for _, length := range tuple.items {
		// Python 2 put an L after a long integer.
		n, err := strconv.ParseUint(strings.TrimSuffix(length.source, "L"), 10, 64)
		if errors.Is(err, strconv.ErrSyntax) {
			return nil, notLengths()
		}
		if n > maxElements/total {
			return nil, fmt.Errorf("the shape %.80q is too large: an array has at most 2^48 elements", tuple.source)
		}
		total, shape = total*max(n, 1), append(shape, int(n))
	}
	return shape, nil
}

package npy

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/commopt/commopt/runtime/internal/element"
)

// FuzzHeader searches the dictionary. A header that is accepted has to keep
// to the limits and to survive being written, and its numbers to convert.
func FuzzHeader(f *testing.F) {
	f.Add("{'descr': '>c16', 'fortran_order': True, 'shape': (2, 3L, 4), }\n", []byte("sixteen bytes..."))
	f.Add(`{"shape":(281474976710656,),"fortran_order":False,"descr":"<f2"}`, []byte{0, 0x7c})
	f.Add(dictionaryOf(`[('x', '|b1')]`), []byte{2})
	f.Add(dictionaryOf(`[(('title', u'\xe9'), '>i2', (2,)), ('', '|V3'), ("it's", '<U1'), ('t', '<M8[s]')]`), []byte("nineteen bytes here"))
	f.Add(dictionaryOf(`[('a', [('b', ('<f2', (2,)), (1,)), ('', '|V1')], (2, 1))]`), []byte("ten bytes!"))
	f.Fuzz(func(t *testing.T, dictionary string, data []byte) {
		h, err := Parse(dictionary)
		if err != nil {
			return
		}
		if n := Len(h.Shape); n < 0 || n > maxElements || n*h.Item.Size < 0 || h.Item.Size > maxRecord || len(h.Item.Fields) > maxFields {
			t.Fatalf("accepted %+v", h)
		}
		numbers := Item{Size: h.Item.Size}
		for _, field := range h.Item.Fields {
			if field.Offset+field.Bytes() > h.Item.Size {
				t.Fatalf("%+v is outside its item", field)
			}
			if field.Type.IsNumber() && len(field.Shape) <= maxDims {
				numbers.Fields = append(numbers.Fields, field)
				checkConversions(t, h.Item.Size, field, data)
			}
		}
		if numbers.Fields == nil {
			return
		}
		h.Item, _ = numbers.Packed()
		text, err := ReadHeader(bytes.NewReader(h.Bytes()))
		if err != nil && len(h.Bytes()) > maxHeader {
			return
		}
		again, err := Parse(text)
		if err != nil || fmt.Sprint(again.Shape, again.Item.Fields) != fmt.Sprint(h.Shape, h.Item.Fields) {
			t.Errorf("%+v is read back as %+v, %v", h.Item.Fields, again.Item.Fields, err)
		}
	})
}

func checkConversions(t *testing.T, size int, field Field, data []byte) {
	raw := data[:len(data)/size*size]
	n := len(raw) / size * Len(field.Shape)
	narrow, wide := make([]int16, n), make([]complex128, n)
	apply := func(into []byte, as Type) *Misfit {
		c := Conversion{From: size}
		c.Append(field, as)
		return c.Apply(into, bytes.Clone(raw))
	}
	if misfit := apply(element.BytesIn(narrow), Native('i', 2)); misfit != nil {
		narrow = narrow[:misfit.Item*Len(field.Shape)]
	}
	if misfit := apply(element.BytesIn(wide), Native('c', 16)); misfit != nil {
		t.Fatalf("%v does not fit in a complex128", misfit.Value)
	}
	for k, v := range narrow {
		if complex(float64(v), 0) != wide[k] {
			t.Errorf("number %d is %v as an int16, and %v as a complex128", k, v, wide[k])
		}
	}
}

func dictionaryOf(descr string) string {
	return "{'descr': " + descr + ", 'fortran_order': False, 'shape': (1,)}"
}

func TestLimits(t *testing.T) {
	nested := func(depth int) string {
		return strings.Repeat("[('a', ", depth) + "'|u1', (1,)" + strings.Repeat(")]", depth)
	}
	for descr, want := range map[string]string{
		nested(maxNesting):                               "<nil>",
		nested(maxNesting + 1):                           "nested more than 16 deep",
		strings.Repeat("[", maxHeader):                   "nested more than 16 deep",
		"[('a', [('b', '|u1')], (2000,))]":               "<nil>",
		"[('a', [('b', '|u1')], (5000,))]":               "more than 4096 fields",
		"[('a', [], (1000000, 1000000))]":                "more than 4096 fields",
		"[('a', '<f8', (2097152,))]":                     "<nil>",
		"[('a', '<f8', (2097153,))]":                     "more than 16 MiB",
		"[('a', ('<f8', (4294967296,)), (4294967296,))]": "more than 16 MiB",
		"[('" + strings.Repeat("a", 1025) + "', '<f8')]": "longer than 1024 bytes",
		"[]":                           "have no fields",
		"[('a', '<f8'), ('a', '<f8')]": `two fields named "a"`,
		"[('', '<f8')]":                "has no name",
		"[('a', '|O')]":                `the field "a": the element type "|O" is not`,
		"[('a',)]":                     "is not a name, a type and perhaps a shape",
		"[('a', 7)]":                   `has "7" for a type`,
		"[('a', '<f8', (-1,))]":        "is not a tuple of lengths",
		"[('a, '<f8')]":                "is not a dictionary",
	} {
		if _, err := Parse(dictionaryOf(descr)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.60s: got %v, want %s", descr, err, want)
		}
	}
}

func TestALongHeaderIsInVersion2(t *testing.T) {
	item, _ := ItemOf(reflect.TypeFor[struct {
		A [1800]struct{ AFieldWithARatherLongName int8 }
	}]())
	file := (&Header{Item: item, Shape: []int{2}}).Bytes()
	text, _ := ReadHeader(bytes.NewReader(file))
	if h, err := Parse(text); err != nil || file[len(Magic)] != 2 || len(file)%alignment != 0 || len(h.Item.Fields) != 1800 {
		t.Errorf("version %d, %d bytes, %d fields, %v", file[len(Magic)], len(file), len(h.Item.Fields), err)
	}
}

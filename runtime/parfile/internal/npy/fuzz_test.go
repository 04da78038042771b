package npy

import (
	"bytes"
	"encoding/binary"
	"testing"
)

// FuzzHeader supplies the length, which would hide the dictionary from the search.
// A header that is accepted has to survive being written, and its elements to decode.
func FuzzHeader(f *testing.F) {
	f.Add("{'descr': '>c16', 'fortran_order': True, 'shape': (2, 3L, 4), }\n", []byte("sixteen bytes..."))
	f.Add(`{"shape":(281474976710656,),"fortran_order":False,"descr":"<f2"}`, []byte{0, 0x7c})
	f.Add("{'descr': [('x', '|b1')], 'fortran_order': False, 'shape': ()}", []byte{2})
	f.Fuzz(func(t *testing.T, dictionary string, data []byte) {
		file := append(binary.LittleEndian.AppendUint32([]byte(Magic+"\x02\x00"), uint32(len(dictionary))), dictionary...)
		h, err := ReadHeader(bytes.NewReader(file))
		if err != nil || h.Dims > len(h.Shape) {
			return
		}
		if h.Len() < 0 || h.Len() > maxElements {
			t.Fatalf("accepted %+v", h)
		}
		again, err := ReadHeader(bytes.NewReader(h.Bytes()))
		if err != nil || again.Shape != h.Shape || again.Dims != h.Dims || again.Type.String() != h.Type.String() {
			t.Errorf("%+v is read back as %+v, %v", h, again, err)
		}
		n := len(data) / h.Type.Size
		raw, narrow, wide := data[:n*h.Type.Size], make([]int16, n), make([]complex128, n)
		fit, _ := Decode(Bytes(narrow), TypeOf[int16](), bytes.Clone(raw), h.Type)
		if filled, _ := Decode(Bytes(wide), TypeOf[complex128](), bytes.Clone(raw), h.Type); filled < n {
			t.Fatalf("element %d does not fit in a complex128", filled)
		}
		for k, v := range narrow[:fit] {
			if complex(float64(v), 0) != wide[k] {
				t.Errorf("element %d is %v as an int16, and %v as a complex128", k, v, wide[k])
			}
		}
	})
}

package sorting

import (
	"cmp"
	"encoding/binary"

	"github.com/commopt/commopt/runtime/internal/element"
)

// In a message, values without pointers are their bytes, and a text is its length and then its bytes.

func appendPlain[T any](b []byte, values []T) []byte { return append(b, element.BytesIn(values)...) }

func readPlain[T any](b []byte, into []T) (rest []byte) { return b[copy(element.BytesIn(into), b):] }

func appendKeys[K cmp.Ordered](b []byte, keys []K) []byte {
	texts, ok := any(keys).([]string)
	if !ok {
		return appendPlain(b, keys)
	}
	for _, text := range texts {
		b = append(binary.AppendUvarint(b, uint64(len(text))), text...)
	}
	return b
}

func readKeys[K cmp.Ordered](b []byte, into []K) (rest []byte) {
	texts, ok := any(into).([]string)
	if !ok {
		return readPlain(b, into)
	}
	for k := range texts {
		n, skip := binary.Uvarint(b)
		texts[k], b = string(b[skip:][:n]), b[skip:][n:]
	}
	return b
}

// fitting returns how many keys, with values of a size, fit in so many bytes. The first always does.
func fitting[K cmp.Ordered](keys []K, valueSize, room int) int {
	texts, ok := any(keys).([]string)
	if !ok {
		return min(max(room/(valueSize+element.SizeOf[K]()), 1), len(keys))
	}
	for k, text := range texts {
		if room -= valueSize + binary.MaxVarintLen32 + len(text); room < 0 {
			return max(k, 1)
		}
	}
	return len(texts)
}

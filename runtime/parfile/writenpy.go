package parfile

import (
	"reflect"
	"slices"

	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile/internal/npy"
)

// WriteNPY saves an array as a .npy file, which is gzipped if path ends in .gz.
// The file appears whole or not at all, and is there when the call returns on any rank.
//
// If T is an array, such as [3]float64, its axes are the file's last ones. If T is a struct, the file
// holds records with its fields, without padding. A nested struct's fields have names such as "Pos.X".
// The tag `parfile:"name"` gives another name, and `parfile:"-"` leaves a field out.
func WriteNPY[T any](w *par.World, path string, a *par.Array[T]) error {
	return writeNPY(w, "WriteNPY", path, reflect.TypeFor[T](), memoryOf(arrayShare[T](a)))
}

// WriteNPY2 is [WriteNPY] in two dimensions.
func WriteNPY2[T any](w *par.World, path string, a *par.Array2[T]) error {
	return writeNPY(w, "WriteNPY2", path, reflect.TypeFor[T](), memoryOf(arrayShare[T](a)))
}

// WriteNPY3 is [WriteNPY] in three dimensions.
func WriteNPY3[T any](w *par.World, path string, a *par.Array3[T]) error {
	return writeNPY(w, "WriteNPY3", path, reflect.TypeFor[T](), memoryOf(arrayShare[T](a)))
}

func writeNPY(w *par.World, call, path string, element reflect.Type, from share[byte]) error {
	return asTeam(w, call, path, func(t *team) error {
		item, trailing, err := npy.ElementOf(element)
		if err != nil {
			return err
		}
		packed, pack := item.Packed()
		header := npy.Header{Item: packed, Shape: slices.Concat(from.Layout.Size[3-from.Layout.Dims:], trailing)}
		width, packedWidth := npy.Len(trailing)*item.Size, npy.Len(trailing)*packed.Size
		return writeElements(t, header.Bytes(), from, encoding{width, packedWidth, func(room, elements []byte) []byte {
			if packedWidth == width {
				return elements
			}
			room = resized(room, len(elements)/width*packedWidth)
			pack.Apply(room, elements)
			return room
		}})
	})
}

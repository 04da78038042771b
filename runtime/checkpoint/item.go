package checkpoint

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"unicode/utf8"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/par"
)

// An Item is a named part of a program's state. It refers to its array or
// variable, and so serves for any number of calls.
type Item struct {
	entry    entry // as far as it is known without looking at the data
	identity digest.Digest
	content  content
	err      error
}

// content is what differs between the kinds of item. Its calls are collective.
type content interface {
	// save sets the section's size, and writes this rank's part of it.
	save(*team, *section) error
	// check makes sure that the section is sound, and returns what loads it.
	check(*team, *section) (load func() error, err error)
}

// Array names an array. It is restored into one of the same length and element type.
func Array[T any](name string, a *par.Array[T]) Item { return arrayItem[T](name, unsafe.Pointer(a)) }

// Array2 is [Array] in two dimensions.
func Array2[T any](name string, a *par.Array2[T]) Item { return arrayItem[T](name, unsafe.Pointer(a)) }

// Array3 is [Array] in three dimensions.
func Array3[T any](name string, a *par.Array3[T]) Item { return arrayItem[T](name, unsafe.Pointer(a)) }

// Lists names lists. They are restored into as many rows, whose contents they replace.
func Lists[T any](name string, l *par.Lists[T]) Item {
	return sharedItem[[]T, T](name, listsKind, unsafe.Pointer(l), func(h engine.Holding[[]T], c *codec) content {
		return lists[T]{h, c}
	})
}

// Value names a variable that is the same on all ranks. T is a type without
// pointers, a slice of one, or a string. A slice is restored as a new one of
// the saved length.
func Value[T any](name string, variable *T) Item {
	item := Item{entry: entry{Name: name, Kind: valueKind}}
	if variable == nil {
		item.err = errNil
		return item
	}
	v := reflect.ValueOf(variable).Elem()
	element := v.Type()
	switch v.Kind() {
	case reflect.Slice:
		item.entry.Kind, element = sliceKind, element.Elem()
	case reflect.String:
		item.entry.Kind, element = stringKind, reflect.TypeFor[byte]()
	}
	c, err := newCodec(element)
	item.entry.Type, item.content, item.err = c.name, value{v, c}, err
	return item
}

var errNil = errors.New("it is nil")

func arrayItem[T any](name string, container unsafe.Pointer) Item {
	return sharedItem[T, T](name, arrayKind, container, func(h engine.Holding[T], c *codec) content { return array[T]{h, c} })
}

// sharedItem relies on each of par's containers being a pointer to its store.
func sharedItem[V, T any](name string, k kind, container unsafe.Pointer, wrap func(engine.Holding[V], *codec) content) Item {
	item := Item{entry: entry{Name: name, Kind: k}}
	store := (**engine.Share)(container)
	if store == nil || *store == nil {
		item.err = errNil
		return item
	}
	h := engine.HoldingOf[V](*store)
	c, err := newCodec(reflect.TypeFor[T]())
	l := h.Layout()
	item.entry.Type, item.entry.Shape = c.name, l.Size[3-l.Dims:]
	item.identity, item.content, item.err = h.Identity(), wrap(h, c), err
	return item
}

// checkArguments makes sure that the items are usable, and that all ranks pass the same.
func (t *team) checkArguments(path string, items []Item) error {
	all := digest.Of(t.call).Bytes([]byte(path))
	for _, item := range items {
		all = all.Bytes([]byte(item.entry.Name)).Bytes([]byte(item.entry.String())).With(uint64(item.identity))
	}
	if err := t.same(uint64(all), errors.New("the ranks disagree: all have to make this call, with the same path and items")); err != nil {
		return err
	}
	return t.agree(usable(path, items))
}

func usable(path string, items []Item) error {
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		return errors.New("checkpoints need a little-endian processor")
	}
	if path == "" {
		return errors.New("the path is empty")
	}
	seen := make(map[string]bool)
	for k, item := range items {
		switch name := item.entry.Name; {
		case name == "" || !utf8.ValidString(name):
			return fmt.Errorf("item %d of %d needs a name, in UTF-8", k+1, len(items))
		case item.err != nil:
			return fmt.Errorf("item %q: %w", name, item.err)
		case seen[name]:
			return fmt.Errorf("two items are named %q", name)
		}
		seen[item.entry.Name] = true
	}
	return nil
}

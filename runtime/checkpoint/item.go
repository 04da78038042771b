package checkpoint

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"unicode/utf8"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/collective"
	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/engine"
	hashtable "github.com/commopt/commopt/runtime/internal/table"
	"github.com/commopt/commopt/runtime/par"
)

// An Item is a named part of a program's state. It keeps the address of a
// variable, and each call uses what the variable holds at the time. So one item
// serves for any number of calls, also if the program swaps its arrays.
type Item struct {
	name    string
	current func() (target, error)
}

// A target is what an item stands for during one call.
type target struct {
	entry    entry // as far as it is known without looking at the data
	content  content
	identity digest.Digest // 0 for a value
}

// content is what differs between the kinds of item. Its calls are collective.
type content interface {
	// save sets the section's size, and writes this rank's part of it.
	save(*team, *section) error
	// check makes sure that the section is sound, and returns what loads it.
	check(*team, *section) (load func() error, err error)
}

// Array names the variable that holds an array, as in Array("u", &u). Restore
// fills that array, which has to have the saved length and element type.
func Array[T any](name string, variable **par.Array[T]) Item { return arrayItem[T](name, variable) }

// Array2 is [Array] in two dimensions.
func Array2[T any](name string, variable **par.Array2[T]) Item { return arrayItem[T](name, variable) }

// Array3 is [Array] in three dimensions.
func Array3[T any](name string, variable **par.Array3[T]) Item { return arrayItem[T](name, variable) }

// Lists names the variable that holds lists. They are restored into as many rows, whose contents they replace.
func Lists[T any](name string, variable **par.Lists[T]) Item {
	return sharedItem[[]T, T](name, listsKind, variable, func(h collective.Shard[[]T], c *codec) content { return lists[T]{h, c} })
}

// Table names the variable that holds a table. Restore replaces its entries.
func Table[K comparable, V any](name string, variable **par.Table[K, V]) Item {
	return Item{name, func() (target, error) {
		if variable == nil {
			return target{}, errNoAddress
		}
		// A par.Table is a pointer to its typed table.
		typed := (**hashtable.Table[K, V])(unsafe.Pointer(*variable))
		if typed == nil || *typed == nil {
			return target{}, errNotMade(tableKind)
		}
		return tableTarget((*typed).Store, reflect.TypeFor[K](), reflect.TypeFor[V]())
	}}
}

// Value names a variable that is the same on all ranks. T is a type without
// pointers, a slice of one, or a string. A slice is restored as a new one of
// the saved length. Save checks that all ranks have the same.
func Value[T any](name string, variable *T) Item {
	return Item{name, func() (target, error) {
		if variable == nil {
			return target{}, errNoAddress
		}
		v := reflect.ValueOf(variable).Elem()
		k, element := valueKind, v.Type()
		switch v.Kind() {
		case reflect.Slice:
			k, element = sliceKind, element.Elem()
		case reflect.String:
			k, element = stringKind, reflect.TypeFor[byte]()
		}
		c, err := newCodec(element)
		return target{entry: entry{Kind: k, Type: c.name}, content: value{v, c}}, err
	}}
}

var errNoAddress = errors.New("the address of its variable is nil")

func errNotMade(k kind) error {
	return fmt.Errorf("its variable is nil; make the %s before this call", k)
}

func arrayItem[T, C any](name string, variable **C) Item {
	return sharedItem[T, T](name, arrayKind, variable, func(h collective.Shard[T], c *codec) content { return array[T]{h, c} })
}

// sharedItem relies on each of par's containers being a pointer to its store.
func sharedItem[V, T, C any](name string, k kind, variable **C, wrap func(collective.Shard[V], *codec) content) Item {
	return Item{name, func() (target, error) {
		if variable == nil {
			return target{}, errNoAddress
		}
		store := (**engine.Share)(unsafe.Pointer(*variable))
		if store == nil || *store == nil {
			return target{}, errNotMade(k)
		}
		h := collective.ShardOf[V](*store)
		c, err := newCodec(reflect.TypeFor[T]())
		l := h.Layout()
		return target{entry{Kind: k, Type: c.name, Shape: l.Size[3-l.Dims:]}, wrap(h, c), h.Identity()}, err
	}}
}

// checkArguments makes sure that the items are usable, and that all ranks pass the same.
func (t *team) checkArguments(path string, items []Item) ([]target, error) {
	targets, err := targetsOf(items)
	all := digest.Of(t.call).Bytes([]byte(path))
	for _, item := range targets {
		all = all.Bytes([]byte(item.entry.Name)).Bytes([]byte(item.entry.String())).With(uint64(item.identity))
	}
	differ := t.same(uint64(all), errors.New("the ranks disagree: all have to make this call, with the same path and items"))
	if differ != nil {
		return nil, differ
	}
	return targets, t.agree(cmp.Or(usable(path), err))
}

func usable(path string) error {
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		return errors.New("checkpoints need a little-endian processor")
	}
	if path == "" {
		return errors.New("the path is empty")
	}
	return nil
}

func targetsOf(items []Item) ([]target, error) {
	targets, seen := make([]target, len(items)), make(map[string]bool)
	for k, item := range items {
		if item.name == "" || !utf8.ValidString(item.name) {
			return nil, fmt.Errorf("item %d of %d needs a name, in UTF-8", k+1, len(items))
		}
		if seen[item.name] {
			return nil, fmt.Errorf("two items are named %q", item.name)
		}
		var err error
		if targets[k], err = item.current(); err != nil {
			return nil, fmt.Errorf("item %q: %w", item.name, err)
		}
		targets[k].entry.Name, seen[item.name] = item.name, true
	}
	return targets, nil
}

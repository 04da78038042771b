package npy

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/commopt/commopt/runtime/parfile/internal/fields"
)

const (
	maxFields = 4096
	maxRecord = 16 << 20 // bytes
	maxName   = 1024     // bytes, with the names of the records around the field
)

// An Item is what an array holds at one index of all its axes: a record, or a number, which is one field without a name.
type Item struct {
	Fields []Field
	Size   int // with any padding
}

// A Field is a number in an item, or an array of numbers. Those of nested records have dotted names.
type Field struct {
	Name   string
	Offset int
	Type   Type
	Shape  []int
	Go     string // the numbers' type, if the item is in memory
}

// Bytes returns how much room the field takes.
func (f Field) Bytes() int { return Len(f.Shape) * f.Type.Size }

// ItemOf returns how this machine stores a t.
func ItemOf(t reflect.Type) (Item, error) {
	leaves, err := fields.Of(t)
	item := Item{Size: int(t.Size())}
	for _, leaf := range leaves {
		class := leaf.Kind.String()[0] // of bool, int, uint, float and complex
		item.Fields = append(item.Fields, Field{leaf.Name, leaf.Offset, Native(class, leaf.Size), leaf.Shape, leaf.Kind.String()})
	}
	return item, err
}

// ElementOf is [ItemOf] for the elements of a file. If t is an array, its axes follow the file's own.
func ElementOf(t reflect.Type) (item Item, trailing []int, err error) {
	for ; t.Kind() == reflect.Array && t.Size() > 0; t = t.Elem() {
		trailing = append(trailing, t.Len())
	}
	item, err = ItemOf(t)
	return item, trailing, err
}

// IsRecord reports whether the fields have names.
func (it Item) IsRecord() bool { return it.Fields[0].Name != "" }

// Packed returns the item without padding, and how to get that.
func (it Item) Packed() (Item, Conversion) {
	packed, c := Item{Fields: slices.Clone(it.Fields)}, Conversion{From: it.Size}
	for k, f := range it.Fields {
		packed.Fields[k].Offset = packed.Size
		packed.Size += f.Bytes()
		c.Append(f, f.Type)
	}
	return packed, c
}

func (it Item) String() string {
	if it.IsRecord() {
		return fmt.Sprintf("%d-byte records", it.Size)
	}
	return it.Fields[0].Type.String()
}

// Names lists the first fields, for a message.
func (it Item) Names() string {
	const most = 20
	var names []string
	for _, f := range it.Fields[:min(len(it.Fields), most)] {
		names = append(names, fmt.Sprintf("%.40q", f.Name))
	}
	if len(it.Fields) > most {
		names = append(names, fmt.Sprintf("and %d more", len(it.Fields)-most))
	}
	return strings.Join(names, ", ")
}

func (it Item) descr() string {
	if !it.IsRecord() {
		return quote(it.String())
	}
	list := make([]string, len(it.Fields))
	for k, f := range it.Fields {
		if list[k] = fmt.Sprintf("(%s, '%v')", quote(f.Name), f.Type); f.Shape != nil {
			list[k] = fmt.Sprintf("(%s, '%v', %s)", quote(f.Name), f.Type, Tuple(f.Shape))
		}
	}
	return "[" + strings.Join(list, ", ") + "]"
}

func parseItem(descr literal) (Item, error) {
	if descr.kind != '[' {
		t, err := parseType(descr.text)
		if err != nil || !t.IsNumber() {
			return Item{}, notANumber(strings.Trim(descr.source, `'"`))
		}
		return Item{[]Field{{Type: t}}, t.Size}, nil
	}
	var p itemParser
	if err := p.add("", descr, nil); err != nil {
		return Item{}, err
	}
	if len(p.Fields) == 0 {
		return Item{}, errors.New("the records have no fields")
	}
	seen := map[string]bool{}
	for _, f := range p.Fields {
		if seen[f.Name] {
			return Item{}, fmt.Errorf("the records have two fields named %.40q", f.Name)
		}
		seen[f.Name] = true
	}
	return p.Item, nil
}

// An itemParser lays a record's fields end to end, under the names that package fields would give them.
type itemParser struct {
	Item
	visited int // fields, records and padding, since an array of empty records would go on for ever
}

// add adds an array of some shape. Its format is a type, a list of fields, or a format with a further shape.
func (p *itemParser) add(name string, format literal, shape []int) error {
	if p.visited++; p.visited > 1+maxFields {
		return fmt.Errorf("the records have more than %d fields", maxFields)
	}
	if len(name) > maxName {
		return fmt.Errorf("the name of the field %.40q is longer than %d bytes", name, maxName)
	}
	switch {
	case format.kind == '\'':
		return p.addLeaf(name, format.text, shape)
	case format.kind == '(' && len(format.items) == 2:
		inner, err := parseShape(format.items[1])
		if err != nil {
			return fmt.Errorf("the field %.40q: %w", name, err)
		}
		return p.add(name, format.items[0], slices.Concat(shape, inner))
	case format.kind != '[':
		return fmt.Errorf("the field %.40q has %.40q for a type", name, format.source)
	case len(shape) > 0:
		for k := range shape[0] {
			if err := p.add(fields.Join(name, strconv.Itoa(k)), format, shape[1:]); err != nil {
				return err
			}
		}
		return nil
	}
	for _, field := range format.items {
		if err := p.addField(name, field); err != nil {
			return err
		}
	}
	return nil
}

func (p *itemParser) addField(outer string, field literal) (err error) {
	if field.kind != '(' || len(field.items) < 2 || len(field.items) > 3 {
		return fmt.Errorf("the field %.40q is not a name, a type and perhaps a shape", field.source)
	}
	name, format := field.items[0], field.items[1]
	if name.kind == '(' && len(name.items) == 2 { // the first is a title
		name = name.items[1]
	}
	var shape []int
	if len(field.items) == 3 {
		if shape, err = parseShape(field.items[2]); err != nil {
			return fmt.Errorf("the field %.40q: %w", name.text, err)
		}
	}
	if name.text != "" {
		return p.add(fields.Join(outer, name.text), format, shape)
	}
	if t, _ := parseType(format.text); name.kind != '\'' || t.Class != 'V' {
		return fmt.Errorf("the field %.40q has no name", field.source)
	}
	return p.add("", format, shape) // padding
}

func (p *itemParser) addLeaf(name, descr string, shape []int) error {
	t, err := parseType(descr)
	if err != nil {
		return fmt.Errorf("the field %.40q: %w", name, err)
	}
	size := int64(t.Size)
	for _, length := range shape {
		size = min(size*int64(min(length, maxRecord+1)), maxRecord+1)
	}
	if int64(p.Size)+size > maxRecord {
		return fmt.Errorf("with the field %.40q a record has more than 16 MiB", name)
	}
	if name != "" && size > 0 {
		p.Fields = append(p.Fields, Field{Name: name, Offset: p.Size, Type: t, Shape: shape})
	}
	p.Size += int(size)
	return nil
}

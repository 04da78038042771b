package reduce

import (
	"reflect"
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/element"
)

// components is the sum of vectors: a Sum for each of their numbers.
type components struct {
	sums   []Fold
	number *element.Type
	column element.Items // one number of each of some vectors
	state  []byte
}

func sumOfVectors(t, component reflect.Type) Fold {
	c := &components{number: element.Plain(int(component.Size()))}
	for range t.Size() / component.Size() {
		c.sums = append(c.sums, Sum(component))
	}
	return c
}

func (c *components) add(values element.Items) {
	if c.column.N < values.N {
		c.column = c.number.Make(values.N)
	}
	numbers := element.Items{First: values.First, N: values.N * len(c.sums), Room: values.N * len(c.sums)}
	for k := 0; k < len(c.sums) && values.N > 0; k++ {
		c.number.Stride(c.column, 0, 1, numbers, k, len(c.sums), values.N)
		c.sums[k].add(c.number.Cut(c.column, 0, values.N))
	}
}

func (c *components) bytes() []byte {
	c.state = c.state[:0]
	for _, sum := range c.sums {
		c.state = append(c.state, sum.bytes()...)
	}
	return c.state
}

func (c *components) replace(other []byte) {
	for k, sum := range c.sums {
		sum.replace(other[k*len(other)/len(c.sums):])
	}
}

func (c *components) merge(other []byte, otherFirst bool) {
	for k, sum := range c.sums {
		sum.merge(other[k*len(other)/len(c.sums):], otherFirst)
	}
}

func (c *components) commit() {
	for _, sum := range c.sums {
		sum.commit()
	}
}

func (c *components) take(into unsafe.Pointer) {
	for k, sum := range c.sums {
		sum.take(unsafe.Add(into, k*c.number.Size))
	}
}

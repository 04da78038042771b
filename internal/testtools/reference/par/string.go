package par

import (
	"fmt"
	"reflect"
	"strings"
)

func (b box) describe(dims int) string {
	if b.w == nil {
		return "zero"
	}
	var sizes, ranges []string
	sliced := false
	for axis := range dims {
		sizes = append(sizes, fmt.Sprint(b.n[axis]))
		ranges = append(ranges, fmt.Sprintf("%d:%d", b.lo[axis], b.lo[axis]+b.extent(axis)))
		sliced = sliced || b.lo[axis] != 0 || b.extent(axis) != b.n[axis]
	}
	text := strings.Join(sizes, "x") + ", on 1 rank"
	if sliced {
		return "[" + strings.Join(ranges, ", ") + "] of " + text
	}
	return text
}

func (d Domain) String() string  { return "par.Domain(" + d.describe(1) + ")" }
func (d Domain2) String() string { return "par.Domain2(" + d.describe(2) + ")" }
func (d Domain3) String() string { return "par.Domain3(" + d.describe(3) + ")" }

func describe[T any](kind string, isNil bool, state func() string) string {
	name := fmt.Sprintf("par.%s[%v]", kind, reflect.TypeFor[T]())
	if isNil {
		return name + "(nil)"
	}
	return name + "(" + state() + ")"
}

func (a *Array[T]) String() string {
	return describe[T]("Array", a == nil, func() string { return a.box.describe(1) })
}

func (a *Array2[T]) String() string {
	return describe[T]("Array2", a == nil, func() string { return a.box.describe(2) })
}

func (a *Array3[T]) String() string {
	return describe[T]("Array3", a == nil, func() string { return a.box.describe(3) })
}

func (l *Lists[T]) String() string {
	return describe[T]("Lists", l == nil, func() string { return l.rows.box.describe(1) })
}

func (t *Table[K, V]) String() string {
	state := "on 1 rank"
	if t == nil {
		state = "nil"
	} else if t.w == nil {
		state = "zero"
	}
	return fmt.Sprintf("par.Table[%v,%v](%s)", reflect.TypeFor[K](), reflect.TypeFor[V](), state)
}

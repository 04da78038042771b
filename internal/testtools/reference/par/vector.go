package par

import "reflect"

// numbers returns the components of a vector, or a number itself.
func numbers[T any](p *T) (all []reflect.Value) {
	var visit func(v reflect.Value)
	visit = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.Array:
			for k := range v.Len() {
				visit(v.Index(k))
			}
		case reflect.Struct:
			for k := range v.NumField() {
				visit(v.Field(k))
			}
		default:
			all = append(all, reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem()) // even an unexported field
		}
	}
	visit(reflect.ValueOf(p).Elem())
	return all
}

func plus[T any](a, b T) T {
	terms := numbers(&b)
	for k, sum := range numbers(&a) {
		add(sum, terms[k])
	}
	return a
}

// Two float32s are added in float64, which is wide enough to round to the same sum.
func add(sum, v reflect.Value) {
	switch {
	case sum.CanInt():
		sum.SetInt(sum.Int() + v.Int())
	case sum.CanUint():
		sum.SetUint(sum.Uint() + v.Uint())
	case sum.CanFloat():
		sum.SetFloat(sum.Float() + v.Float())
	default:
		sum.SetComplex(sum.Complex() + v.Complex())
	}
}

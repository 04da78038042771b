package fields

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func TestOf(t *testing.T) {
	type xy struct{ X, y float32 }
	type all struct {
		xy
		Alive  bool `parfile:"is alive"`
		_      int16
		Skip   *int `parfile:"-"`
		Empty  struct{}
		Stress [2][3]int8
		At     xy
		Ends   [2]struct{ Z complex64 }
	}
	type twice struct {
		xy
		X int8
	}
	for of, want := range map[reflect.Type]string{
		reflect.TypeOf(xy{1, 2}):    "[{X 0 float32 4 []} {y 4 float32 4 []}]",
		reflect.TypeFor[float64]():  "[{ 0 float64 8 []}]",
		reflect.TypeFor[[3]uint8](): "[{ 0 uint8 1 [3]}]",
		reflect.TypeFor[all](): "[{X 0 float32 4 []} {y 4 float32 4 []} {is alive 8 bool 1 []} {Stress 24 int8 1 [2 3]} " +
			"{At.X 32 float32 4 []} {At.y 36 float32 4 []} {Ends.0.Z 40 complex64 8 []} {Ends.1.Z 48 complex64 8 []}]",
		reflect.TypeFor[twice]():                 `two fields named "X"`,
		reflect.TypeFor[struct{ P [2]*int }]():   "the field P holds a *int",
		reflect.TypeFor[string]():                "string is not a number",
		reflect.TypeFor[struct{ _ int }]():       "holds no numbers",
		reflect.TypeFor[[0]struct{ A uint16 }](): "holds no numbers",
	} {
		list, err := Of(of)
		if got := fmt.Sprint(list, err); !strings.Contains(got, want) {
			t.Errorf("%v: got %s, want %s", of, got, want)
		}
	}
}

package rt

import (
	"math"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/commopt/commopt/runtime/internal/vector"
)

// One that is missing would still work, but as a call, several times more slowly.
func TestEveryOperationOnVectorsIsInlinedHere(t *testing.T) {
	source, err := os.ReadFile("vectorinline.go")
	if err != nil {
		t.Fatal(err)
	}
	wide, narrow, _ := strings.Cut(string(source), "func inline32")
	for _, c := range []struct {
		code, receiver string
		operations     any
	}{
		{wide, "f", Float64s}, {wide, "i", Int64s}, {wide, "m", Masks64}, {wide, "p", vector.Pointer{}},
		{narrow, "f", Float32s}, {narrow, "i", Int32s}, {narrow, "m", Masks32}, {wide + narrow, "s", &vector.Splat{}},
	} {
		for method := range reflect.TypeOf(c.operations).Methods() {
			if !strings.Contains(c.code, c.receiver+"."+method.Name+"(") {
				t.Errorf("%T.%s is not called", c.operations, method.Name)
			}
		}
	}
}

func TestSpans(t *testing.T) {
	for length := range 9 {
		for _, first := range []int{math.MinInt, -1, 0, 1, 5, 8, math.MaxInt - 1} {
			for _, stride := range []int{math.MinInt, -2, -1, 0, 1, 2, math.MaxInt/3*2 + 2} {
				want := true
				for k := range 4 {
					want = want && 0 <= first+k*stride && first+k*stride < length
				}
				if SpansStrided(length, first, stride, 4) != want || stride == 1 && Spans(length, first, 4) != want {
					t.Errorf("4 elements from %d by %d in %d: want %v", first, stride, length, want)
				}
			}
		}
	}
}

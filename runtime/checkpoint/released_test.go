package checkpoint

import (
	"fmt"
	"testing"

	"github.com/commopt/commopt/runtime/par"
)

// Release e194c12 wrote the file, on three processes. It must never be written again.
func TestFileOfTheFirstRelease(t *testing.T) {
	type body struct {
		Alive bool
		Mass  float32
		At    [2]complex128
	}
	const want = `42 [1.5 -0.25] "run № 7"
[{true 0.5 [(0-1i) (0+2i)]} {false 1.5 [(1-1i) (0+2i)]} {true 2.5 [(2-1i) (0+2i)]}]
[0 0.25 0.5 10 10.25 10.5]
[0 1 10 11 -100 -99 -90 -89]
[[] [10] [20 21] [30 31 32]]`
	for _, ranks := range []int{1, 2} {
		run(t, ranks, func(w *par.World) error {
			step, history, title := 0, []float64{}, ""
			line, rows := par.NewArray[body](par.Block(w, 3)), par.NewLists[uint32](par.Cyclic(w, 4))
			plane, box := par.NewArray2[float64](par.Block2(w, 2, 3)), par.NewArray3[int16](par.Block3(w, 2, 2, 2))
			err := Restore(w, "testdata/e194c12.ckpt", Value("step", &step), Value("history", &history), Value("title", &title),
				Array("line", &line), Array2("plane", &plane), Array3("box", &box), Lists("rows", &rows))
			got := fmt.Sprintf("%d %v %q\n%v\n%v\n%v\n%v", step, history, title, line.Gather(), plane.Gather(), box.Gather(),
				[][]uint32{rows.Row(0), rows.Row(1), rows.Row(2), rows.Row(3)})
			if got != want {
				t.Errorf("restored\n%s\nwant\n%s", got, want)
			}
			return err
		})
	}
}

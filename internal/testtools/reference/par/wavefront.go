package par

import "fmt"

func Wavefront2(d Domain2, step0, step1 int, body func(i, j int)) {
	d.inOrder(index{step0, step1, 1}, func(x index) { body(x[0], x[1]) })
}

func Wavefront3(d Domain3, step0, step1, step2 int, body func(i, j, k int)) {
	d.inOrder(index{step0, step1, step2}, func(x index) { body(x[0], x[1], x[2]) })
}

// inOrder ends a phase after each thread.
func (b box) inOrder(steps index, body func(index)) {
	for _, step := range steps {
		if step != 1 && step != -1 {
			panic(fmt.Sprint("bad step ", step))
		}
	}
	b.block(func(x index) {
		b.w.endPhase()
		for axis, step := range steps {
			if step < 0 {
				x[axis] = b.lo[axis] + b.hi[axis] - 1 - x[axis]
			}
		}
		b.w.thread.yield = func(bool) bool { panic("Sync in a wavefront") }
		body(x)
	})
}

package checkpoint_test

import (
	"errors"
	"io/fs"
	"log"
	"os"
	"path/filepath"

	"github.com/commopt/commopt/runtime/checkpoint"
	"github.com/commopt/commopt/runtime/par"
)

// inTurn runs jobs one after the other, on two ranks, then three, and so on. All get
// the same path, at which there is no file at first.
func inTurn(jobs ...func(w *par.World, path string) error) {
	folder, err := os.MkdirTemp("", "example-")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "run.ckpt")
	for k, job := range jobs {
		if err := par.Run(2+k, func(w *par.World) error { return job(w, path) }); err != nil {
			log.Panic(err)
		}
	}
}

// A job resumes from the checkpoint if there is one, on any number of ranks.
func Example() {
	twoMoreSteps := func(w *par.World, path string) error {
		step, u := 0, par.NewArray[int](par.Block(w, 4))
		state := []checkpoint.Item{checkpoint.Value("step", &step), checkpoint.Array("u", &u)}
		if err := checkpoint.Restore(w, path, state...); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for range 2 {
			par.For(u.Domain(), func(i int) { u.Set(i, u.Get(i)+i) })
			step++
		}
		w.Printf("%d ranks, step %d: %v\n", w.Size(), step, u.Gather())
		return checkpoint.Save(w, path, state...)
	}
	inTurn(twoMoreSteps, twoMoreSteps)
	// Output:
	// 2 ranks, step 2: [0 2 4 6]
	// 3 ranks, step 4: [0 4 8 12]
}

// A program learns an array's size from the file before it makes the array, here in another layout.
func ExampleRestore() {
	save := func(w *par.World, path string) error {
		n := 3
		u := par.NewArray[float64](par.Block(w, n))
		u.Fill(1.5)
		return checkpoint.Save(w, path, checkpoint.Value("n", &n), checkpoint.Array("u", &u))
	}
	restore := func(w *par.World, path string) error {
		var n int
		if err := checkpoint.Restore(w, path, checkpoint.Value("n", &n)); err != nil {
			return err
		}
		u := par.NewArray[float64](par.Cyclic(w, n))
		if err := checkpoint.Restore(w, path, checkpoint.Array("u", &u)); err != nil {
			return err
		}
		w.Printf("%v\n", u.Gather())
		return nil
	}
	inTurn(save, restore)
	// Output: [1.5 1.5 1.5]
}

// Nothing is converted, and after an error the variable is as it was.
func ExampleRestore_mismatch() {
	inTurn(func(w *par.World, path string) error {
		saved, wanted := 0.25, float32(1)
		if err := checkpoint.Save(w, path, checkpoint.Value("dt", &saved)); err != nil {
			return err
		}
		err := checkpoint.Restore(w, path, checkpoint.Value("dt", &wanted))
		w.Printf("%v %v\n", errors.Is(err, checkpoint.ErrMismatch), wanted)
		return nil
	})
	// Output: true 1
}

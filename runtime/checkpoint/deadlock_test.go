package checkpoint_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/commopt/commopt/runtime/checkpoint"
	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile"
)

func TestLoneCallIsADeadlockWhateverElseRuns(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "file")
	for name, call := range map[string]func(*par.World, *par.Array[float64]) error{
		"Save": func(w *par.World, _ *par.Array[float64]) error {
			return checkpoint.Save(w, path, checkpoint.Value("step", new(int)))
		},
		"WriteNPY": func(w *par.World, a *par.Array[float64]) error { return parfile.WriteNPY(w, path, a) },
	} {
		err := par.Run(3, func(w *par.World) error {
			c := w.Comm()
			go func() {
				for c.Barrier() == nil {
					time.Sleep(time.Millisecond)
				}
			}()
			if a := par.NewArray[float64](par.Block(w, 10)); w.Rank() == 0 {
				return call(w, a)
			}
			return nil
		})
		if !errors.Is(err, comm.ErrDeadlock) || !strings.Contains(err.Error(), "rank 0: "+name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

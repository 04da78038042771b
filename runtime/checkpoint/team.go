package checkpoint

import (
	"errors"
	"fmt"
	"io/fs"
	"unsafe"

	"github.com/commopt/commopt/internal/atomicfile"
	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/internal/bridge"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/job"
	"github.com/commopt/commopt/runtime/internal/progress"
	"github.com/commopt/commopt/runtime/par"
)

// A team is the ranks of one call. A rank that meets an error goes on sending
// what the others expect, until they next agree; so an error that a method of
// team returns is one that all ranks have.
type team struct {
	*comm.Comm
	call  string
	meter *progress.Meter // on rank 0
}

// newTeam relies on a World beginning with its engine.
func newTeam(w *par.World, name, path string) *team {
	t := &team{call: "checkpoint." + name}
	(*(**engine.World)(unsafe.Pointer(w))).Note(t.call)
	if t.Comm = bridge.Library(w.Comm()).(*comm.Comm); t.Rank() == 0 {
		t.meter = progress.New(path)
	}
	return t
}

func (t *team) finish(path string, err error) error {
	if t.meter.Finish(err); err != nil {
		return job.Unanimous{Err: fmt.Errorf("%s %s: %w", t.call, path, err)}
	}
	return nil
}

func allreduce[T any](t *team, v T, op func(a, b T) T) (T, error) {
	values := []T{v}
	err := comm.Allreduce(t.Comm, values, values, op)
	return values[0], err
}

// same returns otherwise unless all ranks pass the same v.
func (t *team) same(v uint64, otherwise error) error {
	bounds, err := allreduce(t, [2]uint64{v, v}, func(a, b [2]uint64) [2]uint64 {
		return [2]uint64{min(a[0], b[0]), max(a[1], b[1])}
	})
	if err == nil && bounds[0] != bounds[1] {
		return otherwise
	}
	return err
}

// text gives all ranks the root's.
func (t *team) text(root int, s string) (string, error) {
	length := []int{len(s)}
	if err := comm.Bcast(t.Comm, length, root); err != nil {
		return "", err
	}
	bytes := make([]byte, length[0])
	copy(bytes, s)
	err := comm.Bcast(t.Comm, bytes, root)
	return string(bytes), err
}

// causes are the errors that errors.Is still finds on another rank.
var causes = []error{nil, ErrDamaged, ErrMismatch, ErrVersion, fs.ErrNotExist, fs.ErrPermission}

type agreedError struct {
	text  string
	cause error
}

func (e agreedError) Error() string { return e.text }
func (e agreedError) Unwrap() error { return e.cause }

// agree gives all ranks the error of the first that has one.
func (t *team) agree(own error) error {
	first, message := t.Size(), ""
	if own != nil {
		// The caller names the file, and a draft's name would only confuse.
		own = atomicfile.Cause(own)
		cause := len(causes) - 1
		for cause > 0 && !errors.Is(own, causes[cause]) {
			cause--
		}
		first, message = t.Rank(), string(rune(cause))+own.Error()
	}
	first, err := allreduce(t, first, comm.Min)
	if err != nil || first == t.Size() {
		return err
	}
	if message, err = t.text(first, message); err != nil {
		return err
	}
	return agreedError{message[1:], causes[message[0]]}
}

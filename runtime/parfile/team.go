package parfile

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/commopt/commopt/internal/atomicfile"
	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/internal/job"
	"github.com/commopt/commopt/runtime/internal/progress"
	"github.com/commopt/commopt/runtime/par"
)

// chunkBytes is how much of a file a rank takes in one round. Chunks are cut
// without regard to the number of ranks, which is why errors do not depend on it.
var chunkBytes = 1 << 20

// A team is the ranks, for the length of one call.
type team struct {
	comm       *comm.Comm // nil if there is one rank
	rank, size int
	path       string
	meter      *progress.Meter // on rank 0
	ranks      []int32         // pack's
}

// together runs a call's body, whose error has to be the same on all ranks.
func together[R any](w *par.World, call, path string, body func(*team) (*R, error)) (*R, error) {
	var result *R
	if err := asTeam(w, call, path, func(t *team) (err error) { result, err = body(t); return err }); err != nil {
		return nil, err
	}
	return result, nil
}

// asTeam is together for a body without a result.
func asTeam(w *par.World, call, path string, body func(*team) error) error {
	t := &team{comm: join(w, call), rank: w.Rank(), size: w.Size(), path: path}
	if t.rank == 0 {
		t.meter = progress.New(path)
	}
	mine := fmt.Sprintf("%s of %q", call, path)
	if first := t.textFrom(0, mine); first != mine {
		panic(fmt.Errorf("parfile: the ranks disagree: rank 0 is at %s, where rank %d is at %s", first, t.rank, mine))
	}
	if path == "" {
		return job.Unanimous{Err: fmt.Errorf("parfile.%s: the path is empty", call)}
	}
	err := body(t)
	if t.meter.Finish(err); err != nil {
		return job.Unanimous{Err: fmt.Errorf("%s: %w", path, err)}
	}
	return nil
}

// must ends the rank if a message fails, which means that the job has failed or the ranks disagree.
func must(err error) {
	if err != nil {
		panic(fmt.Errorf("parfile: %w", err))
	}
}

// broadcast returns rank 0's v.
func broadcast[T any](t *team, v T) T {
	one := []T{v}
	if t.size > 1 {
		must(comm.Bcast(t.comm, one, 0))
	}
	return one[0]
}

// gather returns every rank's values, which are equally many, in order of rank.
func gather[T any](t *team, mine ...T) []T {
	if t.size == 1 {
		return mine
	}
	all := make([]T, t.size*len(mine))
	must(comm.Allgather(t.comm, mine, all))
	return all
}

// sums returns the sum of n over the ranks before this one, and over all.
func (t *team) sums(n int) (before, total int) {
	for rank, n := range gather(t, n) {
		if rank == t.rank {
			before = total
		}
		total += n
	}
	return before, total
}

func (t *team) anyone(mine bool) bool { return slices.Contains(gather(t, mine), true) }

// sliceFrom returns one rank's values.
func sliceFrom[T any](t *team, root int, values []T) []T {
	if t.size == 1 {
		return values
	}
	length := []int{len(values)}
	must(comm.Bcast(t.comm, length, root))
	if t.rank != root {
		values = make([]T, length[0])
	}
	must(comm.Bcast(t.comm, values, root))
	return values
}

func (t *team) textFrom(root int, text string) string {
	return string(sliceFrom(t, root, []byte(text)))
}

// causes are what errors.Is can find in an error, on whichever rank it arose.
var causes = []error{ErrComplex, fs.ErrNotExist, fs.ErrPermission}

type sharedError struct {
	text  string
	cause error
}

func (e sharedError) Error() string { return e.text }
func (e sharedError) Unwrap() error { return e.cause }

// agree returns the error of the lowest rank that has one.
func (t *team) agree(err error) error { return t.earliest(err, 0) }

// earliest returns the error with the lowest place, and among those the lowest rank's.
func (t *team) earliest(err error, place int) error {
	type ballot struct {
		failed       bool
		place, cause int
	}
	ballots, first := gather(t, ballot{err != nil, place, slices.IndexFunc(causes, func(c error) bool { return errors.Is(err, c) })}), -1
	for rank, b := range ballots {
		if b.failed && (first < 0 || b.place < ballots[first].place) {
			first = rank
		}
	}
	if first < 0 {
		return nil
	}
	shared := sharedError{text: t.textFrom(first, fmt.Sprint(atomicfile.Cause(err)))}
	if cause := ballots[first].cause; cause >= 0 {
		shared.cause = causes[cause]
	}
	return shared
}

package comm

import (
	"fmt"

	"github.com/commopt/commopt/runtime/internal/callsite"
	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/internal/wire"
)

// A Status describes a received message. That of a send is zero.
type Status struct {
	Source, Tag int
	Count       int // the elements received
}

// A Request is a send or a receive that has been started. The program must
// leave its buffer alone until Wait or Test has reported its end. Until then,
// other calls may use a send's buffer, but a receive's gives ErrOverlap.
// A nil *Request is complete.
type Request struct {
	inner    node.Request
	group    *group    // of a receive
	elements wire.Type // of a receive; zero for a send
}

// Wait blocks until the request is complete. It may be called again, and
// returns the same.
func (r *Request) Wait() (Status, error) {
	if r == nil {
		return Status{}, nil
	}
	if err := r.inner.Wait(); err != nil {
		return Status{}, err
	}
	return r.outcome(&r.inner.Result)
}

// Test is Wait without the blocking. If the job has failed, it is done.
func (r *Request) Test() (st Status, done bool, err error) {
	if r == nil {
		return Status{}, true, nil
	}
	if done, err = r.inner.Test(); !done {
		return Status{}, err != nil, err
	}
	st, err = r.outcome(&r.inner.Result)
	return st, true, err
}

// WaitAll waits for every request, and returns the first of their errors.
func WaitAll(rs ...*Request) error {
	var first error
	for _, r := range rs {
		if _, err := r.Wait(); first == nil {
			first = err
		}
	}
	return first
}

// WaitAny waits until one of a rank's requests is complete, and returns its
// index and outcome. It sets that element of rs to nil, so a loop over
// WaitAny(rs...) sees each once. The index is -1 if all are nil or the job has failed.
func WaitAny(rs ...*Request) (index int, st Status, err error) {
	index, err = node.WaitAny(len(rs), func(i int) *node.Request {
		if rs[i] == nil {
			return nil
		}
		return &rs[i].inner
	})
	if index < 0 {
		return index, Status{}, err
	}
	st, err = rs[index].Wait()
	rs[index] = nil
	return index, st, err
}

func (r *Request) outcome(result *node.Result) (st Status, err error) {
	if r.elements != 0 {
		st = Status{Source: r.group.rankOf(result.Source), Tag: result.Tag, Count: result.Size / r.elements.Size()}
	}
	if result.Err != nil {
		err = located(result.Err)
	}
	return st, err
}

// A locatedError says which of the user's calls it came from, since the body
// usually just returns it.
type locatedError struct {
	call, position string
	err            error
}

func (e *locatedError) Error() string { return fmt.Sprintf("%s at %s: %v", e.call, e.position, e.err) }

func (e *locatedError) Unwrap() error { return e.err }

func located(err error) error {
	if _, already := err.(*locatedError); already {
		return err
	}
	position, call := callsite.Here().Entry()
	if position == "" {
		return err
	}
	return &locatedError{call, position, err}
}

package comm

import (
	"github.com/commopt/commopt/runtime/internal/node"
	"github.com/commopt/commopt/runtime/internal/wire"
)

// Send sends buf and returns when it may be reused. Up to the eager limit that
// is at once, unless the receiver holds all the unexpected messages it may.
// Otherwise it is when the receive has been posted, so a correct program does
// not count on Send to return before that.
func Send[T any](c *Comm, buf []T, to, tag int) error { return send(c, node.Standard, buf, to, tag) }

// Ssend is a Send that always waits for its receive.
func Ssend[T any](c *Comm, buf []T, to, tag int) error {
	return send(c, node.Synchronous, buf, to, tag)
}

// Bsend copies buf into the room that Attach gave, and returns at once. The
// copy takes the room until it is received; without enough, Bsend sends
// nothing and returns ErrBufferFull.
func Bsend[T any](c *Comm, buf []T, to, tag int) error { return send(c, node.Buffered, buf, to, tag) }

// Rsend is a Send whose receive is already posted. If it is not, the job ends
// with ErrNotReady.
func Rsend[T any](c *Comm, buf []T, to, tag int) error { return send(c, node.Ready, buf, to, tag) }

// Isend starts a Send. Any error comes from the request.
func Isend[T any](c *Comm, buf []T, to, tag int) *Request {
	// Small enough to be inlined, which keeps the request on the caller's stack.
	var r Request
	lendToSend(&r, c, node.Standard, buf, to, tag)
	return &r
}

// Issend starts an Ssend: the request completes once the receive is posted.
func Issend[T any](c *Comm, buf []T, to, tag int) *Request {
	var r Request
	lendToSend(&r, c, node.Synchronous, buf, to, tag)
	return &r
}

// Sendrecv sends and receives at once, so ranks can exchange messages of any
// size in a pair or a ring. The two buffers may overlap.
func Sendrecv[S, R any](c *Comm, send []S, to, sendTag int, recv []R, from, recvTag int) (Status, error) {
	// A bad argument must not leave half of the exchange under way.
	data := bytesOf(send)
	to, elements, err := checkSend[S](c, data, to, sendTag)
	if err != nil {
		return Status{}, err
	}
	var in, out Request
	into := bytesOf(recv)
	source, ok := prepareReceive[R](&in, c, into, from, recvTag)
	if !ok {
		return in.Wait()
	}
	data = apart(data, into)
	c.node.Receive(&in.inner, c.context, source, recvTag, in.elements, into)
	c.node.Send(&out.inner, node.Standard, c.context, to, sendTag, elements, data)
	st, err := in.Wait()
	if _, sendErr := out.Wait(); err == nil {
		err = sendErr
	}
	return st, err
}

func send[T any](c *Comm, mode node.Mode, buf []T, to, tag int) error {
	var r Request
	if startSend(&r, c, mode, buf, to, tag); r.inner.Succeeded() {
		return nil
	}
	_, err := r.Wait()
	return err
}

func lendToSend[T any](r *Request, c *Comm, mode node.Mode, buf []T, to, tag int) {
	startSend(r, c, mode, buf, to, tag)
	r.inner.Lend()
}

func startSend[T any](r *Request, c *Comm, mode node.Mode, buf []T, to, tag int) {
	data := bytesOf(buf)
	to, elements, err := checkSend[T](c, data, to, tag)
	if err != nil {
		r.inner.Result.Err = err
		return
	}
	c.node.Send(&r.inner, mode, c.context, to, tag, elements, data)
}

func checkSend[T any](c *Comm, data []byte, to, tag int) (jobRank int, elements wire.Type, err error) {
	if jobRank, err = c.destination(to, tag); err == nil {
		elements, err = typeOf[T]()
	}
	if err == nil {
		err = c.reclaim(data, nil)
	}
	return jobRank, elements, err
}

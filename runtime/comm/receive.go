package comm

import "unsafe"

// Recv waits for the first message that fits from and tag, which may be
// AnySource and AnyTag, and stores it at the start of buf. A longer message
// gives ErrTruncated, and one of another type ErrType; either is used up.
func Recv[T any](c *Comm, buf []T, from, tag int) (Status, error) {
	var r Request
	into := bytesOf(buf)
	if source, ok := prepareReceive[T](&r, c, into, from, tag); ok {
		c.node.ReceiveSoon(&r.inner, c.context, source, tag, r.elements, into)
	}
	if result := &r.inner.Result; r.inner.Succeeded() { // a constant divisor, and no calls
		return Status{c.group.rankOf(result.Source), result.Tag, result.Size / max(1, int(unsafe.Sizeof(buf[0])))}, nil
	}
	return r.Wait()
}

// Irecv posts a Recv. Any error comes from the request.
func Irecv[T any](c *Comm, buf []T, from, tag int) *Request {
	// Small enough to be inlined, which keeps the request on the caller's stack.
	var r Request
	lendToReceive(&r, c, buf, from, tag)
	return &r
}

// RecvNew is a Recv that returns the message in a new slice of its length.
// Unlike Probe and then Recv, it cannot lose the message to another goroutine.
func RecvNew[T any](c *Comm, from, tag int) ([]T, Status, error) {
	var r Request
	if source, ok := prepareReceive[T](&r, c, nil, from, tag); ok {
		c.node.ReceiveSized(&r.inner, c.context, source, tag, r.elements)
	}
	st, err := r.Wait()
	if err != nil {
		return nil, st, err
	}
	// The slice keeps the buffer's memory, which the pool does without.
	return elementsIn[T](r.inner.Result.Buffer.Bytes), st, nil
}

// Probe waits for a message that fits from and tag, and describes it without
// receiving it. One that is not of T gives its source and tag, and ErrType.
func Probe[T any](c *Comm, from, tag int) (Status, error) {
	var r Request
	source, ok := prepareReceive[T](&r, c, nil, from, tag)
	if !ok {
		return r.Wait()
	}
	result, err := c.node.Probe(c.context, source, tag, r.elements)
	if err != nil {
		return Status{}, err
	}
	return r.outcome(&result)
}

// Iprobe is Probe without the blocking.
func Iprobe[T any](c *Comm, from, tag int) (st Status, found bool, err error) {
	var r Request
	source, ok := prepareReceive[T](&r, c, nil, from, tag)
	if !ok {
		return Status{}, false, r.inner.Result.Err
	}
	result, found := c.node.Peek(c.context, source, tag, r.elements)
	if !found {
		if err := c.node.Poll(); err != nil {
			return Status{}, false, err
		}
		result, found = c.node.Peek(c.context, source, tag, r.elements)
	}
	if found {
		st, err = r.outcome(&result)
	}
	return st, found, err
}

func lendToReceive[T any](r *Request, c *Comm, buf []T, from, tag int) {
	into := bytesOf(buf)
	if source, ok := prepareReceive[T](r, c, into, from, tag); ok {
		c.node.Receive(&r.inner, c.context, source, tag, r.elements, into)
		r.inner.Lend()
	}
}

// prepareReceive makes r a receive of T and returns the job's rank for from,
// or makes r a request that has failed.
func prepareReceive[T any](r *Request, c *Comm, into []byte, from, tag int) (source int, ok bool) {
	source, err := c.source(from, tag)
	if err == nil {
		err = c.node.Err()
	}
	if err == nil {
		r.elements, err = typeOf[T]()
	}
	if err == nil {
		err = c.reclaim(nil, into)
	}
	r.group, r.inner.Result.Err = c.group, err
	return source, err == nil
}

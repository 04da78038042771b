package match

import "math/bits"

// A link is an item's place in a queue. Items embed their links, so joining
// and leaving a queue allocates nothing.
type link[T any] struct {
	prev, next *link[T]
	queue      *queue[T]
	item       *T
}

// A queue holds the items of one pattern, oldest first. It is never empty.
type queue[T any] struct {
	pattern    Envelope
	head, tail *link[T]
	chain      *queue[T] // the next in its bucket, or in the spare list
}

// A table finds queues by pattern. Unlike a map it makes and drops a queue in
// a few nanoseconds, which most messages need.
type table[T any] struct {
	buckets []*queue[T] // a power of two, and no fewer than the queues
	queues  int
	spare   *queue[T]
}

func (t *table[T]) bucket(pattern Envelope) **queue[T] {
	const golden = 0x9e3779b97f4a7c15
	key := uint64(uint32(pattern.Source))<<32 | uint64(uint32(pattern.Tag))
	high, low := bits.Mul64(key^(pattern.Context+1)*golden, golden)
	return &t.buckets[(high^low)&uint64(len(t.buckets)-1)]
}

func (t *table[T]) find(pattern Envelope) *queue[T] {
	if t.queues == 0 {
		return nil
	}
	q := *t.bucket(pattern)
	for q != nil && q.pattern != pattern {
		q = q.chain
	}
	return q
}

// oldest returns the first item of a pattern's queue, or nil.
func (t *table[T]) oldest(pattern Envelope) *T {
	if q := t.find(pattern); q != nil {
		return q.head.item
	}
	return nil
}

func (t *table[T]) push(pattern Envelope, l *link[T], item *T) {
	q := t.find(pattern)
	if q == nil {
		q = t.add(pattern)
		q.head = l
	} else {
		q.tail.next = l
	}
	l.prev, l.next, l.queue, l.item = q.tail, nil, q, item
	q.tail = l
}

func (t *table[T]) remove(l *link[T]) {
	q := l.queue
	if l.prev == nil {
		q.head = l.next
	} else {
		l.prev.next = l.next
	}
	if l.next == nil {
		q.tail = l.prev
	} else {
		l.next.prev = l.prev
	}
	l.prev, l.next, l.queue = nil, nil, nil
	if q.head == nil {
		t.drop(q)
	}
}

func (t *table[T]) add(pattern Envelope) *queue[T] {
	if t.queues == len(t.buckets) {
		t.grow()
	}
	q := t.spare
	if q == nil {
		q = new(queue[T])
	}
	t.spare = q.chain
	q.pattern = pattern
	t.insert(q)
	t.queues++
	return q
}

func (t *table[T]) insert(q *queue[T]) {
	bucket := t.bucket(q.pattern)
	q.chain, *bucket = *bucket, q
}

func (t *table[T]) drop(q *queue[T]) {
	at := t.bucket(q.pattern)
	for *at != q {
		at = &(*at).chain
	}
	*at = q.chain
	q.chain, t.spare = t.spare, q
	t.queues--
}

func (t *table[T]) grow() {
	old := t.buckets
	t.buckets = make([]*queue[T], max(8, 2*len(old)))
	for _, q := range old {
		for q != nil {
			next := q.chain
			t.insert(q)
			q = next
		}
	}
}

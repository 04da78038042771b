package protocol

import "slices"

// A reply names neither its request nor its array. It goes to the oldest receive
// that was posted for its sender and tag. An owner answers for each array when
// that is ready, so two replies with one tag could pass each other and be swapped.
// The types here keep rule 5, for tags of any type T. They are the body's own.

// Transfers lists the transfers of type X that are in flight, each under the tag
// of its arc. The zero value is empty.
type Transfers[T, X comparable] struct {
	tags []T
	list []X
}

// Begin adds x, once finish has made any transfer with the same tag End.
func (t *Transfers[T, X]) Begin(tag T, x X, finish func(X)) {
	t.Free(tag, finish)
	t.Join(tag, x)
}

// Join adds x, whose messages go with those of the last transfer that has the tag.
func (t *Transfers[T, X]) Join(tag T, x X) { t.tags, t.list = append(t.tags, tag), append(t.list, x) }

// Free has finish End the transfers with a tag.
func (t *Transfers[T, X]) Free(tag T, finish func(X)) {
	for k := slices.Index(t.tags, tag); k >= 0; k = slices.Index(t.tags, tag) {
		finish(t.list[k])
	}
}

// End removes x, whose messages have all come, and reports whether it was in flight.
func (t *Transfers[T, X]) End(x X) bool {
	k := slices.Index(t.list, x)
	if k >= 0 {
		t.tags, t.list = slices.Delete(t.tags, k, k+1), slices.Delete(t.list, k, k+1)
	}
	return k >= 0
}

// All returns the transfers, oldest first, until the next Begin or End.
func (t *Transfers[T, X]) All() []X { return t.list }

// A Round is requests that go out together, one for each array of type A, and
// that are all answered before the next round. The zero value is empty.
type Round[T comparable, A any] struct{ reads []Read[T, A] }

// A Read is an array in a round, and the tag of its requests.
type Read[T, A any] struct {
	Tag   T
	Array A
}

// Add gives an array the tag of its arc. If that is zero or taken, it gets the spare
// tag of its place in the round, which unlike a counter cannot wrap.
func (r *Round[T, A]) Add(array A, tag T, spare func(place int) T) {
	var none T
	if tag == none || slices.ContainsFunc(r.reads, func(other Read[T, A]) bool { return other.Tag == tag }) {
		tag = spare(len(r.reads))
	}
	r.reads = append(r.reads, Read[T, A]{tag, array})
}

// Take begins the next round, and returns the reads of this one until the next Add.
func (r *Round[T, A]) Take() (reads []Read[T, A]) {
	reads, r.reads = r.reads, r.reads[:0]
	return reads
}

// Package lookup has two maps that let go of their entries: [Weak] when the collector
// takes the value, and [Recent] when too many others have been used since.
//
//	routes := lookup.Recent[digest.Digest, *Route]{Limit: 256}
//	r := routes.Get(key, compute)
//
// A [Table] is a flat one, for a look-up that is made for each element. None takes a lock.
package lookup

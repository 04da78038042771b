package reduce

import "github.com/commopt/commopt/runtime/internal/vector"

// IsQueued reports whether terms wait in queues.
func (s *Vector[T]) IsQueued() bool { return s.whole == nil && s.n <= mostQueues }

// Room returns the first of n places in the queue of sum k, for the caller to fill.
func (s *Vector[T]) Room(k, n int) *T {
	if uint(k) >= uint(len(s.Queues)) || len(s.Queues[k])+n > queueLength {
		vector.Leave()
		s.put(k, 0) // which checks k, and empties the queue
	}
	q := &s.Queues[k]
	*q = (*q)[:len(*q)+n]
	return &(*q)[len(*q)-n]
}

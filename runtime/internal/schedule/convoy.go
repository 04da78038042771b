package schedule

import (
	"slices"

	"github.com/commopt/commopt/runtime/internal/digest"
)

// Convoys learns which pushes of later blocks can go with an earlier one, since their arrays do not change in between.
// The earlier push is their leader. It goes by what the ranks do alike, so all of them foresee the same. A wrong
// forecast costs some bytes. P stands for a push.
type Convoys[P comparable] struct {
	known  map[digest.Digest]*convoy[P]
	leader digest.Digest
	number int // of the leaders so far
	seen   []P // since the last
}

type convoy[P comparable] struct {
	last []P // that followed the leader
	sure []P // and did so the time before too
}

const mostConvoys, longestConvoy = 256, 64

// Now is the time to note with an array that changes.
func (c *Convoys[P]) Now() int { return c.number }

// Follow notes a push whose array changed last at some time, and reports whether it could have gone with the last leader.
func (c *Convoys[P]) Follow(push P, changed int) bool {
	follows := changed < c.number && len(c.seen) < longestConvoy
	if follows {
		c.seen = append(c.seen, push)
	}
	return follows
}

// Lead notes a push that could not, and returns those that are likely to follow it.
func (c *Convoys[P]) Lead(leader digest.Digest) []P {
	old := c.known[c.leader]
	if old == nil && len(c.seen) > 0 {
		if c.known == nil || len(c.known) == mostConvoys {
			c.known = make(map[digest.Digest]*convoy[P])
		}
		old = new(convoy[P])
		c.known[c.leader] = old
	}
	if old != nil {
		old.sure = slices.DeleteFunc(append(old.sure[:0], c.seen...), func(p P) bool { return !slices.Contains(old.last, p) })
		old.last, c.seen = c.seen, old.last
	}
	clear(c.seen)
	if c.leader, c.number, c.seen = leader, c.number+1, c.seen[:0]; c.known[leader] == nil {
		return nil
	}
	return c.known[leader].sure
}

// Forget lets go of all pushes, and so of their arrays.
func (c *Convoys[P]) Forget() { *c = Convoys[P]{number: c.number} }

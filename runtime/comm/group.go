package comm

import (
	"cmp"
	"slices"

	"github.com/commopt/commopt/runtime/internal/node"
)

// A group translates between a communicator's ranks and the job's. The nil
// group is the whole job, in order.
type group struct {
	members []int       // the job's rank for each of the communicator's
	ranks   map[int]int // the reverse
}

func (g *group) jobRank(rank int) int {
	if g == nil {
		return rank
	}
	return g.members[rank]
}

func (g *group) rankOf(jobRank int) int {
	if g == nil {
		return jobRank
	}
	return g.ranks[jobRank]
}

func (c *Comm) newContext() node.Context { return c.node.NewContext() | c.context&node.Library }

// Dup returns a communicator of the same ranks whose messages never match c's,
// as a library needs. It is collective.
func (c *Comm) Dup() (*Comm, error) {
	context := c.newContext()
	if err := Bcast(c, one(&context), 0); err != nil {
		return nil, err
	}
	return &Comm{node: c.node, context: context, rank: c.rank, size: c.size, group: c.group}, nil
}

// Split returns a communicator of the ranks that pass the same color, ordered
// by key and then by their rank in c. A rank that passes a negative color joins
// none, and gets nil. It is collective.
func (c *Comm) Split(color, key int) (*Comm, error) {
	type ballot struct {
		color, key, rank int
		context          node.Context // used if this rank comes first
	}
	ballots := make([]ballot, c.size)
	if err := Allgather(c, []ballot{{color, key, c.rank, c.newContext()}}, ballots); err != nil || color < 0 {
		return nil, err
	}
	ballots = slices.DeleteFunc(ballots, func(b ballot) bool { return b.color != color })
	slices.SortStableFunc(ballots, func(a, b ballot) int { return cmp.Compare(a.key, b.key) })

	g := &group{members: make([]int, len(ballots)), ranks: make(map[int]int, len(ballots))}
	for rank, b := range ballots {
		g.members[rank] = c.group.jobRank(b.rank)
		g.ranks[g.members[rank]] = rank
	}
	return &Comm{node: c.node, context: ballots[0].context, rank: g.ranks[c.node.Rank()], size: len(ballots), group: g}, nil
}

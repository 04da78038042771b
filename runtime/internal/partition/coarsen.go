package partition

import (
	"cmp"
	"slices"
)

const (
	growth    = 8 // a cluster weighs at most this many average vertices
	elections = 3 // later rounds would find few leaders
)

// The roles of a vertex in clustering.
const (
	undecided = iota
	leader
	follower
)

// A clustering assigns the vertices of a level to those of the next, which may lie on other ranks.
type clustering struct {
	fine    *level
	members [][]int // for each rank, the own vertices whose clusters are there
	joined  [][]int // for each rank, the own cluster of each of its members
	weights []int   // of the own clusters
}

// cluster has each vertex name an anchor, and the anchor's rank pack those that name it into clusters. The anchor is
// a leader if there is one nearby. If not, it is any neighbour, so that the leaves of a hub still find each other.
func (l *level) cluster(salt int) *clustering {
	limit := growth * l.items / l.vertices()
	roles := l.elect(limit, salt)
	c := &clustering{fine: l, members: make([][]int, l.Size()), joined: make([][]int, l.Size())}
	out := make([][]int, l.Size())
	join := func(v, p, anchor int) {
		c.members[p], out[p] = append(c.members[p], v), append(out[p], anchor, l.weights[v])
	}
	for v, role := range roles[:l.n] {
		if role == leader { // first, so that it is in the cluster that fills first
			join(v, l.Rank(), v)
		}
	}
	for v, role := range roles[:l.n] {
		if len(l.row(v)) == 0 {
			join(v, l.Rank(), l.n) // isolated vertices share an anchor past the last
		} else if role != leader {
			anchor := l.anchor(v, roles, limit, salt)
			p := int(l.holders[anchor])
			join(v, p, l.indices[anchor]-l.starts[p])
		}
	}

	in := exchange(l, 2, out)
	open := slices.Repeat([]int{-1}, l.n+1) // each anchor's lightest cluster
	for k := range in {
		p := (l.Rank() + k) % l.Size()
		for r := range slices.Chunk(in[p], 2) {
			anchor, weight := r[0], r[1]
			into := open[anchor]
			if into < 0 || c.weights[into]+weight > limit {
				if into < 0 || weight < c.weights[into] {
					open[anchor] = len(c.weights)
				}
				into, c.weights = len(c.weights), append(c.weights, 0)
			}
			c.weights[into] += weight
			c.joined[p] = append(c.joined[p], into)
		}
	}
	return c
}

// rating says how good a partner a leads to. Light ones are preferred, so that clusters grow evenly.
func (l *level) rating(v int, a arc, limit int) float64 {
	weight := l.weights[a.to()]
	if l.weights[v]+weight > limit {
		return 0
	}
	return float64(a.weight()) / float64(weight)
}

// elect returns the roles of own vertices and ghosts. The leaders are about an independent set, by Luby's method,
// in the graph of strong arcs: those that rate more than half of their row's best.
func (l *level) elect(limit, salt int) []int {
	strong := rows{offsets: make([]int, l.n+1), arcs: make([]arc, 0, len(l.arcs))}
	for v := range l.n {
		best := 0.0
		for _, a := range l.row(v) {
			best = max(best, l.rating(v, a, limit))
		}
		for _, a := range l.row(v) {
			if l.rating(v, a, limit) > best/2 {
				strong.arcs = append(strong.arcs, a)
			}
		}
		strong.offsets[v+1] = len(strong.arcs)
	}

	roles := make([]int, len(l.indices))
	wins := func(v int) (contested bool) {
		priority := hash(l.indices[v], salt)
		for _, a := range strong.row(v) {
			if roles[a.to()] != follower {
				if roles[a.to()] == leader || hash(l.indices[a.to()], salt) > priority {
					return false
				}
				contested = true
			}
		}
		return contested
	}
	follows := func(v int) bool {
		return slices.ContainsFunc(strong.row(v), func(a arc) bool { return roles[a.to()] == leader })
	}
	flags := make([]int, len(roles)) // a bit each is all that travels
	appoint := func(role int, qualifies func(v int) bool) {
		clear(flags)
		for v := range l.n {
			if roles[v] == undecided && qualifies(v) {
				flags[v] = 1
			}
		}
		l.share(flags)
		for v, flag := range flags {
			roles[v] += flag * role
		}
	}
	appoint(leader, wins)
	for range elections - 1 {
		appoint(follower, follows)
		appoint(leader, wins)
	}
	return roles
}

// anchor returns the neighbour of v that rates best, where a leader counts double.
func (l *level) anchor(v int, roles []int, limit, salt int) (anchor int) {
	best, tie := -1.0, uint64(0)
	for _, a := range l.row(v) {
		rating := l.rating(v, a, limit)
		if roles[a.to()] == leader {
			rating *= 2
		}
		if rating < best {
			continue
		}
		if h := hash(l.indices[a.to()], salt); rating > best || h > tie {
			anchor, best, tie = a.to(), rating, h
		}
	}
	return anchor
}

// project returns for each own vertex the value of its cluster, and leaves room for the ghosts.
func (c *clustering) project(values []int) []int {
	projected := make([]int, len(c.fine.indices))
	for p, in := range exchange(c.fine, 1, pick(values, c.joined)) {
		for k, v := range c.members[p] {
			projected[v] = in[k]
		}
	}
	return projected
}

// contract returns the graph of the clusters.
func (c *clustering) contract() *level {
	l := c.fine
	counts, starts := make([]int64, l.Size()), make([]int, l.Size()+1)
	counts[l.Rank()] = int64(len(c.weights))
	l.Combine(counts, add)
	for p, count := range counts {
		starts[p+1] = starts[p] + int(count)
	}
	indices := make([]int, len(c.weights))
	for k := range indices {
		indices[k] = starts[l.Rank()] + k
	}
	clusters := c.project(indices)
	l.share(clusters)

	out := make([][]int, l.Size())
	var arcs []arc
	for p, members := range c.members {
		members = slices.Clone(members)
		slices.SortFunc(members, func(u, v int) int { return cmp.Compare(clusters[u], clusters[v]) })
		for k, v := range members {
			for _, a := range l.row(v) {
				if to := clusters[a.to()]; to != clusters[v] {
					arcs = append(arcs, newArc(to, a.weight()))
				}
			}
			if k+1 == len(members) || clusters[members[k+1]] != clusters[v] {
				for _, a := range merge(arcs) {
					out[p] = append(out[p], clusters[v]-starts[p], a.to(), a.weight())
				}
				arcs = arcs[:0]
			}
		}
	}
	return newLevel(l.Group, starts, l.items, newRows(len(c.weights), arcsIn(exchange(l, 3, out))), c.weights)
}

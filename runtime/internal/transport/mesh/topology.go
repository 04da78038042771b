package mesh

import (
	"github.com/commopt/commopt/internal/job/control/settings"
	"github.com/commopt/commopt/internal/job/control/traffic"
)

// A plan is one rank's part in a topology.
type plan struct {
	firstHop []int // the routing table: for each rank, the neighbour to send by
	dial     []int // the neighbours to dial at the start
	accept   int   // how many will dial this rank at the start
	oneWay   bool  // only the dialer writes to a link
	onDemand bool  // links open when there is something to send, and close past a cap
}

func planFor(topology settings.Topology, rank, ranks int, tree []traffic.Edge) plan {
	if topology == settings.Tree {
		return treePlan(rank, ranks, tree)
	}
	p := plan{firstHop: make([]int, ranks), oneWay: topology == settings.OneWay, onDemand: topology == settings.Dynamic}
	for peer := range ranks {
		p.firstHop[peer] = peer
		if p.onDemand || peer == rank {
			continue
		}
		if p.oneWay || peer > rank {
			p.dial = append(p.dial, peer)
		}
		if p.oneWay || peer < rank {
			p.accept++
		}
	}
	return p
}

func treePlan(rank, ranks int, tree []traffic.Edge) plan {
	neighbours := make([][]int, ranks)
	for _, edge := range tree {
		neighbours[edge[0]] = append(neighbours[edge[0]], edge[1])
		neighbours[edge[1]] = append(neighbours[edge[1]], edge[0])
	}
	p := plan{firstHop: make([]int, ranks)}
	var route func(hop, from, to int)
	route = func(hop, from, to int) {
		p.firstHop[to] = hop
		for _, next := range neighbours[to] {
			if next != from {
				route(hop, to, next)
			}
		}
	}
	p.firstHop[rank] = rank
	for _, peer := range neighbours[rank] {
		route(peer, rank, peer)
		if peer > rank {
			p.dial = append(p.dial, peer)
		} else {
			p.accept++
		}
	}
	return p
}

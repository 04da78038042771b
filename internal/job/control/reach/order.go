package reach

import (
	"cmp"
	"net"
	"net/netip"
	"slices"
)

// How likely an address is to lead to its owner, from the likeliest.
const (
	worked = iota
	nearby // on one of this host's subnets
	elsewhere
	own // this host has it too, as every host has docker0's
)

// order puts the likeliest addresses first, and otherwise keeps the peer's order.
func (g *Gate) order(addresses []string) []string {
	likelihood := func(address string) int {
		way, class := g.classify(address)
		if _, known := g.worked.Load(way); known {
			return worked
		}
		return class
	}
	slices.SortStableFunc(addresses, func(a, b string) int { return cmp.Compare(likelihood(a), likelihood(b)) })
	return addresses
}

// prefer notes an address that has worked where likelier ones have not, so
// that other peers on its subnet are not kept waiting for them.
func (g *Gate) prefer(address string) {
	way, _ := g.classify(address)
	g.worked.Store(way, nil)
}

// classify returns as the way an address's subnet, if this host is on it, and else its host.
func (g *Gate) classify(address string) (way string, class int) {
	way, _, _ = net.SplitHostPort(address)
	ip, _ := netip.ParseAddr(way)
	subnets := g.subnets()
	if slices.ContainsFunc(subnets, func(e endpoint) bool { return e.Addr() == ip }) {
		return way, own
	}
	if i := slices.IndexFunc(subnets, func(e endpoint) bool { return e.Contains(ip) }); i >= 0 {
		return subnets[i].String(), nearby
	}
	if g.network.Interfaces != "" { // the user's order stands
		return way, nearby
	}
	return way, elsewhere
}

package transport

import "github.com/commopt/commopt/internal/job/control"

// A Neighbourhood is the ranks that compete for the same cores: those of one
// host, unless a launcher has bound them to different ones.
type Neighbourhood struct {
	Ranks    int
	Place    int // of this rank among them
	Crowding int // ranks per core, rounded up
}

// NeighbourhoodOf finds a rank's among the job's addresses, given how many cores it may use.
func NeighbourhoodOf(rank int, addresses []control.Address, cores int) (n Neighbourhood) {
	own := addresses[rank]
	for other, address := range addresses {
		if other == rank {
			n.Place = n.Ranks
		}
		if address.Host == own.Host && address.Cores == own.Cores {
			n.Ranks++
		}
	}
	n.Crowding = 1 + (n.Ranks-1)/max(1, cores)
	return n
}

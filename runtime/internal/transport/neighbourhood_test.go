package transport

import (
	"testing"

	"github.com/commopt/commopt/internal/job/control"
)

func TestRanksBoundApartAreNotCrowded(t *testing.T) {
	addresses := []control.Address{{Host: "a", Cores: 1}, {Host: "a", Cores: 2}, {Host: "b", Cores: 1}, {Host: "a", Cores: 1}}
	for rank, want := range []Neighbourhood{{2, 0, 2}, {1, 0, 1}, {1, 0, 1}, {2, 1, 2}} {
		if got := NeighbourhoodOf(rank, addresses, 1); got != want {
			t.Errorf("rank %d: got %+v, want %+v", rank, got, want)
		}
	}
}

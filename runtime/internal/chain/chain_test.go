package chain

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/commopt/commopt/runtime/internal/layout"
)

// Blocks that run in chains are tested as programs: by package rewrite, and by the random ones under jitter.

func TestMarginsFollowTheLinkAndTheWork(t *testing.T) {
	plate := func(n int) *layout.Layout { return layout.New(0, layout.Grid(2, n, n)...) }
	for _, c := range []struct {
		why                string
		latency, perThread float64
		n, reach, want     int
	}{
		{"a millisecond is worth the widest margin", 1e6, 0.5, 512, 1, 64},
		{"which is no wider than a share", 1e6, 0.5, 40, 1, 20},
		{"and holds whole halos", 1e6, 0.5, 512, 3, 63},
		{"loopback is worth less", 1e4, 0.5, 128, 1, 17},
		{"a heavy thread is not run twice", 1e4, 50, 128, 1, 0},
		{"a long step hides its halo", 1e4, 0.5, 2048, 1, 0},
	} {
		g := gauge{latency: c.latency, perThread: c.perThread}
		if got := g.width(plate(c.n), shape{reach: c.reach}); got != c.want {
			t.Errorf("%s: got a width of %d, want %d", c.why, got, c.want)
		}
	}
}

// A loop in which every step ends its episode must not pay for ever.
func TestEpisodesThatServeNothingBecomeRare(t *testing.T) {
	g, tried := newGauge(), 0
	for range 100_000 {
		if !g.isResting() {
			tried++
			g.endRound(1, layout.New(0, layout.Grid(2, 64)...))
		}
	}
	if tried == 0 || tried > 60 {
		t.Errorf("%d of the blocks began an episode", tried)
	}
}

func TestRanksAgreeOnTheirPeersAndGetEveryMargin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		ranks, sizes := 1+random.IntN(12), []int{1 + random.IntN(20), 1 + random.IntN(20)}
		s, width := shape{periodic: [3]bool{1: random.IntN(2) == 0, 2: random.IntN(2) == 0}}, 1+random.IntN(7)
		var frames []*frame
		for rank := range ranks {
			frames = append(frames, newFrame(layout.New(rank, layout.Grid(ranks, sizes...)...), s, width))
		}
		for rank, f := range frames {
			for other, g := range frames {
				needs := len(f.appendBoxes(nil, rank, evenMargin(width), g.anchor.Mine)) > 0
				if is := slices.Contains(f.peers, other); is != slices.Contains(g.peers, rank) || needs && !is && other != rank {
					t.Fatalf("%v on %d ranks, %+v, width %d: rank %d has the peers %v, and rank %d %v", sizes, ranks, s, width, rank, f.peers, other, g.peers)
				}
			}
		}
	}
}

func TestTheFasterSizeOfTileIsKept(t *testing.T) {
	for faster := range 2 {
		var s sizing
		var uses [2]int
		for run := range 300 {
			size, each := s.begin(), 2.0
			if size == faster && run > 0 { // the first is slow whatever its size
				each = 1
			}
			uses[size]++
			s.end(each)
		}
		if slower := uses[1-faster]; slower < 2 || slower > 4 {
			t.Errorf("the slower size, %d, was used %d times", 1-faster, slower)
		}
	}
}

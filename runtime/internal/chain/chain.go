package chain

import (
	"math/rand/v2"
	"slices"

	"github.com/commopt/commopt/runtime/internal/digest"
	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/lookup"
	"github.com/commopt/commopt/runtime/internal/processor"
	"github.com/commopt/commopt/runtime/internal/sweep"
)

// A Chain is what one rank has put off.
type Chain struct {
	world   *engine.World
	holding bool
	links   []*link
	idle    []*link
	caches  [2]int // the bytes that a tile may take
	tiny    bool   // under jitter, even the smallest arrays have tiles
	episode episode
	edge    edge

	reaches   lookup.Recent[digest.Digest, *reach]
	sizings   lookup.Recent[digest.Digest, *sizing]
	describer describer
	player    player
	arrays    []array
	clipped   sweep.Plan
	boxes     []layout.Box
}

func of(w *engine.World) *Chain {
	if w.Backlog == nil {
		n := w.Node()
		c := &Chain{world: w, caches: tileCaches(processor.Cache()), episode: episode{possible: n.Wired, gauge: newGauge()}}
		if config := n.Config(); config.Jitter {
			random := rand.New(rand.NewPCG(config.JitterSeed, 1))
			bytes := 64 << random.IntN(8)
			c.caches, c.tiny = [2]int{bytes, bytes}, true
			c.episode.fixed, c.episode.rest = max(random.IntN(10)-4, 0), random.IntN(2)
			c.episode.possible = c.episode.fixed > 0
		}
		c.episode.possible = c.episode.possible && n.Size() > 1
		c.reaches.Limit, c.sizings.Limit, w.Backlog = 256, 64, c
	}
	return w.Backlog.(*Chain)
}

// mostLinks bounds how many are put off. Few chains are as long before their skew ends them.
const mostLinks = 96

// leastThreadBytes is what a thread of a stencil touches at least.
const leastThreadBytes = 16

// Submit runs a block's code, or puts it off. Its guards have held, and it does not depend on what the program
// changes meanwhile. AnyRank says that its threads do the same on whichever rank they run.
func Submit(x *engine.Exec, anyRank bool, code func(*engine.Exec)) {
	d := x.Domain()
	c := of(d.World())
	wide, later := c.episode.considers(d, anyRank), c.holding && (len(c.links) > 0 || !c.fitsCache(d))
	if !wide && !later {
		x.Start()
		code(x)
		return
	}
	l := c.newLink()
	if l.kernel, l.anyRank = x.PutOff(code), anyRank; wide && c.admitEdge(l, x.Edge) {
		return
	} else if !wide || !c.admit(l) {
		if c.add(l); !later {
			c.world.CatchUp(false)
		}
		return
	} else if !l.kernel.IsPrefetch() {
		c.runDeep(l)
	}
	c.release(l)
}

func (c *Chain) release(l *link) {
	l.reset()
	c.idle = append(c.idle, l)
}

// fitsCache reports whether a block has nothing to gain from tiles.
func (c *Chain) fitsCache(d engine.Domain) bool {
	l := d.Layout()
	return !l.Contiguous() || d.Box().Len()/l.Ranks() <= 2*c.caches[0]/leastThreadBytes
}

// Update is that of an [engine.Backlog].
func (c *Chain) Update(p engine.Point) {
	if c.episode.update(&p) {
		return
	} else if c.episode.isOn() {
		c.world.Behind = false // the episode goes on
		p.Run(false)
		c.world.Behind = true
		return
	}
	l := c.newLink()
	l.point = p
	c.add(l)
}

func (c *Chain) newLink() *link {
	last := len(c.idle) - 1
	if last < 0 {
		return new(link)
	}
	l := c.idle[last]
	c.idle = c.idle[:last]
	return l
}

func (c *Chain) add(l *link) {
	if c.links = append(c.links, l); len(c.links) == mostLinks {
		c.world.Behind = false
		c.runSome()
	}
	c.world.Behind = len(c.links) > 0
}

// CatchUp is that of an [engine.Backlog].
func (c *Chain) CatchUp(arrays bool) {
	for len(c.links) > 0 {
		c.runSome()
	}
	if arrays {
		c.endEpisode()
	}
	c.world.Behind = c.episode.isOn()
}

// beforeReduction returns how many links lead up to the last Put, if its messages should travel during the rest. Otherwise it counts all.
func (c *Chain) beforeReduction(links []*link) int {
	for k, l := range slices.Backward(links) {
		if l.kernel.Puts && c.episode.possible && c.world.Reductions.StartsEarly() {
			return k + 1
		}
	}
	return len(links)
}

// runSome runs as many of the first links as share their tiles with gain.
func (c *Chain) runSome() {
	all := c.links
	c.links = nil // if the job fails, nothing is left to run
	n := c.cut(all[:c.beforeReduction(all)])
	if left := len(all) - n; 0 < left && left < n/2 && all[n].described && !all[n].opaque { // two halves gain more than a whole and a stump
		n = c.cut(all[:(len(all)+1)/2])
	}
	links := all[:n]
	var failure error
	ran, ahead := links, len(links) > 1 && c.findInteriors(links)
	if ahead {
		ran, failure = c.runAhead(links)
	}
	for _, l := range ran {
		if l.isPoint() {
			l.point.Run(ahead && !l.interior.Empty())
		} else {
			l.kernel.Run(l.layout().Local(l.interior))
		}
	}
	if failure != nil {
		links[len(ran)].kernel.Fail(failure)
	}
	for _, l := range links {
		c.release(l)
	}
	clear(c.arrays)
	c.links = slices.Delete(all, 0, len(links))
}

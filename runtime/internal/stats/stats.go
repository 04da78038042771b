// Package stats owns the counters that the layers above messages add to.
// Messages and bytes by pair of ranks are counted by package node.
package stats

import (
	"sync"
	"sync/atomic"

	"github.com/commopt/commopt/internal/job/control/traffic"
)

// A Report is the merged counts of a job, as -stats writes them.
type Report = traffic.Report

// Rank holds one rank's counters. A job's totals are their sums, so an event
// that all ranks share is counted by one of them.
type Rank struct {
	Barriers, Fences, Parks, Fallbacks atomic.Int64
	Rebuilt, Logged                    atomic.Int64

	mu   sync.Mutex
	arcs map[arcName]*ArcCounts
}

type arcName struct {
	pkg string
	tag int
}

// ArcCounts is what one rank sent for one dependence arc.
type ArcCounts struct {
	Messages, Bytes atomic.Int64
}

// Arc returns the counters of an arc, the same ones every time.
func (r *Rank) Arc(pkg string, tag int) *ArcCounts {
	r.mu.Lock()
	defer r.mu.Unlock()
	name := arcName{pkg, tag}
	arc := r.arcs[name]
	if arc == nil {
		if r.arcs == nil {
			r.arcs = make(map[arcName]*ArcCounts)
		}
		arc = new(ArcCounts)
		r.arcs[name] = arc
	}
	return arc
}

// Snapshot returns the counters' present values.
func (r *Rank) Snapshot() *Report {
	report := &Report{
		Barriers:  r.Barriers.Load(),
		Fences:    r.Fences.Load(),
		Parks:     r.Parks.Load(),
		Fallbacks: r.Fallbacks.Load(),
		Rebuilt:   r.Rebuilt.Load(),
		Logged:    r.Logged.Load(),
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for name, arc := range r.arcs {
		report.Arcs = append(report.Arcs, traffic.ArcTraffic{
			Package: name.pkg, Tag: name.tag, Messages: arc.Messages.Load(), Bytes: arc.Bytes.Load(),
		})
	}
	return report
}

// Package traffic owns the counts that -stats writes and -weights reads: what a
// job sent, and the spanning tree that suits it.
package traffic

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/commopt/commopt/internal/atomicfile"
)

// A Report counts what a rank or a whole job did. Start-up, shutdown,
// heartbeats and the protocol's own frames are not counted.
type Report struct {
	Ranks       int   `json:"ranks"`
	Messages    int64 `json:"messages"`
	Bytes       int64 `json:"bytes"`
	Barriers    int64 `json:"barriers"`    // waits for all ranks that carry no data
	Fences      int64 `json:"fences"`      // non-blocking ends of par phases
	Parks       int64 `json:"parks"`       // times a par thread was parked
	Fallbacks   int64 `json:"fallbacks"`   // failed guards of compiled blocks
	Rebuilt     int64 `json:"rebuilt"`     // schedules that were dropped to make others
	Logged      int64 `json:"logged"`      // updates that went through a log
	Connections int64 `json:"connections"` // TCP connections between ranks
	Segments    int64 `json:"segments"`    // their counterparts in shared memory

	Arcs  []ArcTraffic `json:"arcs"`  // by package, then tag
	Pairs []Pair       `json:"pairs"` // by sender, then receiver
}

// An ArcTraffic is the traffic of one dependence arc of a par program.
type ArcTraffic struct {
	Package  string `json:"package"`
	Tag      int    `json:"tag"`
	Messages int64  `json:"messages"`
	Bytes    int64  `json:"bytes"`
}

// A Pair is the traffic from one rank to another.
type Pair struct {
	From     int   `json:"from"`
	To       int   `json:"to"`
	Messages int64 `json:"messages"`
	Bytes    int64 `json:"bytes"`
}

// Merge adds up the reports of a job's ranks, given in rank order.
func Merge(ranks []*Report) *Report {
	job := &Report{Ranks: len(ranks), Arcs: []ArcTraffic{}, Pairs: []Pair{}}
	var arcs []ArcTraffic
	for _, r := range ranks {
		job.Messages += r.Messages
		job.Bytes += r.Bytes
		job.Barriers += r.Barriers
		job.Fences += r.Fences
		job.Parks += r.Parks
		job.Fallbacks += r.Fallbacks
		job.Rebuilt += r.Rebuilt
		job.Logged += r.Logged
		job.Connections += r.Connections
		job.Segments += r.Segments
		job.Pairs = append(job.Pairs, r.Pairs...)
		arcs = append(arcs, r.Arcs...)
	}
	slices.SortFunc(arcs, compareArcs)
	for _, arc := range arcs {
		last := len(job.Arcs) - 1
		if last < 0 || compareArcs(job.Arcs[last], arc) != 0 {
			job.Arcs = append(job.Arcs, arc)
			continue
		}
		job.Arcs[last].Messages += arc.Messages
		job.Arcs[last].Bytes += arc.Bytes
	}
	return job
}

func compareArcs(a, b ArcTraffic) int {
	return cmp.Or(cmp.Compare(a.Package, b.Package), cmp.Compare(a.Tag, b.Tag))
}

// WriteFile writes the report as JSON. A regular file is replaced in one step,
// so it is never seen half written.
func (r *Report) WriteFile(path string) error { return WriteJSON(path, r) }

// WriteJSON writes a Report, or a value that embeds one, as -stats does.
func WriteJSON(path string, report any) error {
	err := atomicfile.Write(path, func(out *bufio.Writer) error {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(report)
	})
	if err != nil {
		return fmt.Errorf("-stats: %w", err)
	}
	return nil
}

// CheckWritable reports, before a job runs, why WriteFile would fail after it.
func CheckWritable(path string) error {
	if err := atomicfile.Check(path); err != nil {
		return fmt.Errorf("-stats: %w", err)
	}
	return nil
}

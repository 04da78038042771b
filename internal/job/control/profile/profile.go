// Package profile owns the file that -stats writes and commopt report reads: a
// job's counts, where its time went, and which source it was built from.
package profile

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/commopt/commopt/internal/job/control/settings"
	"github.com/commopt/commopt/internal/job/control/traffic"
)

// Format changes only if a field changes its meaning.
const Format = 1

// A Job is the content of a statistics file. Durations are in nanoseconds.
type Job struct {
	Format int `json:"format"`
	traffic.Report
	Arcs []ArcWaits `json:"arcs"` // in place of the Report's

	Ended   time.Time `json:"ended"`
	Mode    string    `json:"mode"`
	Build   Build     `json:"build"`
	Times   []Time    `json:"times"` // by rank
	Lines   []Line    `json:"lines"` // by place
	Sources []Source  `json:"sources"`
}

// An ArcWaits is a dependence arc's traffic, and how long the ranks waited for it in all.
type ArcWaits struct {
	traffic.ArcTraffic
	Wait time.Duration `json:"waitNs"`
}

// A Time says how long a rank's body ran, and for how much of that it waited.
type Time struct {
	Total time.Duration `json:"totalNs"`
	Wait  time.Duration `json:"waitNs"`
}

// A Place is a call of the runtime in the user's code.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Call string `json:"call"`
}

// Block is the Call of every par block, whatever its dimensions and mode.
const Block = "For"

// Compare orders places as in the source.
func (p Place) Compare(q Place) int {
	return cmp.Or(cmp.Compare(p.File, q.File), cmp.Compare(p.Line, q.Line), cmp.Compare(p.Call, q.Call))
}

// A Line is what one place has cost.
type Line struct {
	Place
	Compiled int64 `json:"compiled"` // runs of a block, on each rank
	Batched  int64 `json:"batched"`
	Tiled    int64 `json:"tiled"` // of the compiled runs, those that shared their tiles with others
	Deep     int64 `json:"deep"`  // and those that had a deep halo
	Messages int64 `json:"messages"`
	Bytes    int64 `json:"bytes"`
	Rebuilt  int64 `json:"rebuilt"` // schedules, on each rank
	Logged   int64 `json:"logged"`  // updates, of all ranks

	Compute []time.Duration         `json:"computeNs"` // by rank; measured only in blocks
	Runtime []time.Duration         `json:"runtimeNs"` // the runtime's part of that; nil in older files
	Wait    []time.Duration         `json:"waitNs"`
	Causes  map[Cause]time.Duration `json:"waitNsFor"` // summed over the ranks
}

// A Cause is what a rank waits for.
type Cause string

// The causes.
const (
	Data       Cause = "data"       // elements of an array, or the acknowledgement of updates
	Fence      Cause = "fence"      // the other ranks, to finish a phase or their reading
	Credit     Cause = "credit"     // a receiver that has fallen behind
	Collective Cause = "collective" // a step of a reduction, a broadcast or the like
	Send       Cause = "send"       // the receiver of a comm message
	Receive    Cause = "receive"    // a comm message
)

// A Rank is what one rank has measured. Its lines have one of each time.
type Rank struct {
	Build Build `json:",omitzero"` // from rank 0
	Time  Time
	Lines []Line
	Arcs  []ArcWaits // without their traffic
}

// Merge joins the ranks' measurements, and reads the source files that they name.
func Merge(s settings.Settings, counts *traffic.Report, ranks []*Rank) *Job {
	job := &Job{Format: Format, Report: *counts, Arcs: []ArcWaits{}, Mode: s.Mode.String(), Build: ranks[0].Build, Lines: []Line{}}
	job.Ended, job.Build.Disabled = time.Now().UTC(), s.Disabled
	lines, waits := make(map[Place]*Line), make(map[traffic.ArcTraffic]time.Duration)
	for rank, r := range ranks {
		job.Times = append(job.Times, r.Time)
		for _, arc := range r.Arcs {
			waits[arc.ArcTraffic] += arc.Wait
		}
		for _, line := range r.Lines {
			if lines[line.Place] == nil {
				lines[line.Place] = NewLine(line.Place, len(ranks))
			}
			lines[line.Place].add(rank, line)
		}
	}
	for _, arc := range counts.Arcs {
		job.Arcs = append(job.Arcs, ArcWaits{arc, waits[traffic.ArcTraffic{Package: arc.Package, Tag: arc.Tag}]})
	}
	for _, place := range slices.SortedFunc(maps.Keys(lines), Place.Compare) {
		job.Lines = append(job.Lines, *lines[place])
	}
	job.Sources = sourcesOf(job.Lines, job.Build.Time)
	return job
}

// NewLine returns a line that has cost some ranks nothing.
func NewLine(place Place, ranks int) *Line {
	return &Line{
		Place: place, Compute: make([]time.Duration, ranks), Wait: make([]time.Duration, ranks),
		Runtime: make([]time.Duration, ranks), Causes: make(map[Cause]time.Duration),
	}
}

func (l *Line) add(rank int, part Line) {
	l.Compiled, l.Batched = max(l.Compiled, part.Compiled), max(l.Batched, part.Batched)
	l.Tiled, l.Deep = max(l.Tiled, part.Tiled), max(l.Deep, part.Deep)
	l.Messages += part.Messages
	l.Bytes += part.Bytes
	l.Rebuilt, l.Logged = max(l.Rebuilt, part.Rebuilt), l.Logged+part.Logged
	l.Compute[rank], l.Runtime[rank], l.Wait[rank] = Sum(part.Compute), Sum(part.Runtime), Sum(part.Wait)
	for cause, wait := range part.Causes {
		l.Causes[cause] += wait
	}
}

// Sum adds up durations.
func Sum(durations []time.Duration) (sum time.Duration) {
	for _, d := range durations {
		sum += d
	}
	return sum
}

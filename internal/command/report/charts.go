package report

import (
	"fmt"
	"slices"
	"time"

	"github.com/commopt/commopt/internal/job/control/profile"
)

// maxGroups is how many ranks a chart tells apart. More share a column.
const maxGroups = 64

// groups divides a job's ranks into runs of equal length.
type groups struct{ ranks, width int }

func groupsOf(ranks int) groups { return groups{ranks, (ranks + maxGroups - 1) / maxGroups} }

func (g groups) count() int { return (g.ranks + g.width - 1) / g.width }

func (g groups) bounds(k int) (first, end int) { return k * g.width, min((k+1)*g.width, g.ranks) }

func (g groups) name(k int) string {
	first, end := g.bounds(k)
	if end-first == 1 {
		return fmt.Sprint("rank ", first)
	}
	return fmt.Sprintf("ranks %d–%d", first, end-1)
}

// tick labels at most 16 of the groups.
func (g groups) tick(k int) string {
	every := 1
	for g.count() > 16*every || g.ranks > 100 && g.count() > 8*every {
		every *= 2
	}
	if k%every != 0 {
		return ""
	}
	return fmt.Sprint(k * g.width)
}

// A balance shows how the ranks' times differ.
type balance struct {
	Columns   []column
	Top       nanoseconds
	Mean      share   // of computing
	Imbalance float64 // the most computing over the mean; 0 if there is none
	Busiest   int
	Grouped   int // ranks in a column
}

type column struct {
	Tick, Title   string
	Compute, Wait share
}

func newBalance(compute, wait []time.Duration) balance {
	g := groupsOf(len(compute))
	b := balance{Busiest: slices.Index(compute, slices.Max(compute)), Grouped: g.width}
	for rank := range compute {
		b.Top = max(b.Top, nanoseconds(compute[rank]+wait[rank]))
	}
	if average := mean(compute); average > 0 {
		b.Mean, b.Imbalance = shareOf(average, b.Top), float64(compute[b.Busiest])/float64(average)
	}
	for k := range g.count() {
		first, end := g.bounds(k)
		rank := first + slices.Index(compute[first:end], slices.Max(compute[first:end]))
		computed, waited := nanoseconds(compute[rank]), nanoseconds(wait[rank])
		b.Columns = append(b.Columns, column{
			g.tick(k), fmt.Sprintf("rank %d computed %v and waited %v", rank, computed, waited), shareOf(computed, b.Top), shareOf(waited, b.Top),
		})
	}
	return b
}

// A matrix shows the traffic from each rank, in its row, to each other.
type matrix struct {
	Ticks   []string
	Rows    [][]cell
	Most    string
	Detail  string // how much a cell has room for
	Grouped int
}

type cell struct {
	Messages, Bytes int64
	Title           string
	Heat            int // from 1 to heats if there is any traffic
}

// heats is how many shades the style sheet has.
const heats = 6

func newMatrix(job *profile.Job) matrix {
	g := groupsOf(job.Ranks)
	m := matrix{Grouped: g.width, Detail: "none"}
	if g.count() <= 5 {
		m.Detail = "both"
	} else if g.count() <= 8 {
		m.Detail = "bytes"
	}
	for k := range g.count() {
		m.Ticks, m.Rows = append(m.Ticks, g.tick(k)), append(m.Rows, make([]cell, g.count()))
	}
	var most int64
	for _, pair := range job.Pairs {
		c := &m.Rows[pair.From/g.width][pair.To/g.width]
		c.Messages, c.Bytes = c.Messages+pair.Messages, c.Bytes+pair.Bytes
		most = max(most, c.Bytes)
	}
	m.Most = size(most)
	for from, row := range m.Rows {
		for to := range row {
			if c := &row[to]; c.Messages > 0 {
				c.Heat = min(1+int(heats*shareOf(c.Bytes, most)), heats)
				c.Title = fmt.Sprintf("%s to %s: %s in %s", g.name(from), g.name(to), size(c.Bytes), plural(c.Messages, "message"))
			}
		}
	}
	return m
}

package main

import (
	"fmt"
	"slices"

	"github.com/commopt/commopt/bench/internal/table"
)

// A report is a table, and the jobs that it needs of each kernel.
type report struct {
	name  string
	needs func(*bench, kernel) []entry
	print func(*bench, []kernel)
}

var reports = []report{
	{"speed", pairAndShortcut, (*bench).speed},
	{"petsc", pair, (*bench).solver},
	{"jobs", pair, (*bench).jobs},
	{"single", alone, (*bench).single},
	{"memory", pair, (*bench).memory},
	{"growth", bothSizes, (*bench).growth},
}

// rows returns the chosen kernels that a table has.
func (b *bench) rows(table string) []kernel {
	return slices.DeleteFunc(slices.Clone(b.kernels), func(k kernel) bool {
		return !k.isIn(table) || len(b.transportsOf(k)) == 0
	})
}

func (b *bench) transportsOf(k kernel) []string {
	return slices.DeleteFunc(slices.Clone(b.transports), func(t string) bool { return k.delay > 0 && t != "tcp" })
}

func pair(b *bench, k kernel) (entries []entry) {
	for _, transport := range b.transportsOf(k) {
		entries = append(entries, entry{k, par, transport, false}, entry{k, k.peer(), transport, false})
	}
	return entries
}

func pairAndShortcut(b *bench, k kernel) []entry {
	entries := pair(b, k)
	if k.shortcut != "" {
		for _, transport := range b.transportsOf(k) {
			entries = append(entries, entry{k, cShortcut, transport, false})
		}
	}
	return entries
}

func alone(_ *bench, k kernel) []entry {
	return []entry{{k, parAlone, "", false}, {k, plain, "", false}}
}

func bothSizes(b *bench, k kernel) []entry {
	t := b.lastTransport()
	return []entry{{k, par, t, false}, {k, c, t, false}, {k, par, t, true}, {k, c, t, true}}
}

func (b *bench) lastTransport() string { return b.transports[len(b.transports)-1] }

func atMost(s table.Series, limit float64) string {
	if len(s) == 0 {
		return ""
	}
	return table.Verdict(s.Median() <= limit)
}

func (b *bench) speed(rows []kernel) {
	table.Header("two ranks", "transport", "par, ms", "tuned C with MPI, ms", "ratio (range)", "target", "", "against C with another algorithm")
	for _, k := range rows {
		for _, transport := range b.transportsOf(k) {
			shortcut := b.times(k, par, transport).Over(b.times(k, cShortcut, transport)).Spread()
			if shortcut != "" {
				shortcut += ": " + k.shortcut
			}
			table.Row(append(b.comparison(k, transport), shortcut)...)
		}
	}
	for _, transport := range b.transports {
		if mean, limit := b.mean(transport), meanTarget.over(transport); len(mean) > 0 {
			table.Row("geometric mean of the first nine", transport, "", "", mean.Spread(), limit, atMost(mean, limit), "")
		}
	}
}

func (b *bench) comparison(k kernel, transport string) []any {
	ratios, limit := b.ratios(k, transport), k.target.over(transport)
	return []any{k.title, transport, b.times(k, par, transport), b.times(k, k.peer(), transport), ratios.Spread(), limit, atMost(ratios, limit)}
}

// mean returns the geometric mean of the nine kernels' ratios in each round, or
// nothing unless all nine ran.
func (b *bench) mean(transport string) table.Series {
	var all []table.Series
	for _, wanted := range kernels {
		if wanted.inMean {
			i := slices.IndexFunc(b.kernels, func(k kernel) bool { return k.name == wanted.name })
			if i < 0 {
				return nil
			}
			all = append(all, b.ratios(b.kernels[i], transport))
		}
	}
	return table.GeometricMean(all)
}

func (b *bench) solver(rows []kernel) {
	table.Header("an iteration on two ranks", "transport", "par, ms", "PETSc, ms", "ratio (range)", "target", "")
	for _, k := range rows {
		for _, transport := range b.transportsOf(k) {
			table.Row(b.comparison(k, transport)...)
		}
	}
}

func (b *bench) jobs(rows []kernel) {
	table.Header("a whole job on two ranks", "transport", "steps", "par, s", "tuned C with MPI, s", "ratio (range)", "par beyond its steps, s", "C beyond its steps, s")
	for _, k := range rows {
		steps := k.trials * max(k.steps, 1) * max(k.iterations, 1)
		for _, transport := range b.transportsOf(k) {
			ours, theirs := b.sample(entry{k, par, transport, false}), b.sample(entry{k, k.peer(), transport, false})
			table.Row(k.title, transport, steps, ours.jobSeconds, theirs.jobSeconds,
				ours.jobSeconds.Over(theirs.jobSeconds).Spread(), ours.beyond(steps), theirs.beyond(steps))
		}
	}
}

// beyond returns the seconds by which each job outlasted so many of its fastest steps.
func (s sample) beyond(steps int) (seconds table.Series) {
	for round, whole := range s.jobSeconds {
		seconds = append(seconds, whole-float64(steps)*s.milliseconds[round]/1e3)
	}
	return seconds
}

func (b *bench) single(rows []kernel) {
	const target = 1.1
	table.Header("one rank", "par, ms", "plain Go, ms", "ratio (range)", "target", "")
	for _, k := range rows {
		ours, theirs := b.times(k, parAlone, ""), b.times(k, plain, "")
		ratios := ours.Over(theirs)
		table.Row(k.title, ours, theirs, ratios.Spread(), target, atMost(ratios, target))
	}
}

// peak returns the most memory that a rank held in any round on any transport.
func (b *bench) peak(k kernel, who contender) table.Series {
	var all table.Series
	for _, transport := range b.transports {
		all = append(all, b.sample(entry{k, who, transport, false}).megabytes...)
	}
	if len(all) == 0 {
		return nil
	}
	return table.Series{slices.Max(all)}
}

// allowance returns a rank's share of k's data, the memory that it may use, and
// what its schedule may add: its bytes per read, and a value per distinct element.
func (k kernel) allowance() (share, limit, schedule float64) {
	share = k.bytes * k.indices() / ranks / 1e6
	reads := k.reads * k.indices() / ranks
	return share, 1.3*share + 64, (k.perRead*reads + 8*min(reads, k.indices())) / 1e6
}

func (k kernel) fits(peak table.Series) string {
	_, limit, schedule := k.allowance()
	if len(peak) > 0 && peak.Median() > limit && peak.Median() <= limit+schedule {
		return "met, the schedule aside"
	}
	return atMost(peak, limit)
}

func (b *bench) memory(rows []kernel) {
	table.Header("a rank's peak memory, MB", "its share of the data", "C with MPI", "par", "1.3 × share + 64", "a schedule may add", "")
	for _, k := range rows {
		share, limit, schedule := k.allowance()
		peak := b.peak(k, par)
		table.Row(k.title, share, b.peak(k, c), peak, limit, schedule, k.fits(peak))
	}
}

// growth shows C too, since a larger problem falls out of the caches in any language.
func (b *bench) growth(rows []kernel) {
	transport := b.lastTransport()
	table.Header("ten times the size, over "+transport, "work", "C's time", "par's time", "", "C's memory", "par's memory", "par's peak, MB", "1.3 × share + 64", "")
	for _, k := range rows {
		grown := func(who contender) (time, memory factor) {
			small, large := b.sample(entry{k, who, transport, false}), b.sample(entry{k, who, transport, true})
			return factorOf(large.milliseconds, small.milliseconds), factorOf(large.megabytes, small.megabytes)
		}
		ourTime, ourMemory := grown(par)
		theirTime, theirMemory := grown(c)
		large, peak := k.enlarged(), b.sample(entry{k, par, transport, true}).megabytes
		_, limit, _ := large.allowance()
		work := factor(large.indices() / k.indices())
		table.Row(k.title, work, theirTime, ourTime, ourTime.against(work, theirTime),
			theirMemory, ourMemory, peak, limit, atMost(peak, limit))
	}
}

// A factor is how much a figure grew, or 0 if that was not measured.
type factor float64

func factorOf(large, small table.Series) factor {
	if len(large) == 0 || len(small) == 0 {
		return 0
	}
	return factor(large.Median() / small.Median())
}

func (f factor) String() string {
	if f == 0 {
		return ""
	}
	return fmt.Sprintf("%.1f×", float64(f))
}

func (f factor) against(work, inC factor) string {
	switch {
	case f == 0:
		return ""
	case f > work && f <= inC:
		return "above the work, below C"
	}
	return table.Verdict(f <= work)
}

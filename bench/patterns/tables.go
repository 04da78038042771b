package main

import (
	"fmt"
	"slices"

	"github.com/commopt/commopt/bench/internal/rig"
	"github.com/commopt/commopt/bench/internal/table"
)

// The sizes are those at which a naive step over the slow link takes a second or two.
var programs = []struct{ title, command string }{
	{"figure, 4,096", "probe figure -n 4096 -work 1000"},
	{"gather, 4,096, same indices", "probe gather -n 4096 -same"},
	{"heat2d, 512²", "heat2d -n 512"},
}

func printLevels(r *rig.Rig) error {
	table.Header("a step on two ranks", "", "messages", "bytes", "loopback, ms", fmt.Sprint(delay, " link, ms"))
	for _, p := range programs {
		var jobs []rig.Command
		for _, l := range levels {
			near, far := l.on(r, p.command), l.behind(r, delay, p.command)
			if l == naive {
				jobs = append(jobs, near.Steps(3, 2), far.Steps(1, 1))
			} else {
				jobs = append(jobs, near.Steps(5, 20), far.Steps(3, 20))
			}
		}
		milliseconds, err := times(r, jobs...)
		if err != nil {
			return err
		}
		title := p.title
		for i, l := range levels {
			sent, _, err := r.StepLoads(l.on(r, p.command))
			if err != nil {
				return err
			}
			table.Row(title, l.title, sent[0].Messages+sent[1].Messages, sent[0].Bytes+sent[1].Bytes, milliseconds[2*i], milliseconds[2*i+1])
			title = ""
		}
	}
	return nil
}

// printHiding compares the slow link with the same relay at no delay, so that the
// relay's own work cancels.
func printHiding(r *rig.Rig) error {
	const target = 0.9
	table.Header("figure, 4,096", "a step without delay, ms", "the delay adds, ms: coalesced", "plus hoisting", "share hidden (range)", "target", "")
	for _, row := range []struct{ title, flags string }{
		{"a quarter of the work", "-work 250"},
		{"as it is", "-work 1000"},
		{"twice the work", "-work 2000"},
		{"on two arrays in turn", "-work 1000 -swap"}, // a step need not wait for the last one's readers
	} {
		program := "probe figure -n 4096 -trials 10 -steps 15 " + row.flags
		t, err := times(r,
			coalesced.behind(r, 0, program), coalesced.behind(r, delay, program),
			hoisted.behind(r, 0, program), hoisted.behind(r, delay, program))
		if err != nil {
			return err
		}
		before, after := t[1].Less(t[0]), t[3].Less(t[2])
		hidden := before.Less(after).Over(before)
		verdict := "too little work"
		if roundTrip := 2 * delay.Seconds() * 1e3; slices.Min(t[2]) >= 1.5*roundTrip {
			verdict = table.Verdict(hidden.Median() >= target)
		}
		table.Row(row.title, t[2], before, after, hidden.Spread(), target, verdict)
	}
	return nil
}

func printGain(r *rig.Rig) error {
	const target = 100.0
	table.Header("gather, new indices, on loopback", "naive, ms", "compiled, ms", "gain (range)", "target", "")
	for _, n := range []int{1 << 14, 1 << 18} {
		program := fmt.Sprint("probe gather -n ", n)
		t, err := times(r, naive.on(r, program).Steps(2, 1), complete.on(r, program).Steps(5, 5))
		if err != nil {
			return err
		}
		gain := t[0].Over(t[1])
		table.Row(fmt.Sprint(n, " elements"), t[0], t[1], gain.Spread(), target, table.Verdict(gain.Median() >= target))
	}
	return nil
}

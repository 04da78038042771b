package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/commopt/commopt/bench/internal/table"
)

const (
	limit      = 1.5 // of a steady step over the twin's
	firstLimit = 3.0 // of a first step over a steady one
)

func (t *timing) ratio() float64 { return t.result.Ratio() }

func (t *timing) first() float64 { return t.result.First() }

func report(timings []*timing, ranks int) {
	if len(timings) == 0 {
		return
	}
	all := figures(timings, (*timing).ratio)
	fmt.Printf("\nRanks: %d. Of %d kernels, %d take more than %g times as long as their twins. The median ratio is %s, and the greatest %s.\n\n",
		ranks, len(all), above(all, limit), limit, all, table.Number(slices.Max(all)))
	slowest(timings, (*timing).ratio, *worst)

	firsts := figures(timings, (*timing).first)
	fmt.Printf("\nIn %d, the first step takes more than %g steady ones. The median is %s.\n\n", above(firsts, firstLimit), firstLimit, firsts)
	slowest(timings, (*timing).first, *worst/2)

	fmt.Println()
	byFeature(timings)
}

func figures(timings []*timing, figure func(*timing) float64) (s table.Series) {
	for _, t := range timings {
		s = append(s, figure(t))
	}
	return s
}

func above(s table.Series, limit float64) int {
	return len(slices.DeleteFunc(slices.Clone(s), func(x float64) bool { return x <= limit }))
}

func slowest(timings []*timing, by func(*timing) float64, count int) {
	sorted := slices.SortedFunc(slices.Values(timings), func(a, b *timing) int { return cmp.Compare(by(b), by(a)) })
	table.Header("seed", "over twin", "first step", "µs a step", "features", "plan")
	for _, t := range sorted[:max(min(count, len(sorted)), 0)] {
		table.Row(t.Seed, t.ratio(), t.first(), t.result.Kernel.Steady().Seconds()*1e6, strings.Join(t.Features, " "), t.plan)
	}
}

func byFeature(timings []*timing) {
	having := map[string][]*timing{}
	for _, t := range timings {
		for _, f := range t.Features {
			having[f] = append(having[f], t)
		}
	}
	median := func(f string) float64 { return figures(having[f], (*timing).ratio).Median() }
	table.Header("feature", "kernels", fmt.Sprint("above ", limit), "median", "greatest", "first step, median")
	for _, f := range slices.SortedFunc(maps.Keys(having), func(a, b string) int { return cmp.Or(cmp.Compare(median(b), median(a)), cmp.Compare(a, b)) }) {
		ratios := figures(having[f], (*timing).ratio)
		table.Row(f, len(ratios), above(ratios, limit), ratios, slices.Max(ratios), figures(having[f], (*timing).first))
	}
}

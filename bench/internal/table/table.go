// Package table prints the benchmarks' Markdown tables, and sums up their rounds.
package table

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Row prints a row. A float64 is printed as by Number.
func Row(cells ...any) {
	for _, cell := range cells {
		if x, ok := cell.(float64); ok {
			cell = Number(x)
		}
		fmt.Print("| ", cell, " ")
	}
	fmt.Println("|")
}

// Header starts a table.
func Header(titles ...any) {
	Row(titles...)
	fmt.Println(strings.Repeat("| --- ", len(titles)) + "|")
}

// Number formats x with three digits, or as a whole number if it has more.
func Number(x float64) string {
	if x >= 999.5 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%.3g", x)
}

// A Series holds a figure from each round. It is empty if its contender did not run.
type Series []float64

// Median returns the middle of a series that is not empty.
func (s Series) Median() float64 {
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[(len(s)-1)/2] + sorted[len(s)/2]) / 2
}

// String gives the median.
func (s Series) String() string {
	if len(s) == 0 {
		return ""
	}
	return Number(s.Median())
}

// Spread gives the median of ratios, and their range.
func (s Series) Spread() string {
	if len(s) == 0 {
		return ""
	}
	if slices.Min(s) >= 10 {
		return fmt.Sprintf("%.0f (%.0f-%.0f)", s.Median(), slices.Min(s), slices.Max(s))
	}
	return fmt.Sprintf("%.2f (%.2f-%.2f)", s.Median(), slices.Min(s), slices.Max(s))
}

// Over divides s by t round by round, so that noise which fell on both cancels.
func (s Series) Over(t Series) (ratios Series) {
	for round := range min(len(s), len(t)) {
		ratios = append(ratios, s[round]/t[round])
	}
	return ratios
}

// Less subtracts t from s round by round.
func (s Series) Less(t Series) (differences Series) {
	for round := range min(len(s), len(t)) {
		differences = append(differences, s[round]-t[round])
	}
	return differences
}

// GeometricMean returns that of some series in each round that all of them have.
func GeometricMean(all []Series) (means Series) {
	shortest := slices.MinFunc(all, func(s, t Series) int { return len(s) - len(t) })
	for round := range shortest {
		sum := 0.0
		for _, s := range all {
			sum += math.Log(s[round])
		}
		means = append(means, math.Exp(sum/float64(len(all))))
	}
	return means
}

// Verdict says whether a target was met.
func Verdict(met bool) string {
	if met {
		return "met"
	}
	return "**missed**"
}

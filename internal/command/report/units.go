package report

import (
	"fmt"
	"strconv"
	"time"
)

// nanoseconds is a duration that can be averaged, and whose sums do not overflow.
type nanoseconds float64

func (ns nanoseconds) String() string {
	if ns < 1 {
		return "0"
	}
	return scaled(float64(ns), "ns", "µs", "ms", "s")
}

func mean(durations []time.Duration) (m nanoseconds) {
	for _, d := range durations {
		m += nanoseconds(d) / nanoseconds(len(durations))
	}
	return m
}

func size(bytes int64) string { return scaled(float64(bytes), "B", "kB", "MB", "GB", "TB", "PB") }

// scaled gives three digits, in the first of some units, each a thousand times the last, that allows it.
func scaled(value float64, units ...string) string {
	k := 0
	for ; value >= 999.5 && k < len(units)-1; k++ {
		value /= 1000
	}
	decimals := 0
	if k > 0 && value < 9.995 {
		decimals = 2
	} else if k > 0 && value < 99.95 {
		decimals = 1
	}
	return fmt.Sprintf("%.*f %s", decimals, value, units[k])
}

// count groups a number's digits.
func count(n int64) string {
	text := strconv.FormatInt(n, 10)
	for k := len(text) - 3; k > 0; k -= 3 {
		text = text[:k] + "," + text[k:]
	}
	return text
}

func plural(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return count(n) + " " + noun
}

// A share is a part of a whole, from 0 to 1.
type share float64

func shareOf[T ~float64 | ~int64](part, whole T) share {
	if whole <= 0 {
		return 0
	}
	return share(min(max(float64(part)/float64(whole), 0), 1))
}

func (s share) String() string {
	if s > 0 && s < 0.005 {
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", 100*s)
}

// Percent is for the style sheet.
func (s share) Percent() string { return fmt.Sprintf("%.1f%%", 100*s) }

package main

import (
	"bytes"
	"fmt"
	"html"
	"math"
	"slices"
)

// The chart has no background, so its colours are ones that show on white and on black.
const ink = "#7a828c"

var bars = map[string]struct{ label, colour string }{
	"tcp": {"TCP", "#3b82d6"},
	"shm": {"shared memory", "#d9822b"},
}

const (
	chartWidth  = 760.0
	plotLeft    = 200.0
	plotWidth   = 510.0
	plotTop     = 76.0
	barHeight   = 13.0
	groupMargin = 7.0
)

type canvas struct{ bytes.Buffer }

func (c *canvas) text(x, y float64, anchor, text string) {
	fmt.Fprintf(c, `<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>`+"\n", x, y, anchor, html.EscapeString(text))
}

func (c *canvas) box(x, y, width, height float64, colour string, opacity float64) {
	fmt.Fprintf(c, `<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="%s" opacity="%g"/>`+"\n", x, y, width, height, colour, opacity)
}

// chart draws the speed table: a bar for each median ratio, and a line for its range.
func (b *bench) chart(rows []kernel) []byte {
	longest := 1.0
	for _, k := range rows {
		for _, transport := range b.transportsOf(k) {
			longest = max(longest, slices.Max(b.ratios(k, transport)))
		}
	}
	tick := 0.25 * math.Exp2(max(0, math.Ceil(math.Log2(longest/2))))
	ticks := math.Ceil(longest / tick)
	x := func(ratio float64) float64 { return plotLeft + plotWidth*ratio/(ticks*tick) }
	group := barHeight*float64(len(b.transports)) + 2*groupMargin
	plotHeight := group * float64(len(rows))

	const title = "Time of par over that of tuned C with MPI, on two ranks (shorter is faster)"
	var svg canvas
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%g" height="%g" viewBox="0 0 %[1]g %[2]g" role="img" font-family="sans-serif" font-size="13" fill="%s">`+"\n<title>%s</title>\n",
		chartWidth, plotTop+plotHeight+28, ink, title)
	svg.text(plotLeft, 20, "start", title)
	for i, transport := range b.transports {
		left := plotLeft + 70*float64(i)
		svg.box(left, 33, 12, 12, bars[transport].colour, 1)
		svg.text(left+17, 44, "start", bars[transport].label)
	}
	svg.text(plotLeft+plotWidth, 44, "end", fmt.Sprintf("median and range of %d rounds", b.Rounds))
	for i := range int(ticks) + 1 {
		ratio := float64(i) * tick
		svg.box(x(ratio)-0.5, plotTop, 1, plotHeight, ink, 0.25)
		svg.text(x(ratio), plotTop+plotHeight+18, "middle", fmt.Sprint(ratio))
	}
	svg.box(x(1)-0.75, plotTop-4, 1.5, plotHeight+4, ink, 1)
	svg.text(x(1), plotTop-9, "middle", "tuned C with MPI")

	for i, k := range rows {
		top := plotTop + group*float64(i)
		svg.text(plotLeft-10, top+group/2+4, "end", k.title)
		for j, transport := range b.transportsOf(k) {
			ratios := b.ratios(k, transport)
			y, low, high := top+groupMargin+barHeight*float64(j), x(slices.Min(ratios)), x(slices.Max(ratios))
			svg.box(plotLeft, y, x(ratios.Median())-plotLeft, barHeight-1, bars[transport].colour, 1)
			svg.box(low, y+barHeight/2-1.5, high-low, 2, ink, 1)
			svg.text(chartWidth-4, y+barHeight-2, "end", fmt.Sprintf("%.2f", ratios.Median()))
		}
	}
	svg.WriteString("</svg>\n")
	return svg.Bytes()
}

package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/commopt/commopt/analyzer/plan"
)

// The measures of a listing's margin, in pixels. The style sheet has the same row height.
const (
	rowHeight = 22
	laneWidth = 14
	stubWidth = 20
	corner    = 6

	maxLanes = 24 // arcs beyond these keep their labels, but have no line
)

// A drawing is the arcs in a listing's margin.
type drawing struct {
	Width, Height int
	Figures       []figure
}

// A figure is one arc, as SVG paths.
type figure struct {
	Class, Title                  string
	Dashed, Solid, Hollow, Filled string
}

// A course is the rows that an arc passes through. It has no turn if that is negative.
type course struct {
	*shownArc
	sources, sinks []int
	turn, lane     int
}

func (c course) rows() []int {
	rows := slices.Concat(c.sources, c.sinks)
	if c.turn >= 0 {
		rows = append(rows, c.turn)
	}
	return rows
}

func (c course) span() extent { return extent{slices.Min(c.rows()), slices.Max(c.rows())} }

func draw(courses []course, rows int) drawing {
	courses = slices.DeleteFunc(courses, func(c course) bool { return len(c.rows()) == 0 })
	lanes := assignLanes(courses)
	courses = slices.DeleteFunc(courses, func(c course) bool { return c.lane >= maxLanes })
	if len(courses) == 0 {
		return drawing{}
	}
	p := &pen{width: min(lanes, maxLanes)*laneWidth + stubWidth, ends: make(map[int]int), drawn: make(map[int]int)}
	for _, c := range courses {
		for _, r := range c.rows() {
			p.ends[r]++
		}
	}
	d := drawing{Width: p.width, Height: rows * rowHeight}
	for _, c := range courses {
		d.Figures = append(d.Figures, p.figure(c))
	}
	return d
}

// assignLanes gives the shortest arcs the lanes nearest the code, so that few lines cross.
func assignLanes(courses []course) (count int) {
	slices.SortStableFunc(courses, func(a, b course) int { return cmp.Compare(a.span().size(), b.span().size()) })
	var lanes [][]extent
	for k := range courses {
		span := courses[k].span()
		lane := slices.IndexFunc(lanes, func(taken []extent) bool {
			return !slices.ContainsFunc(taken, func(e extent) bool { return e.first <= span.last && span.first <= e.last })
		})
		if lane < 0 {
			lane, lanes = len(lanes), append(lanes, nil)
		}
		courses[k].lane, lanes[lane] = lane, append(lanes[lane], span)
	}
	return len(lanes)
}

// A pen spreads the ends that share a row over its height.
type pen struct {
	width       int
	ends, drawn map[int]int // by row
}

func (p *pen) height(row int) int {
	p.drawn[row]++
	step := min(8, (rowHeight-4)/p.ends[row])
	return row*rowHeight + rowHeight/2 + step*(2*p.drawn[row]-1-p.ends[row])/2
}

func (p *pen) figure(c course) figure {
	f := figure{Class: c.class(), Title: fmt.Sprintf("arc %d, %s %s: %s", c.Tag, c.Strategy, c.Array, c.cost())}
	x, tip := p.width-stubWidth-c.lane*laneWidth-laneWidth/2, p.width-2
	turn := c.span().first * rowHeight // without one, the arc comes from above
	if c.turn >= 0 {
		turn = p.height(c.turn)
	}
	// elbow goes from the turn along the lane, and then to the code.
	elbow := func(y, end int) string {
		bend := corner * cmp.Compare(y, turn)
		return fmt.Sprintf("M%d %dV%dQ%d %d %d %dH%d", x, turn, y-bend, x, y, x+corner, y, end)
	}
	circle := func(y int) string { return fmt.Sprintf("M%d %da3.5 3.5 0 1 0-7 0a3.5 3.5 0 1 0 7 0", tip-1, y) }
	arrow := func(y int) string { return fmt.Sprintf("M%d %dl-8-4v8z", tip, y) }

	for _, r := range c.sources {
		y := p.height(r)
		f.Dashed, f.Hollow = f.Dashed+elbow(y, tip-8), f.Hollow+circle(y)
	}
	for _, r := range c.sinks {
		y := p.height(r)
		if f.Solid += elbow(y, tip-8); c.Strategy == plan.Scatter {
			f.Hollow += circle(y)
		} else {
			f.Filled += arrow(y)
		}
	}
	switch {
	case c.turn < 0:
	case c.Strategy == plan.Scatter:
		f.Solid, f.Filled = f.Solid+fmt.Sprintf("M%d %dH%d", x, turn, tip-8), f.Filled+arrow(turn)
	default:
		f.Filled += fmt.Sprintf("M%d %dl6 6l-6 6l-6-6z", x, turn-6)
	}
	return f
}

package report

import (
	"fmt"
	"maps"
	"slices"

	"github.com/commopt/commopt/analyzer/plan"
)

// A listing is rows of source, with arcs drawn in its margin.
type listing struct {
	Rows    []row
	Drawing drawing
}

// A row is a line of source if it has a Number, and otherwise a caption.
type row struct {
	Class  string
	Number int
	Text   codeLine
	Notes  []note
}

// A note is a label at the end of a row.
type note struct{ Class, Text, Link string }

// A selection is the lines to list, by file in the order of their first mention.
type selection struct {
	program *program
	files   []*file
	lines   map[*file]map[int]bool
}

func (s *selection) add(name string, e extent) {
	f := s.program.files[name]
	if f == nil {
		return
	}
	if s.lines == nil {
		s.lines = make(map[*file]map[int]bool)
	}
	if s.lines[f] == nil {
		s.files, s.lines[f] = append(s.files, f), make(map[int]bool)
	}
	for line := max(e.first, 1); line <= min(e.last, f.lineCount()); line++ {
		s.lines[f][line] = true
	}
}

func (s *selection) around(at spot, context int) {
	s.add(at.file, extent{at.line - context, at.line + context})
}

// numbers returns a file's lines in order, with those that are not worth a gap.
func (s *selection) numbers(f *file) (numbers []int) {
	const shortestGap = 3
	for _, line := range slices.Sorted(maps.Keys(s.lines[f])) {
		for n := len(numbers); n > 0 && numbers[n-1]+1 < line && line-numbers[n-1] <= shortestGap; n++ {
			numbers = append(numbers, numbers[n-1]+1)
		}
		numbers = append(numbers, line)
	}
	return numbers
}

// list lays out the selection. Lines in focus stand out, and notes go on their lines.
func (s *selection) list(arcs []*shownArc, focus func(spot) bool, notes map[spot][]note) listing {
	var rows []row
	rowOf, turnOf := make(map[spot]int), make(map[*shownArc]int)
	turns := make(map[spot][]*shownArc)
	for _, a := range arcs {
		turns[a.turn] = append(turns[a.turn], a)
	}
	addTurns := func(after spot) {
		for _, a := range turns[after] {
			turnOf[a], rows = len(rows), append(rows, row{Class: "turn " + a.class(), Text: a.caption})
		}
		delete(turns, after)
	}
	for _, f := range s.files {
		if len(s.files) > 1 {
			rows = append(rows, row{Class: "file", Text: codeLine{{Text: f.short}}})
		}
		previous := 0
		for _, line := range s.numbers(f) {
			if previous > 0 && line > previous+1 {
				rows = append(rows, row{Class: "gap", Text: codeLine{{Text: "⋯"}}})
			}
			at := spot{f.name, line}
			addTurns(spot{f.name, line - 1})
			r := row{Number: line, Text: f.lines[line-1], Notes: slices.Clone(notes[at])}
			if focus(at) {
				r.Class = "focus"
			}
			rowOf[at], rows, previous = len(rows), append(rows, r), line
			addTurns(at)
		}
	}

	var courses []course
	for _, a := range arcs {
		c := course{shownArc: a, turn: -1, sources: rowsOf(a.sources, rowOf), sinks: rowsOf(a.sinks, rowOf)}
		if turn, ok := turnOf[a]; ok {
			c.turn = turn
		}
		c.annotate(rows, rowsOf(a.entries, rowOf))
		courses = append(courses, c)
	}
	return listing{rows, draw(courses, len(rows))}
}

func rowsOf(spots []spot, rowOf map[spot]int) (rows []int) {
	for _, at := range spots {
		if r, ok := rowOf[at]; ok {
			rows = append(rows, r)
		}
	}
	return rows
}

func (a *shownArc) class() string { return fmt.Sprint("arc", a.Colour) }

// annotate names the arc's ends, and puts its cost beside its caption.
func (c course) annotate(rows []row, entries []int) {
	add := func(r int, text string) { rows[r].Notes = append(rows[r].Notes, note{Class: c.class(), Text: text}) }
	end := "sink"
	if c.Strategy == plan.Scatter {
		end = "update"
	}
	for _, r := range c.sources {
		if slices.Contains(entries, r) {
			add(r, fmt.Sprint("source ", c.Tag, ", in a caller"))
		} else {
			add(r, fmt.Sprint("source ", c.Tag))
		}
	}
	for _, r := range c.sinks {
		add(r, fmt.Sprint(end, " ", c.Tag))
	}
	if c.turn >= 0 {
		add(c.turn, c.cost())
	}
}

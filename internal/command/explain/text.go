package explain

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/commopt/commopt/analyzer/plan"
)

// Text returns a paragraph per block, and a total. It quotes the line of
// source at each position, which it gets through read.
func (r Report) Text(read func(name string) ([]byte, error)) string {
	p := &printer{read: read, lines: map[string][]string{}}
	for _, b := range r.Blocks {
		noun := Noun(b.Call)
		fmt.Fprintf(p, "%s: %s in %s: %s\n", b.Pos, noun, b.Func, b.Mode)
		p.places("copy for", b.Caller)
		p.field("why", b.Reason)
		p.places("where", b.ReasonPos)
		p.field("change", b.Advice)
		if Lends(noun) {
			p.field("moves", "the lines or tiles that the layout cuts, in one exchange before the block and one after")
		}
		if b.Refused {
			p.field("runs", "on one rank at a time")
		}
		if len(b.Compared) > 0 {
			p.field("compares", strings.Join(b.Compared, ", ")+" between ranks on entry, which costs a fence; what par.Broadcast returns needs none")
		}
		for _, a := range b.Arcs {
			p.arc(b, a)
		}
		for _, n := range b.Loops {
			fmt.Fprintf(p, "  %s: %s\n", n.Optimization, n.Text)
			p.places("at", n.Pos)
			p.field("change", n.Advice)
		}
		p.costs(b.Costs)
		p.WriteByte('\n')
	}
	return p.String() + r.total()
}

type printer struct {
	strings.Builder
	read  func(name string) ([]byte, error)
	lines map[string][]string
}

func (p *printer) arc(b Block, a ArcReport) {
	fmt.Fprintf(p, "  tag %d: %s %s\n", a.Tag, a.Strategy, a.Array)
	switch a.Strategy {
	case plan.Local:
		p.places("used", a.Sinks...) // by reads or by updates
	case plan.Scatter:
		p.places("update", a.Sinks...)
	case plan.Wavefront:
		p.sources(a.Sources)
		p.field("sent", "a strip at a time, as the threads finish it")
		p.places("sink", a.Sinks...)
	default:
		p.sources(a.Sources)
		if a.Request == b.Pos {
			p.field("sent", "as the block starts")
		} else {
			p.places("sent after", a.Request)
		}
		p.field("held by", a.Stop)
		p.places("sink", a.Sinks...)
	}
}

// costs gives each cause once, with all the accesses that it sends on one detour.
func (p *printer) costs(rest []Cost) {
	for rest = slices.Clone(rest); len(rest) > 0; {
		first := rest[0]
		var accesses, positions []string
		rest = slices.DeleteFunc(rest, func(c Cost) bool {
			if !c.SharesCause(first) {
				return false
			}
			if positions = append(positions, c.Pos); !slices.Contains(accesses, c.What) {
				accesses = append(accesses, c.What)
			}
			return true
		})
		fmt.Fprintf(p, "  %s: %s\n", first.Through, strings.Join(accesses, ", "))
		p.places("at", positions...)
		p.field("why", first.Reason)
		p.field("change", first.Advice)
	}
}

func (p *printer) field(label, text string) {
	if text != "" {
		fmt.Fprintf(p, "    %-10s  %s\n", label, text)
	}
}

// places shows each line of source once, however many positions it holds.
func (p *printer) places(label string, positions ...string) {
	sameLine := func(a, b string) bool { return dropLast(a) == dropLast(b) }
	for _, pos := range slices.CompactFunc(slices.Clone(positions), sameLine) {
		p.field(label, strings.TrimSpace(pos+"  "+p.quote(pos)))
	}
}

var function = regexp.MustCompile(`^func\b`)

// sources is places for them. One at the start of a function stands for whatever its callers have written.
func (p *printer) sources(positions []string) {
	entries := slices.DeleteFunc(slices.Clone(positions), func(pos string) bool { return !function.MatchString(p.from(pos)) })
	p.places("source", slices.DeleteFunc(slices.Clone(positions), func(pos string) bool { return slices.Contains(entries, pos) })...)
	for _, pos := range entries {
		p.field("source", pos+"  in a caller of "+p.quote(pos))
	}
}

func dropLast(pos string) string { return pos[:max(strings.LastIndexByte(pos, ':'), 0)] }

func (p *printer) quote(pos string) string {
	line, _ := p.lineAt(pos)
	return strings.TrimSpace(line)
}

// from returns the rest of a line.
func (p *printer) from(pos string) string {
	line, column := p.lineAt(pos)
	return line[min(column-1, len(line)):]
}

func (p *printer) lineAt(pos string) (text string, column int) {
	file := dropLast(dropLast(pos))
	var line int
	if _, err := fmt.Sscanf(pos[len(file):], ":%d:%d", &line, &column); err != nil {
		return "", 1
	}
	if p.lines[file] == nil {
		source, _ := p.read(file) // a //line directive may name a file that is not there
		p.lines[file] = strings.Split(string(source), "\n")
	}
	if line > len(p.lines[file]) {
		return "", 1
	}
	return p.lines[file][line-1], column
}

package report

import (
	"cmp"
	"fmt"
	"go/ast"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/command/explain"
	"github.com/commopt/commopt/internal/job/control/profile"
)

// A card is all that the page says about one line.
type card struct {
	*profile.Line
	ID, Position, What  string
	Code                codeLine
	Open, OpenGenerated bool

	Time, Computed, Waited nanoseconds // on the mean rank
	InRuntime              nanoseconds // of Computed
	Share                  share       // of the run
	ComputeBar, WaitBar    share       // of the costliest line
	Causes                 []cause
	Balance                balance

	Remarks   []string
	Hint      string
	Arcs      []*shownArc
	Local     string // the arrays that its threads use at their own indices
	Listing   listing
	Original  listing
	Generated []codeLine

	at     spot
	extent extent
}

type cause struct {
	Name string
	Wait nanoseconds
}

var causeNames = map[profile.Cause]string{
	profile.Data: "for data", profile.Fence: "at fences", profile.Credit: "for a slower receiver",
	profile.Collective: "in collectives", profile.Send: "to send", profile.Receive: "to receive",
}

var fileCall = regexp.MustCompile(`^((Read|Write)(NPY[23]?|Table)|NumericColumns|WriteVT[IU]|AppendPVD|ReadMatrix|ReadGraph|Save|Restore)$`)

func (m *match) newCard(l *profile.Line) *card {
	c := &card{Line: l, at: m.spotOf(l), What: l.Call, Computed: mean(l.Compute), Waited: mean(l.Wait), Balance: newBalance(l.Compute, l.Wait)}
	c.Position, c.Time = fmt.Sprintf("%s:%d", m.label(c.at.file), c.at.line), c.Computed+c.Waited
	if l.Runtime != nil {
		c.InRuntime = mean(l.Runtime)
	}
	for _, name := range slices.Sorted(maps.Keys(l.Causes)) {
		c.Causes = append(c.Causes, cause{cmp.Or(causeNames[name], string(name)), nanoseconds(l.Causes[name]) / nanoseconds(m.job.Ranks)})
	}
	slices.SortStableFunc(c.Causes, func(a, b cause) int { return cmp.Compare(b.Wait, a.Wait) })

	if f := m.files[c.at.file]; f == nil || c.at.line < 1 || c.at.line > f.lineCount() {
		c.Remarks = append(c.Remarks, "Its source is not shown, because it lies outside the module and its workspace.")
	} else {
		c.Code = f.lines[c.at.line-1].trimmed()
		c.extent, _ = f.callAt(c.at.line)
	}
	if l.Call == profile.Block {
		c.What = "block"
		m.describeBlock(c)
	} else if fileCall.MatchString(l.Call) {
		c.Hint = "Only its waiting is counted here. What a rank spends on the file itself is part of computing outside blocks."
	} else if slices.Min(l.Wait) < slices.Max(l.Wait)/2 && len(c.Causes) > 0 && c.Causes[0].Name == causeNames[profile.Collective] {
		c.Hint = fmt.Sprintf("Rank %d waits least, so it tends to arrive last: look for uneven work before this line.", slices.Index(l.Wait, slices.Min(l.Wait)))
	}
	return c
}

func (m *match) describeBlock(c *card) {
	var local []string
	blocks, loose := m.blocks[c.at], c.Messages
	for _, b := range blocks {
		if c.What = explain.Noun(b.Call); b.Func != "" {
			c.What += " in " + b.Func
		}
		if b.Mode != plan.Compiled {
			c.remark(fmt.Sprintf("It stays batched: %s, at %s. To have it compiled, %s.", b.Reason, m.position(b.ReasonPos), b.Advice))
		} else if c.Batched > 0 {
			c.remark(m.whyBatched(c))
		}
		if b.Refused {
			c.remark("The ranks take turns, so it is no faster than on one.")
		}
		if c.Compiled > 0 {
			m.describeCosts(c, b.Costs)
			m.describeChain(c, b.Loops)
		}
		for _, planned := range b.Arcs {
			if planned.Strategy == plan.Local {
				if !slices.Contains(local, planned.Array) {
					local = append(local, planned.Array)
				}
				continue
			}
			a, counted := m.newArc(b, planned), m.arcs[arcName{b.tagSpace, planned.Tag}]
			a.Messages, a.Bytes, a.Wait = counted.Messages, counted.Bytes, nanoseconds(counted.Wait)/nanoseconds(m.job.Ranks)
			a.Measured, c.Arcs, loose = c.Compiled > 0, append(c.Arcs, a), loose-a.Messages
		}
	}
	if c.Rebuilt > 0 && 2*c.Rebuilt >= c.Compiled {
		c.remark("Its schedules are rebuilt in most runs: the indices change, or it takes turns with more sets of them than are kept.")
	}
	if loose > 0 && blocks != nil && c.Batched == 0 {
		cause := "The usual cause is an array that is laid out differently from the threads."
		if explain.Lends(c.What) {
			cause = "The usual cause is a layout that cuts the lines or tiles, which are then brought together and sent back."
		}
		c.Hint = fmt.Sprintf("Without an arc: %s. %s", plural(loose, "message"), cause)
	}
	c.Local = strings.Join(local, ", ")
}

var detourNames = map[plan.Detour]string{plan.Log: "a log", plan.Worklist: "a worklist", plan.InRounds: "rounds"}

// describeCosts remarks on the first access that each cause sends on a detour.
func (m *match) describeCosts(c *card, costs []plan.Cost) {
	for k, cost := range costs {
		if !slices.ContainsFunc(costs[:k], func(other plan.Cost) bool { return other.Reason == cost.Reason }) {
			c.remark(fmt.Sprintf("The %s at %s goes through %s: %s. To avoid that, %s.",
				cost.What, m.position(cost.Pos), detourNames[cost.Through], cost.Reason, cost.Advice))
		}
	}
}

// describeChain says how often a block ran as one with others, and what ends its chain.
func (m *match) describeChain(c *card, notes []plan.Note) {
	if c.Tiled > 0 {
		c.remark(fmt.Sprintf("It shared its tiles with other blocks in %s of %s.", count(c.Tiled), plural(c.Compiled, "run")))
	}
	if c.Deep > 0 {
		c.remark(fmt.Sprintf("It had a deep halo in %s of %s. The messages of one count for the block that had to wait.", count(c.Deep), plural(c.Compiled, "run")))
	}
	for _, n := range notes {
		if n.EndsChain {
			c.remark(fmt.Sprintf("Its chain %s, at %s.", n.Text, m.position(n.Pos)))
		}
	}
}

// InLoops is the part of a block's computing that is the user's.
func (c *card) InLoops() nanoseconds { return c.Computed - c.InRuntime }

func (c *card) remark(text string) {
	if text != "" && !slices.Contains(c.Remarks, text) {
		c.Remarks = append(c.Remarks, text)
	}
}

func (m *match) whyBatched(c *card) string {
	switch {
	case m.job.Mode != string(plan.Compiled):
		return "The generated code did not run, because of -mode " + m.job.Mode + "."
	case !m.ranCompiled() && m.job.Fallbacks == 0:
		return "The generated code did not run: the program was built without commopt."
	case m.job.Fallbacks == 0:
		return "" // a block without threads counts as batched
	}
	return fmt.Sprintf("It ran batched in %s of %s: a guard failed, or it had no threads.", count(c.Batched), plural(c.Batched+c.Compiled, "run"))
}

// Runs is how often a block ran.
func (c *card) Runs() int64 { return c.Compiled + c.Batched }

// Longer blocks and helpers are shown only around their arcs' ends.
const longestBlock, longestHelper = 80, 20

// illustrate adds the listings, which only the costlier lines get.
func (m *match) illustrate(c *card, generated []string) {
	if c.Code == nil {
		return
	}
	focus := func(at spot) bool { return at.file == c.at.file && c.extent.has(at.line) }
	shown, original := &selection{program: m.program}, &selection{program: m.program}
	for _, a := range c.Arcs {
		for _, at := range a.sources {
			shown.around(at, 0)
		}
	}
	shown.add(c.at.file, extent{c.extent.first, min(c.extent.last, c.extent.first+longestBlock)})
	original.add(c.at.file, c.extent)
	if c.Call != profile.Block {
		shown.around(c.at, 2)
	}
	for _, a := range c.Arcs {
		if a.after.size() <= longestHelper {
			shown.add(a.turn.file, a.after)
		} else {
			shown.around(spot{a.turn.file, a.after.first}, 0)
			shown.around(a.turn, 0)
		}
		for _, at := range a.sinks {
			shown.around(at, 0)
		}
	}
	for _, b := range m.blocks[c.at] {
		for _, a := range b.Arcs {
			for _, pos := range a.Sinks {
				if f := m.files[pos.Filename]; f != nil && !focus(spot{f.name, pos.Line}) {
					helper := innermost[*ast.FuncLit](f, pos)
					if helper.size() == 1 {
						helper = innermost[*ast.FuncDecl](f, pos)
					}
					if original.add(f.name, helper); helper.size() <= longestHelper && a.Strategy != plan.Local {
						shown.add(f.name, helper)
					}
				}
			}
		}
	}
	c.Listing = shown.list(c.Arcs, focus, nil)
	if c.Call == profile.Block && generated != nil {
		c.Original, c.Generated = original.list(nil, focus, nil), highlight(strings.Join(generated, "\n\n"))
	}
}

// Package explain reports a plan to people, as text, and to tools, as JSON.
package explain

import (
	"encoding/json"
	"fmt"
	"go/token"
	"io"
	"slices"
	"strings"

	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/command/save"
)

// A Report is the object that explain -json prints. Positions are
// file:line:col, and lists are never null.
type Report struct {
	Blocks []Block `json:"blocks"`
}

// A Block reports on one call of par.For or the like.
type Block struct {
	Pos       string      `json:"pos"`
	Call      string      `json:"call"`
	Func      string      `json:"func"`
	Caller    string      `json:"caller"`
	Mode      plan.Mode   `json:"mode"`
	Reason    string      `json:"reason"`
	ReasonPos string      `json:"reasonPos"`
	Advice    string      `json:"advice"`
	Refused   bool        `json:"refused,omitempty"`
	Compared  []string    `json:"compared"`
	Arcs      []ArcReport `json:"arcs"`
	Loops     []Note      `json:"loops"`
	Costs     []Cost      `json:"costs"`
}

// A Cost reports an access that goes through a log, a worklist or rounds.
type Cost struct {
	Pos     string      `json:"pos"`
	Through plan.Detour `json:"through"`
	What    string      `json:"what"`
	Reason  string      `json:"reason"`
	Advice  string      `json:"advice"`
}

// SharesCause reports whether two accesses take the same detour for the same reason.
func (c Cost) SharesCause(other Cost) bool {
	return c.Through == other.Through && c.Reason == other.Reason
}

// A Note reports what an optimization has done to a loop, or why it could not.
type Note struct {
	Optimization string `json:"optimization"`
	Pos          string `json:"pos"`
	Text         string `json:"text"`
	Advice       string `json:"advice,omitempty"`
}

// An ArcReport is about one tag.
type ArcReport struct {
	Tag      int           `json:"tag"`
	Array    string        `json:"array"`
	Sources  []string      `json:"sources"`
	Sink     string        `json:"sink"`
	Sinks    []string      `json:"sinks"`
	Request  string        `json:"request"`
	Stop     string        `json:"stop"`
	Strategy plan.Strategy `json:"strategy"`
}

// New describes blocks, naming the files below dir by relative paths.
func New(blocks []*plan.Block, dir string) Report {
	position := func(pos token.Position) string {
		if !pos.IsValid() {
			return ""
		}
		return fmt.Sprintf("%s:%d:%d", save.Relative(dir, pos.Filename), pos.Line, max(pos.Column, 1))
	}
	arc := func(a *plan.Arc) ArcReport {
		return ArcReport{
			Tag: a.Tag, Array: a.Array, Strategy: a.Strategy,
			Sources: mapped(a.Sources, position), Sink: position(a.Sinks[0]), Sinks: mapped(a.Sinks, position),
			Request: position(a.Request), Stop: a.Stop,
		}
	}
	return Report{mapped(blocks, func(b *plan.Block) Block {
		return Block{
			Pos: position(b.Pos), Call: b.Call, Func: b.Func, Caller: position(b.Caller), Mode: b.Mode,
			Reason: b.Reason, ReasonPos: position(b.ReasonPos), Advice: b.Advice, Refused: b.Refused,
			Compared: append([]string{}, b.Compared...), Arcs: mapped(b.Arcs, arc),
			Loops: mapped(b.Loops, func(n plan.Note) Note { return Note{n.Optimization, position(n.Pos), n.Text, n.Advice} }),
			Costs: mapped(b.Costs, func(c plan.Cost) Cost { return Cost{position(c.Pos), c.Through, c.What, c.Reason, c.Advice} }),
		}
	})}
}

func mapped[S, T any](from []S, f func(S) T) []T {
	to := make([]T, len(from))
	for i, x := range from {
		to[i] = f(x)
	}
	return to
}

// Batched counts the blocks that are not compiled.
func (r Report) Batched() (n int) {
	for _, b := range r.Blocks {
		if b.Mode != plan.Compiled {
			n++
		}
	}
	return n
}

// WriteJSON writes r as one object.
func (r Report) WriteJSON(out io.Writer) error {
	enc := json.NewEncoder(out)
	enc.SetIndent("", "  ")
	enc.SetEscapeHTML(false)
	return enc.Encode(r)
}

// Summary returns a line per block, and a total.
func (r Report) Summary() string {
	var text strings.Builder
	for _, b := range r.Blocks {
		fmt.Fprintf(&text, "%s: %s: %s\n", b.Pos, b.Mode, b.Gist())
	}
	return text.String() + r.total()
}

// Gist says in a few words how b communicates, or why it stays batched.
func (b Block) Gist() string {
	if b.Refused {
		return "one rank at a time, since " + b.Reason
	} else if b.Mode != plan.Compiled {
		return b.Reason
	}
	var moves []string
	for _, a := range b.Arcs {
		if a.Strategy != plan.Local {
			moves = append(moves, fmt.Sprint(a.Strategy, " ", a.Array))
		}
	}
	if len(moves) == 0 {
		return "no messages"
	}
	return strings.Join(moves, ", ")
}

func (r Report) total() string {
	return fmt.Sprintf("%d of %d blocks compiled\n", len(r.Blocks)-r.Batched(), len(r.Blocks))
}

// Noun returns what to call a block of some function, such as "ForLines2 block".
// One whose threads are simply those of a domain or of lists is a "block".
func Noun(call string) string {
	if slices.Contains([]string{"For", "For2", "For3", "ForEach"}, call) {
		return "block"
	}
	return call + " block"
}

// Lends reports whether a name that starts with a Noun is that of a block over lines or tiles.
func Lends(name string) bool {
	return strings.HasPrefix(name, "ForLines") || strings.HasPrefix(name, "ForTiles")
}

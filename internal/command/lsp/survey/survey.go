// Package survey runs the checks and the planner on an editor's unsaved text,
// and returns what they find as plain data.
//
// Each survey has a process of its own, at low priority. So it can be stopped at
// any point, no fault in an analyzer reaches the editor's session, gopls's
// setting "env" can be its environment, and its memory goes back to the system.
package survey

// A Job asks about the open files of one module.
type Job struct {
	Root       string            // the folder of go.mod
	Open       map[string]string // the text of every open file, of other modules too
	BuildFlags []string
	Env        []string // added to the environment
	CheckFlags []string // as for commopt vet
}

// A Stage is a part of a survey that is reported as soon as it is done.
type Stage int

// The stages, in order.
const (
	Checked Stage = iota // findings, for the packages that have an open file
	Planned              // hints, for the open files
)

// A Report is the outcome of one stage.
type Report struct {
	Stage    Stage
	Findings []Finding
	Hints    []Hint
	// Sources has the text that the spans refer to.
	Sources map[string][]byte
	// Broken lists the files that do not compile, of which nothing is known.
	// With Stalled, that goes for all files.
	Broken  []string
	Stalled bool
	Cause   string   // of the first of them
	Faults  []string // what went wrong in commopt itself
}

// A Span is some bytes of a file.
type Span struct {
	File       string
	Start, End int
}

// A Finding is a mistake that a check reports.
type Finding struct {
	Span
	Check, Message, URL string
	Related             []Note
	Fixes               []Fix
}

// A Note says something about a span.
type Note struct {
	Span
	Text string
}

// A Fix replaces the span of each of its edits with that edit's text.
type Fix struct {
	Title    string
	Edits    []Note
	Silences bool // it hides the finding, and mends nothing
}

// A Hint is one of the optimizer's decisions, at the name of the call or the
// start of the statement that it concerns.
type Hint struct {
	Span
	Label  string
	Detail string // in the words of commopt explain
	Owner  string // the file whose block, or call of a block, it comes from
}

// Package report turns a job's statistics and its program's source into one
// HTML page, which has no script and refers to no other file.
package report

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/commopt/commopt/analyzer/plan"
	"github.com/commopt/commopt/internal/job/control/profile"
)

// What keeps the page of a large program small enough to open.
const (
	firstRows   = 10
	maxCards    = 100
	longestFile = 5000 // lines
)

// A Page is a report that is ready to be written.
type Page struct {
	// Doubts are reasons to think that the source is not what ran.
	Doubts []string

	view view
}

type view struct {
	Job     *profile.Job
	Title   string
	Mode    string // in which blocks ran, if there were any
	Remarks []string

	Elapsed, Elsewhere nanoseconds
	Waiting, Outside   share
	OutsideBar         share
	InRuntime          share
	Balance            balance
	Matrix             matrix

	Lines, MoreLines []*card
	Cards            []*card
	Files            []fileView
}

type fileView struct {
	Name    string
	Listing listing
}

// New plans the program of a job again, and lays the statistics over it. If
// they do not fit, the error is a Mismatch.
func New(ctx context.Context, job *profile.Job, opts Options) (*Page, error) {
	p, err := loadProgram(ctx, job, opts)
	if err != nil {
		return nil, err
	}
	return newPage(p, job)
}

func newPage(p *program, job *profile.Job) (*Page, error) {
	m, err := newMatch(p, job)
	if err != nil {
		return nil, err
	}
	v := view{Job: job, Title: m.title(), Mode: m.mode(), Remarks: slices.Clone(m.doubts), Matrix: newMatrix(job)}
	if job.Build.Cores > 0 && job.Ranks > job.Build.Cores {
		v.Remarks = append(v.Remarks, fmt.Sprintf("The %d ranks shared %s, so their times include waiting for a turn.", job.Ranks, plural(int64(job.Build.Cores), "core")))
	}
	cards := m.cards()
	v.measure(cards)
	v.Lines, v.MoreLines = cards[:min(len(cards), firstRows)], cards[min(len(cards), firstRows):]
	v.Cards = cards[:min(len(cards), maxCards)]
	generated := p.generatedCode()
	for k, c := range v.Cards {
		c.ID, c.Open = fmt.Sprint("line", k+1), k == 0 || c.Share >= 0.05 || k < firstRows && len(c.Arcs) > 0
		m.illustrate(c, generated[c.at])
	}
	if k := slices.IndexFunc(v.Cards, func(c *card) bool { return c.Generated != nil }); k >= 0 {
		v.Cards[k].Open, v.Cards[k].OpenGenerated = true, true
	}
	v.Files = m.wholeFiles(cards)
	return &Page{m.doubts, v}, nil
}

func (m *match) title() string {
	if main := m.job.Build.Package; main != "" && main != looseFiles {
		return path.Base(main)
	}
	if len(m.job.Lines) > 0 {
		return path.Base(m.job.Lines[0].File)
	}
	return "program"
}

func (m *match) mode() string {
	switch {
	case !slices.ContainsFunc(m.job.Lines, func(l profile.Line) bool { return l.Call == profile.Block }):
		return ""
	case m.job.Mode == string(plan.Compiled) && !m.ranCompiled():
		return string(plan.Batched)
	}
	return m.job.Mode
}

func (m *match) ranCompiled() bool {
	return slices.ContainsFunc(m.job.Lines, func(l profile.Line) bool { return l.Compiled > 0 })
}

// cards returns the costliest line first.
func (m *match) cards() (cards []*card) {
	colour := 0
	for k := range m.job.Lines {
		c := m.newCard(&m.job.Lines[k])
		for _, a := range c.Arcs {
			a.Colour, colour = colour%arcColours, colour+1
		}
		cards = append(cards, c)
	}
	slices.SortStableFunc(cards, func(a, b *card) int { return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(b.Bytes, a.Bytes)) })
	return cards
}

func (v *view) measure(cards []*card) {
	var total, compute, wait []time.Duration
	for _, t := range v.Job.Times {
		total, compute, wait = append(total, t.Total), append(compute, t.Total-t.Wait), append(wait, t.Wait)
	}
	run := mean(total)
	v.Elapsed, v.Waiting, v.Balance = nanoseconds(slices.Max(total)), shareOf(mean(wait), run), newBalance(compute, wait)
	v.Elsewhere = mean(compute)
	var inRuntime nanoseconds
	for _, c := range cards {
		v.Elsewhere, inRuntime = max(v.Elsewhere-c.Computed, 0), inRuntime+c.InRuntime
	}
	v.InRuntime = shareOf(inRuntime, run)
	longest := v.Elsewhere
	if len(cards) > 0 {
		longest = max(longest, cards[0].Time)
	}
	v.Outside, v.OutsideBar = shareOf(v.Elsewhere, run), shareOf(v.Elsewhere, longest)
	for _, c := range cards {
		c.Share, c.ComputeBar, c.WaitBar = shareOf(c.Time, run), shareOf(c.Computed, longest), shareOf(c.Waited, longest)
	}
}

// wholeFiles lists the files that have a line or an end of an arc.
func (m *match) wholeFiles(cards []*card) (files []fileView) {
	var arcs []*shownArc
	named, notes, inFocus := make(map[string]bool), make(map[spot][]note), make(map[spot]bool)
	for _, c := range cards {
		named[c.at.file], arcs = true, append(arcs, c.Arcs...)
		notes[c.at] = append(notes[c.at], note{"cost", fmt.Sprintf("%v · %v", c.Time, c.Share), c.ID})
		for line := c.extent.first; line <= c.extent.last; line++ {
			inFocus[spot{c.at.file, line}] = true
		}
		for _, a := range c.Arcs {
			for _, at := range slices.Concat(a.sources, a.sinks) {
				named[at.file] = true
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		if f := m.files[name]; f != nil && f.lineCount() <= longestFile {
			s := &selection{program: m.program}
			s.add(name, extent{1, f.lineCount()})
			files = append(files, fileView{f.short, s.list(arcs, func(at spot) bool { return inFocus[at] }, notes)})
		}
	}
	return files
}

var (
	//go:embed page.html
	pageText string
	//go:embed page.css
	styleSheet string
)

// Write writes the page as HTML.
func (p *Page) Write(out io.Writer) error {
	// The template is indented for its readers: no white space at its line ends matters.
	var compact strings.Builder
	for line := range strings.Lines(pageText) {
		compact.WriteString(strings.TrimSpace(line))
	}
	page, err := template.New("page").Funcs(template.FuncMap{
		"count": count, "size": size, "plural": plural,
		"ranks":   func() string { return plural(int64(p.view.Job.Ranks), "rank") },
		"perRank": func(sum time.Duration) nanoseconds { return nanoseconds(sum) / nanoseconds(p.view.Job.Ranks) },
		"style":   func() template.CSS { return template.CSS(styleSheet) },
	}).Parse(compact.String())
	if err != nil {
		return err
	}
	return page.Execute(out, p.view)
}

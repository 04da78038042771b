package lsp

import (
	"encoding/json"
	"slices"

	"github.com/commopt/commopt/internal/command/lsp/protocol"
	"github.com/commopt/commopt/internal/command/lsp/survey"
)

// A file is one that is open, or that a finding refers to. All spans in the
// session refer to its present text.
type file struct {
	path, uri string
	text      protocol.Text
	open      bool
	version   int
	touched   int  // when it was last opened or changed, in rounds of the schedule
	pulled    bool // the editor asks for its diagnostics, and can be told to ask again
}

func (s *session) file(path string) *file {
	if s.files[path] == nil {
		s.files[path] = &file{path: path, uri: protocol.URI(path), text: protocol.NewText("", s.encoding)}
	}
	return s.files[path]
}

func (s *session) didOpen(path string, params protocol.DocumentParams) {
	f := s.file(path)
	f.uri, f.open = params.TextDocument.URI, true
	s.change(f, protocol.ContentChange{Text: params.TextDocument.Text})
	s.touch(f, params.TextDocument)
	s.surveyAfter(0)
}

func (s *session) didChange(path string, params protocol.DocumentParams) {
	if f := s.files[path]; f != nil && f.open {
		s.release(f)
		for _, change := range params.ContentChanges {
			s.change(f, change)
		}
		s.touch(f, params.TextDocument)
		s.surveyAfter(pause)
	}
}

func (s *session) touch(f *file, document protocol.Document) {
	if f.touched = s.round; document.Version != nil {
		f.version = *document.Version
	}
}

func (s *session) didClose(path string, _ protocol.DocumentParams) {
	f := s.files[path]
	if f == nil || !f.open {
		return
	}
	s.release(f)
	f.open, f.pulled = false, false
	// They may be about text that was never saved.
	for _, m := range s.modules {
		m.findings = slices.DeleteFunc(m.findings, func(found survey.Finding) bool { return found.File == path })
		m.hints = slices.DeleteFunc(m.hints, func(h hint) bool { return h.File == path })
	}
	s.publish()
	s.surveyAfter(0)
}

func (s *session) changedOnDisk(data json.RawMessage) {
	params, _ := protocol.As[struct{ Changes []protocol.Document }](data)
	if slices.ContainsFunc(params.Changes, func(changed protocol.Document) bool {
		f := s.files[protocol.Path(changed.URI)]
		return f == nil || !f.open
	}) {
		s.surveyAfter(pause)
	}
}

// change applies a change to a file, and to the spans in it.
func (s *session) change(f *file, change protocol.ContentChange) {
	e := edit{path: f.path, end: len(f.text.String())}
	if change.Range != nil {
		e.start, e.end = f.text.Offsets(*change.Range)
	}
	// Editors send more than what differs, and some send the whole text.
	before, after := f.text.String()[e.start:e.end], change.Text
	for before != "" && after != "" && before[0] == after[0] {
		before, after, e.start = before[1:], after[1:], e.start+1
	}
	for before != "" && after != "" && before[len(before)-1] == after[len(after)-1] {
		before, after, e.end = before[:len(before)-1], after[:len(after)-1], e.end-1
	}
	if before == after {
		return
	}
	e.growth = len(after) - len(before)
	f.text = f.text.Apply(change)
	for _, m := range s.modules {
		m.follow(e)
	}
	if p := s.published[f.path]; p != nil {
		for i := range p.spans {
			e.move(&p.spans[i])
		}
	}
}

// An edit replaces some bytes of a file.
type edit struct {
	path               string
	start, end, growth int
}

// move makes a span follow its text, and reports whether that text is intact.
func (e edit) move(span *survey.Span) (intact bool) {
	switch {
	case span.File != e.path:
	case span.Start >= e.end:
		span.Start, span.End = span.Start+e.growth, span.End+e.growth
	case span.End > e.start:
		span.Start, span.End = min(span.Start, e.start), max(span.End, e.end)+e.growth
		return false
	}
	return true
}

func (s *session) location(span survey.Span) protocol.Location {
	f := s.file(span.File)
	return protocol.Location{URI: f.uri, Range: f.text.Range(span.Start, span.End)}
}

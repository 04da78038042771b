package lsp

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/commopt/commopt/internal/command/lsp/protocol"
	"github.com/commopt/commopt/internal/command/lsp/survey"
)

// published is what the editor has for one file. A push replaces all of a file's
// diagnostics, so each must have both gopls's and ours.
type published struct {
	uri    string
	theirs []json.RawMessage
	spans  []survey.Span // where theirs are now, if they were about the text of their time
	pushed []protocol.Diagnostic
	pulled []protocol.Diagnostic // what the editor has, or has been told to ask for
	// doubtful says that the last push had an old version, which editors may ignore.
	doubtful bool
}

func (s *session) publishedFor(path, uri string) *published {
	if s.published[path] == nil {
		s.published[path] = new(published)
	}
	s.published[path].uri = uri
	if f := s.files[path]; f != nil && f.open {
		s.published[path].uri = f.uri
	}
	return s.published[path]
}

func (p *published) empty() bool {
	return len(p.theirs)+len(p.pushed)+len(p.pulled) == 0 && !p.doubtful
}

// mergeDiagnostics adds ours to a push of gopls's.
func (s *session) mergeDiagnostics(m protocol.Message, body []byte) []byte {
	params, ok := protocol.As[protocol.PublishDiagnosticsParams](m.Params)
	path := protocol.Path(params.URI)
	if !ok || path == "" {
		return body
	}
	p, f := s.publishedFor(path, params.URI), s.files[path]
	outdated := f != nil && f.open && params.Version != nil && *params.Version != f.version
	p.theirs, p.spans = params.Diagnostics, nil
	if f != nil && f.open && !outdated {
		for _, d := range p.theirs {
			at, _ := protocol.As[protocol.Location](d)
			start, end := f.text.Offsets(at.Range)
			p.spans = append(p.spans, survey.Span{File: path, Start: start, End: end})
		}
	}
	had := len(p.pushed) > 0 || p.doubtful
	if p.pushed = nil; f != nil && !f.pulled {
		p.pushed = s.diagnostics(s.findingsByFile()[path])
	}
	involved := had || len(p.pushed) > 0
	if p.doubtful = outdated && involved; p.empty() {
		delete(s.published, path)
	}
	if !involved {
		return body
	}
	return push(p.uri, params.Version, p.theirs, p.pushed)
}

func push(uri string, version *int, theirs []json.RawMessage, ours []protocol.Diagnostic) []byte {
	all := append([]json.RawMessage{}, theirs...)
	for _, d := range ours {
		all = append(all, protocol.JSON(d))
	}
	params := protocol.PublishDiagnosticsParams{URI: uri, Version: version, Diagnostics: all}
	return protocol.Message{Method: "textDocument/publishDiagnostics", Params: protocol.JSON(params)}.Encode()
}

// publish brings the editor up to date with our findings.
func (s *session) publish() {
	byFile, refresh := s.findingsByFile(), false
	for path := range byFile {
		if s.published[path] == nil {
			s.publishedFor(path, s.file(path).uri)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(s.published)) {
		p, f := s.published[path], s.files[path]
		var pulled []protocol.Diagnostic
		pushed := s.diagnostics(byFile[path])
		if f != nil && f.pulled {
			pushed, pulled = nil, pushed
			refresh = refresh || !reflect.DeepEqual(pulled, p.pulled)
		}
		if p.doubtful || !reflect.DeepEqual(pushed, p.pushed) {
			var version *int
			if f != nil && f.open {
				p.uri, version = f.uri, &f.version
			}
			s.toEditor(push(p.uri, version, p.moved(f), pushed))
		}
		if p.pushed, p.pulled, p.doubtful = pushed, pulled, false; p.empty() {
			delete(s.published, path)
		}
	}
	if refresh {
		s.refresh("workspace/diagnostic/refresh")
	}
}

// moved returns gopls's diagnostics where the edits since have taken them.
func (p *published) moved(f *file) []json.RawMessage {
	if p.spans == nil || f == nil || !f.open {
		return p.theirs
	}
	moved := slices.Clone(p.theirs)
	for i, span := range p.spans {
		if d, _ := protocol.As[protocol.Object](moved[i]); d != nil {
			d["range"] = protocol.JSON(f.text.Range(span.Start, span.End))
			moved[i] = protocol.JSON(d)
		}
	}
	return moved
}

// addDiagnostics amends the answer to an editor that pulls. One that cannot be
// told to pull again keeps getting ours by push, as it does gopls's.
func (s *session) addDiagnostics(r *request, result json.RawMessage) json.RawMessage {
	report, _ := protocol.As[protocol.Object](result)
	refreshes := s.client.Workspace.Diagnostics.RefreshSupport
	if report == nil || s.busy && !refreshes {
		return nil
	}
	ours := s.diagnostics(s.findingsByFile()[r.file.path])
	if refreshes && r.file.open {
		s.publishedFor(r.file.path, r.file.uri).pulled, r.file.pulled = ours, true
		s.publish()
	}
	if items := extend(report["items"], ours); items != nil {
		report["kind"], report["items"] = protocol.JSON("full"), items
	}
	delete(report, "resultId") // ours can change while gopls's do not
	return protocol.JSON(report)
}

func (s *session) diagnostics(findings []survey.Finding) (all []protocol.Diagnostic) {
	for _, f := range findings {
		all = append(all, s.diagnostic(f))
	}
	return all
}

func (s *session) diagnostic(f survey.Finding) protocol.Diagnostic {
	supports := s.client.TextDocument.PublishDiagnostics
	d := protocol.Diagnostic{
		Range: s.location(f.Span).Range, Severity: protocol.SeverityWarning, Source: "commopt", Code: f.Check, Message: f.Message,
	}
	if supports.CodeDescriptionSupport && f.URL != "" {
		d.CodeDescription = &protocol.CodeDescription{Href: f.URL}
	}
	for _, n := range f.Related {
		if at := s.location(n.Span); supports.RelatedInformation {
			d.RelatedInformation = append(d.RelatedInformation, protocol.RelatedInformation{Location: at, Message: n.Text})
		} else {
			d.Message += fmt.Sprintf("\n%s:%d: %s", filepath.Base(n.File), at.Range.Start.Line+1, n.Text)
		}
	}
	return d
}

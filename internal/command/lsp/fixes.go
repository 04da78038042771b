package lsp

import (
	"encoding/json"
	"slices"

	"github.com/commopt/commopt/internal/command/lsp/protocol"
	"github.com/commopt/commopt/internal/command/lsp/survey"
)

const quickFix = "quickfix"

// addFixes offers the fixes of the findings on the lines asked about: an editor
// that marks a line does not always say where in it the cursor has to be.
func (s *session) addFixes(r *request, result json.RawMessage) json.RawMessage {
	only := r.params.Context.Only
	if s.client.TextDocument.CodeAction.CodeActionLiteralSupport == nil || len(only) > 0 && !slices.Contains(only, quickFix) && !slices.Contains(only, "") {
		return nil
	}
	var actions []protocol.CodeAction
	for _, f := range s.findingsByFile()[r.file.path] {
		d := s.diagnostic(f)
		if d.Range.End.Line < r.params.Range.Start.Line || d.Range.Start.Line > r.params.Range.End.Line {
			continue
		}
		for i, fix := range f.Fixes {
			actions = append(actions, protocol.CodeAction{
				Title: fix.Title, Kind: quickFix, Diagnostics: []protocol.Diagnostic{d},
				IsPreferred: i == 0 && !fix.Silences, Edit: s.workspaceEdit(fix),
			})
		}
	}
	theirs, ok := protocol.As[[]json.RawMessage](result)
	if len(actions) == 0 || !ok && result != nil {
		return nil
	}
	// Editors list actions in order, and gopls has a dozen for any line.
	if len(theirs) == 0 {
		return protocol.JSON(actions)
	}
	return extend(protocol.JSON(actions), theirs)
}

// workspaceEdit names versions if the editor takes them, so that it refuses a fix that has waited too long.
func (s *session) workspaceEdit(fix survey.Fix) (edit protocol.WorkspaceEdit) {
	edits := map[string][]protocol.TextEdit{}
	var files []*file
	for _, e := range fix.Edits {
		at := s.location(e.Span)
		if edits[at.URI] == nil {
			files = append(files, s.files[e.File])
		}
		edits[at.URI] = append(edits[at.URI], protocol.TextEdit{Range: at.Range, NewText: e.Text})
	}
	if !s.client.Workspace.WorkspaceEdit.DocumentChanges {
		return protocol.WorkspaceEdit{Changes: edits}
	}
	for _, f := range files {
		document := protocol.Document{URI: f.uri}
		if f.open {
			document.Version = &f.version
		}
		edit.DocumentChanges = append(edit.DocumentChanges, protocol.TextDocumentEdit{TextDocument: document, Edits: edits[f.uri]})
	}
	return edit
}

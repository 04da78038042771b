package lsp

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/commopt/commopt/internal/command/lsp/protocol"
)

// A line of a helper may take part in any number of blocks.
const (
	maxLabels  = 5
	maxDetails = 10
)

func (s *session) refreshHints() {
	if s.client.Workspace.InlayHint.RefreshSupport {
		s.refresh("workspace/inlayHint/refresh")
	}
}

func (s *session) hintsIn(f *file) (hints []hint) {
	for _, root := range slices.Sorted(maps.Keys(s.modules)) {
		for _, h := range s.modules[root].hints {
			if h.File == f.path {
				hints = append(hints, h)
			}
		}
	}
	return hints
}

// addHints adds what is known now. An editor that cannot be told to ask again
// would then never see the outcome of a survey under way, so its request waits
// for that, but only if gopls has no hints of its own to be held up.
func (s *session) addHints(r *request, result json.RawMessage) json.RawMessage {
	if theirs, _ := protocol.As[[]json.RawMessage](result); len(theirs) == 0 && s.busy && !s.client.Workspace.InlayHint.RefreshSupport {
		s.held[protocol.Message{ID: r.id}.Key()] = r
		return nil
	}
	return extend(result, s.inlayHints(r))
}

// release answers the requests that wait, about one file or with nil about all.
func (s *session) release(f *file) {
	for _, key := range slices.Sorted(maps.Keys(s.held)) {
		if r := s.held[key]; f == nil || r.file == f {
			delete(s.held, key)
			s.toEditor(protocol.Message{ID: r.id, Result: protocol.JSON(s.inlayHints(r))}.Encode())
		}
	}
}

// inlayHints puts all of a line's hints at its end, where they push no code aside.
func (s *session) inlayHints(r *request) (inlays []protocol.InlayHint) {
	text, byLine := r.file.text, map[int][]hint{}
	start, end := text.Offsets(r.params.Range)
	for _, h := range s.hintsIn(r.file) {
		if at := text.LineEnd(h.Start); start <= at && at <= end {
			byLine[at] = append(byLine[at], h)
		}
	}
	for _, at := range slices.Sorted(maps.Keys(byLine)) {
		labels := distinct(byLine[at], maxLabels, func(h hint) string { return strings.Join(strings.Fields(h.Label), " ") })
		inlays = append(inlays, protocol.InlayHint{
			Position: text.Position(at), Label: strings.Join(labels, "; "), PaddingLeft: true,
			Tooltip: details(byLine[at], slices.Contains(s.client.TextDocument.Hover.ContentFormat, markdown)),
		})
	}
	return inlays
}

const markdown = "markdown"

// addHover gives the details of the hints under the cursor, below what gopls says.
func (s *session) addHover(r *request, result json.RawMessage) json.RawMessage {
	at := r.file.text.Offset(r.params.Position)
	hints := slices.DeleteFunc(s.hintsIn(r.file), func(h hint) bool { return at < h.Start || at >= h.End })
	theirs, ok := protocol.As[*protocol.Hover](result)
	switch {
	case len(hints) == 0 || !ok:
		return nil
	case theirs == nil:
		ours := details(hints, slices.Contains(s.client.TextDocument.Hover.ContentFormat, markdown))
		return protocol.JSON(protocol.Hover{Contents: ours, Range: new(s.location(hints[0].Span).Range)})
	}
	theirs.Contents.Value += "\n\n" + details(hints, theirs.Contents.Kind == markdown).Value
	return protocol.JSON(theirs)
}

func details(hints []hint, asMarkdown bool) protocol.MarkupContent {
	// The hint of a block has the lines of its arcs' hints already.
	hints = slices.DeleteFunc(slices.Clone(hints), func(part hint) bool {
		heading, arcs, _ := strings.Cut(part.Detail, "\n")
		return slices.ContainsFunc(hints, func(whole hint) bool {
			return len(whole.Detail) > len(part.Detail) && strings.HasPrefix(whole.Detail, heading) && strings.Contains(whole.Detail, arcs)
		})
	})
	text := strings.Join(distinct(hints, maxDetails, func(h hint) string { return h.Detail }), "\n\n")
	if slices.ContainsFunc(hints, func(h hint) bool { return h.old }) {
		text += "\n\nThis is from the last time that the code compiled."
	}
	if !asMarkdown {
		return protocol.MarkupContent{Kind: "plaintext", Value: text}
	}
	fence := "```"
	for strings.Contains(text, fence) { // it quotes the user's code
		fence += "`"
	}
	return protocol.MarkupContent{Kind: markdown, Value: fence + "text\n" + text + "\n" + fence}
}

// distinct returns the first few different texts of some hints, and a count of the others.
func distinct(hints []hint, most int, text func(hint) string) (texts []string) {
	seen := map[string]bool{}
	for _, h := range hints {
		if t := text(h); !seen[t] {
			seen[t], texts = true, append(texts, t)
		}
	}
	if len(texts) > most {
		return append(texts[:most], fmt.Sprintf("and %d more", len(texts)-most))
	}
	return texts
}

package protocol

import (
	"encoding/json"
	"net/url"
	"path/filepath"
	"strings"
)

// The types have the protocol's names, and only the fields that are used here.
type (
	// An Object is JSON of which only some members are known.
	Object = map[string]json.RawMessage

	Position struct {
		Line      int `json:"line"`
		Character int `json:"character"`
	}
	Range struct {
		Start Position `json:"start"`
		End   Position `json:"end"`
	}
	Location struct {
		URI   string `json:"uri"`
		Range Range  `json:"range"`
	}

	// A Document stands for all the ways to name or send a text document.
	Document struct {
		URI     string `json:"uri"`
		Version *int   `json:"version"`
		Text    string `json:"text,omitempty"`
	}
	ContentChange struct {
		Range *Range `json:"range,omitempty"` // nil for the whole text
		Text  string `json:"text"`
	}
	// DocumentParams holds the parameters of any message about one document.
	DocumentParams struct {
		TextDocument   Document        `json:"textDocument"`
		ContentChanges []ContentChange `json:"contentChanges,omitempty"`
		Position       Position        `json:"position"`
		Range          Range           `json:"range"`
		Context        struct {
			Only []string `json:"only,omitempty"`
		} `json:"context"`
	}

	Diagnostic struct {
		Range              Range                `json:"range"`
		Severity           int                  `json:"severity"`
		Code               string               `json:"code"`
		CodeDescription    *CodeDescription     `json:"codeDescription,omitempty"`
		Source             string               `json:"source"`
		Message            string               `json:"message"`
		RelatedInformation []RelatedInformation `json:"relatedInformation,omitempty"`
	}
	CodeDescription struct {
		Href string `json:"href"`
	}
	RelatedInformation struct {
		Location Location `json:"location"`
		Message  string   `json:"message"`
	}
	PublishDiagnosticsParams struct {
		URI         string            `json:"uri"`
		Version     *int              `json:"version,omitempty"`
		Diagnostics []json.RawMessage `json:"diagnostics"`
	}

	TextEdit struct {
		Range   Range  `json:"range"`
		NewText string `json:"newText"`
	}
	TextDocumentEdit struct {
		TextDocument Document   `json:"textDocument"`
		Edits        []TextEdit `json:"edits"`
	}
	WorkspaceEdit struct {
		Changes         map[string][]TextEdit `json:"changes,omitempty"`
		DocumentChanges []TextDocumentEdit    `json:"documentChanges,omitempty"`
	}
	CodeAction struct {
		Title       string        `json:"title"`
		Kind        string        `json:"kind"`
		Diagnostics []Diagnostic  `json:"diagnostics"`
		IsPreferred bool          `json:"isPreferred,omitempty"`
		Edit        WorkspaceEdit `json:"edit"`
	}

	MarkupContent struct {
		Kind  string `json:"kind"`
		Value string `json:"value"`
	}
	Hover struct {
		Contents MarkupContent `json:"contents"`
		Range    *Range        `json:"range,omitempty"`
	}
	InlayHint struct {
		Position    Position      `json:"position"`
		Label       string        `json:"label"`
		Tooltip     MarkupContent `json:"tooltip"`
		PaddingLeft bool          `json:"paddingLeft"`
	}

	MessageParams struct {
		Type    int    `json:"type"`
		Message string `json:"message"`
	}

	ClientCapabilities struct {
		Workspace struct {
			WorkspaceEdit          struct{ DocumentChanges bool }
			InlayHint, Diagnostics struct{ RefreshSupport bool }
		}
		TextDocument struct {
			PublishDiagnostics struct{ RelatedInformation, CodeDescriptionSupport bool }
			Diagnostic         *struct{}
			CodeAction         struct{ CodeActionLiteralSupport *struct{} }
			Hover              struct{ ContentFormat []string }
		}
	}
)

// The severities of diagnostics and of messages.
const (
	SeverityError   = 1
	SeverityWarning = 2
	SeverityLog     = 4
)

// Path returns the file that a URI names, or "" if it names none. Editors and
// gopls escape URIs differently, so only paths can be compared.
func Path(uri string) string {
	path, ok := strings.CutPrefix(uri, "file://")
	if !ok {
		return ""
	}
	if unescaped, err := url.PathUnescape(path); err == nil {
		path = unescaped
	}
	if path = strings.TrimPrefix(path, "localhost/"); !strings.HasPrefix(path, "/") {
		path = "/" + path
	}
	if filepath.VolumeName(path[1:]) != "" { // Windows: /c:/dir
		path = strings.ToUpper(path[1:2]) + path[2:]
	}
	return filepath.Clean(filepath.FromSlash(path))
}

// URI names a file.
func URI(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// Package lsptest is a small editor, with which tests and benchmarks drive a
// language server in another process.
package lsptest

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/commopt/commopt/internal/command/lsp/protocol"
)

// patience only keeps a server that hangs from hanging its caller.
const patience = 3 * time.Minute

const capabilities = `{
	"workspace": {"configuration": true, "workspaceFolders": true, "workspaceEdit": {"documentChanges": true},
		"inlayHint": {"refreshSupport": true}, "diagnostics": {"refreshSupport": true}},
	"textDocument": {"publishDiagnostics": {"relatedInformation": true, "codeDescriptionSupport": true, "versionSupport": true},
		"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}},
		"hover": {"contentFormat": ["markdown"]}, "inlayHint": {}, "diagnostic": {}}}`

// An Editor has one server. Its methods are for one goroutine.
type Editor struct {
	Server *exec.Cmd
	Input  io.WriteCloser
	// Refreshes counts how often the server has been heard to say that its hints have changed.
	Refreshes int

	settings json.RawMessage
	messages chan protocol.Message
	writing  sync.Mutex
	lastID   int
	texts    map[string]string
	versions map[string]int
	pushed   map[string]protocol.PublishDiagnosticsParams
}

// Start runs a server, and answers its requests for settings with the given ones.
func Start(server *exec.Cmd, settings string) (*Editor, error) {
	in, inErr := server.StdinPipe()
	out, outErr := server.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	e := &Editor{
		Server: server, Input: in, settings: json.RawMessage(settings), messages: make(chan protocol.Message, 1<<12),
		texts: map[string]string{}, versions: map[string]int{}, pushed: map[string]protocol.PublishDiagnosticsParams{},
	}
	if err := server.Start(); err != nil {
		return nil, err
	}
	go e.listen(bufio.NewReader(out))
	return e, nil
}

func (e *Editor) listen(r *bufio.Reader) {
	defer close(e.messages)
	for body, err := protocol.ReadFrame(r); err == nil; body, err = protocol.ReadFrame(r) {
		m, _ := protocol.Decode(body)
		if m.Method == "workspace/configuration" {
			e.Send(protocol.Message{ID: m.ID, Result: protocol.JSON([]json.RawMessage{e.settings})})
		} else if m.Method != "" && m.ID != nil {
			e.Send(protocol.Message{ID: m.ID, Result: protocol.Null})
		}
		e.messages <- m
	}
}

// Send sends any message.
func (e *Editor) Send(m protocol.Message) {
	e.writing.Lock()
	defer e.writing.Unlock()
	_ = protocol.WriteFrame(e.Input, m.Encode()) // Await notices a server that is gone
}

// Notify sends a notification.
func (e *Editor) Notify(method string, params json.RawMessage) {
	e.Send(protocol.Message{Method: method, Params: params})
}

// Await reads messages until one is wanted.
func (e *Editor) Await(wanted func(protocol.Message) bool) (protocol.Message, error) {
	for timeout := time.After(patience); ; {
		select {
		case m, ok := <-e.messages:
			if !ok {
				return m, io.EOF
			}
			if m.Method == "textDocument/publishDiagnostics" {
				params, _ := protocol.As[protocol.PublishDiagnosticsParams](m.Params)
				e.pushed[protocol.Path(params.URI)] = params
			}
			if m.Method == "workspace/inlayHint/refresh" {
				e.Refreshes++
			}
			if wanted(m) {
				return m, nil
			}
		case <-timeout:
			return protocol.Message{}, fmt.Errorf("nothing came of waiting; the diagnostics are %s", protocol.JSON(e.pushed))
		}
	}
}

// Call returns the result of a request.
func (e *Editor) Call(method string, params json.RawMessage) (json.RawMessage, error) {
	e.lastID++
	request := protocol.Message{ID: protocol.JSON(e.lastID), Method: method, Params: params}
	e.Send(request)
	m, err := e.Await(func(m protocol.Message) bool { return m.Method == "" && m.Key() == request.Key() })
	if m.Error != nil {
		return nil, fmt.Errorf("%s: %w", method, m.Error)
	}
	return m.Result, err
}

// Initialize opens a folder.
func (e *Editor) Initialize(dir string) error {
	_, err := e.Call("initialize", fmt.Appendf(nil, `{"rootUri":%s,"capabilities":%s,"initializationOptions":%s}`, protocol.JSON(protocol.URI(dir)), capabilities, e.settings))
	e.Notify("initialized", json.RawMessage("{}"))
	return err
}

// Quit ends the session as the protocol says.
func (e *Editor) Quit() error {
	_, err := e.Call("shutdown", nil)
	e.Notify("exit", nil)
	return errors.Join(err, e.Wait())
}

// Wait reads what the server has left to say, and returns how it ended.
func (e *Editor) Wait() error {
	if _, err := e.Await(func(protocol.Message) bool { return false }); err != io.EOF {
		return err
	}
	return e.Server.Wait()
}

// Open opens a file with the given text, whatever is on disk.
func (e *Editor) Open(path, text string) {
	e.texts[path], e.versions[path] = text, 1
	e.Notify("textDocument/didOpen", fmt.Appendf(nil, `{"textDocument":{"uri":%s,"languageId":"go","version":1,"text":%s}}`, protocol.JSON(protocol.URI(path)), protocol.JSON(text)))
}

// Text returns an open file's present text.
func (e *Editor) Text(path string) string { return e.texts[path] }

// At returns the parameters of a message about the first place in a file that
// has the given text, or with "" about all of the file.
func (e *Editor) At(path, text string) (params protocol.DocumentParams) {
	whole := e.texts[path]
	if text == "" {
		text = whole
	}
	start := strings.Index(whole, text)
	if start < 0 {
		panic(fmt.Sprintf("%s does not have %q", path, text))
	}
	params.TextDocument = protocol.Document{URI: protocol.URI(path), Version: new(e.versions[path])}
	params.Range = protocol.NewText(whole, protocol.UTF16).Range(start, start+len(text))
	params.Position = params.Range.Start
	return params
}

// Replace edits the first place that has the old text.
func (e *Editor) Replace(path, old, text string) {
	e.Apply(path, protocol.TextEdit{Range: e.At(path, old).Range, NewText: text})
}

// Apply makes edits whose ranges all refer to the present text.
func (e *Editor) Apply(path string, edits ...protocol.TextEdit) {
	text := protocol.NewText(e.texts[path], protocol.UTF16)
	slices.SortStableFunc(edits, func(a, b protocol.TextEdit) int { return text.Offset(a.Range.Start) - text.Offset(b.Range.Start) })
	e.versions[path]++
	params := e.At(path, "")
	for _, edit := range slices.Backward(edits) {
		change := protocol.ContentChange{Range: &edit.Range, Text: edit.NewText}
		text, params.ContentChanges = text.Apply(change), append(params.ContentChanges, change)
	}
	e.texts[path] = text.String()
	e.Notify("textDocument/didChange", protocol.JSON(params))
}

// Diagnostics waits until those for a file's present version are wanted.
func (e *Editor) Diagnostics(path string, wanted func([]protocol.Diagnostic) bool) (all []protocol.Diagnostic, err error) {
	ready := func(protocol.Message) bool {
		params, ok := e.pushed[path]
		all, _ = protocol.As[[]protocol.Diagnostic](protocol.JSON(params.Diagnostics))
		return ok && (params.Version == nil || *params.Version == e.versions[path]) && wanted(all)
	}
	if !ready(protocol.Message{}) {
		_, err = e.Await(ready)
	}
	return all, err
}

// From returns a test for whether any diagnostic has the given source.
func From(source string) func([]protocol.Diagnostic) bool {
	return func(all []protocol.Diagnostic) bool {
		return slices.ContainsFunc(all, func(d protocol.Diagnostic) bool { return d.Source == source })
	}
}

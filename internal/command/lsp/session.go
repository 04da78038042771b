package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"github.com/commopt/commopt/internal/command/lsp/protocol"
)

// A session is the proxy without its processes and streams. Its lock is never
// held while waiting for anything.
type session struct {
	toEditor, toGopls func(body []byte)
	watchEditor       func(pid int)

	mu       sync.Mutex
	client   protocol.ClientCapabilities
	encoding protocol.Encoding
	settings settingsByFolder
	exiting  bool

	asked    map[string]*request // by key: the editor's requests whose answers get additions
	held     map[string]*request // those that gopls has answered with nothing
	scopes   map[string][]scope  // by key: gopls's requests for settings
	requests int                 // how many the proxy has made

	files     map[string]*file      // by path
	modules   map[string]*module    // by root
	published map[string]*published // by path
	schedule
}

// A request is one of the editor's, on its way through gopls.
type request struct {
	id      json.RawMessage
	params  protocol.DocumentParams
	file    *file
	version int
	amend   amendment
}

// An amendment returns gopls's result with our additions, or nil to leave it as it is.
type amendment func(s *session, r *request, result json.RawMessage) json.RawMessage

var amendments = map[string]amendment{
	"textDocument/codeAction": (*session).addFixes,
	"textDocument/diagnostic": (*session).addDiagnostics,
	"textDocument/hover":      (*session).addHover,
	"textDocument/inlayHint":  (*session).addHints,
}

// ownID starts the ids of the proxy's requests. Those of gopls are numbers.
const ownID = "commopt/"

func newSession(ctx context.Context, toEditor, toGopls func([]byte), run surveyFunc) *session {
	return &session{
		toEditor: toEditor, toGopls: toGopls, watchEditor: func(int) {},
		settings: settingsByFolder{}, asked: map[string]*request{}, held: map[string]*request{}, scopes: map[string][]scope{},
		files: map[string]*file{}, modules: map[string]*module{}, published: map[string]*published{},
		schedule: newSchedule(ctx, run),
	}
}

func (s *session) fromEditor(body []byte) {
	m, bad := protocol.Decode(body)
	if bad != nil { // gopls would exit
		id := protocol.Null
		if m.Key() != "" {
			id = m.ID
		}
		s.toEditor(failure(id, bad.Code, bad.Message))
		return
	}
	if m.Method == "" && (m.Key() == "" || strings.HasPrefix(m.Key(), `"`+ownID)) {
		return // not an answer to gopls
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.toGopls(body)

	switch m.Method {
	case "":
		s.noteSettings(m)
	case "initialize":
		s.initialize(m)
	case "shutdown", "exit":
		s.exiting = s.exiting || m.Method == "exit"
		s.stopSurveys()
		s.release(nil)
	case "$/cancelRequest":
		cancelled, _ := protocol.As[protocol.Message](m.Params)
		if r := s.held[cancelled.Key()]; r != nil {
			delete(s.held, cancelled.Key())
			s.toEditor(failure(r.id, protocol.RequestCancelled, "cancelled"))
		}
	case "workspace/didChangeWorkspaceFolders":
		s.forgetFolders(m.Params)
	case "workspace/didChangeWatchedFiles":
		s.changedOnDisk(m.Params)
	case "workspace/didCreateFiles", "workspace/didRenameFiles", "workspace/didDeleteFiles":
		s.surveyAfter(pause)
	case "textDocument/didSave":
		// For an editor that watches no files, this is the only sign that others may have changed.
		if !s.busy {
			s.surveyAfter(pause)
		}
	case "textDocument/didOpen":
		withDocument(m, s.didOpen)
	case "textDocument/didChange":
		withDocument(m, s.didChange)
	case "textDocument/didClose":
		withDocument(m, s.didClose)
	default:
		if amend := amendments[m.Method]; amend != nil && m.Key() != "" {
			withDocument(m, func(path string, params protocol.DocumentParams) {
				if f := s.files[path]; f != nil {
					s.asked[m.Key()] = &request{m.ID, params, f, f.version, amend}
				}
			})
		}
	}
}

// withDocument leaves it to gopls to complain of parameters that make no sense.
func withDocument(m protocol.Message, handle func(path string, params protocol.DocumentParams)) {
	params, ok := protocol.As[protocol.DocumentParams](m.Params)
	if path := protocol.Path(params.TextDocument.URI); ok && path != "" {
		handle(path, params)
	}
}

func (s *session) initialize(m protocol.Message) {
	params, _ := protocol.As[struct {
		ProcessID             int
		Capabilities          protocol.ClientCapabilities
		InitializationOptions json.RawMessage
	}](m.Params)
	s.client = params.Capabilities
	s.settings[initial] = parseSettings(params.InitializationOptions)
	if params.ProcessID > 0 {
		s.watchEditor(params.ProcessID)
	}
	s.asked[m.Key()] = &request{amend: func(s *session, _ *request, result json.RawMessage) json.RawMessage {
		server, _ := protocol.As[struct {
			Capabilities struct{ PositionEncoding protocol.Encoding }
		}](result)
		s.encoding = server.Capabilities.PositionEncoding
		return nil
	}}
}

func (s *session) fromGopls(body []byte) {
	m, bad := protocol.Decode(body)
	s.mu.Lock()
	defer s.mu.Unlock()
	switch r := s.asked[m.Key()]; {
	case bad != nil:
	case m.Method == "textDocument/publishDiagnostics":
		body = s.mergeDiagnostics(m, body)
	case m.Method == "workspace/configuration":
		params, _ := protocol.As[struct{ Items []scope }](m.Params)
		s.scopes[m.Key()] = params.Items
	case m.Method == "" && r != nil:
		delete(s.asked, m.Key())
		// Our positions are those of the present text, and the editor's those of the text it asked about.
		if m.Error == nil && (r.file == nil || r.file.version == r.version && s.files[r.file.path] == r.file) {
			if m.Result = r.amend(s, r, m.Result); s.held[m.Key()] == r {
				return
			} else if m.Result != nil {
				body = m.Encode()
			}
		}
	}
	s.toEditor(body)
}

// close ends all surveys, and reports whether the editor has sent "exit".
func (s *session) close() (asked bool) {
	s.mu.Lock()
	s.stopSurveys()
	asked, done := s.exiting, s.done
	s.mu.Unlock()
	<-done
	return asked
}

// refresh has the editor ask again.
func (s *session) refresh(method string) {
	s.requests++
	s.toEditor(protocol.Message{ID: protocol.JSON(fmt.Sprint(ownID, s.requests)), Method: method}.Encode())
}

func message(method string, severity int, text string) []byte {
	return protocol.Message{Method: method, Params: protocol.JSON(protocol.MessageParams{Type: severity, Message: "commopt: " + text})}.Encode()
}

func failure(id json.RawMessage, code int, text string) []byte {
	return protocol.Message{ID: id, Error: &protocol.Error{Code: code, Message: text}}.Encode()
}

// extend appends to a list that may be null. It returns nil if there is nothing to add.
func extend[T any](list json.RawMessage, more []T) json.RawMessage {
	items, ok := protocol.As[[]json.RawMessage](list)
	if len(more) == 0 || !ok && list != nil {
		return nil
	}
	for _, item := range more {
		items = append(items, protocol.JSON(item))
	}
	return protocol.JSON(items)
}

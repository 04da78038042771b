package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/commopt/commopt/bench/internal/table"
	"github.com/commopt/commopt/internal/command/lsp/lsptest"
	"github.com/commopt/commopt/internal/command/lsp/protocol"
)

// playground is added to the program, to be edited.
const playground = `
var edits int

func playground(target, source *par.Array[int]) {
	// typed:
	par.For(target.Domain(), func(i int) {
		target.Set(i, source.Get(i+1))
		_ = edits
	})
}
`

// The requests that are timed on text at rest, and the text that each is about.
var atRest = []struct{ method, about string }{
	{"definition", "Get(i+1)"}, {"hover", "Get(i+1)"}, {"completion", "Get(i+1)"}, {"codeAction", "Get(i+1)"}, {"inlayHint", ""},
}

func requestNames() (names []string) {
	for _, r := range atRest {
		names = append(names, r.method)
	}
	return names
}

// The other figures.
const (
	whileTyping   = "completion just after a keystroke"
	whileChecking = "completion while the checks run"
	toError       = "from an edit to gopls's type error"
	toFinding     = "from an edit to commopt's finding"
	toHint        = "from an edit to the changed hint"
)

// surveyStarts is when, after an edit, the proxy's checks are under way.
const surveyStarts = 170 * time.Millisecond

// A session is one server with the file open. After an error it does nothing more.
type session struct {
	*lsptest.Editor
	file    string
	figures map[string]float64
	err     error
}

// visit runs a server, and returns the median of each figure in milliseconds.
func visit(server *exec.Cmd, file string, proxied bool) (map[string]float64, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	editor, err := lsptest.Start(server, `{"hints": {"assignVariableTypes": true}}`)
	if err != nil {
		return nil, err
	}
	s := &session{editor, file, map[string]float64{}, editor.Initialize(filepath.Dir(file))}
	s.Open(file, string(text))
	if proxied {
		s.awaitHint("push source")
	}
	for _, r := range atRest {
		s.time(r.method, *requests, nil, func() { s.ask(r.method, r.about) })
	}
	keystroke := func() { s.Replace(file, "// typed:", "// typed:x") }
	complete := func() { s.ask("completion", "Get(i+1)") }
	s.time(whileTyping, *requests, keystroke, complete)
	few := *requests / 10
	s.time(whileChecking, few, func() { keystroke(); time.Sleep(surveyStarts) }, complete)
	s.timeDiagnostic(toError, few, "compiler", "_ = missing")
	if proxied {
		s.timeDiagnostic(toFinding, few, "commopt", "edits++")
		s.time(toHint, few, func() { s.edit("Get(0)", "Get(i+1)"); s.awaitHint("push source") },
			func() { s.edit("Get(i+1)", "Get(0)"); s.awaitHint("broadcast source") })
	}
	return s.figures, errors.Join(s.err, s.Quit())
}

func (s *session) time(name string, count int, prepare, timed func()) {
	var samples table.Series
	for k := 0; k < count && s.err == nil; k++ {
		if prepare != nil {
			prepare()
		}
		start := time.Now()
		timed()
		samples = append(samples, time.Since(start).Seconds()*1e3)
	}
	if s.err == nil {
		s.figures[name] = samples.Median()
	}
}

func (s *session) ask(method, about string) (result json.RawMessage) {
	if s.err == nil {
		params := s.At(s.file, about)
		if about != "" {
			params.Range.End = params.Range.Start // a cursor, with nothing selected
		}
		result, s.err = s.Call("textDocument/"+method, protocol.JSON(params))
	}
	return result
}

// edit changes the text if it has the old.
func (s *session) edit(old, text string) {
	if strings.Contains(s.Text(s.file), old) {
		s.Replace(s.file, old, text)
	}
}

// timeDiagnostic times how long a mistake takes to be marked.
func (s *session) timeDiagnostic(name string, count int, source, mistake string) {
	await := func(present bool) {
		if s.err == nil {
			_, s.err = s.Diagnostics(s.file, func(all []protocol.Diagnostic) bool { return lsptest.From(source)(all) == present })
		}
	}
	mend := func() { s.edit(mistake, "_ = edits"); await(false) }
	s.time(name, count, mend, func() { s.edit("_ = edits", mistake); await(true) })
	mend()
}

// awaitHint asks for the hints whenever the server says that they have changed.
func (s *session) awaitHint(label string) {
	for s.err == nil {
		told := s.Refreshes
		if strings.Contains(string(s.ask("inlayHint", "")), label) || s.err != nil {
			return
		} else if s.Refreshes == told {
			if _, err := s.Await(func(protocol.Message) bool { return s.Refreshes > told }); err != nil {
				s.err = fmt.Errorf("no hint says %q: %w", label, err)
			}
		}
	}
}

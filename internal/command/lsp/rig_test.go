package lsp

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/commopt/commopt/internal/command/lsp/protocol"
	"github.com/commopt/commopt/internal/command/lsp/survey"
	"github.com/commopt/commopt/internal/testtools/scratch"
)

// A rig plays the editor, gopls and the surveys of a session, in fake time.
// In its messages, ~ stands for the URI of its folder.
type rig struct {
	*testing.T
	s             *session
	dir           string
	editor, gopls []string // what each has been sent
	surveys       []*fakeSurvey
}

type fakeSurvey struct {
	ctx     context.Context
	job     survey.Job
	deliver func(survey.Report)
	end     chan error
}

const (
	capable = `{"workspace":{"workspaceEdit":{"documentChanges":true},"inlayHint":{"refreshSupport":true},"diagnostics":{"refreshSupport":true}},
		"textDocument":{"publishDiagnostics":{"relatedInformation":true,"codeDescriptionSupport":true},
		"codeAction":{"codeActionLiteralSupport":{}},"hover":{"contentFormat":["markdown"]}}}`
	sample = "package a\n/*😀*/ BAD()\nfine()\n"
	all    = `"range":{"start":{"line":0,"character":0},"end":{"line":99,"character":0}}`
	theirs = `{"range":{"start":{"line":2,"character":0},"end":{"line":2,"character":4}},"message":"theirs","data":[1]}`
)

func withRig(t *testing.T, capabilities string, test func(r *rig)) {
	dir, module := t.TempDir(), []byte("require "+scratch.Commopt)
	if err := scratch.Write(dir, map[string][]byte{"go.mod": module, "second/go.mod": module, "foreign/go.mod": nil}); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOWORK", "off")
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, dir: dir}
		log := func(to *[]string) func([]byte) {
			return func(body []byte) { *to = append(*to, strings.ReplaceAll(string(body), protocol.URI(dir), "~")) }
		}
		r.s = newSession(t.Context(), log(&r.editor), log(&r.gopls), func(ctx context.Context, job survey.Job, deliver func(survey.Report)) error {
			f := &fakeSurvey{ctx, job, deliver, make(chan error)}
			r.surveys = append(r.surveys, f)
			select {
			case err := <-f.end:
				return err
			case <-ctx.Done():
				return ctx.Err()
			}
		})
		defer r.s.close()
		r.fromEditor(`{"id":0,"method":"initialize","params":{"initializationOptions":{"env":{"A":1}},"capabilities":%s}}`, capabilities)
		r.editor, r.gopls = nil, nil
		test(r)
	})
}

func (r *rig) send(handle func([]byte), format string, args []any) {
	handle([]byte(strings.ReplaceAll(fmt.Sprintf(format, args...), "~", protocol.URI(r.dir))))
	synctest.Wait()
}

func (r *rig) fromEditor(format string, args ...any) { r.send(r.s.fromEditor, format, args) }
func (r *rig) fromGopls(format string, args ...any)  { r.send(r.s.fromGopls, format, args) }

func (r *rig) open(name, text string) {
	r.fromEditor(`{"method":"textDocument/didOpen","params":{"textDocument":{"uri":"~/%s","version":1,"text":%s}}}`, name, protocol.JSON(text))
}

func (r *rig) closeFile(name string) {
	r.fromEditor(`{"method":"textDocument/didClose","params":{"textDocument":{"uri":"~/%s"}}}`, name)
}

// insert types into a.go.
func (r *rig) insert(version, line, character int, text string) {
	at := protocol.Position{Line: line, Character: character}
	change := protocol.ContentChange{Range: &protocol.Range{Start: at, End: at}, Text: text}
	r.fromEditor(`{"method":"textDocument/didChange","params":{"textDocument":{"uri":"~/a.go","version":%d},"contentChanges":[%s]}}`, version, protocol.JSON(change))
}

// ask sends a request about a.go, and gopls's result.
func (r *rig) ask(method, params, result string) {
	r.fromEditor(`{"id":"q","method":"textDocument/%s","params":{"textDocument":{"uri":"~/a.go"},%s}}`, method, params)
	r.fromGopls(`{"id":"q","result":%s}`, result)
}

func (r *rig) goplsPublishes(version int, diagnostics string) {
	r.fromGopls(`{"method":"textDocument/publishDiagnostics","params":{"uri":"~/a.go","version":%d,"diagnostics":[%s]}}`, version, diagnostics)
}

// latest returns the survey that is under way after a pause.
func (r *rig) latest() *fakeSurvey {
	time.Sleep(pause)
	synctest.Wait()
	return r.surveys[len(r.surveys)-1]
}

func (r *rig) end(err error) {
	r.latest().end <- err
	synctest.Wait()
}

// finish has the survey report on each BAD in the open files of its module.
func (r *rig) finish() {
	f := r.latest()
	for _, report := range f.reports() {
		f.deliver(report)
	}
	r.end(nil)
}

func (f *fakeSurvey) reports() []survey.Report {
	checked, planned := survey.Report{Stage: survey.Checked}, survey.Report{Stage: survey.Planned}
	for name, text := range f.job.Open {
		if at := strings.Index(text, "BAD"); at >= 0 && survey.Root(name) == f.job.Root {
			span := survey.Span{File: name, Start: at, End: at + 3}
			checked.Findings = append(checked.Findings, survey.Finding{
				Span: span, Check: "bad", Message: "ours", URL: "https://example.com/bad",
				Related: []survey.Note{{Span: survey.Span{File: filepath.Join(f.job.Root, "saved.go"), Start: 3, End: 4}, Text: "see"}},
				Fixes:   []survey.Fix{{Title: "Mend", Edits: []survey.Note{{Span: span, Text: "good"}}}},
			})
			checked.Sources = map[string][]byte{filepath.Join(f.job.Root, "saved.go"): []byte("\né!")}
			planned.Hints = append(planned.Hints, survey.Hint{Span: span, Label: "tag 1", Detail: "detail ```", Owner: name})
		}
	}
	return []survey.Report{checked, planned}
}

// expect takes the editor's messages. Each pattern has the pieces of one, in
// order and between ellipses; a piece that starts with ! must be absent.
func (r *rig) expect(patterns ...string) {
	r.Helper()
	got := r.editor
	r.editor = nil
	if len(got) != len(patterns) {
		r.Fatalf("the editor got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(patterns, "\n"))
	}
	for i, pattern := range patterns {
		rest := got[i]
		for piece := range strings.SplitSeq(pattern, "…") {
			var ok bool
			if absent, negated := strings.CutPrefix(piece, "!"); negated {
				ok = !strings.Contains(got[i], absent)
			} else {
				_, rest, ok = strings.Cut(rest, piece)
			}
			if !ok {
				r.Fatalf("the editor got\n%s\nwhich fails at %s", got[i], piece)
			}
		}
	}
}

// settled opens a.go, and waits for its finding and hint.
func (r *rig) settled() {
	r.open("a.go", sample)
	r.finish()
	r.editor = nil
}

// at is the JSON of a range within a line.
func at(line, start, end int) string {
	return fmt.Sprintf(`"range":{"start":{"line":%d,"character":%d},"end":{"line":%[1]d,"character":%[3]d}}`, line, start, end)
}

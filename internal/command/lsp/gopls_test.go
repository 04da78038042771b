package lsp

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/commopt/commopt/internal/command/lsp/lsptest"
	"github.com/commopt/commopt/internal/command/lsp/protocol"
	"github.com/commopt/commopt/internal/testtools/scratch"
)

// A visit is a session with the real gopls, on testdata/user.txtar.
type visit struct {
	*testing.T
	*lsptest.Editor
	dir string
}

func withGopls(t *testing.T, settings string) visit {
	gopls, err := FindGopls(t.Context(), "")
	if err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	dir := filepath.Join(t.TempDir(), "my wörk+1")
	archive, err := txtar.ParseFile("testdata/user.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files, _ := txtar.FS(archive)
	v := visit{T: t, dir: dir}
	v.check(os.CopyFS(dir, files))
	v.check(scratch.Module(dir, "user"))
	editor, log := startProxy(t, settings, gopls, "-mode=stdio")
	v.Editor = editor
	t.Cleanup(func() {
		_ = editor.Server.Wait()
		t.Log(log)
	})
	v.check(v.Initialize(dir))
	return v
}

func (v visit) check(err error) {
	v.Helper()
	if err != nil {
		v.Fatal(err)
	}
}

// open gives the text Windows's line endings.
func (v visit) open(name string) (path string) {
	path = filepath.Join(v.dir, name)
	text, err := os.ReadFile(path)
	v.check(err)
	v.Open(path, strings.ReplaceAll(string(text), "\n", "\r\n"))
	return path
}

func (v visit) ask(method, path, text string) json.RawMessage {
	v.Helper()
	result, err := v.Call("textDocument/"+method, protocol.JSON(v.At(path, text)))
	v.check(err)
	return result
}

// sources waits until a file has diagnostics from just these.
func (v visit) sources(path string, want ...string) []protocol.Diagnostic {
	v.Helper()
	all, err := v.Diagnostics(path, func(all []protocol.Diagnostic) bool {
		return slices.EqualFunc(all, want, func(d protocol.Diagnostic, source string) bool { return d.Source == source })
	})
	v.check(err)
	return all
}

// answer asks again whenever the server says so, until the result has the text.
func (v visit) answer(method, path, want string) string {
	v.Helper()
	for {
		v.Send(protocol.Message{ID: protocol.JSON(method), Method: "textDocument/" + method, Params: protocol.JSON(v.At(path, ""))})
		var result json.RawMessage
		told := false
		_, err := v.Await(func(m protocol.Message) bool {
			if told = told || m.Method == "workspace/"+method+"/refresh"; m.Method == "" {
				result = m.Result
			}
			return strings.Contains(string(result), want) || told && result != nil
		})
		if err != nil {
			v.Fatalf("%s is %s, without %q: %v", method, result, want, err)
		} else if strings.Contains(string(result), want) {
			return string(result)
		}
	}
}

func TestEditingWithGopls(t *testing.T) {
	v := withGopls(t, `{"hints": {"assignVariableTypes": true}}`)
	main, grid := v.open("app/main.go"), v.open("grid/grid.go")
	if hints := v.answer("inlayHint", main, "compiled: push a"); !strings.Contains(hints, "par.Domain") {
		t.Errorf("gopls's hints are missing from %s", hints)
	}
	v.answer("inlayHint", grid, "tag 1: push a")
	if hover := string(v.ask("hover", main, "For")); !strings.Contains(hover, "func par.For(") || !strings.Contains(hover, "tag 1: push a") {
		t.Errorf("the hover is %s", hover)
	}

	// An unsaved edit in one package changes a decision in another.
	v.Replace(grid, "(i + 1) % a.Len()", "0")
	v.answer("inlayHint", main, "compiled: broadcast a")

	v.Replace(main, "_ = total", "total++")
	found := v.sources(main, "commopt")[0]
	if found.Code != "capturedwrite" || found.Range.Start != v.At(main, "total++").Position ||
		!strings.HasSuffix(found.CodeDescription.Href, "#capturedwrite") || found.RelatedInformation[0].Location.Range != v.At(main, "par.For").Range {
		t.Errorf("got %s", protocol.JSON(found))
	}

	// The finding stays, beside gopls's error, while the code does not compile.
	v.Replace(main, "var total int", "var total int\r\nvar _ int = missing")
	if kept := v.sources(main, "compiler", "commopt")[1]; kept.Range.Start != v.At(main, "total++").Position {
		t.Errorf("the finding has moved to %v", kept.Range)
	}
	v.Replace(main, "missing", "0")
	v.sources(main, "commopt")

	actions, _ := protocol.As[[]protocol.CodeAction](v.ask("codeAction", main, "total++"))
	silence := actions[0].Edit.DocumentChanges[0]
	if got := silence.Edits[0].NewText; got != "\t\t\t//commopt:ignore capturedwrite reason\r\n" || len(actions) < 2 {
		t.Errorf("the first of %d actions inserts %q", len(actions), got)
	}
	v.Apply(main, silence.Edits...)
	v.sources(main)

	fresh := filepath.Join(v.dir, "app", "new_test.go")
	v.Open(fresh, "package main\nimport \"github.com/commopt/commopt/runtime/par\"\nfunc F(d par.Domain) { par.For(d, func(int) { total++ }) }\n")
	v.sources(fresh, "commopt")
	v.Notify("textDocument/didClose", protocol.JSON(v.At(fresh, "")))
	v.sources(fresh)
	v.check(v.Quit())
}

func TestHelpersFixesAndHintsWithGopls(t *testing.T) {
	v := withGopls(t, `{}`)
	main, plain := v.open("app/main.go"), v.open("plain/plain.go")
	v.answer("inlayHint", main, "tag 1 sent")

	// The mistake is in the unsaved text of a package that knows nothing of par.
	v.Replace(plain, "_ = calls", "calls++")
	if found := v.sources(main, "commopt")[0]; found.Range != v.At(main, "plain.Count").Range {
		t.Errorf("got %s", protocol.JSON(found))
	}
	v.Replace(plain, "calls++", "_ = calls")
	v.sources(main)

	// The fix has to add an import.
	v.Replace(main, "_ = total", `w.Printf("%d", i)`)
	v.sources(main, "commopt")
	actions, _ := protocol.As[[]protocol.CodeAction](v.ask("codeAction", main, "w.Printf"))
	fix := actions[0]
	v.Apply(main, fix.Edit.DocumentChanges[0].Edits...)
	v.sources(main)
	if text := v.Text(main); !strings.Contains(text, "\t\"fmt\"\r\n") || !strings.Contains(text, "fmt.Printf") {
		t.Errorf("the fix gives\n%s", text)
	}

	v.Replace(main, "plain.Count()", "go func() { _ = a.Get(i) }(); plain.Count()")
	v.answer("inlayHint", main, "keeps a block in main batched: ")
	v.check(v.Quit())
}

func TestTagsAndPullingWithGopls(t *testing.T) {
	v := withGopls(t, `{"build.buildFlags": ["-tags", "mine"], "pullDiagnostics": true}`)
	tagged := v.open("grid/tagged.go")
	v.answer("diagnostic", tagged, "items")
	v.Replace(tagged, "_ = n", "n++")
	v.answer("diagnostic", tagged, "capturedwrite")
	v.check(v.Quit())
}

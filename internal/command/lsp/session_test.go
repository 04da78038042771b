package lsp

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/commopt/commopt/internal/command/lsp/protocol"
	"github.com/commopt/commopt/internal/command/lsp/survey"
)

const refreshHints = "workspace/inlayHint/refresh"

func TestOtherMessagesPassUntouched(t *testing.T) {
	withRig(t, capable, func(r *rig) {
		r.settled()
		r.gopls = nil
		messages := []string{
			`{ "id": 7, "method": "new/thing", "params": {"n": 1e400, "s": "<é>"}, "extra": true }`,
			`{"id":7,"result":null}`,
			`{"id":"7","error":{"code":-32800,"message":"cancelled","data":1}}`,
			`{"method":"$/cancelRequest","params":{"id":7}}`,
			`{"method":"textDocument/didChange","params":[1]}`,
			`{"method":"textDocument/didOpen","params":{"textDocument":{"uri":"untitled:1","text":"BAD"}}}`,
			`{"method":"textDocument/publishDiagnostics", "params":{"uri":"~/b.go","diagnostics":[ ]}}`,
		}
		for _, m := range messages {
			r.fromEditor("%s", m)
			r.fromGopls("%s", m)
		}
		if !slices.Equal(r.gopls, messages) || !slices.Equal(r.editor, messages) {
			r.Errorf("gopls got %q\nthe editor got %q", r.gopls, r.editor)
		}
	})
}

func TestBadMessagesNeverReachGopls(t *testing.T) {
	withRig(t, capable, func(r *rig) {
		for _, m := range []string{`{"id":1,`, ``, `[]`, `{}`, `{"id":{},"method":"m"}`, `{"id":3,"method":4}`, `{"id":null,"error":{"code":1}}`, `{"id":"commopt/1","result":null}`} {
			r.fromEditor("%s", m)
		}
		r.expect(`"id":null…-32700`, `-32700`, `-32600`, `-32600`, `"id":null…-32600`, `"id":3…-32600`)
		if r.gopls != nil {
			r.Errorf("gopls got %q", r.gopls)
		}
	})
}

// Every answer is out before the survey has said anything.
func TestGoplsNeverWaitsForASurvey(t *testing.T) {
	for _, capabilities := range []string{capable, `{}`} {
		withRig(t, capabilities, func(r *rig) {
			r.open("a.go", sample)
			running := r.latest()
			for method, result := range map[string]string{
				"completion": `["theirs"]`, "codeAction": `["theirs"]`, "inlayHint": `["theirs"]`,
				"hover": `{"contents":{"value":"theirs"}}`, "diagnostic": `{"items":["theirs"]}`,
			} {
				r.ask(method, all, result)
				r.expect(`"id":"q"…theirs`)
			}
			r.goplsPublishes(1, theirs)
			r.expect("theirs")
			if running.ctx.Err() != nil {
				r.Error("a question ended the survey")
			}
		})
	}
}

func TestDiagnosticsAreMerged(t *testing.T) {
	withRig(t, capable, func(r *rig) {
		r.open("a.go", sample)
		r.goplsPublishes(1, theirs)
		r.finish()
		r.expect("theirs…!ours", `"version":1…"data":[1]…theirs…`+at(1, 7, 10)+`…"code":"bad"…example.com/bad…"source":"commopt"…~/saved.go…`+at(1, 1, 2), refreshHints)
		r.goplsPublishes(1, "")
		r.expect("ours…!theirs")
		r.goplsPublishes(1, theirs)
		r.expect("theirs…ours")

		// gopls has yet to hear of this edit, which removes ours and moves its own.
		r.insert(2, 1, 8, "\n")
		r.finish()
		r.expect(`"version":2…theirs…` + at(3, 0, 4) + "…!ours")
	})
}

func TestPushForAnOldVersionIsRepeated(t *testing.T) {
	withRig(t, capable, func(r *rig) {
		r.settled()
		r.insert(2, 0, 0, "\n")
		r.goplsPublishes(1, theirs)
		r.finish()
		r.expect(`"version":1…theirs…ours`, `"version":2…theirs…`+at(2, 7, 10))
	})
}

func TestSpellingsOfAURIAreOneFile(t *testing.T) {
	withRig(t, capable, func(r *rig) {
		r.open("%61.go", sample)
		r.finish()
		r.goplsPublishes(1, theirs)
		r.expect("~/%61.go…ours", refreshHints, "~/%61.go…theirs…ours")
	})
}

func TestNegotiatedEncoding(t *testing.T) {
	for encoding, column := range map[string]int{"utf-8": 9, "utf-16": 7, "utf-32": 6} {
		withRig(t, capable, func(r *rig) {
			r.fromGopls(`{"id":0,"result":{"capabilities":{"positionEncoding":%q}}}`, encoding)
			r.open("a.go", sample)
			r.insert(2, 1, column, "x")
			r.finish()
			r.expect(encoding, at(1, column+1, column+4), refreshHints)
		})
	}
}

func TestTypingStartsOneSurveyAndVoidsTheLast(t *testing.T) {
	withRig(t, capable, func(r *rig) {
		r.open("a.go", sample)
		first := r.latest()
		for i := range 20 {
			r.insert(2+i, 0, 0, " ")
			time.Sleep(pause / 2)
		}
		first.deliver(first.reports()[0])
		r.expect()
		if got := r.latest().job.Open[filepath.Join(r.dir, "a.go")]; len(r.surveys) != 2 || first.ctx.Err() == nil || got != fmt.Sprintf("%20s", "")+sample {
			r.Errorf("%d surveys, the last of %q", len(r.surveys), got)
		}
	})
}

func TestResultsFollowTextThatDoesNotCompile(t *testing.T) {
	withRig(t, capable, func(r *rig) {
		r.settled()
		whole := protocol.JSON("func (\n" + sample)
		r.fromEditor(`{"method":"textDocument/didChange","params":{"textDocument":{"uri":"~/a.go","version":2},"contentChanges":[{"text":%s}]}}`, whole)
		for _, stage := range []survey.Stage{survey.Checked, survey.Planned} {
			r.latest().deliver(survey.Report{Stage: stage, Broken: []string{filepath.Join(r.dir, "a.go")}, Cause: "syntax"})
		}
		r.end(nil)
		r.expect(`"version":2…`+at(2, 7, 10), "logMessage…syntax", refreshHints)
		r.ask("inlayHint", all, "null")
		r.ask("codeAction", all, "null")
		r.expect(`"line":2,"character":12…last time that the code compiled`, `Mend…"version":2…`+at(2, 7, 10))

		r.insert(3, 2, 10, "X") // next to what the fix replaces
		r.ask("codeAction", all, "null")
		r.insert(4, 2, 8, "X") // inside the finding
		r.ask("inlayHint", all, "null")
		r.goplsPublishes(4, "")
		r.expect("!Mend", "!tag", `"diagnostics":[]`)
	})
}

func TestFixes(t *testing.T) {
	withRig(t, capable, func(r *rig) {
		r.settled()
		r.ask("codeAction", at(1, 0, 0), `[{"title":"theirs"}]`)
		r.expect(`Mend…quickfix…"code":"bad"…"isPreferred":true…"documentChanges":[{"textDocument":{"uri":"~/a.go","version":1}…` + at(1, 7, 10) + `,"newText":"good"…theirs`)
		r.ask("codeAction", at(2, 0, 0), "null")
		r.ask("codeAction", all+`,"context":{"only":["source.organizeImports"]}`, "null")
		r.ask("codeAction", all+`,"context":{"only":["quickfix"]}`, "null")
		r.expect("!Mend", "!Mend", "Mend")
	})
}

func TestOnlyTheRightAnswerIsAmended(t *testing.T) {
	withRig(t, capable, func(r *rig) {
		r.settled()
		const ask = `{"id":%s,"method":"textDocument/codeAction","params":{"textDocument":{"uri":"~/a.go"},` + all + `}}`
		for _, id := range []string{`1`, `"<"`, `2`, `3`} {
			r.fromEditor(ask, id)
		}
		r.fromGopls(`{"id":"1","result":[]}`)
		r.fromGopls(`{"id":1,"method":"workspace/applyEdit"}`)
		r.fromGopls(`{"id":1,"result":[]}`)
		r.fromGopls(`{"id":"\u003c"}`)
		r.fromGopls(`{"id":2,"error":{"code":-32800,"message":"cancelled"}}`)
		r.insert(2, 0, 0, "\n")
		r.fromGopls(`{"id":3,"result":[]}`)
		r.expect("!Mend", "!Mend", `"id":1…Mend`, "Mend", "cancelled…!Mend", "!Mend")
	})
}

func TestHintsAndHover(t *testing.T) {
	withRig(t, capable, func(r *rig) {
		r.settled()
		r.ask("inlayHint", all, `[{"label":"theirs"}]`)
		r.ask("inlayHint", at(2, 0, 6), "null")
		r.expect("theirs…"+`{"line":1,"character":12},"label":"tag 1"`+"…````text\\ndetail ```\\n````", "!tag")

		const on, off = `"position":{"line":1,"character":9}`, `"position":{"line":1,"character":10}`
		r.ask("hover", on, `{"contents":{"kind":"plaintext","value":"theirs"},`+at(1, 7, 9)+`}`)
		r.ask("hover", on, "null")
		r.ask("hover", off, "null")
		r.expect(`theirs\n\ndetail…`+at(1, 7, 9), "markdown…detail…"+at(1, 7, 10), "!detail")

		r.insert(2, 2, 0, " ")
		r.finish()
		r.expect() // nothing has changed
	})
}

func TestManyHintsOnALine(t *testing.T) {
	withRig(t, capable, func(r *rig) {
		r.open("a.go", sample)
		report := r.latest().reports()[1]
		for i := range 100 {
			h := report.Hints[0]
			h.Label, h.Detail = fmt.Sprint("tag ", i/2), fmt.Sprintf("block %d:\narc", i)
			report.Hints = append(report.Hints, h)
		}
		r.latest().deliver(report)
		r.ask("inlayHint", all, "null")
		r.expect(refreshHints, `"tag 1; tag 0; tag 2; tag 3; tag 4; and 45 more"…and 91 more`)
	})
}

func TestPlainEditor(t *testing.T) {
	withRig(t, `{}`, func(r *rig) {
		r.open("a.go", sample)
		r.ask("inlayHint", all, "null")
		r.expect() // it cannot be told to ask again
		r.finish()
		r.expect(`ours\nsaved.go:2: see…!related…!href`, `"id":"q"…tag 1…plaintext`)
		r.ask("codeAction", all, "null")
		r.expect("!Mend")

		for version, interrupt := range []func(){
			func() { r.fromEditor(`{"method":"$/cancelRequest","params":{"id":"q"}}`) },
			func() { r.insert(9, 2, 0, " ") },
			func() { r.fromEditor(`{"id":9,"method":"shutdown"}`) },
		} {
			r.insert(2+version, 2, 0, " ")
			r.ask("inlayHint", all, "[]")
			r.expect()
			interrupt()
			r.expect(`"id":"q"`)
		}
	})
	withRig(t, `{"textDocument":{"codeAction":{"codeActionLiteralSupport":{}}}}`, func(r *rig) {
		r.settled()
		r.ask("codeAction", all, "null")
		r.expect(`"changes":{"~/a.go":[…!documentChanges`)
	})
}

func TestPulledDiagnostics(t *testing.T) {
	const report = `{"kind":"full","resultId":"r","items":[` + theirs + `]}`
	withRig(t, capable, func(r *rig) {
		r.settled()
		r.ask("diagnostic", all, report)
		r.expect(`publishDiagnostics…"diagnostics":[]`, "theirs…ours…!resultId") // not shown twice
		r.goplsPublishes(1, theirs)
		r.expect("!ours")
		r.insert(2, 1, 8, "x")
		r.finish()
		r.ask("diagnostic", all, report)
		r.expect("workspace/diagnostic/refresh", "theirs…!ours")
	})
	withRig(t, `{}`, func(r *rig) {
		r.settled()
		r.ask("diagnostic", all, report)
		r.insert(2, 0, 0, "\n")
		r.ask("diagnostic", all, report) // it could not be taken back
		r.finish()
		r.expect("theirs…ours", "theirs…!ours", "publishDiagnostics…ours")
	})
}

func TestModulesAndTheirSettings(t *testing.T) {
	withRig(t, capable, func(r *rig) {
		r.fromGopls(`{"id":1,"method":"workspace/configuration","params":{"items":[{"section":"gopls"},{"scopeUri":"~/second","section":"gopls"},{"section":"go"}]}}`)
		r.fromEditor(`{"id":1,"result":[{"buildFlags":["-tags=all"]},{"build.buildFlags":["-tags","two"],"env":{"B":"2"}},{"buildFlags":["no"]}]}`)
		round := func(want ...string) {
			r.Helper()
			for _, want := range want {
				job := r.latest().job
				if root, _ := filepath.Rel(r.dir, job.Root); fmt.Sprint(root, job.BuildFlags, job.Env) != want {
					r.Fatalf("got a job for %v, want %s", job, want)
				}
				r.finish()
			}
			if r.s.busy {
				r.Fatal("there are more jobs")
			}
		}
		for _, name := range []string{"a.go", "second/b.go", "foreign/c.go", "cache/m@v1.0.0/d.go", "go.mod"} {
			r.open(name, sample)
		}
		round("second[-tags two] [B=2]", ".[-tags=all] [A=1]")
		r.insert(2, 0, 0, " ")
		round(".[-tags=all] [A=1]", "second[-tags two] [B=2]")
		r.fromEditor(`{"method":"workspace/didChangeWatchedFiles","params":{"changes":[{"uri":"~/a.go"}]}}`)
		round()
		r.fromEditor(`{"method":"workspace/didChangeWatchedFiles","params":{"changes":[{"uri":"~/saved.go"}]}}`)
		round(".[-tags=all] [A=1]", "second[-tags two] [B=2]")
		r.fromEditor(`{"method":"workspace/didChangeWorkspaceFolders","params":{"event":{"removed":[{"uri":"~/second"}]}}}`)
		round(".[-tags=all] [A=1]", "second[-tags=all] [A=1]")
	})
}

func TestFaultsAreShownOnce(t *testing.T) {
	withRig(t, capable, func(r *rig) {
		r.open("a.go", sample)
		r.end(errors.New("crashed\nstack"))
		r.expect("logMessage…stack", "showMessage…crashed…!stack")
		r.insert(2, 0, 0, " ")
		r.latest().deliver(survey.Report{Faults: []string{"crashed\nagain"}})
		r.finish()
		r.expect("logMessage…again", "ours", refreshHints)
	})
}

func TestNothingIsLeftOfClosedFiles(t *testing.T) {
	withRig(t, capable, func(r *rig) {
		r.fromGopls(`{"id":0,"result":{}}`)
		for range 3 {
			r.settled()
			r.goplsPublishes(1, theirs)
			r.ask("hover", all, "null")
			r.editor = nil
			r.closeFile("a.go")
			r.expect("theirs…!ours…!version")
			r.goplsPublishes(0, "")
		}
		s := r.s
		if n := len(s.files) + len(s.modules) + len(s.published) + len(s.asked) + len(s.held) + len(s.scopes); n != 0 {
			r.Errorf("the session still holds %d things: %+v", n, s)
		}
	})
}

func TestSilenceAfterShutdown(t *testing.T) {
	withRig(t, capable, func(r *rig) {
		r.open("a.go", sample)
		running := r.latest()
		r.fromEditor(`{"id":1,"method":"shutdown"}`)
		running.deliver(running.reports()[0])
		r.insert(2, 0, 0, " ")
		r.expect()
		if r.latest() != running || running.ctx.Err() == nil {
			r.Error("surveys go on")
		}
	})
}

func TestServes(t *testing.T) {
	for want, lines := range map[bool][][]string{
		true:  {nil, {"serve"}, {"-mode=stdio"}, {"-mode", "stdio"}, {"-rpc.trace", "serve", "--debug", "localhost:0"}, {"-logfile", "version"}, {"-remote=auto"}},
		false: {{"version"}, {"version", "-json"}, {"-v", "version"}, {"-logfile", "x", "stats", "-anon"}, {"mcp", "-listen=x"}},
	} {
		for _, args := range lines {
			if got, err := Serves(args); got != want || err != nil {
				t.Errorf("%q: got %v, %v", args, got, err)
			}
		}
	}
}

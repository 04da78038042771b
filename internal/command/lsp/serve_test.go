package lsp

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/commopt/commopt/analyzer/checks"
	"github.com/commopt/commopt/internal/command/lsp/lsptest"
	"github.com/commopt/commopt/internal/command/lsp/protocol"
	"github.com/commopt/commopt/internal/command/lsp/survey"
)

// The test binary plays the proxy, its surveys and a gopls.
func TestMain(m *testing.M) {
	survey.Child(checks.All())
	switch append(os.Args, "")[1] {
	case "proxy":
		err := Proxy{Gopls: os.Args[2:], Surveyor: os.Args[:1], In: os.Stdin, Out: os.Stdout, Log: os.Stderr}.Serve(context.Background())
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	case "gopls":
		fakeGopls()
	default:
		m.Run()
	}
}

// fakeGopls answers with its parameters, and misbehaves on request.
func fakeGopls() {
	r := bufio.NewReader(os.Stdin)
	for body, err := protocol.ReadFrame(r); err == nil; body, err = protocol.ReadFrame(r) {
		m, _ := protocol.Decode(body)
		if m.ID != nil {
			_ = protocol.WriteFrame(os.Stdout, protocol.Message{ID: m.ID, Result: protocol.JSON(m.Params)}.Encode())
		}
		switch m.Method {
		case "exit":
			return
		case "crash":
			os.Exit(3)
		case "hang":
			time.Sleep(time.Hour)
		case "babble":
			fmt.Println("hello")
		}
	}
}

func startProxy(t *testing.T, settings string, gopls ...string) (*lsptest.Editor, *bytes.Buffer) {
	t.Helper()
	self, _ := os.Executable()
	if gopls == nil {
		gopls = []string{self, "gopls"}
	}
	cmd, log := exec.CommandContext(t.Context(), self, append([]string{"proxy"}, gopls...)...), new(bytes.Buffer)
	cmd.Stderr = log // gopls shares it, so Wait returns only when both have ended
	e, err := lsptest.Start(cmd, settings)
	if err != nil {
		t.Fatal(err)
	}
	return e, log
}

func TestHowASessionEnds(t *testing.T) {
	notify := func(method string) func(*lsptest.Editor) { return func(e *lsptest.Editor) { e.Notify(method, nil) } }
	for name, test := range map[string]struct {
		end  func(*lsptest.Editor)
		says string
	}{
		"exit":            {notify("exit"), ""},
		"the editor dies": {func(e *lsptest.Editor) { e.Input.Close() }, ""},
		"gopls hangs too": {func(e *lsptest.Editor) { _, _ = e.Call("hang", nil); e.Input.Close() }, ""},
		"gopls dies":      {notify("crash"), "gopls ended unexpectedly: exit status 3"},
		"gopls babbles":   {notify("babble"), `reading from gopls: "hello" is not a header`},
		"a bad frame":     {func(e *lsptest.Editor) { fmt.Fprint(e.Input, "Content-Length: x\r\n\r\n") }, "reading from the editor"},
		"half a frame":    {func(e *lsptest.Editor) { fmt.Fprint(e.Input, "Content-Length: 9\r\n\r\n{"); e.Input.Close() }, "after 1 of its 9 bytes"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e, log := startProxy(t, "{}")
			if err := e.Initialize(t.TempDir()); err != nil {
				t.Fatal(err)
			}
			test.end(e)
			shown, _ := e.Await(func(m protocol.Message) bool { return m.Method == "window/showMessage" })
			params, _ := protocol.As[protocol.MessageParams](shown.Params)
			err := e.Wait()
			if (err != nil) != (test.says != "") || !strings.Contains(log.String(), test.says) || !strings.Contains(params.Message, test.says) {
				t.Errorf("ended with %v, printed %q and showed %q", err, log, params.Message)
			}
		})
	}
}

func TestGoplsEndsWithAKilledProxy(t *testing.T) {
	e, _ := startProxy(t, "{}")
	if err := errors.Join(e.Initialize(t.TempDir()), e.Server.Process.Kill()); err != nil {
		t.Fatal(err)
	}
	if _, killed := errors.AsType[*exec.ExitError](e.Wait()); !killed {
		t.Error("the proxy was not killed")
	}
}

func TestProxyEndsWithTheEditorsProcess(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there the proxy goes by its input alone")
	}
	t.Parallel()
	editor, _ := startProxy(t, "{}") // any process will do
	e, _ := startProxy(t, "{}")
	_, err := e.Call("initialize", fmt.Appendf(nil, `{"processId":%d}`, editor.Server.Process.Pid))
	if err := errors.Join(err, editor.Quit(), e.Wait()); err != nil {
		t.Error(err)
	}
}

// Far more is in flight than pipes hold, and the editor reads none of it until it has written all.
func TestEditorThatWritesWithoutReading(t *testing.T) {
	self, _ := os.Executable()
	in, editorOut := io.Pipe()
	editorIn, out := io.Pipe()
	ended := make(chan error)
	go func() { ended <- Proxy{Gopls: []string{self, "gopls"}, In: in, Out: out}.Serve(t.Context()) }()
	large := protocol.JSON(strings.Repeat("x", 100<<10))
	const n = 30
	for id := range n {
		_ = protocol.WriteFrame(editorOut, protocol.Message{ID: protocol.JSON(id), Method: "echo", Params: large}.Encode())
	}
	for id, r := 0, bufio.NewReader(editorIn); id < n; id++ {
		body, err := protocol.ReadFrame(r)
		if m, _ := protocol.Decode(body); err != nil || m.Key() != fmt.Sprint(id) || !bytes.Equal(m.Result, large) {
			t.Fatalf("answer %d is %.60s, %v", id, body, err)
		}
	}
	editorOut.Close()
	if err := <-ended; err != nil {
		t.Error(err)
	}
}

func TestMissingGoplsIsTheAnswerToInitialize(t *testing.T) {
	_, missing := FindGopls(t.Context(), filepath.Join(t.TempDir(), "gopls"))
	var in, out bytes.Buffer
	_ = protocol.WriteFrame(&in, []byte(`{"id":"first","method":"initialize"}`))
	Refuse(t.Context(), &in, &out, missing)
	if !strings.Contains(out.String(), `"id":"first","error"`) || strings.Count(out.String(), install) != 2 {
		t.Errorf("got %s", &out)
	}
}

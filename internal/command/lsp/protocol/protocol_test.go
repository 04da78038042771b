package protocol

import (
	"bufio"
	"bytes"
	"io"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"
)

func TestFrames(t *testing.T) {
	var stream bytes.Buffer
	large := strings.Repeat("é", 1<<20)
	_ = WriteFrame(&stream, []byte(large))
	stream.WriteString("content-length:2\r\nContent-Type: application/vscode-jsonrpc; charset=utf-8\r\n\r\n{}\r\nContent-Length: 1\n\n7\n")
	r := bufio.NewReader(iotest.HalfReader(&stream))
	for _, want := range []string{large, "{}", "7"} {
		if got, err := ReadFrame(r); string(got) != want || err != nil {
			t.Fatalf("got %.20q, %v; want %.20q", got, err, want)
		}
	}
	if _, err := ReadFrame(r); err != io.EOF {
		t.Errorf("at the end: %v", err)
	}
}

func TestBadFrames(t *testing.T) {
	for stream, want := range map[string]string{
		"Content-Type: x\r\n\r\n{}":                "no Content-Length",
		"Content-Length: -1\r\n\r\n":               "does not give a length",
		"Content-Length: ten\r\n\r\n":              "does not give a length",
		"Content-Length: 99999999999\r\n\r\n":      "does not give a length",
		"Content-Length: 1000000000\r\n\r\n{}":     "after 2 of its 1000000000 bytes",
		"Content-Len":                              "ends in its header",
		"hello\n":                                  "is not a header",
		`{"jsonrpc":"2.0"}` + "\n":                 "is not a header",
		"X: " + strings.Repeat("x", 5000) + "\n\n": "longer than",
	} {
		if _, err := ReadFrame(bufio.NewReader(strings.NewReader(stream))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", stream, err, want)
		}
	}
}

func TestKeys(t *testing.T) {
	key := func(id string) string { return Message{ID: []byte(id)}.Key() }
	if key(`1`) == key(`"1"`) || key(`"<"`) != key(`"\u003c"`) || key(`9007199254740993`) == key(`9007199254740992`) || key(`null`) != "" || key(`""`) == "" {
		t.Error("ids are confused")
	}
}

func TestURIs(t *testing.T) {
	want := filepath.FromSlash("/my work/a+b@c#é%.go")
	for _, uri := range []string{URI(want), "file:///my%20work/a%2Bb%40c%23%c3%a9%25.go", "file://localhost/my%20work/./a+b@c%23é%25.go"} {
		if got := Path(uri); got != want {
			t.Errorf("Path(%q) = %q", uri, got)
		}
	}
	for _, uri := range []string{"", "untitled:Untitled-1", "git:/a.go"} {
		if got := Path(uri); got != "" {
			t.Errorf("Path(%q) = %q", uri, got)
		}
	}
}

// Random edits, in each encoding, against positions counted the plain way.
func TestEdits(t *testing.T) {
	pieces := []string{"a", "\t", "é", "語", "😀", "\n", "\r\n"}
	for encoding, width := range map[Encoding]func(string) int{
		"":    func(s string) int { return len(utf16.Encode([]rune(s))) },
		UTF8:  func(s string) int { return len(s) },
		UTF32: func(s string) int { return len([]rune(s)) },
	} {
		random := rand.New(rand.NewPCG(1, 2))
		var model []string
		locate := func(n int) (int, Position) {
			before := strings.Join(model[:n], "")
			return len(before), Position{strings.Count(before, "\n"), width(before[strings.LastIndexByte(before, '\n')+1:])}
		}
		text := NewText("", encoding)
		for range 500 {
			from := random.IntN(len(model) + 1)
			to := min(from+random.IntN(3), len(model))
			offset, start := locate(from)
			_, end := locate(to)
			if got := text.Position(offset); got != start {
				t.Fatalf("%s: offset %d of %q is at %v, want %v", encoding, offset, text, got, start)
			}
			added := []string{pieces[random.IntN(len(pieces))], pieces[random.IntN(len(pieces))]}[random.IntN(2):]
			text = text.Apply(ContentChange{&Range{start, end}, strings.Join(added, "")})
			model = append(model[:from:from], append(added, model[to:]...)...)
			if want := strings.Join(model, ""); text.String() != want {
				t.Fatalf("%s: got %q, want %q", encoding, text, want)
			}
		}
	}
}

func TestPositionsOutOfRange(t *testing.T) {
	text := NewText("😀b\r\nc", UTF16)
	for p, want := range map[Position]int{{0, 99}: 5, {0, 1}: 0, {0, -1}: 0, {-1, 3}: 0, {1, 5}: 8, {7, 0}: 8} {
		if got := text.Offset(p); got != want {
			t.Errorf("%v is at %d, want %d", p, got, want)
		}
	}
	if got := text.Position(99); got != (Position{1, 1}) {
		t.Errorf("past the end is %v", got)
	}
}

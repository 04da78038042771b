package text

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func wordsOf(t *testing.T, texts ...string) (words []string, _ error) {
	var paths []string
	for _, text := range texts {
		path := filepath.Join(t.TempDir(), "input")
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		paths = append(paths, path)
	}
	source, err := Open(paths, 0, 1)
	if err != nil {
		t.Fatal(err)
	}
	for piece := range source.Pieces() {
		s := source.Scan(piece, make([]byte, BufferSize))
		for s.Next() {
			words = append(words, string(s.Word()))
		}
		if s.Err() != nil {
			return nil, s.Err()
		}
	}
	return words, nil
}

func expect(t *testing.T, want string, texts ...string) {
	t.Helper()
	if got, err := wordsOf(t, texts...); err != nil || !slices.Equal(got, strings.Fields(want)) {
		t.Errorf("got %q, %v; want %s", got, err, want)
	}
}

func TestTextAsPeopleSaveIt(t *testing.T) {
	expect(t, "one two été 3 last next", "", "\ufeffOne, two\r\nÉTÉ\u00a03\rlast", "", "next ❤\ufe0f\n")
}

func TestWordsAcrossSeams(t *testing.T) {
	const text = "ab 𝐱é—c d"
	for before := range len(text) + 1 {
		expect(t, "ab 𝐱é c d", strings.Repeat(" ", pieceBytes-before)+text)
	}
}

func TestVeryLongWords(t *testing.T) {
	for _, letter := range []string{"x", "𝐱"} {
		text := strings.Repeat(" ", pieceBytes-1) + strings.Repeat(letter, pieceBytes*2/len(letter)) + " end"
		expect(t, strings.Repeat(letter, MaxLetters)+" end", text)
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{"caf\xe9 noir": "at byte 3", "\xff\xfea\x00": "at byte 0", "a\x00b\x00": "at byte 1"} {
		if _, err := wordsOf(t, text); err == nil || !strings.Contains(err.Error(), "not text in UTF-8, "+want) {
			t.Errorf("%q: got %v, want an error %s", text, err, want)
		}
	}
	folder := t.TempDir()
	for _, path := range []string{folder, filepath.Join(folder, "missing")} {
		if _, err := Open([]string{path}, 0, 1); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, want an error that names %s", err, path)
		}
	}
}

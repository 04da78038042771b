package sequence

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.fasta")
	for text, want := range map[string]string{
		">a\nACGT\nTT\n":                         "ACGTTT",
		"\ufeff>a > b\r\nac gt\r\n\r\n;x\r\ntt*": "ACGTTT",
		"\xff\xfe>\x00\r\x00A\x00C\x00":          "AC",
		">caf\xe9\rAC\rGT":                       "ACGT",
		">a\r\nAC\r\n>b\r\nGT":                   "a.fasta:3: a second sequence",
		"title\n>a\nAC":                          "a.fasta:1: a FASTA file starts with",
		">a\nAC\nA-C":                            "a.fasta:3: '-' is no letter",
		">a\n":                                   "a.fasta:2: there is no sequence",
		">\n" + strings.Repeat("A", 1000001):     "a.fasta:2: the sequence has more than",
	} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := read(path); string(got) != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%.40q gives %.40q and %v, want %q", text, got, err, want)
		}
	}
}

func TestTraceFindsAGap(t *testing.T) {
	a, b := []byte("TTGACCATG"), []byte("GACATGCC")
	h := make([][9]int32, len(a)+1)
	for i, x := range a {
		for j, y := range b {
			h[i+1][j+1] = max(0, h[i][j]+Score(x, y), h[i][j+1]-Gap, h[i+1][j]-Gap)
		}
	}
	const want = "score 10, in 7 columns\n\n        3 GACCATG\n          ||.||||\n        1 GA-CATG\n"
	if got := Trace(a, b, 9, 6, func(i, j int) int32 { return h[i][j] }).String(); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

package job

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestBinariesOfOneSizeAreToldApart(t *testing.T) {
	id, padding := strings.Repeat("0123456789abcdefgh-_/", 3), strings.Repeat("\x00", 40<<10)
	seen := make(map[string]bool)
	for _, text := range []string{
		id + strings.Repeat("a", 20) + padding,
		id + strings.Repeat("b", 20) + padding,
		padding + strings.Repeat("a", 83),
		padding + strings.Repeat("b", 83),
	} {
		path := filepath.Join(t.TempDir(), "binary")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		identity, err := identify(path)
		if err != nil || seen[identity] {
			t.Errorf("got %q, %v, after %v", identity, err, seen)
		}
		seen[identity] = true
	}
	if own := describeBinary(); !strings.Contains(own, " and hash ") {
		t.Errorf("this binary's build ID was not found: %s", own)
	}
}

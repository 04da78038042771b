package release

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestIdentityIsTheBuildID(t *testing.T) {
	if id, err := Identity(); err != nil || !buildID.MatchString(id) {
		t.Errorf("got %q, %v", id, err)
	}
}

func TestOnlyARealBuildIDStandsForTheContent(t *testing.T) {
	part := strings.Repeat("x", 20)
	for id, trusted := range map[string]bool{part + strings.Repeat("/"+part, 3): true, "redacted": false, "": false} {
		seen := map[string]bool{}
		for _, code := range []string{"old", "new"} {
			name := filepath.Join(t.TempDir(), "tool")
			if err := os.WriteFile(name, []byte("MZ\xff Go build ID: \""+id+"\"\n \xff"+code), 0o666); err != nil {
				t.Fatal(err)
			}
			got, err := identify(name)
			if err != nil {
				t.Fatal(err)
			}
			seen[got] = true
		}
		if (len(seen) == 1) != trusted {
			t.Errorf("two programs with the build ID %q have the identities %v", id, seen)
		}
	}
}

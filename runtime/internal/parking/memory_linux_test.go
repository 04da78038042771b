package parking

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTheTightestGroupCounts(t *testing.T) {
	root := t.TempDir()
	for name, text := range map[string]string{
		"job/memory.max": "3000\n", "job/step/memory.max": "max\n", "memory/old/memory.limit_in_bytes": "2000\n",
	} {
		file := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for groups, want := range map[string]int64{"0::/job/step\n": 3000, "5:cpu:/job\n4:memory:/old\n": 2000, "0::/\n": 9000, "": 9000} {
		if got := withinGroups(9000, groups, root); got != want {
			t.Errorf("%q: got %d bytes, want %d", groups, got, want)
		}
	}
}

package processor

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCachesAreThoseOfOneCore(t *testing.T) {
	for listing, want := range map[string]Caches{
		"1 48K 03;1 32K 03;2 2048K 03;3 307200K 000f,ffffffff,ffffffff": {2 << 20, 300 << 20 / 68},
		"1 32K 1;2 512K 1;3 1024K f":                                    {512 << 10, 512 << 10},
		"":                                                              {usualNear, usualNear},
	} {
		folder := t.TempDir()
		for index, cache := range strings.Split(listing, ";") {
			dir := filepath.Join(folder, fmt.Sprint("index", index))
			for k, text := range strings.Fields(cache) {
				if err := os.MkdirAll(dir, 0o777); err != nil {
					t.Fatal(err)
				} else if err := os.WriteFile(filepath.Join(dir, [...]string{"level", "size", "shared_cpu_map"}[k]), []byte(text+"\n"), 0o666); err != nil {
					t.Fatal(err)
				}
			}
		}
		if got := cachesIn(folder); got != want {
			t.Errorf("%q: got %v, want %v", listing, got, want)
		}
	}
}

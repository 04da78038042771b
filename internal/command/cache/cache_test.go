package cache

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"
)

func TestKeysKeepTheirPartsApart(t *testing.T) {
	if KeyOf("a", "b") == KeyOf("ab") || KeyOf("a b") == KeyOf("a", "b") || KeyOf("\xfe") == KeyOf("\xff") {
		t.Error("different lists have one key")
	}
}

func TestDamageIsAMiss(t *testing.T) {
	c, key, other := In(t.TempDir()), KeyOf("a"), KeyOf("b")
	c.Put(key, []byte("content"))
	c.Put(other, []byte("another"))
	whole, _ := os.ReadFile(c.file(key))
	misplaced, _ := os.ReadFile(c.file(other))
	for name, damaged := range map[string][]byte{
		"empty": nil, "cut": whole[:len(whole)-1], "zeroed": make([]byte, len(whole)), "changed": bytes.Replace(whole, []byte("c"), []byte("k"), 1), "misplaced": misplaced,
	} {
		if err := os.WriteFile(c.file(key), damaged, 0o666); err != nil {
			t.Fatal(err)
		}
		if got, ok := c.Get(key); ok {
			t.Errorf("%s: got %q", name, got)
		}
		c.Put(key, []byte("content"))
		if got, _ := c.Get(key); string(got) != "content" {
			t.Errorf("%s: got %q after it was put again", name, got)
		}
	}
}

func TestReadersSeeOnlyWholeEntries(t *testing.T) {
	c, key := In(t.TempDir()), KeyOf("a")
	const size = 1 << 16
	var group sync.WaitGroup
	for writer := range byte(4) {
		group.Go(func() {
			for range 20 {
				c.Put(key, bytes.Repeat([]byte{writer}, size))
				if got, ok := c.Get(key); !ok || bytes.Count(got, got[:1]) != size {
					t.Errorf("got %d bytes, which are not one writer's", len(got))
				}
			}
		})
	}
	group.Wait()
}

func TestTrimKeepsWhatWasUsedLast(t *testing.T) {
	const day = 24 * time.Hour
	for _, test := range []struct {
		entries int
		bytes   int64
		want    []string
	}{
		{9, 1000, []string{"new", "used", "young", "older"}},
		{3, 1000, []string{"new", "used", "young"}},
		{9, 250, []string{"new", "used"}},
	} {
		c := In(t.TempDir())
		ages := map[string]time.Duration{"used": 9 * day, "young": day, "older": 4 * day, "expired": 6 * day}
		for name := range ages {
			c.Put(KeyOf(name), make([]byte, 100))
		}
		killed := filepath.Join(c.dir, "draft-1")
		must(t, os.WriteFile(killed, nil, 0o666))
		must(t, os.Chtimes(killed, time.Time{}, time.Now().Add(-6*day)))
		for name, age := range ages {
			must(t, os.Chtimes(c.file(KeyOf(name)), time.Time{}, time.Now().Add(-age)))
		}
		c.Get(KeyOf("used"))
		c.entries, c.bytes = test.entries, test.bytes
		c.Put(KeyOf("new"), make([]byte, 100))
		left, _ := os.ReadDir(c.dir)
		if len(left) != len(test.want) || slices.ContainsFunc(test.want, func(name string) bool { _, ok := c.Get(KeyOf(name)); return !ok }) {
			t.Errorf("with room for %d entries and %d bytes, %d files are left; want %v", test.entries, test.bytes, len(left), test.want)
		}
	}
}

func TestNoFolderKeepsNothing(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(file, nil, 0o666))
	for _, dir := range []string{"off", file} {
		In(dir).Put(KeyOf("a"), []byte("content"))
		if _, ok := In(dir).Get(KeyOf("a")); ok {
			t.Errorf("%s kept an entry", dir)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

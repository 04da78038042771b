// Package cache keeps what one build has made for the builds that follow.
//
// An entry is one file, which gets its name when it is whole and ends in a
// checksum. So builds need no lock, and a kill or a damaged disk costs only a
// miss. No failure of the cache is an error: the caller does the work again.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// A Key names an entry.
type Key [sha256.Size]byte

// KeyOf returns the key of a list of strings.
func KeyOf(parts ...string) Key { return sha256.Sum256(fmt.Appendf(nil, "%q", parts)) }

// A Cache is a folder of entries. The zero one keeps nothing.
type Cache struct {
	dir     string
	entries int
	bytes   int64
}

// lifetime is how long an entry outlasts its last use, as in the go command's cache.
const lifetime = 5 * 24 * time.Hour

// In returns the cache that lies in the go command's.
func In(buildCache string) Cache {
	if !filepath.IsAbs(buildCache) { // "off"
		return Cache{}
	}
	return Cache{dir: filepath.Join(buildCache, "commopt", "builds"), entries: 1000, bytes: 1 << 30}
}

func (c Cache) file(key Key) string { return filepath.Join(c.dir, fmt.Sprintf("%x", key)) }

func checksum(key Key, data []byte) []byte {
	return binary.BigEndian.AppendUint32(nil, crc32.Update(crc32.ChecksumIEEE(key[:]), crc32.IEEETable, data))
}

// Get returns what was last put under a key.
func (c Cache) Get(key Key) (data []byte, ok bool) {
	if c.dir == "" {
		return nil, false
	}
	data, err := os.ReadFile(c.file(key))
	end := len(data) - crc32.Size
	if err != nil || end < 0 || !bytes.Equal(data[end:], checksum(key, data[:end])) {
		return nil, false
	}
	_ = os.Chtimes(c.file(key), time.Time{}, time.Now()) // at worst, it is trimmed early
	return data[:end], true
}

// Put keeps data under a key, and makes room for it.
func (c Cache) Put(key Key, data []byte) {
	if c.dir == "" || os.MkdirAll(c.dir, 0o777) != nil {
		return
	}
	draft, err := os.CreateTemp(c.dir, "draft-")
	if err != nil {
		return
	}
	if _, err = draft.Write(data); err == nil {
		_, err = draft.Write(checksum(key, data))
	}
	if draft.Close() != nil || err != nil || os.Rename(draft.Name(), c.file(key)) != nil {
		os.Remove(draft.Name())
	}
	c.trim()
}

// trim keeps the entries that were used last. The drafts of killed builds go the same way.
func (c Cache) trim() {
	entries, _ := os.ReadDir(c.dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for i, info := range files {
		if total += info.Size(); i >= c.entries || total > c.bytes || time.Since(info.ModTime()) > lifetime {
			os.Remove(filepath.Join(c.dir, info.Name()))
		}
	}
}

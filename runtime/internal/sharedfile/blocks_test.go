package sharedfile

import (
	"bytes"
	"cmp"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/commopt/commopt/runtime/comm"
)

// Pieces of any size go to any rank, a round at a time, as items and gzip members do.
func TestRandomPieces(t *testing.T) {
	const block = 32
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		type piece struct{ rank, from, to int }
		ranks, rounds := 1+random.IntN(6), make([][]piece, 1+random.IntN(60))
		var want []byte
		for k := range rounds {
			for range ranks {
				from := len(want)
				for range random.IntN(1 << random.IntN(8)) {
					want = append(want, byte(1+random.IntN(255)))
				}
				rounds[k] = append(rounds[k], piece{random.IntN(ranks), from, len(want)})
			}
			random.Shuffle(ranks, func(i, j int) { rounds[k][i], rounds[k][j] = rounds[k][j], rounds[k][i] })
		}
		hosts, path := Hosts{Page: block}, filepath.Join(t.TempDir(), "file")
		hosts.Use(t, block)
		err := comm.Run(ranks, func(c *comm.Comm) error {
			agree := func(own error) error {
				failed := []bool{own != nil}
				if err := comm.Allreduce(c, failed, failed, func(a, b bool) bool { return a || b }); err != nil || !failed[0] {
					return err
				}
				return cmp.Or(own, os.ErrInvalid)
			}
			return Write(c, agree, path, func(f *File) error {
				for _, round := range rounds {
					for _, p := range round {
						if p.rank == c.Rank() {
							_, _ = f.WriteAt(want[p.from:p.to], int64(p.from))
						}
					}
					if err := f.Settle(); err != nil {
						return err
					}
					held := 0
					for _, h := range f.held {
						held += len(h.data)
					}
					if held > heldBlocks*block {
						t.Errorf("seed %d: a rank still holds %d bytes", seed, held)
					}
				}
				return nil
			})
		}, comm.WithJitter(seed))
		if got, _ := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("seed %d: %v, and the file is\n%x\nwant\n%x", seed, err, got, want)
		}
		for page, n := range hosts.Writes {
			if n != 1 {
				t.Errorf("seed %d: page %d was written %d times", seed, page, n)
			}
		}
	}
}

// Otherwise one rank might be sent all that the others hold.
func TestWritersTakeTurns(t *testing.T) {
	var extents []extent
	for k := range 4 * 8 {
		extents = append(extents, extent{int64(k) * blockBytes / 4, int(blockBytes / 4), k % 4})
	}
	var busy [4]int
	for _, b := range assign(extents, 4, false) {
		busy[b.writer]++
	}
	if busy != [4]int{2, 2, 2, 2} {
		t.Errorf("the ranks write %v blocks", busy)
	}
}

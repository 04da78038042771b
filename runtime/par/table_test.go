package par_test

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/commopt/commopt/runtime/par"
)

func plus(a, b int) int { return a + b }

func keysOf[K comparable](table *par.Table[K, int]) (keys []K) {
	for i := range table.Len() {
		key, _ := table.Entry(i)
		keys = append(keys, key)
	}
	return keys
}

// holds checks a table against a map, by every way of reading it.
func holds[K comparable](w *par.World, table *par.Table[K, int], want map[K]int) error {
	if n := table.Len(); n != len(want) {
		return fmt.Errorf("%d entries, want %d", n, len(want))
	}
	values, seen := par.NewArray[int](par.Block(w, len(want))), par.NewTable[K](w, plus)
	par.ForEntries(table, func(i int, key K, v int) {
		if got, ok := table.Get(key); !ok || got != v || v != want[key] {
			w.Fail(fmt.Errorf("%v has %d, Get gives %d and %v, want %d", key, v, got, ok, want[key]))
		}
		values.Set(i, v)
		seen.Put(key, 1)
	})
	all := values.Gather()
	for i := len(all) - 1; i >= 0; i -= 1 + len(all)/5 {
		key, v := table.Entry(i)
		if got, ok := table.Get(key); !ok || got != v || v != all[i] {
			return fmt.Errorf("entry %d is %v: %d, Get gives %d and %v, its thread had %d", i, key, v, got, ok, all[i])
		}
	}
	if n := seen.Len(); n != len(want) {
		return fmt.Errorf("the threads had %d keys, want %d", n, len(want))
	}
	return nil
}

func TestTableAsItGrows(t *testing.T) {
	onRanks(t, func(w *par.World, deal func(int) par.Domain) error {
		table, want := par.NewTable[string](w, plus), map[string]int{}
		key := func(i int) string { return strings.Repeat("k", i%19) + strconv.Itoa(i)[min(i%19, 1):] }
		for _, n := range []int{0, 1, 30, 2000, -1, 3} {
			if n < 0 {
				par.For(deal(9), func(int) { table.Put("pending", 1) })
				table.Clear()
				clear(want)
			}
			par.For(deal(max(n, 0)), func(i int) { table.Put(key(i*n%1500), i) })
			for i := range n {
				want[key(i*n%1500)] += i
			}
			if err := holds(w, table, want); err != nil {
				return err
			}
		}
		if v, ok := table.Get("absent"); v != 0 || ok {
			return fmt.Errorf("an absent key gives %d and %v", v, ok)
		}
		return nil
	})
}

func TestGetSeesTheStartOfTheBlock(t *testing.T) {
	type key struct {
		small uint8
		_     int16
		x     float64
	}
	onRanks(t, func(w *par.World, deal func(int) par.Domain) error {
		table, d := par.NewTable[key](w, plus), deal(20)
		for step := range 3 {
			par.For(d, func(i int) {
				table.Put(key{small: uint8(i), x: math.Copysign(0, float64(step-1))}, i)
				w.Sync()
				if v, ok := table.Get(key{small: uint8(19 - i)}); v != step*(19-i) || ok != (step > 0) {
					w.Fail(fmt.Errorf("step %d: got %d and %v", step, v, ok))
				}
			})
		}
		if k, _ := table.Entry(0); table.Len() != 20 || math.Signbit(k.x) {
			return fmt.Errorf("%d entries, the first with the key %v", table.Len(), k)
		}
		return nil
	})
}

// Programs and checkpoints see this order, so it must never change. It was worked out from docs/reference/rules.md.
func TestOrderOfEntries(t *testing.T) {
	texts := strings.Split(",sea,giraffe,deer,a,eagle,hedgehog,a key of three words,be,falcon,jellyfish", ",")
	numbers := []int{6, 4, 0, 2, 1, 5, 3, -1, -2, -3}
	onRanks(t, func(w *par.World, deal func(int) par.Domain) error {
		byText, byNumber := par.NewTable[string](w, plus), par.NewTable[int](w, plus)
		par.For(deal(50), func(i int) {
			byText.Put(texts[i*7%len(texts)], 1)
			byNumber.Put(i%10-3, 1)
		})
		if a, b := keysOf(byText), keysOf(byNumber); !slices.Equal(a, texts) || !slices.Equal(b, numbers) {
			return fmt.Errorf("got %q and %v", a, b)
		}
		return nil
	})
}

func TestKeysWithOneHash(t *testing.T) {
	// The second word undoes what the first does to the hash.
	colliding := func(i int) [2]uint64 {
		golden := uint64(0x9e3779b97f4a7c15)
		h := (16*golden ^ uint64(i)) + golden
		h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
		h = (h ^ h>>27) * 0x94d049bb133111eb
		return [2]uint64{uint64(i), h ^ h>>31}
	}
	want, order := map[[2]uint64]int{}, [][2]uint64(nil)
	for i := range 30 {
		want[colliding(i)], order = 2, append(order, colliding(i))
	}
	onRanks(t, func(w *par.World, deal func(int) par.Domain) error {
		table := par.NewTable[[2]uint64](w, plus)
		par.For(deal(60), func(i int) { table.Put(colliding(i*7%30), 1) })
		if got := keysOf(table); !slices.Equal(got, order) {
			return fmt.Errorf("the keys are %v, and not in the order of their bytes", got)
		}
		return holds(w, table, want)
	})
}

// All ranks put the same keys, so the buckets are made for too many, and made again just before they are read.
func TestGetWaitsForNewBuckets(t *testing.T) {
	const n = 1000
	onRanks(t, func(w *par.World, _ func(int) par.Domain) error {
		table, d := par.NewTable[int](w, plus), par.Block(w, 20*w.Size())
		par.For(d, func(i int) {
			for k := i % 20; k < n; k += 20 {
				table.Put(k, 1)
			}
		})
		par.For(d, func(i int) {
			if v, _ := table.Get(i); v != w.Size() {
				w.Fail(fmt.Errorf("key %d has %d", i, v))
			}
		})
		return nil
	})
}

func TestLargeTable(t *testing.T) {
	n := 60000
	if os.Getenv("COMMOPT_TEST_LONG") != "" {
		n = 5000000
	}
	sent(t, 2, func(w *par.World) {
		table, sum := par.NewTable[int](w, plus), par.NewSum[int](w)
		par.For(par.Block(w, 2*n), func(i int) { table.Put(i%n, i) })
		par.ForEntries(table, func(_, key, _ int) {
			if v, _ := table.Get(key); v == 2*key+n {
				sum.Put(1)
			}
		})
		if entries, right := table.Len(), sum.Take(); entries != n || right != n {
			t.Errorf("%d entries, of which %d are right; want %d", entries, right, n)
		}
	})
}

func TestLongestKeysAndEmptyValues(t *testing.T) {
	long := strings.Repeat("x", 65535)
	onRanks(t, func(w *par.World, deal func(int) par.Domain) error {
		set := par.NewTable[string](w, func(a, _ struct{}) struct{} { return a })
		par.For(deal(12), func(i int) {
			set.Put(long[i%6:], struct{}{})
			set.Put("", struct{}{})
		})
		_, longest := set.Get(long)
		if _, empty := set.Get(""); !longest || !empty || set.Len() != 7 {
			return fmt.Errorf("got %v, %v and %d entries", longest, empty, set.Len())
		}
		return nil
	})
}

func TestPutsAreCombinedAtTheSender(t *testing.T) {
	stats := sent(t, 4, func(w *par.World) {
		table := par.NewTable[int](w, plus)
		par.For(par.Block(w, 40000), func(i int) { table.Put(i%100, 1) })
		table.Len()
	})
	// Each key goes from three ranks to its owner, in 24 bytes.
	if stats.Bytes > 100*3*24+3000 || stats.Messages > 48 {
		t.Errorf("%d messages, %d bytes", stats.Messages, stats.Bytes)
	}
}

// allocated returns the bytes that a one-rank job takes from the heap in f.
func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestPutAndForEntriesAllocateNothingForAKey(t *testing.T) {
	const n = 50000
	sent(t, 1, func(w *par.World) {
		table, word := par.NewTable[string](w, plus), []byte("word")
		par.For(par.Block(w, 1), func(int) {
			if allocations := testing.AllocsPerRun(100, func() { table.Put(string(word), 1) }); allocations > 0 {
				t.Errorf("Put makes %v allocations", allocations)
			}
		})
		par.For(par.Block(w, n), func(i int) { table.Put(strconv.Itoa(i), 1) })
		table.Len()
		if bytes := allocated(func() { par.ForEntries(table, func(int, string, int) {}) }); bytes > n {
			t.Errorf("ForEntries allocates %d bytes", bytes)
		}
	})
}

func TestSmallRoundsSendLittle(t *testing.T) {
	const rounds = 20
	bytes := func(rounds int) int64 {
		return sent(t, 3, func(w *par.World) {
			table := par.NewTable[int](w, plus)
			par.For(par.Block(w, 30000), func(i int) { table.Put(i, 1) })
			for round := range rounds + 1 {
				par.For(par.Block(w, 3), func(i int) { table.Put(-3*round-i, 1) })
				table.Entry(round)
			}
		}).Bytes
	}
	if each := (bytes(rounds) - bytes(0)) / rounds; each > 2000 {
		t.Errorf("a round of three Puts sends %d bytes", each)
	}
}

func TestDroppedTablesAreCollected(t *testing.T) {
	live := func() int64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return int64(m.HeapAlloc)
	}
	const tables, n = 8, 8000
	sent(t, 3, func(w *par.World) {
		kept, before := par.NewTable[int](w, plus), int64(0)
		for k := range tables + 1 {
			table := par.NewTable[int](w, plus)
			par.For(par.Block(w, n), func(i int) { table.Put(i, 1) })
			par.For(par.Block(w, n), func(i int) { table.Put(-i, 1); kept.Put(0, 1) })
			if k%3 == w.Rank() {
				runtime.GC() // while other ranks may still use the table, or be about to exchange its entries
			}
			if k == 0 && w.Rank() == 0 {
				before = live()
			}
		}
		if v, _ := kept.Get(0); v != (tables+1)*n {
			t.Errorf("the table that was kept has counted %d", v)
		}
		if w.Barrier(); w.Rank() == 0 {
			live() // buffers last for two collections
			if grown := live() - before; grown > 2*n*24 {
				t.Errorf("the heap has grown by %d bytes", grown)
			}
		}
		w.Barrier()
	})
}

func TestMisuseOfTables(t *testing.T) {
	inBlock := func(call func(*par.Table[string, int])) func(*par.World) {
		return func(w *par.World) {
			table := par.NewTable[string](w, plus)
			par.For(par.Block(w, 5), func(int) { call(table) })
		}
	}
	for want, body := range map[string]func(*par.World){
		"Table.Put takes a key of at most 65535 bytes, not 65536": inBlock(func(t *par.Table[string, int]) { t.Put(strings.Repeat("x", 1<<16), 1) }),

		"Table.Len is collective":           inBlock(func(t *par.Table[string, int]) { t.Len() }),
		"Table.Entry is collective":         inBlock(func(t *par.Table[string, int]) { t.Entry(0) }),
		"Table.Clear is collective":         inBlock(func(t *par.Table[string, int]) { t.Clear() }),
		"ForEntries is collective":          inBlock(func(t *par.Table[string, int]) { par.ForEntries(t, func(int, string, int) {}) }),
		"Table.Put must be called inside":   func(w *par.World) { par.NewTable[int](w, plus).Put(1, 1) },
		"Table.Entry: index 0 out of range": func(w *par.World) { par.NewTable[int](w, plus).Entry(0) },
		"Table.Get cannot take a key with":  func(w *par.World) { par.NewTable[float64](w, plus).Get(math.NaN()) },
		"NewTable cannot take the key type": func(w *par.World) { par.NewTable[[2]string](w, plus) },
		"NewTable cannot take the value":    func(w *par.World) { par.NewTable[int](w, func(a, b string) string { return cmp.Or(a, b) }) },
		"NewTable needs a merge function":   func(w *par.World) { par.NewTable[int, int](w, nil) },
		"ranks disagree":                    func(w *par.World) { par.NewTable[int](w, plus).Get(w.Rank()) },
	} {
		fails(t, body, want, "table_test.go:")
	}
}

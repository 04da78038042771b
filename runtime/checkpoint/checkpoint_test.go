package checkpoint

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/par"
)

// A particle has padding, a blank field, and a bool.
type particle struct {
	Alive bool
	X     [2]float32
	_     int16
	id    int
	Pairs [2]struct {
		Kind  uint8
		Field complex128
	}
}

func newParticle(i int) (p particle) {
	p.Alive, p.X, p.id = i%2 == 1, [2]float32{float32(i), -0.5}, -i
	p.Pairs[1].Kind, p.Pairs[1].Field = uint8(i), complex(float64(i), 2)
	return p
}

// A state has an item of every kind.
type state struct {
	line    *par.Array[particle]
	plane   *par.Array2[float64]
	box     *par.Array3[int16]
	rows    *par.Lists[int32]
	marks   *par.Lists[struct{}]
	step    int
	history []float64
	title   string
}

// A dealing makes domains of one and two dimensions.
type dealing struct {
	line  func(w *par.World, n int) par.Domain
	plane func(w *par.World, n0, n1 int) par.Domain2
}

var dealings = map[string]dealing{
	"block":        {par.Block, par.Block2},
	"cyclic":       {par.Cyclic, product(par.Cyclic, par.Cyclic)},
	"block-cyclic": {inPairs, product(inPairs, inPairs)},
	"by owner":     {scattered, par.Block2},
	"cuts":         {uneven, product(uneven, uneven)},
	"whole rows":   {uneven, product(uneven, func(w *par.World, n int) par.Domain { return par.Cuts(w, n) })},
}

func inPairs(w *par.World, n int) par.Domain { return par.BlockCyclic(w, n, 2) }
func uneven(w *par.World, n int) par.Domain  { return par.Cuts(w, n, n/7, n/7, n*2/3) }

// scattered gives each index to a rank at random.
func scattered(w *par.World, n int) par.Domain {
	owners := par.NewArray[int](par.Block(w, n))
	par.For(owners.Domain(), func(i int) { owners.Set(i, par.Random(1).IntN(i, w.Size())) })
	return par.ByOwner(owners)
}

func product(rows, columns func(*par.World, int) par.Domain) func(*par.World, int, int) par.Domain2 {
	return func(w *par.World, n0, n1 int) par.Domain2 { return par.Product(rows(w, n0), columns(w, n1)) }
}

func newState(w *par.World, deal dealing, n int) *state {
	d := deal.line(w, n)
	return &state{
		line: par.NewArray[particle](d), plane: par.NewArray2[float64](deal.plane(w, n, 3)),
		box: par.NewArray3[int16](par.Block3(w, 3, n, 4)), rows: par.NewLists[int32](d), marks: par.NewLists[struct{}](d),
	}
}

func (s *state) fill(seed int) *state {
	par.For(s.line.Domain(), func(i int) {
		s.line.Set(i, newParticle(i+seed))
		for k := range (i + seed) * 7 % 5 {
			s.rows.Append(i, int32(100*i+k))
			s.marks.Append(i, struct{}{})
		}
	})
	par.For2(s.plane.Domain(), func(i, j int) { s.plane.Set(i, j, float64(i*seed)+float64(j)/4) })
	par.For3(s.box.Domain(), func(i, j, k int) { s.box.Set(i, j, k, int16(seed-100*j+10*i+k)) })
	s.step, s.history, s.title = seed, []float64{math.Inf(-1), float64(seed)}, fmt.Sprint("run № ", seed)
	return s
}

func (s *state) items() []Item {
	return []Item{
		Value("step", &s.step), Array("line", &s.line), Array2("plane", &s.plane), Array3("box", &s.box),
		Lists("rows", &s.rows), Lists("marks", &s.marks), Value("history", &s.history), Value("title", &s.title),
	}
}

func (s *state) String() string {
	text := fmt.Sprint(s.line.Gather(), s.plane.Gather(), s.box.Gather(), s.step, s.history, s.title)
	for i := range s.rows.Len() {
		text += fmt.Sprint(s.rows.Row(i), len(s.marks.Row(i)))
	}
	return text
}

func run(t testing.TB, ranks int, body func(w *par.World) error, options ...par.Option) {
	t.Helper()
	if err := par.Run(ranks, body, options...); err != nil {
		t.Fatal(err)
	}
}

func contents(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func restores(w *par.World, path string, deal dealing, n, seed int) error {
	got := newState(w, deal, n).fill(seed + 1)
	if err := Restore(w, path, got.items()...); err != nil {
		return err
	}
	if got, want := got.String(), newState(w, deal, n).fill(seed).String(); got != want {
		return fmt.Errorf("restored\n%s\nwant\n%s", got, want)
	}
	return nil
}

// Since all write the same bytes, and all read those, any restores what any other saved.
func TestAnyRanksAndLayout(t *testing.T) {
	defer func(n int) { windowElements = n }(windowElements)
	for _, size := range []struct{ n, window int }{{0, 5}, {1, 5}, {2, 1}, {23, 5}, {23, 29}, {23, 1000}} {
		windowElements = size.window
		var first []byte
		for name, deal := range dealings {
			for _, ranks := range []int{1, 3, 4, 8} {
				path := filepath.Join(t.TempDir(), "state")
				err := par.Run(ranks, func(w *par.World) error {
					return errors.Join(Save(w, path, newState(w, deal, size.n).fill(3).items()...), restores(w, path, deal, size.n, 3))
				}, comm.WithSyncSends())
				if err != nil {
					t.Fatalf("%+v, %s on %d ranks: %v", size, name, ranks, err)
				}
				if first == nil {
					first = contents(t, path)
				} else if !bytes.Equal(first, contents(t, path)) {
					t.Errorf("%+v, %s on %d ranks: the file differs", size, name, ranks)
				}
			}
		}
	}
}

var create = flag.Bool("create", false, "write the file of the current version, if it is missing")

// The stored files are as their releases wrote them, and must never be written again.
func TestStoredFiles(t *testing.T) {
	current, fresh := fmt.Sprintf("testdata/version%d.ckpt", version), filepath.Join(t.TempDir(), "fresh")
	if _, err := os.Stat(current); err != nil && *create {
		fresh = current
	}
	run(t, 4, func(w *par.World) error { return Save(w, fresh, newState(w, dealings["block"], 5).fill(3).items()...) })
	if !bytes.Equal(contents(t, fresh), contents(t, current)) {
		t.Errorf("Save no longer writes %s; a new format needs a new version", current)
	}
	for v := 1; v <= version; v++ {
		run(t, 3, func(w *par.World) error {
			return restores(w, fmt.Sprintf("testdata/version%d.ckpt", v), dealings["cyclic"], 5, 3)
		})
	}
}

// A rank's copies of remote elements must not outlive a Restore.
func TestBlocksSeeWhatWasRestored(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state")
	for _, mode := range []par.Mode{par.Batched, par.Naive} {
		run(t, 3, func(w *par.World) error {
			const n = 12
			s, sum := newState(w, dealings["block"], n).fill(1), par.NewSum[int](w)
			total := func() int {
				par.For(s.line.Domain(), func(i int) { sum.Put(s.line.Get(n-1-i).id + len(s.rows.Row(n-1-i)) + 100*s.marks.RowLen(n-1-i)) })
				return sum.Take()
			}
			saved := total()
			if err := Save(w, path, s.items()...); err != nil {
				return err
			}
			s.fill(2)
			changed := total()
			if err := Restore(w, path, s.items()...); err != nil {
				return err
			}
			if restored := total(); restored != saved || changed == saved {
				return fmt.Errorf("saved %d, changed to %d, restored %d", saved, changed, restored)
			}
			// Restored rows are neighbours in memory.
			next := s.rows.Row(1)
			if s.rows.Append(0, -1); !reflect.DeepEqual(next, s.rows.Row(1)) {
				return errors.New("appending to one row changed the next")
			}
			return nil
		}, par.WithMode(mode), comm.WithJitter(7))
	}
}

func TestSomeItemsUnderOtherTypeNames(t *testing.T) {
	type count int64
	run(t, 2, func(w *par.World) error {
		var step count
		if err := Restore(w, "testdata/version1.ckpt", Value("step", &step)); err != nil || step != 3 {
			return fmt.Errorf("step %d, error %v", step, err)
		}
		return nil
	})
}

func TestFloatsKeepTheirBits(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state")
	bits := []uint64{1 << 63, 1, 0x7ff0000000000001, 0xfff8000000000abc}
	run(t, 3, func(w *par.World) error {
		from, to := par.NewArray[float64](par.Cyclic(w, len(bits))), par.NewArray[float64](par.Block(w, len(bits)))
		par.For(from.Domain(), func(i int) { from.Set(i, math.Float64frombits(bits[i])) })
		err := errors.Join(Save(w, path, Array("x", &from)), Restore(w, path, Array("x", &to)))
		for i, x := range to.Gather() {
			if math.Float64bits(x) != bits[i] {
				t.Errorf("%#x became %#x", bits[i], math.Float64bits(x))
			}
		}
		return err
	})
}

func TestOnlyScatteredSharesTravel(t *testing.T) {
	const n = 1 << 19 // several windows
	sent := func(deal func(*par.World, int) par.Domain) int {
		path := filepath.Join(t.TempDir(), "state")
		var stats comm.Stats
		run(t, 2, func(w *par.World) error {
			item := Array("a", new(par.NewArray[float64](deal(w, n))))
			return errors.Join(Save(w, path, item), Restore(w, path, item))
		}, comm.WithStats(&stats))
		return int(stats.Bytes)
	}
	if block, cyclic := sent(par.Block), sent(par.Cyclic); block > 4000 || cyclic > 8*n+4000 {
		t.Errorf("block sent %d bytes, and cyclic %d", block, cyclic)
	}
}

// Cleared lists remember that their rows are empty.
func TestForEachSeesRestoredRows(t *testing.T) {
	run(t, 2, func(w *par.World) error {
		rows, count := par.NewLists[int32](par.Block(w, 5)), par.NewSum[int](w)
		rows.Clear()
		err := Restore(w, stored, Lists("rows", &rows))
		par.ForEach(rows, func(int, int32) { count.Put(1) })
		if n := count.Take(); n != 10 {
			t.Errorf("%d elements, want 10", n)
		}
		return err
	})
}

// Saves fall on odd steps, when each variable holds what the other began with.
func TestItemsFollowSwappedVariables(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state")
	for _, wantStart := range []int{0, 5} {
		run(t, 2, func(w *par.World) error {
			now, next := newState(w, dealings["block"], 4), newState(w, dealings["block"], 4)
			items := now.items()
			if err := Restore(w, path, items...); err != nil && !errors.Is(err, fs.ErrNotExist) || now.step != wantStart {
				return fmt.Errorf("step %d, error %v", now.step, err)
			}
			if want := newState(w, dealings["block"], 4).fill(5).String(); wantStart > 0 && now.String() != want {
				return fmt.Errorf("restored\n%s\nwant\n%s", now, want)
			}
			for now.step < 8 {
				next.rows.Clear()
				next.marks.Clear()
				next.fill(now.step + 1)
				if *now, *next = *next, *now; now.step == 5 {
					if err := Save(w, path, items...); err != nil {
						return err
					}
				}
			}
			return nil
		})
	}
}

func TestItemMayComeBeforeItsArray(t *testing.T) {
	run(t, 2, func(w *par.World) error {
		var rows *par.Lists[int32]
		item := Lists("rows", &rows)
		rows = par.NewLists[int32](par.Block(w, 5))
		if err := Restore(w, stored, item); err != nil || fmt.Sprint(rows.Row(1)) != "[100 101 102]" {
			return fmt.Errorf("row 1 is %v, error %v", rows.Row(1), err)
		}
		return nil
	})
}

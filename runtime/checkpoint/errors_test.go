package checkpoint

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/commopt/commopt/runtime/par"
)

const stored = "testdata/version1.ckpt"

func write(t testing.TB, data []byte) string {
	path := filepath.Join(t.TempDir(), "state")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// fails checks that every rank gets one error, on any number of ranks, and that the state stays as it was.
func fails(t *testing.T, cause error, text string, call func(w *par.World, s *state) error) {
	t.Helper()
	var all []error
	for _, ranks := range []int{2, 3} {
		errs := make([]error, ranks)
		run(t, ranks, func(w *par.World) error {
			s := newState(w, dealings["cyclic"], 5).fill(9)
			before := s.String()
			if errs[w.Rank()] = call(w, s); s.String() != before {
				return fmt.Errorf("the state changed, with the error %v", errs[w.Rank()])
			}
			return nil
		})
		all = append(all, errs...)
	}
	for _, err := range all {
		if err == nil || cause != nil && !errors.Is(err, cause) || !strings.Contains(err.Error(), text) || err.Error() != all[0].Error() {
			t.Fatalf("got %q, want %v with %q on all ranks", all, cause, text)
		}
	}
}

func restoring(path string) func(*par.World, *state) error {
	return func(w *par.World, s *state) error { return Restore(w, path, s.items()...) }
}

func TestEveryByteIsChecked(t *testing.T) {
	whole := contents(t, stored)
	path := write(t, nil)
	run(t, 2, func(w *par.World) error {
		s := newState(w, dealings["cyclic"], 5).fill(9)
		before := s.String()
		for at := range whole {
			flipped := slices.Clone(whole)
			flipped[at] ^= 1 << (at % 8)
			for _, data := range [][]byte{flipped, whole[:at]} {
				if w.Rank() == 0 {
					if err := overwrite(path, data); err != nil {
						return err
					}
				}
				if err := Restore(w, path, s.items()...); !errors.Is(err, ErrDamaged) {
					return fmt.Errorf("byte %d of %d: %v", at, len(data), err)
				}
			}
		}
		if s.String() != before {
			return errors.New("the state changed")
		}
		return nil
	})
}

// overwrite is quicker than os.WriteFile, since some file systems flush a file that was emptied.
func overwrite(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Truncate(int64(len(data))), file.Close())
}

func resealed(data []byte) []byte {
	binary.LittleEndian.PutUint32(data[preambleSize-4:], crc32.ChecksumIEEE(data[:preambleSize-4]))
	return data
}

func storedTable(t testing.TB) (data []byte, items table) {
	data = contents(t, stored)
	items, _, err := readTable(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	return data, items
}

// forged returns the stored file with one item changed, and checksums to match.
func forged(t testing.TB, name string, change func(e *entry, section []byte)) string {
	data, items := storedTable(t)
	end := items[len(items)-1].Offset + items[len(items)-1].Bytes
	e := &items[slices.IndexFunc(items, func(e entry) bool { return e.Name == name })]
	change(e, data[e.Offset:][:e.Bytes])
	if e.Offset >= 0 && e.Bytes >= 0 && e.Bytes <= end-e.Offset {
		e.CRC = crc32.ChecksumIEEE(data[e.Offset:][:e.Bytes])
	}
	path := write(t, data[:end])
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(writeTable(file, items, end), file.Close()); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestBadFiles(t *testing.T) {
	whole, items := storedTable(t)
	with := func(at int64, b byte) []byte {
		data := slices.Clone(whole)
		data[at] = b
		return data
	}
	lengths := func(n ...uint64) func(*entry, []byte) {
		return func(_ *entry, section []byte) { copy(section, memoryOf(n)) }
	}
	for _, c := range []struct {
		path  string
		cause error
		text  string
	}{
		{filepath.Join(t.TempDir(), "none"), fs.ErrNotExist, "none: "},
		{t.TempDir(), nil, "not a regular file"},
		{"", nil, "the path is empty"},
		{write(t, nil), ErrDamaged, "it is empty"},
		{write(t, []byte("1 2 3\n")), ErrDamaged, "it is not a checkpoint"},
		{write(t, []byte("\x1f\x8b\x08")), ErrDamaged, "gunzip"},
		{write(t, bytes.ReplaceAll(whole, []byte("\n"), []byte("\r\n"))), ErrDamaged, "as if it were text"},
		{write(t, append([]byte("\ufeff"), whole...)), ErrDamaged, "as if it were text"},
		{write(t, []byte("\xfe\xff\x00\x89\x00c\x00o\x00m\x00m\x00o\x00p\x00t")), ErrDamaged, "as if it were text"},
		{write(t, whole[:100]), ErrDamaged, fmt.Sprint("it has 100 bytes, but was saved with ", len(whole))},
		{write(t, append(slices.Clone(whole), '\n')), ErrDamaged, "but was saved with"},
		{write(t, with(items[4].Offset+50, 0xff)), ErrDamaged, `item "rows" fails its checksum`},
		{write(t, with(12, 2)), ErrDamaged, "fail their checksum"},
		{write(t, resealed(with(12, 2))), ErrVersion, "it has format 2, and this program reads up to 1"},
		{write(t, resealed(with(27, 0xff))), ErrDamaged, "make no sense"},
		{forged(t, "rows", lengths(1<<60)), ErrDamaged, `item "rows" cannot be 5 lists of int32`},
		{forged(t, "rows", lengths(math.MaxUint64, 5)), ErrDamaged, "cannot be"},
		{forged(t, "marks", lengths(1<<62, 1<<62, 1<<62, 1<<62)), ErrDamaged, "cannot be"},
		{forged(t, "history", func(e *entry, _ []byte) { e.Shape = []int{1<<61 + 2} }), ErrDamaged, "cannot be"},
		{forged(t, "history", func(e *entry, _ []byte) { e.Shape = nil }), ErrDamaged, "cannot be"},
		{forged(t, "title", func(e *entry, _ []byte) { e.Bytes = math.MaxInt64 }), ErrDamaged, "out of place"},
		{forged(t, "title", func(e *entry, _ []byte) { e.Name = "step" }), ErrDamaged, "two items"},
		{forged(t, "step", func(e *entry, _ []byte) { e.Type = "\x1b[2J" }), ErrMismatch, `\x1b[2J`},
	} {
		fails(t, c.cause, c.text, restoring(c.path))
	}
}

func TestMismatches(t *testing.T) {
	for text, item := range map[string]func(w *par.World) Item{
		`no item "Step" among its 8 ("step", "line", `: func(*par.World) Item { return Value("Step", new(int)) },
		`item "plane" is an array of 5x3 float64 in the file, but an array of 3x5 float64 in the program`: func(w *par.World) Item {
			return Array2("plane", new(par.NewArray2[float64](par.Block2(w, 3, 5))))
		},
		"but an array of 15 float64": func(w *par.World) Item { return Array("plane", new(par.NewArray[float64](par.Block(w, 15)))) },
		"5 lists of int32 in the file, but 5 lists of uint32": func(w *par.World) Item {
			return Lists("rows", new(par.NewLists[uint32](par.Block(w, 5))))
		},
		"is a string in the file, but a slice of uint8": func(*par.World) Item { return Value("title", new([]byte)) },
	} {
		fails(t, ErrMismatch, text, func(w *par.World, s *state) error { return Restore(w, stored, Array3("box", &s.box), item(w)) })
	}
}

func TestFailedSavesLeaveThePreviousFile(t *testing.T) {
	whole := contents(t, stored)
	path := write(t, whole)
	for text, item := range map[string]func(w *par.World) Item{
		`item "r" differs between ranks`:                       func(w *par.World) Item { return Value("r", new(w.Rank())) },
		"the ranks disagree":                                   func(w *par.World) Item { return Value(fmt.Sprint(w.Rank()), new(int)) },
		`two items are named "step"`:                           func(*par.World) Item { return Value("step", new(int)) },
		"item 9 of 9 needs a name":                             func(*par.World) Item { return Item{} },
		`item "a": its variable is nil; make the array before`: func(*par.World) Item { return Array2("a", new(*par.Array2[float64])) },
		`item "l": its variable is nil; make the lists before`: func(*par.World) Item { return Lists("l", new(new(par.Lists[int32]))) },
		`item "a": the address of its variable is nil`:         func(*par.World) Item { return Array[float64]("a", nil) },
		`item "v": the address of its variable is nil`:         func(*par.World) Item { return Value[int]("v", nil) },
		"a string refers to memory":                            func(*par.World) Item { return Value("v", new([]struct{ Name string })) },
		"only blank fields":                                    func(*par.World) Item { return Value("v", new(struct{ _ int })) },
	} {
		fails(t, nil, text, func(w *par.World, s *state) error { return Save(w, path, append(s.items(), item(w))...) })
	}
	fails(t, fs.ErrNotExist, "its folder does not exist", func(w *par.World, _ *state) error { return Save(w, filepath.Join(t.Name(), "state")) })
	fails(t, nil, "not a regular file", func(w *par.World, _ *state) error { return Save(w, filepath.Dir(path)) })
	fails(t, nil, "no room", func(w *par.World, s *state) error {
		return Save(w, path, append([]Item{{"fault", func() (target, error) { return target{content: fault{}}, nil }}}, s.items()...)...)
	})
	if files, _ := os.ReadDir(filepath.Dir(path)); len(files) != 1 || !bytes.Equal(contents(t, path), whole) {
		t.Errorf("the file changed, or there are others: %v", files)
	}
}

// A fault makes a write of rank 1 fail, as a full disk would.
type fault struct{ content }

func (fault) save(t *team, s *section) error {
	if t.Rank() == 1 {
		s.err = errors.New("no room")
	}
	return nil
}

func TestSaveKeepsLinkAndModeAndRemovesOnlyItsDrafts(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs links and modes")
	}
	path := write(t, nil)
	link, draft, other := path+"-link", path+".0123456789abcdef.partial", path+".2.0123456789abcdef.partial"
	if err := errors.Join(os.Symlink(path, link), os.WriteFile(draft, nil, 0o666), os.WriteFile(other, nil, 0o666)); err != nil {
		t.Fatal(err)
	}
	run(t, 2, func(w *par.World) error { return errors.Join(Save(w, link), Restore(w, path)) })
	if files, _ := filepath.Glob(path + "*"); !slices.Equal(files, []string{path, link, other}) {
		t.Errorf("the folder has %v", files)
	}
	if info, err := os.Stat(path); err != nil || info.Mode() != 0o600 {
		t.Errorf("%v, %v", info, err)
	}
}

func TestNotInABlock(t *testing.T) {
	err := par.Run(2, func(w *par.World) error {
		par.For(par.Block(w, 2), func(int) { _ = Restore(w, stored) })
		return nil
	})
	if err == nil || !strings.Contains(err.Error(), "checkpoint.Restore is collective") {
		t.Error(err)
	}
}

// The checksums are made to match, since they would hide everything behind them.
func FuzzRestore(f *testing.F) {
	_, items := storedTable(f)
	for k, e := range items {
		f.Add(uint8(k), e.Bytes, 2, []byte{1})
	}
	f.Fuzz(func(t *testing.T, k uint8, size int64, length int, start []byte) {
		path := forged(t, items[int(k)%len(items)].Name, func(e *entry, section []byte) {
			if e.Bytes = size; e.Kind == sliceKind || e.Kind == stringKind {
				e.Shape = []int{length}
			}
			copy(section, start)
		})
		run(t, 2, func(w *par.World) error {
			s := newState(w, dealings["cyclic"], 5)
			if err := Restore(w, path, s.items()...); err != nil && (!errors.Is(err, ErrDamaged) || s.step != 0) {
				return err
			}
			return nil
		})
	})
}

// FuzzTable restores from any table of items, under a checksum that matches.
func FuzzTable(f *testing.F) {
	data, items := storedTable(f)
	end := items[len(items)-1].Offset + items[len(items)-1].Bytes
	f.Add(data[end:])
	path := write(f, nil)
	f.Fuzz(func(t *testing.T, table []byte) {
		file := slices.Concat(data[:end], table)
		binary.LittleEndian.PutUint32(file[24:], uint32(len(table)))
		binary.LittleEndian.PutUint32(file[28:], crc32.ChecksumIEEE(table))
		if _, _, err := readTable(bytes.NewReader(resealed(file)), int64(len(file))); errors.Is(err, ErrDamaged) {
			return
		}
		if err := overwrite(path, file); err != nil {
			t.Fatal(err)
		}
		run(t, 2, func(w *par.World) error {
			s := newState(w, dealings["cuts"], 5)
			if err := Restore(w, path, s.items()...); err != nil && (!errors.Is(err, ErrDamaged) && !errors.Is(err, ErrMismatch) || s.step != 0) {
				return err
			}
			return nil
		})
	})
}

func TestAnErrorOfAllRanksNamesNone(t *testing.T) {
	err := par.Run(3, func(w *par.World) error { return Restore(w, "absent") })
	if !errors.Is(err, fs.ErrNotExist) || strings.Contains(err.Error(), "rank") {
		t.Error(err)
	}
}

func TestOneArrayCannotTakeTwoItems(t *testing.T) {
	path := write(t, nil)
	run(t, 2, func(w *par.World) error {
		a, b := newState(w, dealings["block"], 5).fill(1), newState(w, dealings["block"], 5).fill(2)
		return errors.Join(
			Save(w, path, Array("now", &a.line), Array("same", &a.line), Array("best", &b.line)),
			Restore(w, path, Array("now", &b.line), Array("same", &b.line)))
	})
	fails(t, ErrMismatch, `items "now" and "best" differ in the file, but their variables hold the same array`, func(w *par.World, s *state) error {
		best := s.line
		return Restore(w, path, Array("now", &s.line), Array("best", &best))
	})
}

// A program would take fs.ErrNotExist for a first run, and start again from nothing.
func TestAFileThatOnlySomeRanksFind(t *testing.T) {
	fails(t, nil, "only some ranks find the file", func(w *par.World, _ *state) error {
		file, _, err := newTeam(w, "Restore", stored).open(stored + strings.Repeat("?", w.Rank()))
		if file.Close(); errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
}

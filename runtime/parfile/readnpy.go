package parfile

import (
	"cmp"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile/internal/npy"
)

// ReadNPY reads a .npy file of one dimension, and spreads it by a layout such as
// par.Block. The file's numbers may be of another type than T, if each of them fits.
//
// If T is an array, such as [3]float64, the file has its axes too, as the last ones. If T is a
// struct, the file holds records, and each field is filled from the one of its name, in any
// letter case. The tag `parfile:"name"` gives another name, and `parfile:"-"` leaves a field zero.
func ReadNPY[T any](w *par.World, path string, layout func(w *par.World, n int) par.Domain) (*par.Array[T], error) {
	return readNPY[T](w, "ReadNPY", path, 1, func(n []int) *par.Array[T] { return par.NewArray[T](layout(w, n[0])) })
}

// ReadNPY2 is [ReadNPY] in two dimensions, with a layout such as par.Block2.
func ReadNPY2[T any](w *par.World, path string, layout func(w *par.World, n0, n1 int) par.Domain2) (*par.Array2[T], error) {
	return readNPY[T](w, "ReadNPY2", path, 2, func(n []int) *par.Array2[T] { return par.NewArray2[T](layout(w, n[0], n[1])) })
}

// ReadNPY3 is [ReadNPY] in three dimensions, with a layout such as par.Block3.
func ReadNPY3[T any](w *par.World, path string, layout func(w *par.World, n0, n1, n2 int) par.Domain3) (*par.Array3[T], error) {
	return readNPY[T](w, "ReadNPY3", path, 3, func(n []int) *par.Array3[T] { return par.NewArray3[T](layout(w, n[0], n[1], n[2])) })
}

// An npyFile is a source whose data is an array's elements.
type npyFile struct {
	*source
	npy.Header
	convert npy.Conversion
	group   int // how many items in a row belong to one element, and so move as one

	// Of a stream.
	held  [][]byte // this rank's chunks that were read ahead
	dealt int64    // bytes, on rank 0
	ended bool
	err   error
}

// A target is an array that is yet to be made.
type target struct {
	element reflect.Type
	dims    int
	create  func(shape []int) share[byte]
}

func readNPY[T any, A array[T]](w *par.World, call, path string, dims int, create func(shape []int) *A) (*A, error) {
	return together(w, call, path, func(t *team) (a *A, err error) {
		err = readInto(t, call, target{reflect.TypeFor[T](), dims, func(shape []int) share[byte] {
			a = create(shape)
			return memoryOf(arrayShare[T](a))
		}})
		return a, err
	})
}

func readInto(t *team, call string, to target) error {
	item, trailing, err := npy.ElementOf(to.element)
	if err != nil {
		return err
	}
	var dictionary string
	s, _, err := open(t, func(s *source) (_ bool, err error) {
		dictionary, err = npy.ReadHeader(s.stream)
		return true, err
	})
	if err != nil {
		return err
	}
	defer s.close()
	f := &npyFile{source: s, group: npy.Len(trailing)}
	if f.Header, err = npy.Parse(t.textFrom(0, dictionary)); err != nil {
		return err
	}
	if err := cmp.Or(f.match(item), f.checkAxes(call, to, trailing)); err != nil {
		return err
	}
	owners := &mover{team: t, fortran: f.Fortran}
	if f.Fortran && f.group > 1 {
		owners.planes, f.group = planesOf(trailing), 1
	}
	if err := f.checkClaim(); err != nil {
		return err
	}
	into := to.create(f.Shape)
	if err := checkShape(into.Layout, f.Shape[:to.dims]...); err != nil {
		return err
	}
	into.fill(func(data []byte) {
		owners.layout, owners.width, owners.share = into.Layout, f.group*item.Size, data
		err = f.readElements(owners)
	})
	return err
}

func (f *npyFile) match(item npy.Item) (err error) {
	if f.convert, err = npy.Match(f.Item, item); err != nil {
		return err
	}
	for _, m := range f.convert.Moves {
		if m.From.Type.Class == 'c' && m.To.Type.Class != 'c' {
			return fmt.Errorf("%w%s, and do not fit in %s", ErrComplex, inField(m.From), m.To.Go)
		}
	}
	return nil
}

func inField(f npy.Field) string {
	if f.Name == "" {
		return ""
	}
	return fmt.Sprintf(" in the field %q", f.Name)
}

func (f *npyFile) checkAxes(call string, to target, trailing []int) error {
	switch {
	case len(f.Shape) == to.dims+len(trailing) && slices.Equal(f.Shape[to.dims:], trailing):
		return nil
	case trailing == nil:
		return fmt.Errorf("the array has %d dimensions, and %s reads %d", len(f.Shape), call, to.dims)
	}
	return fmt.Errorf("the array has the shape %s, and %s of %v reads %d dimensions that end in %s",
		npy.Tuple(f.Shape), call, to.element, to.dims+len(trailing), npy.Tuple(trailing))
}

// planesOf lists the places in a Go array of some shape, in Fortran's order.
func planesOf(shape []int) []int {
	planes, fortran := make([]int, npy.Len(shape)), npy.Header{Fortran: true, Shape: shape}
	for k := range planes {
		for axis, i := range fortran.Index(k) {
			planes[k] = planes[k]*shape[axis] + i
		}
	}
	return planes
}

// schedule deals out groups.
func (f *npyFile) schedule() schedule {
	return newSchedule(f.team, npy.Len(f.Shape)/f.group, f.group*max(f.convert.From, f.convert.To), !f.direct)
}

func (f *npyFile) groupBytes() int { return f.group * f.Item.Size }

func (f *npyFile) dataBytes() int64 { return int64(npy.Len(f.Shape) * f.Item.Size) }

func (f *npyFile) claim() string {
	return fmt.Sprintf("the shape %s of %v takes %d bytes", npy.Tuple(f.Shape), f.Item, f.dataBytes())
}

// checkClaim makes sure that the file can hold the array, before memory is spent on that.
func (f *npyFile) checkClaim() error {
	switch {
	case f.direct:
		return f.checkLength(f.bytes - f.start)
	case f.most == 0: // only its end tells how long a pipe is
		for !f.ended {
			f.held = append(f.held, slices.Clone(f.dealChunk()))
		}
		return f.checkEnd()
	case f.dataBytes() > f.most:
		return fmt.Errorf("%s, which cannot fit in a file of %d", f.claim(), f.bytes)
	}
	return nil
}

func (f *npyFile) checkLength(got int64) error {
	if got < f.dataBytes() {
		return fmt.Errorf("%s, but the file ends after %d", f.claim(), got)
	} else if got > f.dataBytes() {
		return fmt.Errorf("%s, but more follow", f.claim())
	}
	return nil
}

// checkEnd reads a stream to its end, and checks its length.
func (f *npyFile) checkEnd() error {
	for !f.ended {
		f.dealChunk()
	}
	return cmp.Or(f.agree(f.err), f.checkLength(broadcast(f.team, f.dealt)))
}

func (f *npyFile) dealChunk() []byte {
	chunk, more, err := f.deal(func(room []byte) ([]byte, error) {
		chunk := resized(room, int(min(int64(f.schedule().piece*f.groupBytes()), f.dataBytes()+1-f.dealt)))
		n, err := io.ReadFull(f.stream, chunk)
		if f.dealt += int64(n); f.dealt > f.dataBytes() || err == io.ErrUnexpectedEOF {
			err = io.EOF
		}
		return chunk[:n], err
	})
	f.ended, f.err = !more, err
	return chunk
}

// chunk returns this rank's n groups of a round. A stream that is cut short gives fewer.
func (f *npyFile) chunk(round, place, n int) ([]byte, error) {
	if !f.direct && f.held == nil {
		return f.dealChunk(), nil
	}
	f.meter.Show("reading", int64(round), int64(f.schedule().rounds()))
	if !f.direct {
		f.mine, f.held[round] = f.held[round], nil
		return f.mine, nil
	}
	f.mine = resized(f.mine, n*f.groupBytes())
	return f.mine, f.readAt(f.mine, f.start+int64(place*f.groupBytes()))
}

// readElements returns a fault of length, or else the one that is first in the file.
func (f *npyFile) readElements(into *mover) (fault error) {
	plan, faultAt := f.schedule(), 0
	values := make([]byte, into.width*min(plan.piece, plan.n))
	for round := 0; round < plan.rounds() && (!f.ended || f.held != nil); round++ {
		place, n := plan.mine(round)
		raw, err := f.chunk(round, place, n)
		at := place * f.group
		if err == nil && len(raw) >= n*f.groupBytes() {
			if m := f.convert.Apply(values, raw[:n*f.groupBytes()]); m != nil {
				at += m.Item
				err = fmt.Errorf("element %s is %v%s, which does not fit in %s", npy.Tuple(f.Index(at)), m.Value, inField(m.From), m.To.Go)
			}
		}
		if fault == nil {
			fault, faultAt = err, at
		}
		into.scatter(place, values[:n*into.width])
	}
	if fault = f.earliest(fault, faultAt); !f.direct {
		return cmp.Or(f.checkEnd(), fault)
	}
	return fault
}

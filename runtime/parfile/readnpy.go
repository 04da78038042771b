package parfile

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile/internal/npy"
)

// ReadNPY reads a .npy file of one dimension, and spreads it by a layout such as
// par.Block. The file's numbers may be of another type than T, if each of them fits.
func ReadNPY[T Element](w *par.World, path string, layout func(w *par.World, n int) par.Domain) (*par.Array[T], error) {
	return readNPY[T](w, "ReadNPY", path, 1, func(n [3]int) *par.Array[T] { return par.NewArray[T](layout(w, n[0])) })
}

// ReadNPY2 is [ReadNPY] in two dimensions, with a layout such as par.Block2.
func ReadNPY2[T Element](w *par.World, path string, layout func(w *par.World, n0, n1 int) par.Domain2) (*par.Array2[T], error) {
	return readNPY[T](w, "ReadNPY2", path, 2, func(n [3]int) *par.Array2[T] { return par.NewArray2[T](layout(w, n[0], n[1])) })
}

// ReadNPY3 is [ReadNPY] in three dimensions, with a layout such as par.Block3.
func ReadNPY3[T Element](w *par.World, path string, layout func(w *par.World, n0, n1, n2 int) par.Domain3) (*par.Array3[T], error) {
	return readNPY[T](w, "ReadNPY3", path, 3, func(n [3]int) *par.Array3[T] { return par.NewArray3[T](layout(w, n[0], n[1], n[2])) })
}

// An npyFile is a source whose data is an array's elements.
type npyFile struct {
	*source
	npy.Header

	// Of a stream.
	held  [][]byte // this rank's chunks that were read ahead
	dealt int64    // bytes, on rank 0
	ended bool
	err   error
}

// A target is an array that is yet to be made.
type target struct {
	npy.Type
	name   string // of the element type
	dims   int
	create func(shape [3]int) share[byte]
}

func readNPY[T Element, A array[T]](w *par.World, call, path string, dims int, create func(shape [3]int) *A) (*A, error) {
	return together(w, call, path, func(t *team) (a *A, err error) {
		err = readInto(t, call, target{npy.TypeOf[T](), fmt.Sprintf("%T", *new(T)), dims, func(shape [3]int) share[byte] {
			a = create(shape)
			return bytesOf(arrayShare[T](a))
		}})
		return a, err
	})
}

func readInto(t *team, call string, to target) error {
	s, header, err := open(t, func(s *source) (npy.Header, error) { return npy.ReadHeader(s.stream) })
	if err != nil {
		return err
	}
	defer s.close()
	f := &npyFile{source: s, Header: header}
	if f.Dims != to.dims {
		return fmt.Errorf("the array has %d dimensions, and %s reads %d", f.Dims, call, to.dims)
	}
	if f.Type.Class == 'c' && to.Class != 'c' {
		return fmt.Errorf("%w, and do not fit in %s", ErrComplex, to.name)
	}
	if err := f.checkClaim(); err != nil {
		return err
	}
	into := to.create(f.Shape)
	if err := checkShape(into.Layout, f.Shape[:f.Dims]...); err != nil {
		return err
	}
	into.fill(func(data []byte) {
		err = f.readElements(to, &mover{team: t, layout: into.Layout, fortran: f.Fortran, width: to.Size, share: data})
	})
	return err
}

func (f *npyFile) schedule() schedule { return newSchedule(f.team, f.Len(), f.Type.Size, !f.direct) }

func (f *npyFile) dataBytes() int64 { return int64(f.Len() * f.Type.Size) }

func (f *npyFile) claim() string {
	return fmt.Sprintf("the shape %s of %v takes %d bytes", npy.Tuple(f.Shape[:f.Dims]), f.Type, f.dataBytes())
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
		chunk := resized(room, int(min(int64(f.schedule().piece*f.Type.Size), f.dataBytes()+1-f.dealt)))
		n, err := io.ReadFull(f.stream, chunk)
		if f.dealt += int64(n); f.dealt > f.dataBytes() || err == io.ErrUnexpectedEOF {
			err = io.EOF
		}
		return chunk[:n], err
	})
	f.ended, f.err = !more, err
	return chunk
}

// chunk returns this rank's n elements of a round. A stream that is cut short gives fewer.
func (f *npyFile) chunk(round, place, n int) ([]byte, error) {
	if !f.direct && f.held == nil {
		return f.dealChunk(), nil
	}
	f.meter.Show("reading", int64(round), int64(f.schedule().rounds()))
	if !f.direct {
		f.mine, f.held[round] = f.held[round], nil
		return f.mine, nil
	}
	f.mine = resized(f.mine, n*f.Type.Size)
	return f.mine, f.readAt(f.mine, f.start+int64(place*f.Type.Size))
}

// readElements returns a fault of length, or else the one that is first in the file.
func (f *npyFile) readElements(to target, into *mover) (fault error) {
	plan, faultAt := f.schedule(), 0
	values := make([]byte, to.Size*min(plan.piece, plan.n))
	for round := 0; round < plan.rounds() && (!f.ended || f.held != nil); round++ {
		place, n := plan.mine(round)
		raw, err := f.chunk(round, place, n)
		at := place
		if err == nil && len(raw) >= n*f.Type.Size {
			if filled, misfit := npy.Decode(values[:n*to.Size], to.Type, raw[:n*f.Type.Size], f.Type); filled < n {
				at += filled
				index := f.Index(at)
				err = fmt.Errorf("element %s is %v, which does not fit in %s", npy.Tuple(index[:f.Dims]), misfit, to.name)
			}
		}
		if fault == nil {
			fault, faultAt = err, at
		}
		into.scatter(place, values[:n*to.Size])
	}
	if fault = f.earliest(fault, faultAt); !f.direct {
		return cmp.Or(f.checkEnd(), fault)
	}
	return fault
}

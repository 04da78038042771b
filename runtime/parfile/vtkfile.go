package parfile

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/commopt/commopt/runtime/internal/sharedfile"
	"github.com/commopt/commopt/runtime/parfile/internal/fields"
	"github.com/commopt/commopt/runtime/parfile/internal/npy"
	"github.com/commopt/commopt/runtime/parfile/internal/vtk"
)

// A vtkFile is the plan of a .vti or a .vtu. All of it is checked before the file is begun.
type vtkFile struct {
	*team
	arrays []*vtk.Array
	steps  []func(*sharedfile.File) error // collective, and between them they write the arrays
}

func writeVTK(t *team, suffix string, plan func(*vtkFile) (vtk.Dataset, error)) error {
	if err := checkSuffix(t.path, suffix); err != nil {
		return err
	}
	f := &vtkFile{team: t}
	var frame []vtk.Filler
	dataset, err := plan(f)
	if err == nil {
		frame, err = dataset.Frame(f.arrays)
	}
	if err = t.agree(err); err != nil {
		return err
	}
	if err := checkSame(t, "fields, sizes or grid", string(frame[0].Bytes)); err != nil {
		return err
	}
	return sharedfile.Write(t.comm, t.agree, t.path, func(file *sharedfile.File) error {
		for _, filler := range frame {
			if t.rank == 0 {
				_, _ = file.WriteAt(filler.Bytes, filler.At) // the file keeps an error for all ranks to hear
			}
		}
		for _, step := range f.steps {
			if err := step(file); err != nil {
				return err
			}
		}
		return nil
	})
}

func checkSuffix(path, suffix string) error {
	if !strings.EqualFold(filepath.Ext(path), suffix) {
		return fmt.Errorf("the name has to end in %s, by which ParaView knows the format", suffix)
	}
	return nil
}

// checkSame holds the ranks to one description of their arguments.
func checkSame(t *team, what, mine string) (err error) {
	if t.textFrom(0, mine) != mine {
		err = fmt.Errorf("rank %d was given other %s than rank 0", t.rank, what)
	}
	return t.agree(err)
}

// An output is an array of the file, and how to get its tuples from a part's elements.
type output struct {
	*vtk.Array
	convert npy.Conversion
}

// addData adds an array for each field of a part.
func (f *vtkFile) addData(p Part) error {
	item, err := npy.ItemOf(p.element)
	if err != nil {
		return fmt.Errorf("%v: %w", p.label(), err)
	}
	if p.name == "" && !item.IsRecord() {
		return fmt.Errorf("%v needs a name", p.label())
	}
	var outputs []output
	for _, field := range item.Fields {
		a := &vtk.Array{Section: p.section, Name: fields.Join(p.name, field.Name), Type: field.Type, Components: npy.Len(field.Shape)}
		if field.Type.Class == 'f' && slices.Equal(field.Shape, []int{2}) {
			a.Components = 3 // glyphs, stream lines and warps take no other vectors
		}
		o := output{a, npy.Conversion{From: item.Size}}
		o.convert.Append(field, field.Type)
		outputs = append(outputs, o)
	}
	f.addOutputs(p, outputs...)
	return nil
}

// addOutputs adds arrays that are made in one pass over a part, with its first index fastest.
func (f *vtkFile) addOutputs(p Part, outputs ...output) {
	for k := range outputs {
		o := &outputs[k]
		o.Tuples, o.convert.To = npy.Len(p.shape), o.TupleBytes()
		f.arrays = append(f.arrays, o.Array)
	}
	f.steps = append(f.steps, func(file *sharedfile.File) error {
		from, width := p.open(), int(p.element.Size())
		owners := &mover{team: f.team, layout: from.Layout, fortran: true, width: width, share: from.elements()}
		plan := newSchedule(f.team, from.Layout.Len(), max(width, outputs[0].convert.To), false)
		var elements, tuples []byte
		for round := range plan.rounds() {
			f.meter.Show("writing "+p.label(), int64(round), int64(plan.rounds()))
			place, n := plan.mine(round)
			elements = resized(elements, n*width)
			owners.collect(place, elements)
			for _, o := range outputs {
				tuples = resized(tuples, n*o.convert.To)
				clear(tuples) // for the components that the elements lack
				o.convert.Apply(tuples, elements)
				_, _ = file.WriteAt(tuples, o.At+int64(place*o.convert.To))
			}
			if err := file.Settle(); err != nil {
				return err
			}
		}
		return nil
	})
}

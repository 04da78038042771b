package parfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/commopt/commopt/internal/atomicfile"
	"github.com/commopt/commopt/runtime/internal/sharedfile"
	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile/internal/vtk"
)

// AppendPVD adds a frame to a time series for ParaView, and starts the series if there is none.
// The frame is a file that has been written, by the path that [WriteVTI] or [WriteVTU] was
// given. Several files are shown together, such as a grid and its particles. The series refers
// to them by relative paths.
//
// Frames of this time or a later one leave the series. So a run that resumes from a checkpoint
// keeps the frames before it, and lists none twice. The series is whole whenever the job is killed.
// If a step has both a frame and a checkpoint, write the frame first, so that a kill between the
// two does not lose it.
func AppendPVD(w *par.World, path string, time float64, files ...string) error {
	return asTeam(w, "AppendPVD", path, func(t *team) error {
		if err := checkSuffix(path, ".pvd"); err != nil {
			return err
		}
		if err := checkSame(t, "times or files", fmt.Sprintf("%v %q", time, files)); err != nil {
			return err
		}
		return sharedfile.Write(t.comm, t.agree, path, func(file *sharedfile.File) error {
			if t.rank > 0 {
				return nil
			}
			text, err := seriesWith(path, time, files)
			if err == nil {
				_, err = file.WriteAt(text, 0)
			}
			return err
		})
	})
}

// seriesWith returns the text of the series at path, with another frame.
func seriesWith(path string, time float64, files []string) (_ []byte, err error) {
	if len(files) == 0 {
		return nil, errors.New("the frame has no file")
	}
	names := make([]string, len(files))
	for k, file := range files {
		if names[k], err = pathFrom(filepath.Dir(path), file); err != nil {
			return nil, fmt.Errorf("the frame %s: %w", file, atomicfile.Cause(err))
		}
	}
	var series vtk.Series
	atomicfile.Refresh(path)
	old, err := os.Open(path)
	if err == nil {
		defer old.Close()
		err = series.Read(old)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err := series.Add(time, names); err != nil {
		return nil, err
	}
	return series.Bytes()
}

// pathFrom returns the way from a folder to a file that exists, so that the two can be moved together.
func pathFrom(folder, file string) (way string, err error) {
	if _, err := os.Stat(file); err != nil {
		return "", err
	}
	ends := [2]string{folder, filepath.Dir(file)}
	for k := range ends {
		if ends[k], err = filepath.Abs(ends[k]); err != nil {
			return "", err
		}
		// A viewer that follows ".." leaves a link's target, and not the link.
		if ends[k], err = filepath.EvalSymlinks(ends[k]); err != nil {
			return "", err
		}
	}
	way, err = filepath.Rel(ends[0], ends[1])
	return filepath.ToSlash(filepath.Join(way, filepath.Base(file))), err
}

package report

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/commopt/commopt/internal/job/control/profile"
)

// A Mismatch says why some statistics are not those of the source at hand.
type Mismatch string

func (m Mismatch) Error() string { return string(m) }

const runAgain = "; run the program again with -stats"

func mismatch(format string, args ...any) error { return Mismatch(fmt.Sprintf(format, args...)) }

// A match lays a job over a program, which may have been moved since.
type match struct {
	*program
	job     *profile.Job
	folders map[string]string // from the job's to the program's
	arcs    map[arcName]profile.ArcWaits
	moved   bool
	doubts  []string
}

func newMatch(p *program, job *profile.Job) (*match, error) {
	m := &match{program: p, job: job, folders: make(map[string]string), arcs: make(map[arcName]profile.ArcWaits)}
	for _, a := range job.Arcs {
		m.arcs[arcName{a.Package, a.Tag}] = a
	}
	m.findFolders()
	if err := m.checkProgram(); err != nil {
		return nil, err
	}
	for _, check := range []func() error{m.checkFiles, m.checkLines, m.checkArcs} {
		if err := check(); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// locate returns the present name of a file of the job, or else the name that it had.
func (m *match) locate(name string) string {
	if folder, ok := m.folders[path.Dir(name)]; ok {
		return filepath.Join(folder, path.Base(name))
	}
	return name
}

func (m *match) spotOf(l *profile.Line) spot { return spot{m.locate(l.File), l.Line} }

func (m *match) findFolders() {
	byName := make(map[string]string) // -trimpath names a folder by its import path, with the version of a dependency
	for _, pkg := range m.packages {
		byName[filepath.ToSlash(pkg.Dir)], byName[pkg.PkgPath] = pkg.Dir, pkg.Dir
		if mod := pkg.Module; mod != nil && mod.Version != "" {
			byName[mod.Path+"@"+mod.Version+strings.TrimPrefix(pkg.PkgPath, mod.Path)] = pkg.Dir
		}
		if pkg.PkgPath == looseFiles {
			byName["."] = pkg.Dir
		}
	}
	oldRoot, newRoot := m.findMove(byName)
	for _, l := range m.job.Lines {
		folder := path.Dir(l.File)
		if now, ok := byName[folder]; ok {
			m.folders[folder] = now
		} else if rest, ok := strings.CutPrefix(folder, oldRoot); ok && oldRoot != "" && byName[newRoot+rest] != "" {
			m.folders[folder], m.moved = byName[newRoot+rest], true
		}
	}
}

// findMove looks for a file that is unchanged but in another folder, and
// returns the parts in which the two folders' names differ.
func (m *match) findMove(known map[string]string) (oldRoot, newRoot string) {
	names := slices.Sorted(maps.Keys(m.files))
	for _, source := range m.job.Sources {
		for _, name := range names {
			if known[path.Dir(source.File)] != "" || filepath.Base(name) != path.Base(source.File) || profile.Digest(m.files[name].text) != source.Digest {
				continue
			}
			oldRoot, newRoot = source.File, filepath.ToSlash(name)
			for path.Base(oldRoot) == path.Base(newRoot) && len(path.Dir(oldRoot)) > 1 && len(path.Dir(newRoot)) > 1 {
				oldRoot, newRoot = path.Dir(oldRoot), path.Dir(newRoot)
			}
			return oldRoot, newRoot
		}
	}
	return "", ""
}

func (m *match) checkProgram() error {
	main := strings.TrimSuffix(m.job.Build.Package, ".test")
	named := slices.ContainsFunc(m.packages, func(pkg *packages.Package) bool { return pkg.PkgPath == main })
	loose := main == looseFiles || slices.ContainsFunc(m.packages, func(pkg *packages.Package) bool { return pkg.PkgPath == looseFiles })
	switch {
	case main != "" && !named && !loose:
		return fmt.Errorf("the statistics are from a run of %s, which is not among the packages named", main)
	case main != "" && !named && len(m.job.Arcs) > 0:
		return fmt.Errorf("the arcs in the statistics are those of %s; name the program as it was named to run, by its package or by its files", main)
	case len(m.folders) == 0 && len(m.job.Lines) > 0:
		return mismatch("it is from a run of %s, and no file here is the same%s", m.job.Lines[0].File, runAgain)
	}
	return nil
}

// checkFiles goes through the packages that have lines, whose tags depend on all
// their files, and the files of the helpers that were inlined in them.
func (m *match) checkFiles() error {
	recorded := make(map[string]profile.Source)
	for _, source := range m.job.Sources {
		recorded[m.locate(source.File)] = source
	}
	matter := make(map[string]bool)
	folders := slices.Collect(maps.Values(m.folders))
	for name := range m.files {
		matter[name] = slices.Contains(folders, filepath.Dir(name))
	}
	for k := range m.job.Lines {
		for _, b := range m.blocks[m.spotOf(&m.job.Lines[k])] {
			for _, a := range b.Arcs {
				for _, pos := range slices.Concat(a.Sources, a.Sinks) {
					matter[pos.Filename] = true
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.files)) {
		f := m.files[name]
		source, known := recorded[name]
		switch {
		case !matter[name]:
		case known && source.Digest != profile.Digest(f.text), !known && !m.moved && profile.EditedSince(name, m.job.Ended):
			return mismatch("%s has changed since the run%s", f.short, runAgain)
		case source.Edited, !known && !m.moved && profile.EditedSince(name, m.job.Build.Time):
			m.doubts = append(m.doubts, f.short+" was saved after the program was built, so it may not be what ran.")
		}
	}
	return nil
}

// checkLines finds what the files' digests cannot: a binary that is older than its source.
func (m *match) checkLines() error {
	for k := range m.job.Lines {
		l := &m.job.Lines[k]
		at := m.spotOf(l)
		f := m.files[at.file]
		if f == nil || f.redirectsLines() {
			continue
		}
		// A library's call may run blocks of its own, and so have runs without being one.
		lost := l.Call == profile.Block && m.blocks[at] == nil && !f.hasBlockCall(at.line)
		renamed := l.Call != profile.Block && l.Compiled+l.Batched > 0 && m.blocks[at] != nil && !f.mentions(at.line, l.Call)
		if lost || renamed || at.line > f.lineCount() {
			return mismatch("the run had a call of %s at %s:%d, and the source has none; build the program and run it again with -stats", l.Call, f.short, at.line)
		}
	}
	return nil
}

func (m *match) checkArcs() error {
	planned := make(map[arcName]bool)
	for k := range m.job.Lines {
		for _, b := range m.blocks[m.spotOf(&m.job.Lines[k])] {
			for _, a := range b.Arcs {
				planned[arcName{b.tagSpace, a.Tag}] = true
			}
		}
	}
	for _, a := range m.job.Arcs {
		if !planned[arcName{a.Package, a.Tag}] {
			return mismatch("the run had an arc %d in %s, and the blocks that ran have none now; "+
				"give the build flags and -disable that the program was built with, or run it again with -stats", a.Tag, a.Package)
		}
	}
	return nil
}

type arcName struct {
	pkg string
	tag int
}

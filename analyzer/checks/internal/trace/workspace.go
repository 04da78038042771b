package trace

import (
	"slices"

	"github.com/commopt/commopt/analyzer/checks/internal/sketch"
)

// Lines and tiles are for plain Go code, which often keeps a buffer between calls, as the
// plan of an FFT does. A rank runs one thread at a time, and turns to another only where one
// reads distributed data or syncs. So its threads may share a workspace, if each writes it
// before it reads it, and does not wait in between. What they leave there is partial data.

// A touch is what the thread has done to some captured memory.
type touch struct {
	path    []string
	written bool   // or else it has only read what an earlier thread may have left
	write   *Fault // the last in view, as it would be reported
	wait    *Site  // since then, if any
	waited  int
}

// touched returns the thread's touches of memory that overlaps p.
func (m *machine) touched(p *place) (found []*touch) {
	for _, t := range m.context.workspace[p.cell] {
		n := min(len(t.path), len(p.path))
		if slices.EqualFunc(t.path[:n], p.path[:n], func(a, b string) bool { return a == b || isElement(a) && isElement(b) }) {
			found = append(found, t)
		}
	}
	return found
}

// touch returns the record for p itself, which it makes if need be.
func (m *machine) touch(p *place) *touch {
	all := m.context.workspace
	if k := slices.IndexFunc(all[p.cell], func(t *touch) bool { return slices.Equal(t.path, p.path) }); k >= 0 {
		return all[p.cell][k]
	}
	t := &touch{path: p.path}
	all[p.cell] = append(all[p.cell], t)
	return t
}

func (m *machine) mayBeWorkspace(p *place) bool {
	return m.context.workspace != nil && m.shared(p.cell) && !m.dead
}

func (m *machine) readWorkspace(p *place) {
	if !m.mayBeWorkspace(p) || p.own {
		return
	}
	for _, t := range m.touched(p) {
		if len(t.path) <= len(p.path) { // and not a whole struct, of which the thread may want another field
			m.noteInterrupted(t)
		}
	}
	// A routine may keep constants in one part of its workspace, or read an element only to check a bound.
	if m.frame.code.Body == m.context.body.Node || !slices.ContainsFunc(p.path, isElement) {
		m.touch(p)
	}
}

// writeWorkspace reports whether a write to captured memory is one to a workspace, and if so records it.
func (m *machine) writeWorkspace(p *place, n *sketch.Node, what string, v marks) bool {
	if !m.mayBeWorkspace(p) {
		return false
	}
	earlier := m.touched(p)
	written := slices.ContainsFunc(earlier, func(t *touch) bool { return t.written })
	read := slices.ContainsFunc(earlier, func(t *touch) bool { return len(t.path) == len(p.path) })
	if !written && (accumulates(n) && !reslices(n) || read && v.threaded || n.Op == sketch.Call && v.threaded) {
		return false // it goes from thread to thread, as does the state of a generator
	}
	for _, t := range earlier {
		if n.Op == sketch.Assign && p.indexed && m.context.born < m.loopBegan && m.loopBegan < t.waited {
			m.noteInterrupted(t) // it waits between one element and the next
		}
		t.wait = nil
	}
	t, write := m.touch(p), m.sharedWrite(p, n, what)
	t.written, t.write = true, &write
	m.noteFill(p, n, what, v, false)
	return true
}

// overwriteWorkspace stands for code that is not in view, and may fill p.
func (m *machine) overwriteWorkspace(p *place) {
	if m.mayBeWorkspace(p) {
		for _, t := range m.touched(p) {
			t.write, t.wait = nil, nil
		}
		m.touch(p).written = true
	} else if m.context.block == nil && m.marked {
		p.cell.usage.each(func(filled *partial) {
			if filled.block.workspace != nil && filled.slot == 0 {
				m.combined[filled.identity()] = true
			}
		})
	}
}

// yieldWorkspace notes that other threads may run during a call.
func (m *machine) yieldWorkspace(n *sketch.Node) {
	if m.context.workspace == nil {
		return
	}
	site, now := m.site(n), m.tick()
	for _, touches := range m.context.workspace {
		for _, t := range touches {
			if t.write != nil && t.wait == nil {
				t.wait, t.waited = site, now
			}
		}
	}
}

func (m *machine) noteInterrupted(t *touch) {
	if t.wait != nil && t.write.Memory.Elements { // a thread may well store the same size or slice as all others
		write := *t.write
		write.Also = t.wait
		m.noteSharedWrite(write)
	}
}

// reslices reports whether n is like x = x[:k] or x = append(x[:0], y).
func reslices(n *sketch.Node) bool {
	from := n.Kids[1]
	if from.Op == sketch.Builtin && from.Name == "append" {
		from = from.Kids[0]
	}
	return from.Op == sketch.Slice
}

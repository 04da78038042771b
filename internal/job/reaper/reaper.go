// Package reaper cleans up after this process even if it is killed. A reaper
// is a shell that acts when its standard input ends. Where there is no shell,
// only a process that ends in order is cleaned up after.
package reaper

import (
	"fmt"
	"io"
	"os"
	"os/exec"
)

type reaper struct {
	shell *exec.Cmd
	stdin io.WriteCloser
}

// start returns nil if no shell can be started.
func start(script string, args ...string) *reaper {
	shell := exec.Command("/bin/sh", append([]string{"-c", "trap '' HUP INT TERM USR1 USR2\n" + script, "commopt-reaper"}, args...)...)
	detach(shell)
	stdin, err := shell.StdinPipe()
	if err != nil || shell.Start() != nil {
		return nil
	}
	return &reaper{shell, stdin}
}

func (r *reaper) tell(words ...any) {
	if r != nil {
		_, _ = fmt.Fprintln(r.stdin, words...)
	}
}

func (r *reaper) finish() {
	if r != nil {
		_ = r.stdin.Close()
		_ = r.shell.Wait()
	}
}

// TempDir makes a private folder, which is removed by remove or when this process ends.
func TempDir(pattern string) (dir string, remove func(), err error) {
	if dir, err = os.MkdirTemp("", pattern); err != nil {
		return "", nil, err
	}
	return dir, Temporary(dir), nil
}

// Temporary has a path, which need not exist yet, removed by remove or when this process ends.
func Temporary(path string) (remove func()) {
	r := start(`read -r done || rm -rf -- "$1"`, path)
	return func() {
		_ = os.RemoveAll(path)
		r.tell("done")
		r.finish()
	}
}

// Groups is a set of process groups, which are killed when this process ends.
type Groups struct{ reaper *reaper }

// NewGroups returns an empty set.
func NewGroups() Groups {
	return Groups{start(`all=
while read -r id wanted; do all="$all $id"; eval "group$id=$wanted"; done
for id in $all; do eval "\$group$id" && kill -s KILL -- "-$id"; done`)}
}

// Add takes the id of a group's leader.
func (g Groups) Add(id int) { g.reaper.tell(id, true) }

// Drop is for a group that has ended, whose id may be used again.
func (g Groups) Drop(id int) { g.reaper.tell(id, false) }

// Close kills the groups that are left.
func (g Groups) Close() { g.reaper.finish() }

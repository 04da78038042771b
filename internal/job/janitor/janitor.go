// Package janitor cleans up after this process even if it is killed. A janitor
// is a shell that acts when its standard input ends. Where there is no shell,
// only a process that ends in order is cleaned up after.
package janitor

import (
	"fmt"
	"io"
	"os"
	"os/exec"
)

type janitor struct {
	shell  *exec.Cmd
	orders io.WriteCloser
}

// hire returns nil if no shell can be started.
func hire(script string, args ...string) *janitor {
	shell := exec.Command("/bin/sh", append([]string{"-c", "trap '' HUP INT TERM USR1 USR2\n" + script, "commopt-janitor"}, args...)...)
	detach(shell)
	orders, err := shell.StdinPipe()
	if err != nil || shell.Start() != nil {
		return nil
	}
	return &janitor{shell, orders}
}

func (j *janitor) tell(words ...any) {
	if j != nil {
		_, _ = fmt.Fprintln(j.orders, words...)
	}
}

func (j *janitor) dismiss() {
	if j != nil {
		_ = j.orders.Close()
		_ = j.shell.Wait()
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
	j := hire(`read -r done || rm -rf -- "$1"`, path)
	return func() {
		_ = os.RemoveAll(path)
		j.tell("done")
		j.dismiss()
	}
}

// Groups is a set of process groups, which are killed when this process ends.
type Groups struct{ janitor *janitor }

// NewGroups returns an empty set.
func NewGroups() Groups {
	return Groups{hire(`all=
while read -r id wanted; do all="$all $id"; eval "group$id=$wanted"; done
for id in $all; do eval "\$group$id" && kill -s KILL -- "-$id"; done`)}
}

// Add takes the id of a group's leader.
func (g Groups) Add(id int) { g.janitor.tell(id, true) }

// Drop is for a group that has ended, whose id may be used again.
func (g Groups) Drop(id int) { g.janitor.tell(id, false) }

// Close kills the groups that are left.
func (g Groups) Close() { g.janitor.dismiss() }

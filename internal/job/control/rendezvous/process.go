package rendezvous

import (
	"io/fs"
	"os"
	"slices"
	"strings"
)

var proc = os.DirFS("/proc")

// A process is what Linux shows of one. What it hides is empty, as is everything on other platforms.
type process struct {
	name                             string
	parent, group, session, terminal string // numbers
	args                             []string
	environment                      map[string]string
}

func readProcess(id string) (p process) {
	read := func(file string) string {
		text, _ := fs.ReadFile(proc, id+"/"+file)
		return string(text)
	}
	stat := read("stat") // "ID (NAME) STATE PARENT GROUP SESSION TERMINAL ...", where NAME is any text
	first, end := strings.Index(stat, "(")+1, strings.LastIndex(stat, ")")
	fields := strings.Fields(stat[end+1:])
	if end < first || len(fields) < 5 {
		return p
	}
	p = process{stat[first:end], fields[1], fields[2], fields[3], fields[4], strings.Split(read("cmdline"), "\x00"), map[string]string{}}
	for pair := range strings.SplitSeq(read("environ"), "\x00") {
		name, value, _ := strings.Cut(pair, "=")
		p.environment[name] = value
	}
	return p
}

// option returns the argument after name, or nil.
func (p process) option(name string) []string {
	if i := slices.Index(p.args, name); i >= 0 && i+1 < len(p.args) {
		return []string{p.args[i+1]}
	}
	return nil
}

// isTyped reports whether this process comes from an interactive shell's command:
// such a shell gives each command a process group of its own, and a script does not.
func isTyped() bool {
	self := readProcess("self")
	return self.terminal != "0" && self.group != self.session
}

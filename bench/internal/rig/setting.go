package rig

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"
)

// Setting describes the machine and the tools, for the head of a report.
func (r *Rig) Setting() string {
	facts := []string{fmt.Sprintf("%s on %s/%s", runtime.Version(), runtime.GOOS, runtime.GOARCH), fmt.Sprint(runtime.NumCPU(), " cores")}
	note := func(format, pattern, text string) {
		if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
			facts = append(facts, fmt.Sprintf(format, match[1]))
		}
	}
	note("%s", `model name\s*: (.*)`, contents("/proc/cpuinfo"))
	note("transparent huge pages: %s", `\[(\w+)\]`, contents("/sys/kernel/mm/transparent_hugepage/enabled"))
	if r.mpicc != "" && r.mpirun != "" {
		note("%s", `(.+)`, r.version(r.mpicc))
		note("Open MPI %s", `(\d[\d.]+)`, r.version(r.mpirun))
	}
	note("PETSc %s", `(.+)`, r.petscVersion)
	return fmt.Sprintf("%s; rounds: %d.", strings.Join(facts, "; "), r.Rounds)
}

// contents returns a file's text, which is empty on a system without the file.
func contents(file string) string {
	text, _ := os.ReadFile(file)
	return string(text)
}

func (r *Rig) version(tool string) string {
	o, _ := r.execute(Command{tool, "--version"})
	return o.Output
}

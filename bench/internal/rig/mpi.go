package rig

import (
	"log"
	"os"
	"os/exec"
	"strconv"
	"strings"
)

// FindMPI reports whether Open MPI is installed, and says how to get it if not.
func (r *Rig) FindMPI() bool {
	r.mpicc, r.mpirun = findOpenMPI("mpicc"), findOpenMPI("mpirun")
	if r.mpicc == "" || r.mpirun == "" {
		log.Print("Open MPI is not installed (on Debian: apt-get install gcc openmpi-bin libopenmpi-dev), so its columns stay empty")
		return false
	}
	return true
}

// FindPETSc returns the flags with which BuildC compiles against PETSc. If it is
// not installed, FindPETSc says how to get it, and returns nil.
func (r *Rig) FindPETSc() []string {
	o, err := r.execute(Command{"pkg-config", "--cflags", "--libs", "PETSc"})
	if err != nil {
		log.Print("PETSc is not installed (on Debian: apt-get install pkg-config petsc-dev), so its column stays empty")
		return nil
	}
	version, _ := r.execute(Command{"pkg-config", "--modversion", "PETSc"})
	r.petscVersion = version.Output
	return strings.Fields(o.Output)
}

func findOpenMPI(tool string) string {
	if path, err := exec.LookPath(tool + ".openmpi"); err == nil {
		return path
	}
	if _, err := exec.LookPath("ompi_info"); err != nil {
		return ""
	}
	path, _ := exec.LookPath(tool)
	return path
}

// BuildC compiles a file of the checkout. Unlike commopt, the compiler may fuse
// multiplies and adds.
func (r *Rig) BuildC(binary, source string, flags ...string) error {
	_, err := r.execute(append([]string{r.mpicc, "-O3", "-o", r.Path(binary), source, "-lm"}, flags...))
	return err
}

// LaunchMPI returns the command that runs a job: a binary and its arguments.
func (r *Rig) LaunchMPI(ranks int, transport string, job ...string) Command {
	flags := "--oversubscribe --mca oob_tcp_if_include lo --mca pml ob1 -n " + strconv.Itoa(ranks)
	if os.Geteuid() == 0 {
		flags += " --allow-run-as-root"
	}
	if transport == "tcp" {
		flags += " --mca btl tcp,self --mca btl_tcp_if_include lo"
	} else {
		flags += " --mca btl vader,self"
	}
	return append(append([]string{r.mpirun}, strings.Fields(flags)...), job...)
}

package gocmd

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// MPI is a flag of commopt's own that New takes among the go command's. It
// adds the tag mpi, and compiles C with $MPICC, else mpicc.
var MPI = Flag{Name: "mpi", Value: "true"}

const mpiTag = "mpi"

// chooseMPI acts on the flag MPI. The tag alone does the same, unless CC is set.
func (g *Go) chooseMPI(ctx context.Context, cppFlags string) error {
	tags := strings.FieldsFunc(g.value("tags"), func(r rune) bool { return r == ',' || r == ' ' })
	asked, tagged := slices.Contains(g.flags, MPI), slices.Contains(tags, mpiTag)
	if !asked && (!tagged || os.Getenv("CC") != "") {
		return nil
	}
	if g.flags = slices.DeleteFunc(g.flags, func(f Flag) bool { return f == MPI }); !tagged {
		g.flags = append(g.flags, Flag{"tags", strings.Join(append(tags, mpiTag), ",")})
	}
	compiler := cmp.Or(strings.TrimSpace(os.Getenv("MPICC")), "mpicc")
	words := quotedFields(compiler)
	path, err := exec.LookPath(words[0])
	if err != nil {
		return fmt.Errorf("building for MPI needs its C compiler: install an MPI, load its module, or set MPICC: %w", err)
	}
	// The build cache sees neither mpi.h nor which MPI stands behind one name,
	// so it is given a digest of what the wrapper adds. Not all can show that.
	shown, _ := exec.CommandContext(ctx, path, append(words[1:], "-show")...).Output()
	digest := sha256.Sum256(append(shown, path...))
	g.env = append(g.env, "CGO_ENABLED=1", "CC="+compiler, fmt.Sprintf("CGO_CPPFLAGS=%s -DCOMMOPT_MPI=0x%x", cppFlags, digest[:8]))
	return nil
}

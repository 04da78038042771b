package job

import (
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"regexp"
	"runtime"
	"strings"

	"golang.org/x/sys/cpu"

	"github.com/commopt/commopt/internal/job/control/settings"
	"github.com/commopt/commopt/runtime/internal/config"
)

// terms describes what must be the same in every process of a job. Each
// completes the sentence "rank 0 runs with".
func terms(c *config.Config) []string {
	carrier := "commopt's own transports"
	if c.Transport == settings.MPI {
		carrier = "-transport mpi"
	}
	return []string{
		describeBinary(),
		describeArithmetic(),
		fmt.Sprintf("-n %d -mode %v -topology %v", c.Ranks, c.Mode, c.Topology),
		carrier,
	}
}

func describeBinary() string {
	built := fmt.Sprintf("built by %s for %s/%s", runtime.Version(), runtime.GOOS, runtime.GOARCH)
	path := "/proc/self/exe" // is the file that runs, even if another has taken its name
	if runtime.GOOS != "linux" {
		path, _ = os.Executable()
	}
	identity, err := identify(path)
	if err != nil {
		return "a binary that cannot be read, " + built
	}
	return "a binary of " + identity + ", " + built
}

// identify guards against a stale copy, not a forgery. Go's build ID ends in a
// hash of the whole file, so only a binary without one has to be read through.
func identify(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	head := make([]byte, 32<<10)
	n, _ := file.ReadAt(head, 0)
	if id := regexp.MustCompile(`(?:/[\w-]{20}){2}/([\w-]{20})`).FindSubmatch(head[:n]); id != nil {
		return fmt.Sprintf("%d bytes and hash %s", info.Size(), id[1]), nil
	}
	sum := crc32.NewIEEE()
	_, err = io.Copy(sum, file)
	return fmt.Sprintf("%d bytes and CRC-32 %08x", info.Size(), sum.Sum32()), err
}

// describeArithmetic lists the features by which floating-point code is chosen
// while a program runs. math.Exp, for one, gives other bits with FMA than without.
func describeArithmetic() string {
	type feature struct {
		name    string
		present bool
	}
	var words []string
	for _, f := range map[string][]feature{
		"amd64": {{"AVX", cpu.X86.HasAVX}, {"AVX2", cpu.X86.HasAVX2}, {"FMA", cpu.X86.HasFMA}},
		"s390x": {{"VX", cpu.S390X.HasVX}},
	}[runtime.GOARCH] {
		if !f.present {
			f.name = "no " + f.name
		}
		words = append(words, f.name)
	}
	return "a CPU that has " + strings.Join(words, ", ")
}

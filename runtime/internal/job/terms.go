package job

import (
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"runtime"
	"strings"

	"github.com/commopt/commopt/runtime/internal/config"
	"golang.org/x/sys/cpu"
)

// terms describes what must be the same in every process of a job. Each
// completes the sentence "rank 0 runs with".
func terms(c *config.Config) []string {
	return []string{
		describeBinary(),
		describeArithmetic(),
		fmt.Sprintf("-n %d -mode %v -topology %v", c.Ranks, c.Mode, c.Topology),
	}
}

// describeBinary guards against a stale copy, not a forgery, so a quick sum will do.
func describeBinary() string {
	built := fmt.Sprintf("%s for %s/%s", runtime.Version(), runtime.GOOS, runtime.GOARCH)
	sum := crc32.NewIEEE()
	size, err := copyExecutable(sum)
	if err != nil {
		return "a binary that cannot be read, built by " + built
	}
	return fmt.Sprintf("a binary of %d bytes and CRC-32 %08x, built by %s", size, sum.Sum32(), built)
}

func copyExecutable(to io.Writer) (size int64, err error) {
	path := "/proc/self/exe" // is the file that runs, even if another has taken its name
	if runtime.GOOS != "linux" {
		if path, err = os.Executable(); err != nil {
			return 0, err
		}
	}
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return io.Copy(to, file)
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

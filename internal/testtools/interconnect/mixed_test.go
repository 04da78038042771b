package interconnect

import (
	"debug/elf"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/commopt/commopt/internal/command/gocmd"
	"github.com/commopt/commopt/internal/testtools/testnet"
)

// A site is a host with one MPI, and testdata/mixed built for that.
type site struct {
	implementation
	host  *testnet.Host
	mixed string
}

func atEachSite(t *testing.T, test func(*testing.T, site)) {
	needLong(t)
	for name, mpi := range implementations {
		t.Run(name, func(t *testing.T) {
			testnet.Need(t, mpi.compiler, mpi.launcher[0])
			t.Setenv("MPICC", mpi.compiler)
			mixed := compile(t, "mixed."+mpi.compiler, []gocmd.Flag{gocmd.MPI}, "./testdata/mixed", "build")
			test(t, site{mpi, testnet.New(t, 1).Hosts[0], mixed})
		})
	}
}

func (s site) sharedLibrary(t *testing.T, source string) string {
	t.Helper()
	library := filepath.Join(t.TempDir(), "library.so")
	if output, err := exec.Command(s.compiler, "-shared", "-fPIC", "-o", library, "-x", "c", source).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return library
}

// launch gives the variables to the ranks, and not to the launcher.
func (s site) launch(t *testing.T, ranks int, binary, arguments string, variables ...string) outcome {
	t.Helper()
	args := slices.Concat(s.launcher[1:], []string{"-n", strconv.Itoa(ranks), "env"}, variables, []string{binary}, strings.Fields(arguments))
	return wait(t, start(t, s.host.Command(s.launcher[0], args...)))
}

// alone has the program start its own ranks.
func (s site) alone(t *testing.T, ranks int, binary, arguments string) outcome {
	t.Helper()
	return wait(t, start(t, s.host.Command(binary, strings.Fields(arguments)...), fmt.Sprint("COMMOPT_N=", ranks)))
}

// byHand starts two ranks that MPI knows nothing of.
func (s site) byHand(t *testing.T, binary, arguments string, variables ...string) outcome {
	t.Helper()
	variables = append(variables, "COMMOPT_N=2", "COMMOPT_SECRET=of this test", "COMMOPT_RENDEZVOUS="+t.TempDir())
	var ranks []*process
	for rank := range 2 {
		args := slices.Concat(variables, []string{fmt.Sprint("COMMOPT_RANK=", rank), binary}, strings.Fields(arguments))
		ranks = append(ranks, start(t, s.host.Command("env", args...)))
	}
	return wait(t, ranks...)
}

// wantRefusal is for a text that any number of the processes may get to say.
func (o outcome) wantRefusal(text string) {
	o.t.Helper()
	if o.wantFailure(); !strings.Contains(o.output, text) || strings.Contains(o.output, "MPI's sum") {
		o.t.Errorf("want %q:\n%s", text, o.output)
	}
}

// A network card may go on using the pages of any buffer that MPI has seen, so
// none may be memory that Go or package buffer can return to the system.
func TestMPIIsGivenOnlyStaticMemory(t *testing.T) {
	atEachSite(t, func(t *testing.T, s site) {
		audit, binary := "LD_PRELOAD="+s.sharedLibrary(t, "testdata/audit.c"), build(t, s.compiler, gocmd.MPI)
		passed := []string{"rank 0 gave MPI only static memory", "rank 1 gave MPI only static memory"}
		s.launch(t, 5, binary, conform, audit).wantSuccess(passed...)
		for _, eager := range []string{"0", "1G"} {
			s.launch(t, 2, s.mixed, "( lengths )", audit, "COMMOPT_EAGER="+eager).wantSuccess(passed...)
		}

		audited := strings.Fields("Isend Irecv Bcast")
		moveNoData := strings.Fields(`Initialized Finalized Query_thread Get_library_version Error_string Get_count
			Comm_dup Comm_free Comm_rank Comm_size Comm_set_errhandler Test Testsome Wait Cancel Init_thread Finalize`)
		file, err := elf.Open(binary)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		symbols, err := file.ImportedSymbols()
		if err != nil {
			t.Fatal(err)
		}
		for _, symbol := range symbols {
			_, call, ofMPI := strings.Cut(symbol.Name, "MPI_")
			if ofMPI && !slices.Contains(moveNoData, call) && !slices.Contains(audited, strings.TrimPrefix(symbol.Name, "MPI_")) {
				t.Errorf("the transport calls %s, which testdata/audit.c does not check", symbol.Name)
			}
		}
	})
}

func TestRanksTakeTurnsAtTheSlots(t *testing.T) {
	atEachSite(t, func(t *testing.T, s site) {
		s.launch(t, 10, s.mixed, "( crowd )", "COMMOPT_EAGER=1G").wantSuccess("done on 10 ranks")
	})
}

func TestAProgramThatCallsMPI(t *testing.T) {
	atEachSite(t, func(t *testing.T, s site) {
		library := s.sharedLibrary(t, "testdata/mixed/solver.h")
		t.Setenv("SOLVER", library)

		t.Run("shares it", func(t *testing.T) {
			for _, steps := range []string{
				"init ( both fault ) sum finalize",
				"init ( both finalize lengths )",
				"( init both fault finalize lengths )",
				"( init both ) sum finalize",
				"( borrow both return )",
				"library ( init both finalize lengths )",
				"library borrow ( both ) sum return",
			} {
				t.Run(steps, func(t *testing.T) { s.launch(t, 2, s.mixed, steps).wantSuccess("done on 2 ranks") })
			}
			const steps = "( init both finalize )"
			s.launch(t, 2, s.mixed, steps, "COMMOPT_TRANSPORT=shm").wantSuccess("done on 2 ranks")
			s.launch(t, 1, s.mixed, steps).wantSuccess("done on 1 ranks")
			s.alone(t, 1, s.mixed, steps).wantSuccess("done on 1 ranks")
		})
		t.Run("out of order", func(t *testing.T) {
			s.launch(t, 2, s.mixed, "init finalize ( )").wantRefusal("call MPI_Finalize after Main")
			s.launch(t, 2, s.mixed, "( ) init").wantRefusal("initialize it before Main")
		})
		t.Run("with too few threads", func(t *testing.T) {
			serialized := []string{"LD_PRELOAD=" + s.sharedLibrary(t, "testdata/audit.c"), "AUDIT_SERIALIZED=1"}
			s.launch(t, 2, s.mixed, "( both )", serialized...).wantRefusal("does not offer MPI_THREAD_MULTIPLE")
			s.launch(t, 2, s.mixed, "( lengths )", append(serialized, "COMMOPT_TRANSPORT=shm")...).wantSuccess("done on 2 ranks")
		})
		t.Run("without its launcher", func(t *testing.T) {
			for _, steps := range []string{"init ( sum ) finalize", "init finalize ( )", "( init sum finalize )", "library ( borrow sum return )"} {
				s.byHand(t, s.mixed, steps).wantRefusal("its ranks were not joined by MPI")
				s.alone(t, 2, s.mixed, steps).wantRefusal("its ranks were not joined by MPI")
			}
			s.byHand(t, s.mixed, "( lengths )").wantSuccess("done on 2 ranks")
		})
		t.Run("without -mpi", func(t *testing.T) {
			const advice = " calls MPI: build the program with `commopt build -mpi`"
			plain := build(t, "plain")
			s.launch(t, 2, plain, "greet", "LD_PRELOAD="+library).wantRefusal(library + advice)
			s.byHand(t, plain, "greet", "LD_PRELOAD="+s.sharedLibrary(t, "testdata/audit.c")).wantSuccess("from 2 ranks") // it only links MPI

			t.Setenv("CC", s.compiler)
			untagged := compile(t, "untagged."+s.compiler, nil, "./testdata/mixed", "build")
			for _, steps := range []string{"init ( sum ) finalize", "( init sum finalize )"} {
				s.launch(t, 2, untagged, steps).wantRefusal(untagged + advice)
				s.byHand(t, untagged, steps).wantRefusal(untagged + advice)
				s.alone(t, 2, untagged, steps).wantRefusal(untagged + advice)
				s.launch(t, 1, untagged, steps).wantSuccess("done on 1 ranks")
			}
		})
	})
}

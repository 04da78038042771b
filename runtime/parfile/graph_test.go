package parfile

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/par"
	"github.com/commopt/commopt/runtime/parfile/internal/text"
)

func TestLongLines(t *testing.T) {
	settings, longest := []setting{{1, 1 << 20, par.Block}, {3, 300_000, par.Block}}, "#"+strings.Repeat("x", text.MaxLine-1)
	for _, c := range [][2]string{
		{longest + "\r\n1 20\n" + longest + "\r\n300 1\n" + longest, plain},
		{longest + "x\n1 2\n", "FILE: line 1: the line is longer"},
		{"1 2\n" + longest + "x\n", "FILE: line 2: the line is longer"},
		{"1 2\n" + strings.Repeat(longest, 3), "FILE: line 2: the line is longer"},
		{"1 2 a\n1 2 \"" + strings.Repeat("1 2 a\n", 400_000), "FILE: line 2: a quote opens in this line"},
		{"1,2\n1,2" + strings.Repeat(",", text.MaxColumns) + "\n1,2\n", "FILE: line 2: the line has more than 65,536 columns"},
		{"a b\nb " + strings.Repeat("c", 1<<16) + "\n", "FILE: line 2: column 2: the name"},
	} {
		expectOf(t, fileOf(t, "a", c[0]), settings, graph, c[1])
		expectOf(t, fileOf(t, "a", gzipped(c[0])), settings, graph, c[1])
	}
}

func TestDamagedGzip(t *testing.T) {
	whole := gzipped(strings.Repeat("1 20\n", 30))
	expectOf(t, fileOf(t, "a", whole[:len(whole)-3]), settings, graph, "FILE: line 31: the gzip data is cut short")
	expectOf(t, fileOf(t, "a", whole[:len(whole)-8]+"12345678"), settings, graph, "FILE: line 31: the gzip data is damaged")
	expectOf(t, fileOf(t, "a", whole[:5]), settings, graph, "FILE: the gzip data is cut short")
	expectOf(t, fileOf(t, "a", gzipped("1 2")+gzipped("0\n300 1\n")), settings, graph, plain)
}

func TestPipe(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs a name for a pipe")
	}
	through := func(contents string, read reader, want string) {
		for _, s := range settings {
			r, w, err := os.Pipe()
			if err != nil {
				t.Fatal(err)
			}
			fmt.Fprint(w, contents)
			w.Close()
			expectOf(t, fmt.Sprint("/dev/fd/", r.Fd()), []setting{s}, read, want)
			r.Close()
		}
	}
	through("1 20\n300 1\n", graph, plain)
	through("x,y\n1,2.5\n-3,4\n", rowsOf[point](), points)
	for _, c := range vectors {
		through(c.file, c.read, c.want)
	}
}

// randomEdges returns a file, and what graph should make of it.
func randomEdges(n int) (file, want string) {
	rng := rand.New(rand.NewPCG(1, 2))
	id := func() int { v := rng.IntN(n / 8); return v * v * 3 }
	var in, out strings.Builder
	var edges [][3]int
	var ids []int
	for k := range n {
		e := [3]int{id(), id(), k + 2}
		edges, ids = append(edges, e), append(ids, e[0], e[1])
		fmt.Fprintln(&in, e[0], e[1], e[2])
	}
	slices.SortStableFunc(edges, func(a, b [3]int) int { return cmp.Or(a[0]-b[0], a[1]-b[1]) })
	slices.Sort(ids)
	fmt.Fprint(&out, slices.Compact(ids))
	for _, e := range edges {
		fmt.Fprintf(&out, " %d>%d:%d", e[0], e[1], e[2])
	}
	return in.String(), out.String()
}

func TestRandomGraph(t *testing.T) {
	file, want := randomEdges(800)
	settings := []setting{{1, 500, par.Block}, {2, 999, inThrees}, {5, 300, par.Cyclic}, {7, 4000, par.Block}}
	expectOf(t, fileOf(t, "a", file), settings, graph, want)
	expectOf(t, fileOf(t, "a", gzipped(file)), settings, graph, want)
}

func TestNoRankReceivesTheWhole(t *testing.T) {
	const ranks = 8
	defer func(before int) { chunkBytes = before }(chunkBytes)
	chunkBytes = 8 << 10
	file, _ := randomEdges(20000)
	for _, contents := range []string{file, gzipped(file)} {
		path := fileOf(t, "a", contents)
		var stats comm.Stats
		err := par.Run(ranks, func(w *par.World) error {
			_, err := ReadGraph(w, path, par.Block)
			return err
		}, comm.WithStats(&stats), comm.WithSyncSends())
		if err != nil {
			t.Fatal(err)
		}
		received := make([]int64, ranks)
		for _, pair := range stats.Pairs {
			received[pair.To] += pair.Bytes
		}
		if most := slices.Max(received); most > 2*stats.Bytes/ranks {
			t.Errorf("the ranks received %v bytes; want about equal parts", received)
		}
	}
}

func TestRowsGrowWithoutHarmingTheNext(t *testing.T) {
	grow := func(w *par.World, path string, layout layout1) (string, error) {
		g, err := ReadGraph(w, path, layout)
		if err != nil {
			return "", err
		}
		par.For(g.Edges.Domain(), func(u int) { g.Edges.Append(u, Edge{To: 9}) })
		return fmt.Sprint(g.Edges.Row(0), g.Edges.Row(1)), nil
	}
	expect(t, "1 2\n2 1\n", grow, "[{1 1} {9 0}] [{0 1} {9 0}]")
}

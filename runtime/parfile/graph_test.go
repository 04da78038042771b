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

const (
	plain    = "[1 20 300] 1>20 300>1"
	weighted = "[1 20 300] 1>20:0.5 300>1:-2"
)

var edgeLists = [][2]string{
	{"300 1\n1 20\n", plain},
	{"\ufeff# title\r\n1\t20\r\n\r\n  300  1", plain},
	{"% title\r1,20\r300;1 # a remark\r", plain},
	{"Links of 2024, all 2 of them\n\nsource,target\n1, 20,\n,,\n\"300\",\"1\"\n", plain},
	{"2024 collaboration network\n1 20\n300 1\n", plain},
	{"Edges from A to B\n1 20\n300 1\n", plain},
	{"u v\n1.0 2.000000000000000000e+01\n+300 01\n", plain},
	{"1 20 {}\n300 1 {}\n", plain},
	{",a,b\n0,1,20\n1,300,1\n", plain},
	{"Label,To,From\n\"a, \"\"b\"\"\",20,1\nc d,1,300\n", plain},
	{"From Node\tTo Node\tNote\n1\t20\tan old friend\n300\t1\t\n", plain},
	{"1 20 .5\n300 1 -2\n", weighted},
	{"1 20 .5 1700000000\n300 1 -2 1700000001\n", weighted},
	{"sep=;\nvon;nach;Gewicht\n1;20;0,5\n300;1;\u22122\n", weighted},
	{"1 20 {'weight': 0.5}\n300 1 {'weight': -2}\n", weighted},
	{"Source,Target,Type,Id,Label,Weight\n1,20,Directed,0,,0.5\n300,1,Directed,1,,-2\n", weighted},
	{"\tweight\tsrc\tdst\n0\t0.5\t1\t20\n1\t-2\t300\t1\n", weighted},
	{"7 7 3\n7 0 9\n18446744073709551615 7 1\n7 0 2\n", "[0 7 18446744073709551615] 7>0:9 7>0:2 7>7:3 18446744073709551615>7"},

	{"", "FILE: the file is empty"},
	{"# nothing\nfrom to\n", "FILE: the file has no edges"},
	{"1 20\r\n3 x\r\n4 y\r\n", `FILE: line 2: "x" is not an id`},
	{"3 x\n1 20\n", `FILE: line 1: "3 x" is not an edge`},
	{"about 3,4\n1,20\n", `FILE: line 1: "about 3,4" is not an edge`},
	{"about 3\t4\n1\t20\n", `FILE: line 1: "about 3\t4" is not an edge`},
	{"1 20\n#N/A 4\n", `FILE: line 2: "#N/A" is not an id`},
	{"from,to\na,b\n1,2\n", `FILE: line 2: "a,b" is not an edge`},
	{"from,to\nann,bob\nbob,cy\n", `FILE: line 2: "ann,bob" is not an edge`},
	{"from to\n\"1\" 1 20\n", "FILE: line 2: there are 3 columns, but line 1 names 2"},
	{"1 2\n\n-3 4\n", `FILE: line 3: "-3" is not an id`},
	{"1 2\n1.5 4\n", `FILE: line 2: "1.5" is not an id`},
	{"1;2\n1.000;4\n", `FILE: line 2: "1.000" is ambiguous`},
	{"1,2\n1,,4\n", `FILE: line 2: "1,,4" has 3 columns, but line 1 has 2`},
	{"1\n", "FILE: line 1: want two ids"},
	{"5 5 1\n1 2\n", `FILE: line 2: "1 2" has 2 columns, but line 1 has 3`},
	{"1 2 heavy\n", `FILE: line 1: "heavy" is not a number`},
	{"1 18446744073709551616\n", `FILE: line 1: "18446744073709551616" is too large`},
	{"1\x00 \x002\x00", "FILE: line 1: this is not text"},
	{"PK\x03\x04", "FILE: this is a zip archive"},
	{strings.Repeat("\x00", 257) + "ustar\x00", "FILE: this is a tar archive"},
	{"\x93NUMPY", "FILE: this is a .npy file"},
}

func TestEdgeLists(t *testing.T) {
	for _, c := range edgeLists {
		expect(t, c[0], graph, c[1])
	}
}

func TestLongLines(t *testing.T) {
	settings, longest := []setting{{1, 1 << 20, par.Block}, {3, 300_000, par.Block}}, "#"+strings.Repeat("x", text.MaxLine-1)
	for _, c := range [][2]string{
		{longest + "\r\n1 20\n" + longest + "\r\n300 1\n" + longest, plain},
		{longest + "x\n1 2\n", "FILE: line 1: the line is longer"},
		{"1 2\n" + longest + "x\n", "FILE: line 2: the line is longer"},
		{"1 2\n" + strings.Repeat(longest, 3), "FILE: line 2: the line is longer"},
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

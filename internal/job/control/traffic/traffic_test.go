package traffic

import (
	"math/bits"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// weigh returns the bytes between the ends of the edges, or -1 if they do not span the ranks.
func weigh(ranks int, edges []Edge, pairs []Pair) (weight int64) {
	reached := 1
	for range ranks {
		for _, e := range edges {
			if ends := 1<<e[0] | 1<<e[1]; reached&ends != 0 {
				reached |= ends
			}
		}
	}
	if reached != 1<<ranks-1 || len(edges) != ranks-1 {
		return -1
	}
	for _, p := range pairs {
		if slices.Contains(edges, edgeBetween(p.From, p.To)) {
			weight += p.Bytes
		}
	}
	return weight
}

func TestSpanningTreeIsTheHeaviest(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		ranks := 1 + random.IntN(5)
		pairs := make([]Pair, random.IntN(15))
		for i := range pairs {
			pairs[i] = Pair{random.IntN(ranks), random.IntN(ranks), 1, random.Int64N(20)}
		}
		var all []Edge
		for b := range ranks {
			for a := range b {
				all = append(all, Edge{a, b})
			}
		}
		var best int64
		for subset := range uint(1 << len(all)) {
			var edges []Edge
			for rest := subset; rest != 0; rest &= rest - 1 {
				edges = append(edges, all[bits.TrailingZeros(rest)])
			}
			best = max(best, weigh(ranks, edges, pairs))
		}
		if tree := SpanningTree(ranks, pairs); weigh(ranks, tree, pairs) != best {
			t.Fatalf("seed %d: %v weighs %d, and the best %d", seed, tree, weigh(ranks, tree, pairs), best)
		}
	}
}

func TestReportRoundTrip(t *testing.T) {
	job := Merge([]*Report{
		{Messages: 2, Fences: 1, Arcs: []ArcTraffic{{"b", 1, 1, 10}, {"a", 2, 1, 5}}, Pairs: []Pair{{0, 1, 2, 15}}},
		{Messages: 1, Arcs: []ArcTraffic{{"b", 1, 1, 30}}, Pairs: []Pair{{1, 0, 1, 30}}},
	})
	want := &Report{Ranks: 2, Messages: 3, Fences: 1, Arcs: []ArcTraffic{{"a", 2, 1, 5}, {"b", 1, 2, 40}}, Pairs: []Pair{{0, 1, 2, 15}, {1, 0, 1, 30}}}
	if !reflect.DeepEqual(job, want) {
		t.Fatalf("merged to %+v", job)
	}
	folder := t.TempDir()
	path := filepath.Join(folder, "stats.json")
	if err := CheckWritable(path); err != nil {
		t.Fatal(err)
	}
	if err := job.WriteFile(path); err != nil {
		t.Fatal(err)
	}
	pairs, err := ReadPairs(path, 2)
	if files, _ := os.ReadDir(folder); err != nil || !slices.Equal(pairs, want.Pairs) || len(files) != 1 {
		t.Errorf("read %v, %v, among %v", pairs, err, files)
	}
	for _, bad := range []string{folder, filepath.Join(folder, "absent", "stats.json")} {
		if err := CheckWritable(bad); err == nil || !strings.Contains(err.Error(), bad) {
			t.Errorf("%s: got %v", bad, err)
		}
	}
}

func TestBadWeights(t *testing.T) {
	for text, want := range map[string]string{
		"":                                     "line 1: not a file written by -stats",
		"{\n\"pairs\": [\n{\"from\": \"a\"}]}": "line 3",
		"{\n\"pairs\": [\n":                    "line 3",
		`{"blocks": []}`:                       `no "pairs"`,
		`{"ranks": 3, "pairs": []}`:            "measured on 3 ranks",
		`{"pairs": [{"from": 0, "to": 2}]}`:    "pair 1 is from rank 0 to rank 2",
		`{"pairs": [{"to": 1, "bytes": -1}]}`:  "negative",
	} {
		if _, err := parsePairs([]byte(text), 2); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

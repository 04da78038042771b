package traffic

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
)

// maxReportBytes holds every pair of 1,500 ranks, and stops an endless file.
const maxReportBytes = 256 << 20

// An Edge joins two ranks, the lower one first.
type Edge [2]int

func edgeBetween(a, b int) Edge { return Edge{min(a, b), max(a, b)} }

// ReadPairs reads the traffic between pairs from the report of an earlier job
// of as many ranks.
func ReadPairs(path string, ranks int) ([]Pair, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("-weights: %w", err)
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, maxReportBytes+1))
	if err != nil {
		return nil, fmt.Errorf("-weights: %w", err)
	}
	pairs, err := parsePairs(text, ranks)
	if err != nil {
		return nil, fmt.Errorf("-weights: %s: %w", path, err)
	}
	return pairs, nil
}

func parsePairs(text []byte, ranks int) ([]Pair, error) {
	if len(text) > maxReportBytes {
		return nil, fmt.Errorf("larger than %d MiB", maxReportBytes>>20)
	}
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	var report Report
	if err := json.Unmarshal(text, &report); err != nil {
		return nil, fmt.Errorf("line %d: not a file written by -stats: %w", lineOf(err, text), err)
	}
	if report.Pairs == nil {
		return nil, errors.New(`not a file written by -stats: it has no "pairs"`)
	}
	if report.Ranks != 0 && report.Ranks != ranks {
		return nil, fmt.Errorf("measured on %d ranks, but this job has %d", report.Ranks, ranks)
	}
	for i, p := range report.Pairs {
		if min(p.From, p.To) < 0 || max(p.From, p.To) >= ranks {
			return nil, fmt.Errorf("pair %d is from rank %d to rank %d, but this job has %d ranks", i+1, p.From, p.To, ranks)
		}
		if p.Messages < 0 || p.Bytes < 0 {
			return nil, fmt.Errorf("pair %d has a negative count", i+1)
		}
	}
	return report.Pairs, nil
}

func lineOf(err error, text []byte) int {
	var offset int64
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = syntax.Offset
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset = mismatch.Offset
	}
	return 1 + bytes.Count(text[:min(offset, int64(len(text)))], []byte("\n"))
}

// SpanningTree returns the maximum-weight spanning tree of the traffic. An
// edge weighs the bytes that went either way, and messages break ties. Ranks
// that the traffic leaves apart are joined as in a binary heap, which is
// therefore the tree of no traffic.
func SpanningTree(ranks int, pairs []Pair) []Edge {
	type weight struct{ bytes, messages uint64 }
	weights := make(map[Edge]weight)
	for _, p := range pairs {
		edge := edgeBetween(p.From, p.To)
		w := weights[edge]
		weights[edge] = weight{w.bytes + uint64(p.Bytes), w.messages + uint64(p.Messages)}
	}
	candidates := slices.SortedFunc(maps.Keys(weights), func(a, b Edge) int {
		return cmp.Or(
			cmp.Compare(weights[b].bytes, weights[a].bytes),
			cmp.Compare(weights[b].messages, weights[a].messages),
			slices.Compare(a[:], b[:]))
	})
	for rank := 1; rank < ranks; rank++ {
		candidates = append(candidates, Edge{(rank - 1) / 2, rank})
	}

	// Kruskal's algorithm, with path halving.
	leader := make([]int, ranks)
	for rank := range leader {
		leader[rank] = rank
	}
	find := func(rank int) int {
		for leader[rank] != rank {
			leader[rank] = leader[leader[rank]]
			rank = leader[rank]
		}
		return rank
	}
	var tree []Edge
	for _, edge := range candidates {
		if a, b := find(edge[0]), find(edge[1]); a != b {
			leader[a] = b
			tree = append(tree, edge)
		}
	}
	return tree
}

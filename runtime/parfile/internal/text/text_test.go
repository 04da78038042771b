package text

import (
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func checkFloat(t *testing.T, cell string) (taken bool) {
	for _, size := range []int{32, 64} {
		got, ok := plainFloat([]byte(cell), size)
		if want, err := strconv.ParseFloat(cell, size); ok && (err != nil || math.Float64bits(got) != math.Float64bits(want)) {
			t.Errorf("%s in %d bits: got %v, want %v, %v", cell, size, got, want, err)
		}
		taken = ok
	}
	return taken
}

func TestPlainFloatsRoundAsStrconvDoes(t *testing.T) {
	rng, taken := rand.New(rand.NewPCG(5, 6)), 0
	for range 30_000 {
		x := rng.NormFloat64() * math.Pow(10, float64(rng.IntN(24)-10))
		tie := strconv.FormatUint(1<<53+rng.Uint64N(1<<53)|1, 10)
		for _, cell := range []string{strconv.FormatFloat(x, "efg"[rng.IntN(3)], rng.IntN(22)-1, 64), tie, tie + ".0", tie + ".001", fmt.Sprint(1<<23+rng.IntN(1<<23), ".5")} {
			taken += one(checkFloat(t, cell))
		}
	}
	if taken < 100_000 {
		t.Errorf("only %d of 150,000 were plain", taken)
	}
}

func FuzzFloat(f *testing.F) {
	for _, seed := range []string{"", "-", ".", "-.5", "5.", "-0.0", ".000", "0.00123456789012345678901", "9999999999999999999", "18446744073709551616.5", "1.5e-07", "1e+", "12345678:9"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, cell string) { checkFloat(t, cell) })
}

// FuzzScanner holds the scanner to encoding/csv, and the quick count of a frame to the scanner.
func FuzzScanner(f *testing.F) {
	for _, seed := range []string{"a,b\r\n\"c\r\n\"\"d\",\n", "1 2 {'a': \"} # \"\n\"x\" y\" \"z\n", "#\"\n\"\",\n,,\n5\" pipe;\"é\n1|2\r3", "abcdefgh,\"\"\"a\",\"b\nc\""} {
		f.Add(seed, uint8(3))
		f.Add(seed, uint8(124))
	}
	f.Fuzz(func(t *testing.T, file string, way uint8) {
		d := Dialect{Separators[way%5], int(way >> 6), Marked(way / 5 % 4), way&16 != 0, way&32 != 0}
		rows, err := Sample{Body: []byte(file)}.Rows(d)
		if frame := d.Frame([]byte(file), true); frame.Rows != len(rows) || frame.Faulty != (err != nil) {
			t.Errorf("%+v: the frame is %+v, but there are %d rows, and %v", d, frame, len(rows), err)
		}

		want, err := csv.NewReader(strings.NewReader(file)).ReadAll()
		if err != nil || strings.ContainsAny(strings.ReplaceAll(file, "\r\n", ""), "\r \t\f\v\x1a\ufeff\u00a0;|") {
			return // which are trimmed, or make a row empty
		}
		rows, err = Sample{Body: []byte(file)}.Rows(Dialect{Separator: ',', Marked: Row})
		var got [][]string
		for _, row := range rows {
			got = append(got, row.Cells)
		}
		empty := func(cells []string) bool { return strings.Trim(strings.Join(cells, ""), `",`) == "" }
		if err != nil || !slices.EqualFunc(slices.DeleteFunc(got, empty), slices.DeleteFunc(want, empty), slices.Equal) {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	})
}

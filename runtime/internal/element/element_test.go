package element

import (
	"reflect"
	"slices"
	"testing"

	"github.com/commopt/commopt/runtime/internal/layout"
)

func TestEverySelectionTravelsAtEverySize(t *testing.T) {
	const header = 16
	array := layout.New(1, layout.Deal{N: 20}.Over(2)) // this rank has the positions 10..19
	for _, size := range []int{0, 1, 2, 3, 4, 8, 12, 16, 24, 32, 40} {
		s := Shard{array, Plain(size), Plain(size).Make(10)}
		all := s.Type.Bytes(s.Data)
		for k := range all {
			all[k] = byte(k)
		}
		want := slices.Concat(all[size:3*size], all[7*size:8*size])
		for name, selection := range map[string]Selection{
			"narrow": {N: 3, Narrow: []uint32{1, 2, 7}},
			"wide":   {N: 3, Wide: []int{1, 2, 7}},
			"bitmap": {N: 3, Bitmap: []uint64{1<<11 | 1<<12 | 1<<17}},
			"blocks": {N: 3, Blocks: []Move{Row(0, 1, 1, 2), Row(2, 7, 1, 1)}},
		} {
			got := s.Type.Make(3)
			s.Type.Decode(got, s.Encode(header, &selection).Bytes[header:])
			if !slices.Equal(s.Type.Bytes(got), want) {
				t.Errorf("%s, size %d: got %v, want %v", name, size, s.Type.Bytes(got), want)
			}
		}
	}
}

func TestRowsTravel(t *testing.T) {
	rows := [][]int16{{1, 2}, nil, {3}}
	s := Shard{layout.New(0, layout.Deal{N: 3}.Over(1)), RowsOf(2), ItemsOf(rows)}
	got := make([][]int16, 3)
	s.Type.Decode(ItemsOf(got), s.Encode(0, &Selection{N: 3, Wide: []int{0, 1, 2}}).Bytes)
	if !reflect.DeepEqual(got, rows) {
		t.Errorf("got %v, want %v", got, rows)
	}
}

func TestPooledKeepsItsContentsAsItGrows(t *testing.T) {
	var p Pooled[int]
	defer p.Release()
	var want []int
	for k := range 1000 {
		p.Add(k)
		want = append(want, k)
	}
	if !slices.Equal(p.Items, want) {
		t.Errorf("got %v", p.Items)
	}
}

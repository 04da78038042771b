package parfile

import (
	"cmp"
	"slices"
	"sort"
)

// A ranking is the sorted keys of all ranks, each once. This rank has those from first on.
type ranking[K cmp.Ordered] struct {
	keys     []K
	first, n int
}

// number returns the place in the ranking of each of this rank's sorted keys. It is a sample sort.
func (r *ranking[K]) number(t *team, sorted []K, send func(parcel[K]) parcel[K]) []uint64 {
	cuts := splitters(t, sorted, send)
	asked := send(pack(t, sorted, nil, func(k int) int {
		rank, _ := slices.BinarySearch(cuts, sorted[k])
		return rank
	}))
	r.keys = slices.Clone(asked.values)
	slices.Sort(r.keys)
	r.keys = slices.Compact(r.keys)
	r.first, r.n = t.sums(len(r.keys))
	places := parcel[uint64]{make([]uint64, len(asked.values)), asked.counts}
	for k, key := range asked.values {
		place, _ := slices.BinarySearch(r.keys, key)
		places.values[k] = uint64(r.first + place)
	}
	return exchange(t, places, nil).values
}

// below returns how many keys are smaller than one.
func (r *ranking[K]) below(t *team, key K) int {
	_, n := t.sums(sort.Search(len(r.keys), func(k int) bool { return r.keys[k] >= key }))
	return n
}

// splitters returns the last key of each rank but the last, such that the ranks
// get about equal parts of everyone's sorted keys.
func splitters[K cmp.Ordered](t *team, sorted []K, send func(parcel[K]) parcel[K]) (cuts []K) {
	const each = 64
	mine := make([]K, each)
	for k := 0; k < each && len(sorted) > 0; k++ {
		// The ranks' samples are staggered, so that many ranks get as many different ones.
		mine[k] = sorted[(k*t.size+t.rank)*len(sorted)/(each*t.size)]
	}
	type sample struct {
		key    K
		weight int
	}
	var samples []sample
	lengths, total, sum := gather(t, len(sorted)), 0, 0
	for k, key := range send(parcel[K]{slices.Repeat(mine, t.size), slices.Repeat([]int{each}, t.size)}).values {
		samples, total = append(samples, sample{key, lengths[k/each]}), total+lengths[k/each]
	}
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.key, b.key) })
	for _, s := range samples {
		for sum += s.weight; len(cuts) < t.size-1 && sum*t.size >= (len(cuts)+1)*total; {
			cuts = append(cuts, s.key)
		}
	}
	return cuts
}

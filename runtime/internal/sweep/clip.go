package sweep

import (
	"github.com/commopt/commopt/runtime/internal/layout"
)

// Clip makes p the part of another plan that has the threads in some boxes of local indices, and keeps
// p's memory. The other must not have joined its rows, nor be of a cyclic layout. The threads lose their order.
func (p *Plan) Clip(whole *Plan, boxes ...layout.Box) {
	*p = Plan{lanes: whole.lanes, replicas: whole.replicas, bands: p.bands[:0], tiles: p.tiles[:0], places: p.places[:0]}
	for k := range boxes {
		for _, b := range whole.bands {
			part := b
			part.lo, part.slab, part.passes = len(p.tiles), len(p.bands), 0
			for at := b.lo; at < b.hi; at++ {
				t := &whole.tiles[at]
				if box := t.box(&b).Meet(boxes[k]); !box.Empty() {
					part.planes, part.rows, part.passes = box.Hi[0]-box.Lo[0], box.Hi[1]-box.Lo[1], part.passes|t.pass
					p.addPart(t, whole.placesOf(t), box)
				}
			}
			if part.hi = len(p.tiles); part.hi > part.lo {
				p.bands, p.passes = append(p.bands, part), p.passes|part.passes
			}
		}
	}
}

func (t *tile) box(b *band) layout.Box {
	return layout.Box{Lo: t.at, Hi: layout.Index{t.at[0] + b.planes, t.at[1] + b.rows, t.at[2] + t.first.N}}
}

func (p *Plan) addPart(whole *tile, places []place, box layout.Box) {
	p.tiles = append(p.tiles, *whole)
	t := &p.tiles[len(p.tiles)-1]
	plane, row, column := box.Lo[0]-t.at[0], box.Lo[1]-t.at[1], box.Lo[2]-t.at[2]
	t.advance(&t.first, plane, row)
	t.first.Cut(column, box.Hi[2]-t.at[2])
	t.at, t.places, p.places = box.Lo, len(p.places), append(p.places, places...)
	for k := t.places; k < len(p.places); k++ {
		at := &p.places[k]
		at.First += plane*at.Step[0] + row*at.Step[1] + column*at.Step[2]
	}
}

// advance moves a run of t on by some planes and rows.
func (t *tile) advance(r *layout.Run, planes, rows int) {
	r.First[0], r.First[1], r.First[2] = r.First[0]+planes*t.plane.index, r.First[1]+rows*t.row.index, r.First[2]+rows*t.lap
	r.Offset += planes*t.plane.offset + rows*t.row.offset
	r.Flat += planes*t.plane.flat + rows*t.row.flat
	r.Seq += planes*t.plane.seq + rows*t.row.seq
}

// IsInPlace reports whether the lanes of the threads in a box lie in the shards, or in the tables of some needs.
func (p *Plan) IsInPlace(box layout.Box, tables uint64) bool {
	for _, b := range p.bands {
		for at := b.lo; at < b.hi; at++ {
			t := &p.tiles[at]
			for k, place := range p.placesOf(t) {
				inPlace := place.in == inShard || place.in == nowhere || place.in == inTable && tables>>p.lanes[k].need&1 != 0
				if !inPlace && !t.box(&b).Meet(box).Empty() {
					return false
				}
			}
		}
	}
	return true
}

// ViewIn returns the view of the threads' own elements in a shard that is cut otherwise than they are, for those that it has.
func ViewIn(domain, array *layout.Layout) *View {
	v := &View{Region: Own, InShard: true, counts: domain.Count}
	v.Step = layout.Extent{array.Count[1] * array.Count[2], array.Count[2], 1}
	for axis, lo := range domain.Mine.Lo {
		v.First += (lo - array.Mine.Lo[axis]) * v.Step[axis]
	}
	return v
}

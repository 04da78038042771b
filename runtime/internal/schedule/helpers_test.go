package schedule

import (
	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
)

const testHeader = 16

// An array is the shards of all ranks.
type array []*element.Shard

func newArray(ranks int, deal layout.Deal, size int) (a array) {
	for rank := range ranks {
		l, t := layout.New(rank, deal.Over(ranks)), element.Plain(size)
		a = append(a, &element.Shard{Layout: l, Type: t, Data: t.Make(l.Share())})
	}
	return a
}

func setAll[V any](a array, value func(i int) V) {
	for i := range a[0].Len() {
		rank, offset := a[0].Holder(a[0].Position(0, 0, i))
		element.As[V](a[rank].Data)[offset] = value(i)
	}
}

// inspect records one read of a rank, and returns a function that gathers its present values.
func (a array) inspect(rank int, method Method, inspector func(*Wants)) func() Gathered {
	in, own := &Inspection{Method: method}, a[rank]
	in.Skip(own, 1, 0)
	inspector(&in.Begin(own.Layout, 1, 0, Progress{})[0])
	d := in.Number(own.Layout, own.Type.QuickSize())
	r := &Route{Size: d.N}
	var asked []element.Selection
	for lo := 0; lo < d.N; {
		p, b, how := d.Request(own.Layout, testHeader, lo)
		r.Parts, asked, lo = append(r.Parts, p), append(asked, SelectionIn(b, testHeader, how)), p.Hi
	}
	in.Requested()
	return func() Gathered {
		t := new(Table)
		t.Reset(own, r)
		t.Open()
		for k, p := range r.Parts {
			t.Fill(p, a[p.Owner].Encode(testHeader, &asked[k]), testHeader)
		}
		return in.Gathered(t)
	}
}

package element

import (
	"unsafe"

	"github.com/commopt/commopt/runtime/internal/buffer"
)

// Moved returns a row that has the same elements, in other memory.
func (t *Type) Moved(row, memory Items) Items {
	t.Copy(memory, 0, row, 0, row.N)
	return Items{memory.First, row.N, memory.N}
}

// Append is Go's append, for a row of elements of type t.
func (t *Type) Append(row *Items, value unsafe.Pointer) {
	if n := row.N; n == row.Room {
		*row = t.Moved(*row, t.Make(n+max(1, min(n, 256), n/4)))
	}
	row.N++
	t.Mover.Assign(t.At(*row, row.N-1), value)
}

// encodeRows returns a message of the rows' lengths, and then their contents.
func (t *Type) encodeRows(header int, rows []Items) *buffer.Buffer {
	total := 0
	for _, row := range rows {
		total += row.N
	}
	start := len(rows) * SizeOf[int]()
	b, payload := WithHeader[byte](header, start+total*t.Row.Size)
	lengths, contents := ValuesIn[int](payload, len(rows)), payload[start:]
	for k, row := range rows {
		lengths[k], contents = row.N, contents[copy(contents, t.Row.Bytes(row)):]
	}
	return b
}

// Decode fills into from the payload of a message that [Shard.Encode] made.
func (t *Type) Decode(into Items, payload []byte) {
	if t.Row == nil {
		t.Copy(into, 0, t.View(payload, into.N), 0, into.N)
		return
	}
	rows := As[Items](into)
	lengths, total := ValuesIn[int](payload, len(rows)), 0
	for _, n := range lengths {
		total += n
	}
	contents, first := t.Row.Make(total), 0
	copy(t.Row.Bytes(contents), payload[len(rows)*SizeOf[int]():])
	for k, n := range lengths {
		if rows[k] = (Items{}); n > 0 {
			rows[k], first = t.Row.Cut(contents, first, first+n), first+n
		}
	}
}

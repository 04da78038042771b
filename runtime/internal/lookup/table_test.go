package lookup

import (
	"testing"
	"unsafe"
)

func TestTableKeepsItsKeysAsItGrows(t *testing.T) {
	var table Table
	values := make([]int, 1000)
	for k := range values {
		table.Set(k<<10, nil)
		table.Set(k<<10, unsafe.Pointer(&values[k]))
	}
	for k := range values {
		if table.Get(k<<10) != unsafe.Pointer(&values[k]) || table.Get(k<<10+1) != nil {
			t.Fatalf("the look-ups at %d are wrong", k<<10)
		}
	}
	if table.Len() != len(values) {
		t.Errorf("%d keys, want %d", table.Len(), len(values))
	}
}

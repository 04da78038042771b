package nearby

import (
	"errors"
	"slices"
	"testing"

	"github.com/commopt/commopt/runtime/internal/element"
	"github.com/commopt/commopt/runtime/internal/layout"
	"github.com/commopt/commopt/runtime/internal/protocol"
	"golang.org/x/sys/unix"
)

func TestTheFileIsPrivateAndNameless(t *testing.T) {
	made, err := create(100)
	if err != nil {
		t.Fatal(err)
	}
	defer made.close()
	var info unix.Stat_t
	if err := unix.Fstat(made.descriptor, &info); err != nil || info.Mode&0o777 != 0o600 || info.Nlink != 0 {
		t.Errorf("mode %o and %d names, %v", info.Mode, info.Nlink, err)
	}
	if flags, err := unix.FcntlInt(uintptr(made.descriptor), unix.F_GETFD, 0); err != nil || flags&unix.FD_CLOEXEC == 0 {
		t.Errorf("a child would inherit it: %v", err)
	}
	made.inode++
	if _, err := made.open(100); !errors.Is(err, errOtherFile) {
		t.Errorf("another file in its place gives %v", err)
	}
}

// shared returns an array of one rank, whose element i is i.
func shared(t *testing.T, n int) (*Array, *element.Shard) {
	h := Host{Fence: func(v protocol.Verdict) protocol.Verdict {
		slices.Sort(v.Written)
		return v
	}}
	t.Cleanup(h.Close)
	s := &element.Shard{Layout: layout.New(0, layout.Deal{N: n}.Over(1)), Type: element.Plain(4)}
	s.Data = s.Type.Make(n)
	for i := range n {
		element.As[int32](s.Data)[i] = int32(i)
	}
	a := new(Array)
	if h.Share(a, s, false); !a.Shared() || a.Read(s.Type, 1).First != s.Data.First {
		t.Fatal("the shard has not moved")
	}
	return a, s
}

func TestAShardKeepsItsElementsAsItMovesInAndOut(t *testing.T) {
	for _, n := range []int{1, 5000, hugePage/2 + 77} {
		a, s := shared(t, n)
		for version := 0; a.Shared(); version++ {
			if a.Publish(s, 1); a.Shared() != (version < firstPatience) {
				t.Fatalf("after %d versions that nobody read, Shared is %v", version+1, a.Shared())
			}
		}
		for i, v := range element.As[int32](s.Data) {
			if int(v) != i {
				t.Fatalf("element %d of %d is %d", i, n, v)
			}
		}
	}
}

func TestAVersionInAShadowComesHome(t *testing.T) {
	a, s := shared(t, 3)
	private := element.ItemsOf([]int32{7, 8, 9})
	shadow := s.Data
	s.Data = private
	a.Publish(s, 1, new(element.Items), &shadow)
	if got := element.As[int32](a.Read(s.Type, 1)); !slices.Equal(got, []int32{7, 8, 9}) || s.Data.First != a.Read(s.Type, 1).First || shadow != private {
		t.Errorf("the others read %v", got)
	}
}

func TestAnArcStopsMovingArraysThatAreReadOnce(t *testing.T) {
	var r Reader
	moves := 0
	for range 1000 {
		if r.InPlace(new(Array), true) {
			moves++
		}
	}
	var lasting Array
	uses := 1
	for ; !r.InPlace(&lasting, true) && uses < 1000; uses++ {
	}
	if moves != freeMoves || uses != 2*lifetime {
		t.Errorf("it moved %d, and then one that lasted at its use %d", moves, uses)
	}
}

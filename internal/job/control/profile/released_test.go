package profile

import (
	"reflect"
	"testing"
	"time"

	"github.com/commopt/commopt/internal/job/control/traffic"
)

// Release e194c12 wrote the file with -stats. It must never be written again.
func TestFileOfTheFirstRelease(t *testing.T) {
	const path, source = "testdata/e194c12.json", "/tmp/demo/turn/main.go"
	pairs := []traffic.Pair{{From: 0, To: 1, Messages: 2, Bytes: 64}, {From: 1, To: 0, Messages: 2, Bytes: 64}}
	want := &Job{
		Format: 1,
		Report: traffic.Report{Ranks: 2, Messages: 4, Bytes: 128, Segments: 1, Pairs: pairs},
		Arcs:   []ArcWaits{{traffic.ArcTraffic{Package: "user/turn", Tag: 1, Messages: 2, Bytes: 48}, 903492}},
		Ended:  time.Date(2026, 12, 31, 4, 25, 41, 948547593, time.UTC),
		Mode:   "compiled",
		Build:  Build{Package: "user/turn", Time: time.Date(2026, 12, 31, 4, 25, 41, 795802467, time.UTC), Cores: 2},
		Times:  []Time{{614391, 347521}, {1225845, 903492}},
		Lines: []Line{{
			Place: Place{source, 8, Block}, Compiled: 1, Messages: 2, Bytes: 48,
			Compute: []time.Duration{92403, 134392}, Wait: []time.Duration{0, 903492}, Causes: map[Cause]time.Duration{Data: 903492},
		}, {
			Place: Place{source, 13, "Gather"}, Messages: 2, Bytes: 80,
			Compute: []time.Duration{0, 0}, Wait: []time.Duration{347521, 0}, Causes: map[Cause]time.Duration{Collective: 347521},
		}},
		Sources: []Source{{File: source, Digest: "3dad8beae9c2a698bf2b6b8fb14b9afd40181a84588b0bc01e3fc6bb0a8efec7"}},
	}
	if got, err := Read(path); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v, %v\nwant %+v", got, err, want)
	}
	if got, err := traffic.ReadPairs(path, 2); !reflect.DeepEqual(got, pairs) {
		t.Errorf("-weights reads %v, %v", got, err)
	}
}

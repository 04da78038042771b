package engine

import (
	"sync"
	"weak"

	"github.com/commopt/commopt/runtime/internal/schedule"
)

// A registry has the schedules, which the handler may meet before the body does.
type registry struct {
	mu   sync.Mutex
	kept map[uint64][]schedule.Send             // what readers asked for, of schedules that this rank has yet to make
	open map[uint64]weak.Pointer[scheduleState] // of those that it has made and not closed
}

func (r *registry) init() {
	r.kept, r.open = make(map[uint64][]schedule.Send), make(map[uint64]weak.Pointer[scheduleState])
}

// openSchedule gives a new schedule the requests that came before it.
func (r *registry) openSchedule(p *scheduleRef, state *scheduleState) {
	r.mu.Lock()
	defer r.mu.Unlock()
	state.asked, r.open[p.serial] = r.kept[p.serial], p.state
	delete(r.kept, p.serial)
}

func (r *registry) keepRequest(serial uint64, asked schedule.Send) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if made, ok := r.open[serial]; !ok {
		r.kept[serial] = append(r.kept[serial], asked)
	} else if state := made.Value(); state != nil {
		state.asked = append(state.asked, asked)
	}
}

// closeSchedule leaves the requests of a schedule to the body.
func (r *registry) closeSchedule(p *scheduleRef) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.open, p.serial)
}

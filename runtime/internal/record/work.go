package record

import "time"

// work is what the runtime has done for the running block, apart from the user's loops.
type work struct {
	depth           int // of calls of Work that have not ended
	began, spent    time.Duration
	rebuilt, logged int64
}

// Work notes that the body enters the runtime, until it calls End. Such calls may nest.
// r may be nil.
func (r *Recorder) Work() Working {
	if r == nil || !r.inBlock {
		return Working{}
	}
	r.beginWork()
	return Working{r}
}

// Working is a stretch of time in the runtime.
type Working struct{ recorder *Recorder }

// End notes that the stretch is over.
func (w Working) End() {
	if w.recorder != nil {
		w.recorder.endWork()
	}
}

func (r *Recorder) beginWork() {
	if r.work.depth++; r.work.depth == 1 {
		r.work.began = r.computed()
	}
}

func (r *Recorder) endWork() {
	if r.work.depth--; r.work.depth == 0 {
		r.work.spent += r.computed() - r.work.began
	}
}

// computed is a clock that stands still while the block waits.
func (r *Recorder) computed() time.Duration { return r.now() - r.blockWait }

// Count charges the running block with schedules that it has rebuilt, and updates that
// it has logged. r may be nil.
func (r *Recorder) Count(rebuilt, logged int64) {
	if r != nil {
		r.work.rebuilt += rebuilt
		r.work.logged += logged
	}
}

//go:build mpi

package mpi

import (
	"encoding/binary"
	"errors"
	"regexp"
	"runtime"
	"strings"
)

// A World is the processes that MPI's launcher started. A process joins it once.
type World struct {
	Rank, Size int

	concurrent bool // MPI may be called by several threads at once
	carrier    *Carrier
	finishing  chan struct{}
	finished   chan error
}

const fewThreads = "MPI does not offer MPI_THREAD_MULTIPLE: turn that on in the library, and ask for it wherever the program initializes MPI"

// Join initializes MPI, unless the program has.
func Join() (*World, error) {
	w := &World{finishing: make(chan struct{}), finished: make(chan error)}
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // the thread that initializes MPI must finalize it
		defer runtime.UnlockOSThread()
		err := start(w)
		if started <- err; err == nil {
			<-w.finishing
			w.finished <- finish()
		}
	}()
	return w, <-started
}

// StayOut is for a process of a job that MPI does not know. MPI would take each
// for a world of its own, so the program must not use it, now or later.
func StayOut() error {
	const reason = "this program calls MPI, but its ranks were not joined by MPI: " +
		"start it with that MPI's own launcher, and without COMMOPT_N, COMMOPT_RANK or COMMOPT_RENDEZVOUS"
	if forbid(reason) == 1 {
		return errors.New(reason)
	}
	return nil
}

// Library names the MPI that is linked, as in "Open MPI v4.1.4".
func Library() string {
	name, _, _ := strings.Cut(version(), "\n")
	name, _, _ = strings.Cut(name, ",")
	return strings.Join(strings.Fields(name), " ")
}

// Broadcast returns rank 0's data, which must not be empty. It comes before Carry.
func (w *World) Broadcast(data []byte) ([]byte, error) {
	length := binary.LittleEndian.AppendUint32(nil, uint32(len(data)))
	if err := broadcast(length); err != nil {
		return nil, err
	}
	if w.Rank != 0 {
		data = make([]byte, binary.LittleEndian.Uint32(length))
	}
	return data, broadcast(data)
}

// Settle stops the carrier, once no frame is under way, and is the last use of
// the network. No rank may Leave until all have settled, which they must learn
// by other means than MPI.
func (w *World) Settle() error {
	if w.carrier != nil {
		w.carrier.close()
		if err := settle(); err != nil {
			return err
		}
	}
	if w.Size > mostSaluted || !stallsInFinalize.MatchString(version()) {
		return nil
	}
	return salute(w.Rank, w.Size)
}

// Before 4.2, MPICH over UCX finalizes by having each peer that it has sent to
// acknowledge that, and then stops answering. Over TCP a rank that is late
// then waits for ever. None can be late if every rank has sent to every other,
// and acknowledges nothing before it finalizes too.
var stallsInFinalize = regexp.MustCompile(`(?s)^MPICH Version:\s+(3\.|4\.[01]\D).*ch4:ucx`)

// mostSaluted spares a large job, which is seldom on TCP, a connection for every pair.
const mostSaluted = 1024

// Leave finalizes MPI, unless the program has yet to. That waits for every rank,
// so it is only for a job that has ended well. A process that exits without it
// has the launcher end the others.
func (w *World) Leave() error {
	close(w.finishing)
	return <-w.finished
}

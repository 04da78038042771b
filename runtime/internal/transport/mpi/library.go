//go:build mpi

package mpi

// #cgo linux LDFLAGS: -ldl
// #include <unistd.h>
// #include "library.h"
import "C"

import (
	"errors"
	"slices"
	"time"
	"unsafe"
)

const (
	pieceSize     = C.commopt_piece_size
	slotSize      = C.commopt_slot_size
	outgoingSlots = C.commopt_outgoing_slots
)

func start(w *World) error {
	if C.commopt_is_finalized() != 0 {
		return errors.New("the program has finalized MPI before Main, which needs it: call MPI_Finalize after Main")
	}
	started := C.commopt_start()
	w.Rank, w.Size, w.concurrent = int(started.rank), int(started.size), started.multiple != 0
	if started.error == 0 && started.serialized == 0 {
		return errors.New(fewThreads)
	}
	return errorOf(started.error)
}

// forbid has a later MPI_Init end the process, and returns the size of a world that has been used already.
func forbid(reason string) (size int) { return int(C.commopt_forbid(C.CString(reason))) }

func settle() error { return errorOf(C.commopt_settle()) }

// salute exchanges a message with every other rank.
func salute(rank, size int) error { return errorOf(C.commopt_salute(C.int(rank), C.int(size))) }

func finish() error { return errorOf(C.commopt_finish()) }

// broadcast borrows a slot, and so comes before any send.
func broadcast(data []byte) error {
	for piece := range slices.Chunk(data, slotSize) {
		copy(outgoing(0)[:], piece)
		if err := errorOf(C.commopt_broadcast(0, C.int(len(piece)))); err != nil {
			return err
		}
		copy(piece, outgoing(0)[:])
	}
	return nil
}

func version() string {
	var text [C.commopt_text_size]C.char
	C.commopt_version(&text[0])
	return C.GoString(&text[0])
}

func listen() error { return errorOf(C.commopt_listen()) }

func outgoing(slot int) *[slotSize]byte { return (*[slotSize]byte)(C.commopt_outgoing(C.int(slot))) }

// send leaves the slot busy, unless it is done, until a poll says otherwise.
func send(slot, length, to int) (done bool, err error) {
	o := C.commopt_send(C.int(slot), C.int(length), C.int(to))
	return o.done != 0, errorOf(o.error)
}

// poll returns a message, if one has come, and those of the first outgoing
// slots that are no longer busy. Both are valid until the next poll.
func poll(slots int) (message []byte, from int, completed []int32, err error) {
	news := C.commopt_poll(C.int(slots))
	if news.error != 0 {
		return nil, 0, nil, errorOf(news.error)
	}
	message = unsafe.Slice((*byte)(news.slot), news.length)
	return message, int(news.from), unsafe.Slice((*int32)(news.completed), max(0, news.count)), nil
}

// doze is for times too short for time.Sleep, which rounds up to a millisecond.
func doze(d time.Duration) { C.usleep(C.useconds_t(d.Microseconds())) }

func errorOf(code C.int) error {
	if code == 0 {
		return nil
	}
	var text [C.commopt_text_size]C.char
	C.commopt_describe(code, &text[0])
	return errors.New("MPI: " + C.GoString(&text[0]))
}

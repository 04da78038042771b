//go:build mpi

package mpi

// #include <stdlib.h>
// #include <unistd.h>
// #include "library.h"
import "C"

import (
	"errors"
	"time"
	"unsafe"
)

const (
	slotSize = C.commopt_slot_size
	slotTag  = C.commopt_slot_tag
	bodyTag  = C.commopt_body_tag
)

func start() (rank, size int, err error) {
	w := C.commopt_start()
	if err = errorOf(w.error); err == nil && w.threads == 0 {
		err = errors.New("MPI: this library lacks MPI_THREAD_SERIALIZED")
	}
	return int(w.rank), int(w.size), err
}

func settle() error { return errorOf(C.commopt_settle()) }

// salute exchanges a message with every other rank.
func salute(rank, size int) error { return errorOf(C.commopt_salute(C.int(rank), C.int(size))) }

func finish() error { return errorOf(C.commopt_finish()) }

func broadcast(data []byte) error {
	return errorOf(C.commopt_broadcast(unsafe.Pointer(&data[0]), C.int(len(data))))
}

func version() string {
	var text [C.commopt_text_size]C.char
	C.commopt_version(&text[0])
	return C.GoString(&text[0])
}

func listen() error { return errorOf(C.commopt_listen()) }

// send and receive keep data until their request completes, so it must be pinned or C's.
func send(request int, data []byte, to, tag int) (done bool, err error) {
	o := C.commopt_send(C.int(request), unsafe.Pointer(&data[0]), C.int(len(data)), C.int(to), C.int(tag))
	return o.done != 0, errorOf(o.error)
}

func receive(request int, into []byte, from int) error {
	return errorOf(C.commopt_receive(C.int(request), unsafe.Pointer(&into[0]), C.int(len(into)), C.int(from)))
}

// poll returns a slot that is valid until the next poll, and requests that are
// until the next call of any kind.
func poll(requests int) (slot []byte, from int, completed []int32, err error) {
	news := C.commopt_poll(C.int(requests))
	if news.error != 0 {
		return nil, 0, nil, errorOf(news.error)
	}
	slot = unsafe.Slice((*byte)(news.slot), news.length)
	return slot, int(news.from), unsafe.Slice((*int32)(news.completed), max(0, news.count)), nil
}

// newSlot returns memory that is never freed.
func newSlot() *[slotSize]byte { return (*[slotSize]byte)(C.malloc(slotSize)) }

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

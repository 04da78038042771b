package settings

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Mode says how par blocks run.
type Mode int

// The modes, from the fastest to the baseline.
const (
	Compiled Mode = iota
	Batched
	Naive
)

var modeNames = []string{Compiled: "compiled", Batched: "batched", Naive: "naive"}

func (m Mode) String() string { return modeNames[m] }

// Set implements flag.Value.
func (m *Mode) Set(text string) error {
	var name string
	if err := choose(&name, text, modeNames...); err != nil {
		return err
	}
	*m = Mode(slices.Index(modeNames, name))
	return nil
}

// A Transport says what carries messages between ranks.
type Transport string

// The transports. Auto takes the fastest that reaches the peer.
const (
	Auto         Transport = "auto"
	TCP          Transport = "tcp"
	SharedMemory Transport = "shm"
	MPI          Transport = "mpi" // what Auto means in a binary that was built for it
)

func (t Transport) String() string { return string(t) }

// Set implements flag.Value.
func (t *Transport) Set(text string) error { return choose(t, text, Auto, TCP, SharedMemory, MPI) }

// A Topology says which ranks are connected, and when.
type Topology string

// The topologies.
const (
	Static  Topology = "static"
	OneWay  Topology = "oneway"
	Dynamic Topology = "dynamic"
	Tree    Topology = "tree"
)

func (t Topology) String() string { return string(t) }

// Set implements flag.Value.
func (t *Topology) Set(text string) error { return choose(t, text, Static, OneWay, Dynamic, Tree) }

func choose[T ~string](into *T, text string, choices ...T) error {
	if !slices.Contains(choices, T(text)) {
		return fmt.Errorf("want one of %v", choices)
	}
	*into = T(text)
	return nil
}

// A byteCount is written as a number with an optional binary unit: 4096, 64K, 8MiB.
type byteCount int

func (b byteCount) String() string { return strconv.Itoa(int(b)) }

func (b *byteCount) Set(text string) error {
	digits := strings.TrimRight(text, "KMGkmgiB")
	shift, known := unitShifts[strings.ToUpper(text[len(digits):])]
	count, err := strconv.Atoi(digits)
	if !known || err != nil || count < 0 || count > math.MaxInt>>shift {
		return errors.New("want a number of bytes, such as 0, 4096, 64K or 8M")
	}
	*b = byteCount(count << shift)
	return nil
}

var unitShifts = map[string]int{"": 0, "B": 0, "K": 10, "KIB": 10, "M": 20, "MIB": 20, "G": 30, "GIB": 30}

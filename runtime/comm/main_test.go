package comm_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/commopt/commopt/runtime/comm"
)

// long enables the cases that take minutes or gigabytes.
var long = os.Getenv("COMMOPT_TEST_LONG") != ""

// asRank, as its first argument, makes the test binary a rank of the conformance suite.
const asRank = "conform-as-a-rank"

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && programs[os.Args[1]] != nil {
		comm.Main(programs[os.Args[1]])
		return
	}
	// The tests choose their own settings.
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "COMMOPT_") {
			_ = os.Unsetenv(name)
		}
	}
	os.Exit(m.Run())
}

// Bodies check by panicking, which ends their job with the line and the rank.

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func get[T any](value T, err error) T {
	must(err)
	return value
}

func equal[T any](got, want T) {
	if !reflect.DeepEqual(got, want) {
		panic(fmt.Sprintf("got %.200s, want %.200s", fmt.Sprint(got), fmt.Sprint(want)))
	}
}

func is(err, want error) {
	if !errors.Is(err, want) {
		panic(fmt.Sprintf("got the error %v, want %v", err, want))
	}
}

func mentions(err error, text string) {
	if err == nil || !strings.Contains(err.Error(), text) {
		panic(fmt.Sprintf("got the error %v, want one that says %q", err, text))
	}
}

func run(t *testing.T, ranks int, body func(c *comm.Comm), opts ...comm.Option) {
	t.Helper()
	if err := try(ranks, body, opts...); err != nil {
		t.Fatal(err)
	}
}

func try(ranks int, body func(c *comm.Comm), opts ...comm.Option) error {
	return comm.Run(ranks, func(c *comm.Comm) error { body(c); return nil }, opts...)
}

func wantFailure(t *testing.T, err error, texts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("the job succeeded; want a failure that says %q", texts)
	}
	for _, text := range texts {
		if !strings.Contains(err.Error(), text) {
			t.Errorf("the failure does not say %q:\n%v", text, err)
		}
	}
}

var noise = sync.OnceValue(func() []byte {
	data := make([]byte, 3<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
})

// pattern returns bytes in which a misplaced piece shows.
func pattern(size, seed int) []byte { return bytes.Clone(noise()[seed%1009:][:size]) }

// signal and await order two ranks by a message of their own.
const signalTag = 999

func signal(c *comm.Comm, to int) { must(comm.Send[byte](c, nil, to, signalTag)) }

func await(c *comm.Comm, from int) { get(comm.Recv[byte](c, nil, from, signalTag)) }

func receiveOne[T any](c *comm.Comm, from, tag int) T {
	var value [1]T
	equal(get(comm.Recv(c, value[:], from, tag)).Count, 1)
	return value[0]
}

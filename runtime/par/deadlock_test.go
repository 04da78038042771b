package par_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/commopt/commopt/runtime/comm"
	"github.com/commopt/commopt/runtime/par"
)

// keepBusy gives a rank, until the job fails, goroutines that wait for a signal,
// and exchange messages at every tick.
func keepBusy(w *par.World) {
	_, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	c := w.Comm()
	go func() {
		defer stop()
		for range time.Tick(time.Millisecond) {
			if _, err := comm.Sendrecv[int, int](c, nil, (c.Rank()+1)%c.Size(), 0, nil, comm.AnySource, 0); err != nil {
				return
			}
		}
	}()
}

func TestLoneCallIsReportedWhateverElseRuns(t *testing.T) {
	t.Parallel()
	get := nextLine()
	last := func(a *par.Array[int]) { a.Get(99) }
	block := nextLine()
	reverse := func(a *par.Array[int]) { par.For(a.Domain(), func(i int) { a.Set(i, a.Get(99-i)) }) }
	var jobs sync.WaitGroup
	for _, mode := range []par.Mode{par.Compiled, par.Batched, par.Naive} {
		for _, transport := range []comm.Transport{comm.Auto, comm.TCP} {
			for line, call := range map[string]func(*par.Array[int]){get: last, block: reverse} {
				jobs.Go(func() {
					err := par.Run(3, func(w *par.World) error {
						keepBusy(w)
						if a := par.NewArray[int](par.Block(w, 100)); w.Rank() == 0 {
							call(a)
						} else {
							for range 200 { // more steps than a rank remembers
								par.NewSum[int](w)
							}
						}
						return nil
					}, par.WithMode(mode), comm.WithTransport(transport))
					text := fmt.Sprint(err)
					if !errors.Is(err, comm.ErrDeadlock) && !strings.Contains(text, "disagree") || !strings.Contains(text, line) {
						t.Errorf("%s, %s, %s: got %v", mode, transport, line, err)
					}
				})
			}
		}
	}
	jobs.Wait()
}

func TestLoneCallIsReportedWhileAThirdRankWorks(t *testing.T) {
	t.Parallel()
	get := nextLine()
	middle := func(a *par.Array[int]) { a.Get(50) }
	fails(t, func(w *par.World) {
		switch a := par.NewArray[int](par.Block(w, 100)); w.Rank() {
		case 0:
			middle(a)
		case 2:
			for err := error(nil); err == nil; time.Sleep(time.Millisecond) {
				_, _, err = comm.Iprobe[int](w.Comm(), 0, 0)
			}
		}
	}, "disagree", get, "the end of the body")
}

func TestRankOnATimerIsWaitedFor(t *testing.T) {
	t.Parallel()
	err := par.Run(3, func(w *par.World) error {
		a := ascending(par.Block(w, 100))
		if w.Rank() == 2 {
			<-time.After(2 * time.Second) // long enough for the ranks to compare their steps
		}
		a.Get(99)
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}

package collective

import (
	"errors"
	"fmt"

	"github.com/commopt/commopt/runtime/internal/engine"
	"github.com/commopt/commopt/runtime/internal/message"
	"github.com/commopt/commopt/runtime/internal/schedule"
)

// Copy sets every element of an array to that of another, of any layout.
func Copy(to, from *engine.Share) {
	if !to.SameJob(from) {
		panic(errors.New("par: Copy needs two arrays of one job"))
	}
	if to.Size != from.Size {
		panic(fmt.Errorf("par: Copy needs arrays of one shape, not %s and %s", to.Format(to.Size), from.Format(from.Size)))
	}
	to.Overwrite("Copy", from, func(l engine.Link) {
		if to.SameLayout(from) {
			to.Type.Copy(to.Data, 0, from.Data, 0, from.Data.N)
		} else {
			redistribute(l, to, from)
		}
	})
}

func redistribute(l engine.Link, to, from *engine.Share) {
	header := message.StampSize
	messages := schedule.PackFor(&to.Shard, &from.Shard, header)
	for peer, b := range messages {
		if b != nil {
			l.SendOneWay(peer, message.Stamped(b, l.Stamp()))
		}
	}
	clear(messages)
	for peer, n := range schedule.Overlaps(to.Layout, from.Layout) {
		if n > 0 {
			messages[peer] = l.ReceiveOneWay(peer)
		}
	}
	schedule.UnpackFrom(&to.Shard, from.Layout, messages, header)
}

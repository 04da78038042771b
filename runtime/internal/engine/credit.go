package engine

import "fmt"

// spend counts a message that has been sent one way, and waits if the peer is far behind.
func (w *World) spend(peer, bytes int) {
	if w.monitor.Spend(peer, bytes) {
		w.awaitTimed(forCredit(peer), w.credited.Load, func() (string, []int) {
			return fmt.Sprintf("rank %d to catch up", peer), []int{peer}
		})
		w.credited.Store(false)
	}
}

// consume counts a message that has come one way.
func (w *World) consume(peer, bytes int) { w.perform(w.monitor.Consume(peer, bytes)) }

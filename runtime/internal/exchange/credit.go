package exchange

import "fmt"

// Spend counts a message that has been sent one way, and waits if the peer is far behind.
func (end *End) Spend(peer, bytes int) {
	if end.Monitor.Spend(peer, bytes) {
		end.awaitTimed(forCredit(peer), end.credited.Load, func() (string, []int) {
			return fmt.Sprintf("rank %d to catch up", peer), []int{peer}
		})
		end.credited.Store(false)
	}
}

// Consume counts a message that has come one way.
func (end *End) Consume(peer, bytes int) { end.Perform(end.Monitor.Consume(peer, bytes)) }

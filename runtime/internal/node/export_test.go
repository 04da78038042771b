package node

// LastContext is the most contexts that a node makes.
const LastContext = lastContext

// SetCounters acts as if the node had made so many contexts and offers.
func (n *Node) SetCounters(contexts uint64, offers uint32) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.contexts.Store(contexts)
	n.lastOffer = offers
}

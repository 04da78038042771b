package comm

// SkipCollectives acts as if c had made n more collective calls.
func (c *Comm) SkipCollectives(n uint32) { c.collectives.Add(n) }

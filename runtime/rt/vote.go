package rt

import "slices"

// ExpectVote says that the ranks decide together whether this version starts. One that panics before StartIfAgreed votes against.
func (x *Exec) ExpectVote() { x.engine.ExpectVote() }

// StartIfAgreed is Start, if every rank has the same key and its guards hold.
func (x *Exec) StartIfAgreed(key Key, guards ...bool) bool {
	return x.Start(x.engine.Vote(!slices.Contains(guards, false), key.key))
}

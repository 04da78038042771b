package schedule

import "slices"

// broadcastFanOut is how many ranks get a message from one, when many need the same.
const broadcastFanOut = 4

// A tree has an owner at place 0, and then the other readers from the owner
// on, so that different owners load different ranks.
type tree struct {
	owner   int
	readers []int // ascending
	next    int   // the index of the first reader after the owner
	size    int
}

func newTree(owner int, readers []int) tree {
	next, reads := slices.BinarySearch(readers, owner)
	if reads {
		return tree{owner, readers, next + 1, len(readers)}
	}
	return tree{owner, readers, next, len(readers) + 1}
}

func (t tree) rankAt(place int) int {
	if place == 0 {
		return t.owner
	}
	return t.readers[(t.next+place-1)%len(t.readers)]
}

func (t tree) placeOf(reader int) int {
	k, _ := slices.BinarySearch(t.readers, reader)
	return (k-t.next+len(t.readers))%len(t.readers) + 1
}

func (t tree) children(place int) (ranks []int) {
	for child := place*broadcastFanOut + 1; child < min((place+1)*broadcastFanOut+1, t.size); child++ {
		ranks = append(ranks, t.rankAt(child))
	}
	return ranks
}

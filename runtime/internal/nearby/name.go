package nearby

// A name tells the other ranks where rank 0 has a file open. The file has none in any file system.
type name struct {
	process, descriptor int
	device, inode       uint64
}

// A fence sorts the words that it carries, so each has its place in its top bits.
const (
	offerWords = 5
	placeShift = 61
	wordMask   = 1<<placeShift - 1
)

// words returns the offer of a file in which an array starts after so many bytes.
func (n name) words(skip int) []uint64 {
	words := []uint64{uint64(n.process), uint64(n.descriptor), n.device, n.inode, uint64(skip)}
	for place := range words {
		words[place] = words[place]&wordMask | uint64(place)<<placeShift
	}
	return words
}

func nameIn(words []uint64) (n name, skip int) {
	at := func(place int) uint64 { return words[place] & wordMask }
	return name{int(at(0)), int(at(1)), at(2), at(3)}, int(at(4))
}

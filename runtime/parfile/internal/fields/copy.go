package fields

// Copy copies n items of some size, which lie a step of bytes apart on each side.
func Copy(into []byte, intoStep int, from []byte, fromStep, size, n int) {
	switch {
	case intoStep == size && fromStep == size:
		copy(into, from[:n*size])
	case size == 4: // a call of memmove for each number would take most of the time
		for k := range n {
			*(*[4]byte)(into[k*intoStep:]) = [4]byte(from[k*fromStep:])
		}
	case size == 8:
		for k := range n {
			*(*[8]byte)(into[k*intoStep:]) = [8]byte(from[k*fromStep:])
		}
	case size == 1:
		for k := range n {
			into[k*intoStep] = from[k*fromStep]
		}
	default:
		for k := range n {
			copy(into[k*intoStep:], from[k*fromStep:][:size])
		}
	}
}

package plan

// A Language says how to raise the Go version of a file that is older than the
// code which rewriting puts in it.
type Language struct {
	// Version is the one to give the file, such as "go1.26", or "" to keep its own.
	Version string
	// Shared has the loops whose variables have to go on being shared by all
	// iterations, as they are before Go 1.22, by the offset of the keyword for.
	Shared map[int]SharedLoop
}

// A SharedLoop has its variables declared before it.
type SharedLoop struct {
	Channel bool // it ranges over one
	Entered bool // a goto names its label
}

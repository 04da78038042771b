package knowledge

// A Func is what is known of a function.
type Func struct {
	Role    Role
	Facts   Facts
	Differs Source // why ranks that pass the same may get different results, if they may
	Axes    int    // of the domain of a block
	Over    Over   // what its threads stand for
	Args
}

// Is reports whether f has all these facts.
func (f Func) Is(facts Facts) bool { return f.Facts&facts == facts }

// IsAny reports whether f has one of these facts.
func (f Func) IsAny(facts Facts) bool { return f.Facts&facts != 0 }

// Args are the places of the arguments of a function of comm. The communicator's is 0,
// which so stands for an argument that the function does not have.
type Args struct {
	Send, Recv int // buffers
	To, From   int // peers, each followed by its tag
	Root, Op   int
}

// A Role is the part that a function of the runtime plays in a program.
type Role int

// The roles.
const (
	Launch     Role = iota + 1 // runs a function on every rank
	Option                     // of a job
	Query                      // tells of the job or of some data, without a message
	Collective                 // all ranks make the call, outside blocks

	Domain  // makes a domain
	Create  // makes distributed data or a reducer, and is collective
	Block   // runs a thread for each index, and is collective
	Read    // an element or a row: a thread's own affair in a block, and collective outside
	Update  // likewise
	Element // names one, for an update
	Sync    // ends a phase of a block
	Put     // gives a thread's value to a reducer
	Borrow  // lends memory to a thread
	Fail    // ends the job from a thread

	Transfer // sends or receives a message, and returns when the buffer is free
	Start    // starts a transfer, and returns a request
	Probe    // looks for a message
	Complete // finishes requests
)

// An Over says what the threads of a block stand for. The block's first argument has those, and its last is the body.
type Over int

// The kinds of block.
const (
	Indices   Over = iota // of a domain
	Elements              // of a Lists
	Lines                 // of an array, each of which a thread gets as a slice
	Tiles                 // likewise
	Entries               // of a table
	Wavefront             // the indices of a domain, one after the other
)

// Lends reports whether the threads get slices of an array.
func (o Over) Lends() bool { return o == Lines || o == Tiles }

// A Source is something that differs between ranks.
type Source string

// The sources, as a diagnostic names them.
const (
	Rank       Source = "the rank"
	Clock      Source = "the clock"
	Chance     Source = "an unseeded random number"
	Process    Source = "the process"
	MapOrder   Source = "the order of a map"
	Message    Source = "a message"
	Goroutines Source = "the order in which goroutines run"
)

// Facts is a set of statements about a function. None covers the functions that it calls back.
type Facts uint64

// The facts.
const (
	// What its results depend on.

	Deterministic Facts = 1 << iota // all that it returns and writes follows from its arguments and the command line
	Pure                            // equal arguments give equal results, at any time
	Derived                         // its results are made from its arguments, which stay as they are
	Setting                         // it returns something that the user chose when starting the job
	Seedable                        // it draws from the package's generator
	Seeds                           // that generator
	Fills                           // what differs goes into its argument, and not into its results
	Indirect                        // its result lies behind a slice or pointer
	Unordered                       // it returns an iterator over a map

	// What it does to memory.

	NoEffects // it does nothing but return its results, or panic
	ReadOnly  // it writes through no argument, except the first if it Emits or Collects
	Reads     // the elements of the slices that it is given
	Reorders  // it moves or overwrites the elements of its first argument
	Clones    // it returns a copy of its first argument's elements
	Formats   // it reads all that its last, variadic argument holds
	Advances  // it changes the state of its receiver, a generator

	// What it does to control.

	NoPanic      // it never panics
	Exits        // it never returns
	FailsTest    // it returns, but the test has failed
	MakesError   // it returns an error that is not nil
	Walks        // it calls its last argument with the contents of its first, before it returns
	Synchronizes // it orders goroutines
	Locks        // after it, a goroutine may have some memory to itself
	Atomic       // it acts on the word at its first argument, which it
	Loads        // only reads,
	Stores       // or replaces,
	Adds         // or adds to

	// Where data goes.

	Prints     // its arguments, to standard output
	Logs       // its arguments
	Emits      // its other arguments, to the first, which is a file or a buffer
	Collects   // its other arguments, in the memory that the first refers to
	Keyed      // and does so at a key; of the runtime, it puts or reads at one
	Decodes    // it fills its other arguments from the first
	ReadsInput // it fills its arguments from standard input
	Opens      // the file that its first argument names
	Creates    // or may create that file
	Moves      // it changes the folder in which files are looked for
	Profiles   // it writes a profile of the process to a writer that it is given
	Adopts     // the file descriptor that is its first argument
	Buffers    // it returns a writer to memory
	Wraps      // it returns a writer to its first argument
	Flags      // it belongs to package flag's record of the command line
	SetsFlags  // it gives values to the flags that have been declared
	Binds      // it makes a flag of the variable that it is given

	// What it can learn of types.

	BlindToTypeArgs // nothing of its type arguments
	BlindToBoxes    // nothing of what the interfaces that it is given hold

	// Of the runtime.

	Runtime     // it belongs to par, comm, parfile or checkpoint
	Local       // it looks at which rank it runs on
	PerIndex    // its result depends on an index, which each rank may choose for itself
	Waits       // outside blocks, a rank may wait in it for another
	Barrier     // no rank returns before all have called it
	Overwrites  // all of its array or lists
	Replaces    // every element of its receiver, an array, whatever it held
	Reduces     // it returns what threads have put
	Broadcasts  // it returns rank 0's last argument
	Extreme     // it keeps a minimum or a maximum, so a value that comes twice does no harm
	Narrows     // it returns a part of its domain
	ByOwner     // it returns a domain whose owners have no closed form
	Ships       // values of its first type argument travel as their bytes
	Refers      // it keeps distributed data, or the address of a variable of that, and never sets the variable
	Synchronous // it is a send that does not complete before its receive has begun
	FromRoot    // data flows from the root to all ranks
	ToRoot      // from all ranks to the root
	Prefix      // from each rank to those above it
)

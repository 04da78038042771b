package knowledge

// The import paths of the runtime's packages.
const (
	RuntimePath = "github.com/commopt/commopt/runtime/"
	Par         = RuntimePath + "par"
	Comm        = RuntimePath + "comm"
	RT          = RuntimePath + "rt"
	Parfile     = RuntimePath + "parfile"
	Checkpoint  = RuntimePath + "checkpoint"
)

var runtimeTable = map[string]section{
	Par: {all: Runtime | Deterministic | BlindToTypeArgs, rows: []row{
		{"Main Run", Func{Role: Launch}},
		{"WithMode", Func{Role: Option, Facts: NoPanic}},
		{"World.Rank", Func{Role: Query, Facts: NoPanic | Local, Differs: Rank}},
		{"World.Size", Func{Role: Query, Facts: NoPanic}},
		{"World.{Comm,Progress}", Func{Facts: NoPanic | Local}},
		{"World.Printf", Func{Facts: NoPanic | Local | Prints}},
		{"World.{Barrier,Clock,Signalled}", Func{Role: Collective, Facts: Waits | Barrier}},
		{"Broadcast", Func{Role: Collective, Facts: Waits | Broadcasts | Ships}},
		{"BroadcastSlice", Func{Role: Collective, Facts: Waits | Broadcasts | Ships | Indirect}},

		{"Block{,2,3} Cyclic BlockCyclic Slabs Pencils", Func{Role: Domain}},
		{"Cuts", Func{Role: Domain, Facts: Reads}},
		{"Domain{,2,3}.Slice", Func{Role: Domain, Facts: NoPanic | Narrows}},
		{"ByOwner ByCoordinates ByAdjacency", Func{Role: Collective, Facts: Waits | ByOwner}},
		{"Product", Func{Facts: Derived}},
		{"Domain.Len Domain{2,3}.Dims", Func{Role: Query, Facts: Derived | NoPanic}},
		{"{Domain,Domain2,Domain3,Array,Array2,Array3,Lists,Table}.String", Func{Role: Query, Facts: NoPanic | Local}},
		{"Domain{,2,3}.Owner", Func{Role: Query, Facts: Derived | PerIndex}},

		{"For", Func{Role: Block, Axes: 1}},
		{"For2", Func{Role: Block, Axes: 2}},
		{"For3", Func{Role: Block, Axes: 3}},
		{"ForEach", Func{Role: Block, Axes: 1, Over: Elements}},
		{"ForEntries", Func{Role: Block, Axes: 1, Over: Entries}},
		{"ForLines2", Func{Role: Block, Axes: 1, Over: Lines, Facts: Overwrites}},
		{"ForLines3", Func{Role: Block, Axes: 2, Over: Lines, Facts: Overwrites}},
		{"ForTiles", Func{Role: Block, Axes: 1, Over: Tiles, Facts: Overwrites}},
		{"ForTiles2", Func{Role: Block, Axes: 2, Over: Tiles, Facts: Overwrites}},
		{"ForTiles3", Func{Role: Block, Axes: 3, Over: Tiles, Facts: Overwrites}},
		{"Wavefront2", Func{Role: Block, Axes: 2, Over: Wavefront}},
		{"Wavefront3", Func{Role: Block, Axes: 3, Over: Wavefront}},
		{"World.Sync", Func{Role: Sync, Facts: NoPanic}},
		{"World.Fail", Func{Role: Fail}},

		{"NewArray{,2,3} NewLists", Func{Role: Create, Facts: Ships}},
		{"{Array,Lists,Sums}.Len Array{2,3}.Dims {Array,Array2,Array3,Lists}.Domain", Func{Role: Query, Facts: Derived}},
		{"Array{,2,3}.Get Lists.RowLen", Func{Role: Read, Facts: Waits | PerIndex}},
		{"Lists.Row", Func{Role: Read, Facts: Waits | PerIndex | Indirect}},
		{"Array{,2,3}.Set Lists.{SetRow,Append} Add", Func{Role: Update}},
		{"Min Max", Func{Role: Update, Facts: Extreme}},
		{"Array{,2,3}.At", Func{Role: Element, Facts: Derived | NoPanic}},
		{"Array{,2,3}.{Fill,Copy} Lists.Copy", Func{Role: Collective, Facts: Overwrites | Replaces}},
		{"Lists.Clear", Func{Role: Collective, Facts: Overwrites}},
		{"Scan Sort SortBy", Func{Role: Collective, Facts: Overwrites | Waits}},
		{"Array{,2,3}.{Gather,GatherSlice}", Func{Role: Collective, Facts: Waits}},
		{"Array{,2,3}.GatherTo", Func{Role: Collective, Facts: Waits, Differs: Rank}},

		{"NewSum NewSums NewArgMin NewArgMax NewScratch", Func{Role: Create}},
		{"NewMin NewMax", Func{Role: Create, Facts: Extreme}},
		{"NewReducer", Func{Role: Create, Facts: Ships}},
		{"{Reducer,Extremum}.Put", Func{Role: Put, Facts: NoPanic}},
		{"Sums.Put", Func{Role: Put}},
		{"{Reducer,Extremum,Sums}.Take", Func{Role: Collective, Facts: Waits | Reduces}},
		{"Scratch.Make", Func{Role: Borrow}},

		{"NewTable", Func{Role: Create}},
		{"Table.Put", Func{Role: Put, Facts: Keyed}},
		{"Table.Get", Func{Role: Read, Facts: Waits | PerIndex | Keyed}},
		{"Table.{Len,Entry}", Func{Role: Collective, Facts: Waits}},
		{"Table.Clear", Func{Role: Collective}},

		{"Random.{Stream,Uint64,Float64,NormFloat64}", Func{Facts: Derived | PerIndex | NoPanic}},
		{"Random.IntN", Func{Facts: Derived | PerIndex}},
	}},

	Comm: {all: Runtime, rows: []row{
		{"Main Run", Func{Role: Launch, Differs: Message}},
		{"With{Eager,Unexpected,SyncSends,outDeadlockCheck,Timeout,Jitter}", Func{Role: Option}},
		{"With{Transport,Topology,Weights,MaxChannels}", Func{Role: Option}},
		{"WithStats", Func{Role: Option, Differs: Message}},
		{"Comm.Rank", Func{Role: Query, Facts: Local, Differs: Rank}},
		{"Comm.Size", Func{Role: Query, Facts: Local}},
		{"Comm.Unexpected", Func{Role: Query, Differs: Message}},
		{"Comm.Attach", Func{}},
		{"Sum Product Min Max", Func{Facts: Deterministic | Pure | Derived}},

		{"Send Bsend Rsend", Func{Role: Transfer, Facts: ReadOnly, Differs: Message, Args: Args{Send: 1, To: 2}}},
		{"Ssend", Func{Role: Transfer, Facts: ReadOnly | Synchronous, Differs: Message, Args: Args{Send: 1, To: 2}}},
		{"Recv", Func{Role: Transfer, Differs: Message, Args: Args{Recv: 1, From: 2}}},
		{"RecvNew", Func{Role: Transfer, Facts: Indirect, Differs: Message, Args: Args{From: 1}}},
		{"Sendrecv", Func{Role: Transfer, Differs: Message, Args: Args{Send: 1, To: 2, Recv: 4, From: 5}}},
		{"Isend", Func{Role: Start, Facts: ReadOnly, Differs: Message, Args: Args{Send: 1, To: 2}}},
		{"Issend", Func{Role: Start, Facts: ReadOnly | Synchronous, Differs: Message, Args: Args{Send: 1, To: 2}}},
		{"Irecv", Func{Role: Start, Differs: Message, Args: Args{Recv: 1, From: 2}}},
		{"Probe Iprobe", Func{Role: Probe, Differs: Message, Args: Args{From: 1}}},
		{"Request.{Wait,Test} WaitAll WaitAny", Func{Role: Complete, Differs: Message}},

		{"Comm.{Barrier,Dup,Split}", Func{Role: Collective, Differs: Message}},
		{"Bcast", Func{Role: Collective, Facts: FromRoot, Args: Args{Send: 1, Recv: 1, Root: 2}}},
		{"Scatter", Func{Role: Collective, Facts: FromRoot, Differs: Message, Args: Args{Send: 1, Recv: 2, Root: 3}}},
		{"Scatterv", Func{Role: Collective, Facts: FromRoot, Differs: Message, Args: Args{Send: 1, Recv: 3, Root: 4}}},
		{"Gather", Func{Role: Collective, Facts: ToRoot, Differs: Message, Args: Args{Send: 1, Recv: 2, Root: 3}}},
		{"Gatherv", Func{Role: Collective, Facts: ToRoot, Differs: Message, Args: Args{Send: 1, Recv: 2, Root: 4}}},
		{"Reduce", Func{Role: Collective, Facts: ToRoot, Differs: Message, Args: Args{Send: 1, Recv: 2, Op: 3, Root: 4}}},
		{"Scan Exscan", Func{Role: Collective, Facts: Prefix, Differs: Message, Args: Args{Send: 1, Recv: 2, Op: 3}}},
		{"Allreduce", Func{Role: Collective, Args: Args{Send: 1, Recv: 2, Op: 3}}},
		{"Allgather Allgatherv", Func{Role: Collective, Args: Args{Send: 1, Recv: 2}}},
		{"Alltoall", Func{Role: Collective, Differs: Message, Args: Args{Send: 1, Recv: 2}}},
		{"Alltoallv", Func{Role: Collective, Differs: Message, Args: Args{Send: 1, Recv: 3}}},
	}},

	Parfile: {all: Runtime, rows: []row{
		{"{Read,Write}NPY{,2,3} ReadMatrix ReadGraph {Read,Write}Table NumericColumns", Func{Role: Collective, Facts: Waits}},
		{"Graph.Name", Func{Role: Collective, Facts: Waits}},
		{"With{Endpoints,Weight,Names,Columns,Header,Comments,Separator}", Func{}},
		{"WriteVT{I,U} AppendPVD", Func{Role: Collective, Facts: Waits}},
		{"{Point,Cell}Data Points Cells CellLists", Func{Facts: Refers}},
	}},

	Checkpoint: {all: Runtime, rows: []row{
		{"Save Restore", Func{Role: Collective, Facts: Waits}},
		{"Array{,2,3} Lists Table", Func{Facts: Refers}},
		{"Value", Func{}},
	}},
}

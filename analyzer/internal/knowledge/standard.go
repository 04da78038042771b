package knowledge

const (
	arithmetic = Deterministic | Pure | Derived | NoEffects
	inspects   = NoEffects | Reads
)

var standardTable = map[string]section{
	// Numbers.
	"cmp":        {all: arithmetic | NoPanic | BlindToTypeArgs},
	"math":       {all: arithmetic | NoPanic},
	"math/cmplx": {all: arithmetic | NoPanic},
	"math/bits":  {all: arithmetic},
	"math/big":   {all: Deterministic},

	// The clock, chance and the process.
	"time": {rest: Func{Facts: Derived}, rows: []row{
		{"Now Since Until After Tick", Func{Differs: Clock}},
		{"NewTimer NewTicker", Func{Facts: Indirect, Differs: Clock}},
		{"AfterFunc", Func{}},
	}},
	"math/rand": {rest: Func{Facts: Deterministic | Derived}, rows: append([]row{
		{"Seed", Func{Facts: Seeds}},
		{"Read", Func{Facts: Fills, Differs: Chance}},
		{"Rand.Read", Func{Facts: Deterministic | Advances | Fills}},
	}, generators...)},
	"math/rand/v2": {rest: Func{Facts: Deterministic | Derived}, rows: generators},
	"crypto/rand": {rest: Func{Differs: Chance}, rows: []row{
		{"Read", Func{Facts: Fills, Differs: Chance}},
	}},
	"hash/maphash": {rest: Func{Facts: Derived}, rows: []row{
		{"MakeSeed Hash.{Seed,Sum,Sum64}", Func{Differs: Chance}},
	}},
	"os": {rows: []row{
		{"Getpid Hostname", Func{Differs: Process}},
		{"Getenv", Func{Facts: Setting}},
		{"Exit", Func{Facts: Exits}},
		{"Open ReadFile", Func{Facts: Opens}},
		{"OpenFile", Func{Facts: Opens | Creates}},
		{"Create", Func{Facts: Creates}},
		{"Chdir", Func{Facts: Moves}},
		{"NewFile", Func{Facts: Adopts}},
		{"WriteFile File.Write*", Func{Facts: Emits}},
	}},
	"flag": {all: Deterministic | Flags, rows: []row{
		{"Arg NArg", Func{Facts: Setting}},
		{"{,FlagSet.}{Set,Parse} Value.Set", Func{Facts: SetsFlags}},
		{"{,FlagSet.}{Bool,Duration,Float64,Int,Int64,String,Text,Uint,Uint64}Var", Func{Facts: Binds}},
	}},

	// Containers.
	"slices": {all: Deterministic | BlindToTypeArgs, rest: Func{Facts: Reads}, rows: []row{
		{"BinarySearch{,Func} Equal{,Func} IsSorted{,Func} Max{,Func} Min{,Func}", Func{Facts: inspects}},
		{"Compare Concat Contains Index All Values Backward", Func{Facts: inspects}},
		{"ContainsFunc IndexFunc", Func{Facts: inspects | Walks}},
		{"Clone", Func{Facts: inspects | Clones}},
		{"Sort{,Func,StableFunc} Reverse Compact{,Func} Delete", Func{Facts: Reorders}},
		{"DeleteFunc", Func{Facts: Reorders | Walks}},
		{"Clip Chunk", Func{}},
	}},
	"sort": {all: Deterministic | BlindToBoxes, rows: []row{
		{"Find Search{,Ints,Float64s}", Func{Facts: inspects}},
		{"SearchStrings {Ints,Float64s,Strings}AreSorted SliceIsSorted", Func{Facts: Reads}},
		{"Ints Float64s Strings Slice{,Stable}", Func{Facts: Reorders}},
	}},
	"maps": {all: BlindToTypeArgs, rows: []row{
		{"Keys Values All", Func{Facts: Unordered}},
		{"Copy", Func{Facts: Collects}},
		{"DeleteFunc", Func{Facts: Walks}},
	}},
	"iter":           {all: BlindToTypeArgs},
	"container/list": {rows: []row{{"List.Push*", Func{Facts: Collects}}}},
	"container/heap": {rows: []row{{"Push", Func{Facts: Collects}}}},
	"image":          {rows: []row{{"{RGBA,NRGBA,Gray,Gray16,Paletted}.Set*", Func{Facts: Collects}}}},

	// Text.
	"strconv":      {all: Deterministic | Pure | ReadOnly},
	"unicode":      {all: Deterministic},
	"unicode/utf8": {all: Deterministic},
	"strings": {all: Deterministic, rest: Func{Facts: ReadOnly}, rows: []row{
		{"Builder.Write*", Func{Facts: ReadOnly | Collects}},
		{"Reader.Read*", Func{}},
		{"{Contains,Index,Fields}Func", Func{Facts: ReadOnly | Walks}},
		{"*", Func{Facts: ReadOnly | Pure}},
	}},
	"bytes": {all: Deterministic, rows: []row{
		{"Buffer.Write*", Func{Facts: Collects}},
		{"NewBuffer*", Func{Facts: Buffers}},
		{"NewReader", Func{}},
		{"{Contains,Index,Fields}Func", Func{Facts: Reads | Walks}},
		{"*", Func{Facts: Reads}},
	}},
	"errors": {all: Deterministic, rest: Func{Facts: ReadOnly}, rows: []row{
		{"New", Func{Facts: ReadOnly | MakesError}},
		{"As", Func{}},
	}},
	"fmt": {rest: Func{Facts: ReadOnly}, rows: []row{
		{"Sprint*", Func{Facts: ReadOnly | Formats | Deterministic}},
		{"Errorf", Func{Facts: ReadOnly | Formats | Deterministic | MakesError}},
		{"Print*", Func{Facts: ReadOnly | Formats | Prints}},
		{"Fprint*", Func{Facts: ReadOnly | Formats | Emits}},
		{"Scan*", Func{Facts: ReadsInput}},
		{"Sscan*", Func{Facts: Decodes | Deterministic}},
		{"Fscan*", Func{Facts: Decodes}},
	}},

	// Files and logs.
	"io":              {rows: []row{{"WriteString Copy*", Func{Facts: Emits}}}},
	"io/ioutil":       {rows: []row{{"ReadFile", Func{Facts: Opens}}}},
	"bufio":           {rows: []row{{"Writer.Write*", Func{Facts: Emits}}}},
	"encoding/binary": {rows: []row{{"Write", Func{Facts: Emits}}}},
	"encoding/csv":    {rows: []row{{"Writer.Write*", Func{Facts: Emits}}}},
	"encoding/json":   {rows: []row{{"Encoder.Encode", Func{Facts: Emits}}}},
	"encoding/gob":    {rows: []row{{"Encoder.Encode*", Func{Facts: Emits}}}},
	"encoding/xml":    {rows: []row{{"Encoder.Encode*", Func{Facts: Emits}}}},
	"image/png":       {rows: []row{{"Encode", Func{Facts: Emits}}}},
	"image/jpeg":      {rows: []row{{"Encode", Func{Facts: Emits}}}},
	"image/gif":       {rows: []row{{"Encode*", Func{Facts: Emits}}}},
	"log/slog":        {all: ReadOnly, rows: []row{{"{,Logger.}Info*", Func{Facts: Logs}}}},
	"log": {all: ReadOnly, rows: []row{
		{"{,Logger.}Print*", Func{Facts: Formats | Logs}},
		{"{,Logger.}{Fatal,Panic}*", Func{Facts: Exits}},
	}},

	// Paths and profiles.
	"path":          {all: Deterministic},
	"path/filepath": {rows: []row{{"Join Base Dir Ext Clean", Func{Facts: Deterministic}}}},
	"runtime/pprof": {rows: []row{{"StartCPUProfile WriteHeapProfile Profile.WriteTo", Func{Facts: Profiles}}}},
	"runtime/trace": {rows: []row{{"Start", Func{Facts: Profiles}}}},

	// Goroutines and tests.
	"runtime": {rows: []row{{"Goexit", Func{Facts: Exits}}}},
	"sync": {all: Synchronizes, rows: []row{
		{"Map.{Store,LoadOrStore}", Func{Facts: Collects | Keyed}},
		{"Map.Range", Func{Facts: Walks}},
	}},
	"sync/atomic": {all: Synchronizes | Atomic, rest: Func{Facts: Locks, Differs: Goroutines}, rows: []row{
		{"Add* *.Add", Func{Facts: Adds, Differs: Goroutines}},
		{"Load* *.Load", Func{Facts: Locks | Loads, Differs: Goroutines}},
		{"{Store,Swap}* *.{Store,Swap}", Func{Facts: Locks | Stores, Differs: Goroutines}},
	}},
	"testing": {all: ReadOnly, rows: []row{
		{"*.{Fatal,Fatalf,FailNow,Skip,Skipf,SkipNow}", Func{Facts: Exits}},
		{"*.{Error,Errorf}", Func{Facts: Formats | FailsTest}},
		{"*.{Log,Logf}", Func{Facts: Formats}},
	}},
}

// generators are the rows that both versions of math/rand have.
var generators = []row{
	{"New*", Func{Facts: Deterministic | Derived}},
	{"Perm", Func{Facts: Seedable | Derived | Indirect, Differs: Chance}},
	{"*", Func{Facts: Seedable | Derived, Differs: Chance}},
	{"Rand.Perm", Func{Facts: Deterministic | Advances | Indirect}},
	{"Rand.*", Func{Facts: Deterministic | Advances}},
}

// conventions go by the last name alone, for interfaces and for packages without rows.
var conventions = []row{
	{"Lock TryLock Acquire TryAcquire CompareAndSwap Swap", Func{Facts: Locks}},
	{"{Scan,Fscan,Sscan,Read,Decode,Unmarshal}*", Func{Facts: Decodes}},
	{"Write", Func{Facts: Emits | ReadOnly}},
	{"Write*", Func{Facts: Emits}},
	{"NewEncoder* NewWriter*", Func{Facts: Wraps}},
	{"New Error Errorf", Func{Facts: MakesError}},
}

package simd

import (
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"github.com/commopt/commopt/internal/compiler/ir"
	"github.com/commopt/commopt/internal/compiler/loop"
)

// A site is where the lanes' elements are. An element moves as words of a lane's size.
type site struct {
	name    string
	element types.Type
	address *loop.Expr // of the first lane's, if they have a stride
	stride  *loop.Expr // in elements
	base    *loop.Expr // the address of the slice, if they are gathered
	offsets *value     // from there, in bytes
	stair   *stair     // if lanes share elements, which are then read as if they had the stride 1
	slice   *loop.Expr // of those
	partial bool       // only the lanes of the mask may be touched
}

func (s *site) size() int { return int(sizes.Sizeof(s.element)) }

func (s *site) isDense() bool {
	n, _ := literal(s.stride)
	return n == 1
}

// locate returns the site of a Load, or of an Index that is assigned.
func (w *widener) locate(e *loop.Expr) *site {
	container := w.eval(e.Args[0])
	if !loop.Is[loop.Load](e) {
		return w.elements(e, container, w.eval(e.Args[1]))
	} else if w.layout(e.Type); w.Plan.Element != nil {
		w.refuseExpr(e)
	}
	return &site{name: nameOf(e.Args[0]), element: e.Type, address: w.addressOf(container.scalar, w.place()), stride: loop.Number(1)}
}

func (k *Kernel) addressOf(slice, index *loop.Expr) *loop.Expr {
	return k.runtime("Address").Call(loop.Handle, slice, index)
}

// elements returns the site of an Index that differs between lanes, after checking that it is in range.
func (w *widener) elements(e *loop.Expr, container, index *value) *site {
	w.layout(e.Type)
	s, slice := &site{name: nameOf(e.Args[0]), element: e.Type}, w.slice(container)
	// The plan's own slices have the element of any thread that gets here.
	promised := e.Effects&ir.Panics == 0
	if index.stride != nil {
		w.needUnitStep(index.stride)
		index = w.settle(index, "at")
		s.stride, s.address = index.stride, w.addressOf(slice, index.scalar)
		inRange := w.runtime("SpansStrided").Call(loop.Bool, w.Length(slice), index.scalar, index.stride, w.width())
		if s.isDense() {
			inRange = w.runtime("Spans").Call(loop.Bool, w.Length(slice), index.scalar, w.width())
		}
		if promised && w.mask == nil {
			return s
		} else if _, ok := w.require(inRange); ok {
			return s
		}
	}
	if steps := index.stair; steps != nil {
		if _, ok := w.require(w.runtime("Spans").Call(loop.Bool, w.Length(slice), w.firstStep(steps, 0), w.width())); ok {
			s.stair, s.slice, s.stride = steps, slice, loop.Number(1)
			return s
		}
	}
	w.needWide()
	at := w.settle(w.widen(index).as(types.Typ[types.Uint64]), "at")
	if !promised {
		w.forbid(w.compare(token.GEQ, at, steady(w.Length(slice))))
	}
	if w.mask != nil { // some lane is in range, so there is an element 0
		at = w.choose(w.mask, at, number(0, at.typ))
		w.fragile++
	}
	s.partial, s.offsets = w.mask != nil, w.arithmetic(token.MUL, at, number(int64(s.size()), at.typ))
	s.base, s.offsets = w.addressOf(slice, loop.Number(0)), w.settle(s.offsets, "offsets")
	return s
}

// slice returns a steady slice or array as a slice.
func (w *widener) slice(container *value) *loop.Expr {
	if !container.isSteady() {
		w.refuseType(container.typ)
	}
	e, t := w.settle(container, "items").scalar, container.typ.Underlying()
	if pointer, ok := t.(*types.Pointer); ok {
		t, e = pointer.Elem().Underlying(), loop.New(loop.Unary{Token: token.MUL}, pointer.Elem(), e)
		w.check(w.nonNil(e.Args[0]), e)
	}
	switch t := t.(type) {
	case *types.Array:
		return w.define(loop.New(loop.Prefix{}, types.NewSlice(t.Elem()), e, loop.Number(t.Len())), nameOf(container.scalar)+"Slice")
	case *types.Slice:
		return e
	}
	w.refuse("use a slice", "the threads look up different elements of a %s", typeName(container.typ))
	return nil
}

// A field is one of the numbers of an element.
type field struct {
	typ    types.Type
	offset int
}

func (w *widener) layout(t types.Type) (fields []field) {
	if t == loop.Handle {
		w.refuseExpr(loop.New(loop.Blank{}, t))
	} else if partTypes(t) == nil {
		w.laneType(t)
		return []field{{t, 0}}
	}
	for k, part := range partTypes(t) {
		offset := int64(k) * sizes.Sizeof(part)
		if s, ok := t.Underlying().(*types.Struct); ok {
			offset = sizes.Offsetsof(slices.Collect(s.Fields()))[k]
		}
		for _, f := range w.layout(part) {
			fields = append(fields, field{f.typ, int(offset) + f.offset})
		}
	}
	if len(fields) > mostParts {
		w.refuseType(t)
	}
	return fields
}

// at returns the address of some bytes into the first element of one of the jammed vectors.
func (w *widener) at(s *site, c, bytes int) *loop.Expr {
	if s.stair != nil {
		return advanced(w.addressOf(s.slice, w.firstStep(s.stair, c)), loop.Number(bytes))
	}
	offset := plus(times(times(loop.Number(c*s.size()), s.stride), w.lanes()), loop.Number(bytes))
	return advanced(s.address, offset)
}

func advanced(address, bytes *loop.Expr) *loop.Expr {
	if n, known := literal(bytes); known && n == 0 {
		return address
	}
	return address.Method("Plus", loop.Handle, bytes)
}

// access returns how the words of a site move: as a dense vector, by the name of its operations, or else "".
func (w *widener) access(s *site) (suffix string, words int, dense bool) {
	size, word := s.size(), w.bits/8
	if s.offsets == nil && s.stair == nil && (size > word || w.jam > 1) {
		s.address = w.local(s.address, s.name+"At")
	}
	switch dense = s.offsets == nil && s.isDense(); {
	case size%word == 0:
		return "", size / word, dense && size == word
	case !dense || size > word || size&(size-1) != 0:
		w.refuse("give the elements a multiple of 8 bytes, or read them in order", "it takes elements of %d bytes that lanes of %d bits cannot", size, w.bits)
	}
	return strconv.Itoa(8 * size), 1, true
}

// isWhole reports whether an element is just a float that package rt can move as one.
func isWhole(fields []field, dense bool) bool {
	return dense && len(fields) == 1 && isFloat(fields[0].typ)
}

func (w *widener) load(s *site) *value {
	fields := w.layout(s.element)
	suffix, n, dense := w.access(s)
	w.count(float64(len(fields)))
	var words []*value
	call := func(t types.Type, name string, args func(c int) []*loop.Expr) {
		words = append(words, w.vectorsOf(t, w.jam, func(c int) *loop.Expr { return w.ops(t).Method(name, w.vectorType(t), args(c)...) }))
	}
	for len(words) < n {
		bytes, stride := len(words)*w.bits/8, func() *loop.Expr { return times(loop.Number(s.size()), s.stride) }
		switch {
		case isWhole(fields, dense && s.stair == nil):
			call(fields[0].typ, "Load"+suffix, func(c int) []*loop.Expr { return []*loop.Expr{w.at(s, c, 0)} })
		case dense:
			call(w.word(), "Load"+suffix, func(c int) []*loop.Expr { return []*loop.Expr{w.at(s, c, 0)} })
		case s.offsets != nil:
			call(w.word(), "Gather", func(c int) []*loop.Expr {
				return []*loop.Expr{advanced(s.base, loop.Number(bytes)), s.offsets.vector(c)}
			})
		case w.bits == 64 && len(words)+1 < n:
			words = append(words, w.loadPairs(s, bytes, stride())...)
		case w.bits == 64 && n > 1:
			words = append(words, w.loadPairs(s, bytes-8, stride())[1])
		default:
			call(w.word(), "LoadStrided", func(c int) []*loop.Expr { return []*loop.Expr{w.at(s, c, bytes), stride()} })
		}
	}
	for k, word := range words {
		if s.stair != nil {
			words[k] = w.vectorsOf(word.typ, w.jam, func(c int) *loop.Expr { return w.repeated(s.stair, c, word.vector(c)) })
		}
	}
	return w.each(&value{typ: s.element}, s.name, func(part *value, name string) *value {
		f := fields[0]
		word := words[f.offset*8/w.bits]
		if fields = fields[1:]; isFloat(word.typ) {
			return word
		} else if partTypes(s.element) == nil {
			return w.extract(word, f, true)
		}
		words[f.offset*8/w.bits] = w.settle(word, "word")
		return w.extract(words[f.offset*8/w.bits], f, false)
	})
}

func (w *widener) loadPairs(s *site, bytes int, stride *loop.Expr) []*value {
	pair := []*value{{typ: w.word()}, {typ: w.word()}}
	for c := range w.jam {
		both := &loop.Stmt{Kind: loop.Assign, Token: token.DEFINE, Rhs: []*loop.Expr{w.ops(w.word()).Method("LoadPairs", nil, w.at(s, c, bytes), stride)}}
		for k, v := range pair {
			word := w.newVar(w.vectorType(v.typ), s.name+"Word"+strconv.Itoa(bytes/8+k), inBody).Ref()
			both.Lhs, v.vectors = append(both.Lhs, word), append(v.vectors, word)
		}
		w.emit(both)
	}
	return pair
}

// extract returns a field of a word. If it is alone there, the rest of the word is zero.
func (w *widener) extract(word *value, f field, alone bool) *value {
	if shift := f.offset * 8 % w.bits; shift > 0 {
		word = w.shiftRight(word, shift)
	}
	switch n := bitsOf(f.typ); {
	case isFloat(f.typ) && n == w.bits:
		return w.function(f.typ, "FromBits", f.typ, word)
	case isFloat(f.typ):
		return w.function(f.typ, "FromBits32", f.typ, word)
	case isBool(f.typ):
		return w.method("Greater", f.typ, w.extract(word, field{typ: types.Typ[types.Uint8]}, alone), number(0, w.word()))
	case alone:
		return w.signed(word.as(f.typ))
	}
	return w.wrapped(word.as(f.typ))
}

// storer returns the function that stores to an element.
func (w *widener) storer(target *loop.Expr) func(*value) {
	switch {
	case loop.Is[loop.Load](target):
	case !loop.Is[loop.Index](target):
		w.refuse("assign the thread's own variables, and whole elements", "it assigns %s", target)
	case target.Effects&ir.Updates == 0 && !w.ofTrips && !w.isCaptured(target.Args[0]) || w.eval(target.Args[1]).stride == nil:
		w.refuse("store at the thread's index, in an array or a captured slice", "it assigns %s", target)
	}
	s := w.locate(target)
	if w.mask != nil && !loop.Is[loop.Load](target) {
		// A masked lane's element may be a running lane's, or that of a thread on another rank.
		s.partial = s.partial || !s.isDense() || target.Effects&ir.Updates == 0
	}
	return func(v *value) {
		w.effected = true
		if w.mask != nil && !s.partial {
			work := w.work
			v, w.work = w.choose(w.mask, v, w.load(s)), work
		}
		w.storeAll(s, v)
	}
}

// isCaptured reports whether a slice is one that all threads share, and not some thread's own memory.
func (w *widener) isCaptured(e *loop.Expr) bool {
	for e = w.eval(e).scalar; e != nil && isPath(e); e = e.Args[0] {
		if e = w.definition(e); len(e.Args) == 0 {
			return loop.Is[loop.Outer](e) || e.Var() != nil && !e.Var().Mutated && w.levels[e.Var()] == beforeLoop && w.definitions[e.Var()] == nil
		} else if !isPath(e) {
			break
		}
	}
	return false
}

func (w *widener) storeAll(s *site, v *value) {
	fields := w.layout(s.element)
	w.count(float64(len(fields)))
	suffix, n, dense := w.access(s)
	if s.partial && suffix != "" {
		w.refuse("store in all threads, or use elements of 8 bytes", "some threads store elements of %d bytes in a Go slice", s.size())
	}
	words := w.pack(v, fields, n, isWhole(fields, dense && !s.partial))
	for k := 0; k < n; k++ {
		pair := !dense && !s.partial && w.bits == 64 && n > 1
		if pair && k == n-1 {
			k-- // an odd word goes with the one before, again
		}
		for c := range w.jam {
			name, args := "Store"+suffix, []*loop.Expr{words[k].vector(c)}
			switch stride := times(loop.Number(s.size()), s.stride); {
			case pair:
				name, args = "StorePairs", []*loop.Expr{stride, args[0], words[k+1].vector(c)}
			case s.partial:
				name, args = "StoreStrided", []*loop.Expr{stride, args[0], w.ops(loop.Bool).Method("Bits", loop.Handle, w.mask.vector(c))}
			case !dense:
				name, args = "StoreStrided", []*loop.Expr{stride, args[0], loop.Number(1<<16 - 1)}
			}
			w.emit(loop.Do(w.ops(words[k].typ).Method(name, nil, slices.Insert(args, 0, w.at(s, c, k*w.bits/8))...)))
		}
		if pair {
			k++
		}
	}
}

// pack returns the n words of an element.
func (w *widener) pack(v *value, fields []field, n int, whole bool) []*value {
	words := make([]*value, n)
	several := len(fields) > 1
	w.each(v, "", func(part *value, _ string) *value {
		f := fields[0]
		fields, part = fields[1:], w.widen(w.retyped(part, f.typ))
		switch size := bitsOf(f.typ); {
		case whole:
		case isFloat(f.typ) && size == w.bits:
			part = w.function(f.typ, "Bits", w.word(), part)
		case isFloat(f.typ):
			part = w.function(f.typ, "Bits32", w.word(), part)
		case isBool(f.typ):
			part = w.toBit(part)
		case several && size < w.bits && !isUnsigned(f.typ):
			part = w.method("And", w.word(), part, number(1<<size-1, w.word()))
		}
		k := f.offset * 8 / w.bits
		if shift := f.offset * 8 % w.bits; shift > 0 {
			part = w.method("Or", w.word(), words[k], w.shiftLeft(part, shift))
		}
		words[k] = part
		return part
	})
	// No store may come before a load that the element is made of.
	for k, word := range words {
		if word == nil {
			words[k] = w.widen(number(0, w.word()))
		} else if n > 1 || w.jam > 1 {
			words[k] = w.settle(word, "word")
		}
	}
	return words
}

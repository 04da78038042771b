package par

// Fill sets every element.
func (s *store[T]) Fill(v T) {
	s.box.w.outside("Fill")
	for k := range s.data {
		s.data[k] = v
	}
}

func (s *store[T]) copyFrom(from *store[T]) {
	s.box.w.outside("Copy")
	if s.box.n != from.box.n {
		panic("Copy between shapes")
	}
	copy(s.data, from.data)
}

func (s *store[T]) gatherBox(b box) (values []T) {
	s.box.w.outside("gathering")
	for x := range b.threads() {
		values = append(values, s.data[s.box.offset(x)])
	}
	return values
}

func (a *Array[T]) Copy(from *Array[T])   { a.copyFrom(&from.store) }
func (a *Array2[T]) Copy(from *Array2[T]) { a.copyFrom(&from.store) }
func (a *Array3[T]) Copy(from *Array3[T]) { a.copyFrom(&from.store) }

func (a *Array[T]) GatherSlice(d Domain) []T   { return a.gatherBox(d.box) }
func (a *Array2[T]) GatherSlice(d Domain2) []T { return a.gatherBox(d.box) }
func (a *Array3[T]) GatherSlice(d Domain3) []T { return a.gatherBox(d.box) }

func (a *Array[T]) GatherTo(_ int, d Domain) []T   { return a.GatherSlice(d) }
func (a *Array2[T]) GatherTo(_ int, d Domain2) []T { return a.GatherSlice(d) }
func (a *Array3[T]) GatherTo(_ int, d Domain3) []T { return a.GatherSlice(d) }

func (l *Lists[T]) Copy(from *Lists[T]) { l.rows.copyFrom(&from.rows) } // rows are never changed in place

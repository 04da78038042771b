package par

// Progress says that a loop has done so many steps of a total. Once the loop has run for a
// second, rank 0 shows a bar on standard error, with the time that is left:
//
//	for step := range steps {
//		w.Progress("steps", step, steps)
//		par.For(d, advance)
//	}
//
// The bar shows only on a terminal, unless COMMOPT_PROGRESS is 1 or 0. It goes when done reaches total,
// when another loop begins, and when the body returns; [World.Printf] prints above it. There is one bar,
// so of nested loops only one should call Progress. The label may change from step to step.
//
// Progress is not collective, sends nothing, and does not change how blocks are compiled. Blocks
// that run as a chain may be some steps behind the bar. In a block, let thread 0 make the call.
func (w *World) Progress(label string, done, total int) { w.bar.Show(label, done, total) }

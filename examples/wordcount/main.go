// Wordcount counts the words of some texts, and prints the commonest.
//
//	commopt run -n 4 ./examples/wordcount [FILE...]
//
// The files are in UTF-8, and every rank has to see them. Without any, a text is generated. A word is
// a run of letters and digits, in lower case. Of a very long one, only the first 255 count.
// Where words are equally common, the table's order decides which get into the list.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/commopt/commopt/examples/wordcount/text"
	"github.com/commopt/commopt/runtime/par"
)

var (
	size       = flag.Int("n", 1000000, "words of the generated text")
	vocabulary = flag.Int("vocabulary", 1000000, "different words that it draws on")
	top        = flag.Int("top", 10, "words to list")
	timed      = flag.Bool("time", false, "print the seconds that the work takes, on standard error")
)

// count has a thread for each piece of the text.
func count(w *par.World, source *text.Source) *par.Table[string, int] {
	counts := par.NewTable[string](w, func(a, b int) int { return a + b })
	memory := par.NewScratch[byte](w)
	par.For(par.Block(w, source.Pieces()), func(piece int) {
		words := source.Scan(piece, memory.Make(text.BufferSize))
		for words.Next() {
			counts.Put(string(words.Word()), 1)
		}
		if err := words.Err(); err != nil {
			w.Fail(err)
		}
	})
	return counts
}

// commonest returns the number of all words, and the n that come most often.
func commonest(w *par.World, counts *par.Table[string, int], n int) (int, []text.Count) {
	type tally struct{ entry, count int }
	d := par.Block(w, counts.Len())
	tallies, total := par.NewArray[tally](d), par.NewSum[int](w)
	par.ForEntries(counts, func(i int, _ string, count int) {
		tallies.Set(i, tally{i, count})
		total.Put(count)
	})
	par.SortBy(tallies, func(t tally) int { return -t.count })
	var list []text.Count
	for _, t := range tallies.GatherSlice(d.Slice(0, n)) {
		word, count := counts.Entry(t.entry)
		list = append(list, text.Count{Word: word, N: count})
	}
	return total.Take(), list
}

func run(w *par.World) error {
	if *top < 0 {
		return errors.New("-top cannot be negative")
	}
	source, err := text.Open(flag.Args(), *size, *vocabulary)
	if err != nil {
		return err
	}
	start := w.Clock()
	counts := count(w, source)
	total, list := commonest(w, counts, *top)
	if took := w.Clock() - start; *timed && w.Rank() == 0 {
		fmt.Fprintln(os.Stderr, "seconds", took.Seconds())
	}
	w.Printf("%s", text.Report(total, counts.Len(), list))
	return nil
}

func main() {
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: wordcount [flags] [FILE...]")
		flag.PrintDefaults()
	}
	flag.Parse()
	par.Main(run)
}

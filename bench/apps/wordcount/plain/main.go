// The word count of examples/wordcount, with a map and slices.SortFunc.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"github.com/commopt/commopt/examples/wordcount/text"
)

func main() {
	size := flag.Int("n", 1000000, "words of the generated text")
	vocabulary := flag.Int("vocabulary", 1000000, "different words that it draws on")
	top := flag.Int("top", 10, "words to list")
	timed := flag.Bool("time", false, "print the seconds that the work takes, on standard error")
	flag.Parse()
	source, err := text.Open(flag.Args(), *size, *vocabulary)
	if err != nil {
		log.Fatal(err)
	}
	start := time.Now()
	// With a map of the counts themselves, each word would be copied to the heap.
	index, buffer, total := map[string]int{}, make([]byte, text.BufferSize), 0
	var list []text.Count
	for piece := range source.Pieces() {
		words := source.Scan(piece, buffer)
		for ; words.Next(); total++ {
			if k, ok := index[string(words.Word())]; ok {
				list[k].N++
			} else {
				word := string(words.Word())
				index[word], list = len(list), append(list, text.Count{Word: word, N: 1})
			}
		}
		if err := words.Err(); err != nil {
			log.Fatal(err)
		}
	}
	slices.SortFunc(list, func(a, b text.Count) int { return b.N - a.N })
	if *timed {
		fmt.Fprintln(os.Stderr, "seconds", time.Since(start).Seconds())
	}
	fmt.Print(text.Report(total, len(list), list[:min(*top, len(list))]))
}

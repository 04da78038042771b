// The twin of examples/align, over a slice.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/commopt/commopt/examples/align/sequence"
)

func fill(a, b []byte) (h []int32, end int) {
	columns, best := len(b)+1, int32(-1)
	h = make([]int32, (len(a)+1)*columns)
	for i := 1; i <= len(a); i++ {
		above, row := h[(i-1)*columns:][:columns], h[i*columns:][:columns]
		for j := 1; j < columns; j++ {
			row[j] = max(0, above[j-1]+sequence.Score(a[i-1], b[j-1]), above[j]-sequence.Gap, row[j-1]-sequence.Gap)
			if row[j] > best {
				best, end = row[j], i*columns+j
			}
		}
	}
	return h, end
}

func main() {
	letters := flag.Int("n", 300, "letters in a generated sequence")
	flag.Bool("time", true, "ignored")
	flag.Parse()
	a, b, err := sequence.Pair(flag.Args(), *letters)
	if err != nil {
		log.Fatal(err)
	}
	start, columns := time.Now(), len(b)+1
	h, end := fill(a, b)
	alignment := sequence.Trace(a, b, end/columns, end%columns, func(i, j int) int32 { return h[i*columns+j] })
	fmt.Fprintln(os.Stderr, "seconds", time.Since(start).Seconds())
	fmt.Print(alignment)
}

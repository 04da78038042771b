package par

import (
	"log"
	"os"
	"strconv"
)

// Main runs ranks as goroutines if a test asks for that, and otherwise is the real Main.
func Main(body func(w *World) error) {
	ranks, err := strconv.Atoi(os.Getenv("COMMOPT_TEST_IN_PROCESS"))
	if err != nil {
		realMain(body)
	} else if err := Run(ranks, body); err != nil {
		log.Fatal(err)
	}
}

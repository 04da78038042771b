package main

import (
	"math"
	"strings"
	"testing"

	"github.com/commopt/commopt/runtime/par"
)

func TestClassS(t *testing.T) {
	c := classes["S"]
	err := par.Run(2, func(w *par.World) error {
		_, norm := newLevel(w, c.side).solve(w, charges(w, c.side), c.cycles)
		return c.verify(norm)
	})
	if err != nil {
		t.Error(err)
	}
}

func TestVerifyRefuses(t *testing.T) {
	c := classes["S"]
	for _, norm := range []float64{0, c.norm * (1 + 2e-8), math.NaN()} {
		if c.verify(norm) == nil {
			t.Errorf("the norm %v passes", norm)
		}
	}
}

func TestBadFlags(t *testing.T) {
	for _, c := range []struct {
		name         string
		side, cycles int
		want         string
	}{{"Q", 0, 0, `no class "Q"`}, {"S", 12, 0, "-n"}, {"S", 2, 0, "-n"}, {"S", -8, 0, "-n"}, {"S", 0, -1, "-steps"}} {
		if _, err := choose(c.name, c.side, c.cycles); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v gives the error %v", c, err)
		}
	}
}

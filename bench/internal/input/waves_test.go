package input

import "testing"

// Leapfrog is stable while the speed's square times the stencil's largest eigenvalue is below 4.
func TestMediumIsStable(t *testing.T) {
	const limit = 4 / (3 * (-W0 + 2*(W1-W2+W3-W4)))
	for _, n := range []int{9, 10, 16, 23, 64, 180, 388} {
		m := NewMedium(n)
		for i := Rim; i < n-Rim; i++ { // the extremes lie on the diagonal
			if speed2 := m.Speed2(i, i, i); !(speed2 > 0.04 && speed2 < limit) {
				t.Errorf("side %d, cell %d: the speed's square is %v", n, i, speed2)
			}
		}
	}
}

func TestSwingTellsEachStepFromTheNext(t *testing.T) {
	_, _, cavity := Cavity(2048)
	for _, stiffness := range []float64{cavity, NewMedium(180).Stiffness} {
		old, u := 1.0, 1.0
		for step := 1; step <= 500; step++ {
			old, u = u, 2*u-old-stiffness*u
			if swing := Swing(stiffness, step); !InPhase(u, swing) || InPhase(old, swing) {
				t.Fatalf("stiffness %v, step %d: from %v to %v, and Swing gives %v", stiffness, step, old, u, swing)
			}
		}
	}
}

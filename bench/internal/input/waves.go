package input

import "math"

// The weights of the eighth-order second derivative, by distance.
const (
	W0 = -205.0 / 72
	W1 = 8.0 / 5
	W2 = -1.0 / 5
	W3 = 8.0 / 315
	W4 = -1.0 / 560

	// Rim is the depth of the layer around the wave's cube that stays zero.
	Rim = 4
)

// A Medium is a cube whose speed of sound varies in just such a way that a
// standing wave of a known shape solves the discrete equation exactly.
type Medium struct {
	Stiffness float64 // of the standing wave, for Swing

	arch, bend []float64 // along an axis: the shape, and minus its second derivative over it
}

// NewMedium returns the medium of side n, which has to exceed two rims.
func NewMedium(n int) *Medium {
	angle := math.Pi / float64(n-2*Rim+1)
	a, bend := make([]float64, n), make([]float64, n)
	for i := Rim; i < n-Rim; i++ {
		phase := angle * float64(i-Rim+1)
		a[i] = math.Sin(phase) + 0.05*math.Sin(2*phase)
	}
	second := func(i int) float64 {
		return W0*a[i] + W1*(a[i-1]+a[i+1]) + W2*(a[i-2]+a[i+2]) + W3*(a[i-3]+a[i+3]) + W4*(a[i-4]+a[i+4])
	}
	// Diffusion smooths the kink at the rim, where the bend would be negative.
	for range 4 * n {
		for i := Rim; i < n-Rim; i++ {
			a[i] += 0.2 * second(i)
		}
	}
	for i := Rim; i < n-Rim; i++ {
		bend[i] = -second(i) / a[i]
	}
	return &Medium{0.25 * angle * angle, a, bend}
}

// Shape returns the standing wave's amplitude in a cell.
func (m *Medium) Shape(i, j, k int) float64 { return m.arch[i] * m.arch[j] * m.arch[k] }

// Speed2 returns the square of the speed inside the rim, in cells per step. It is about 0.1.
func (m *Medium) Speed2(i, j, k int) float64 {
	return m.Stiffness / (m.bend[i] + m.bend[j] + m.bend[k])
}

// Courant is the speed of light on the Yee grid, in cells per step.
const Courant = 0.5

// Cavity returns a mode of a square cavity of side n, whose electric field is
// x[i]*y[j], and its stiffness.
func Cavity(n int) (x, y []float64, stiffness float64) {
	x, fadeX := Sine(n, n/16+1)
	y, fadeY := Sine(n, n/11+1)
	return x, y, Courant * Courant * (4 - 2*fadeX - 2*fadeY)
}

// Swing returns what is left, after so many leapfrog steps, of a standing wave
// that was 1 and at rest, and whose acceleration is -stiffness times itself.
func Swing(stiffness float64, steps int) float64 {
	half := math.Asin(math.Sqrt(stiffness) / 2)
	return math.Cos(float64(2*steps+1)*half) / math.Cos(half)
}

// InPhase is Near for waves, in which rounding errors add up and do not fade.
func InPhase(a, b float64) bool { return math.Abs(a-b) <= 1e-9 }

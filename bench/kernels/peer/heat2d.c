/* heat2d [-n N] [-steps N] [-trials N]: 5-point Jacobi on an n x n plate with fixed
 * edges. Rows are block-distributed; the interior is computed while the halos travel. */
#include "grid.h"

/* Updates local rows lo..hi-1. */
static void sweep(double *restrict v, const double *restrict u, long n, long lo, long hi) {
	for (long i = lo; i < hi; i++)
		for (long k = i * n + 1; k < i * n + n - 1; k++)
			v[k] = 0.25 * (u[k - n] + u[k + n] + u[k - 1] + u[k + 1]);
}

int main(int argc, char **argv) {
	start(&argc, &argv);
	long n = number(argc, argv, "-n", 2048), steps = number(argc, argv, "-steps", 5);
	long trials = number(argc, argv, "-trials", 10);
	Block d = block(n);
	long rows = d.len;
	require(rows >= 2, "every rank needs two rows");

	double fade_x, fade_y, *x = sine(n, 1, &fade_x) + d.lo, *y = sine(n, 2, &fade_y);
	double *u = zeroed((rows + 2) * n, sizeof *u), *v = zeroed((rows + 2) * n, sizeof *v);
	for (long i = 0; i < rows; i++)
		for (long j = 0; j < n; j++)
			u[(i + 1) * n + j] = x[i] * y[j];

	double best = 1e30;
	for (long trial = 0; trial < trials; trial++) {
		double t0 = tick();
		for (long step = 0; step < steps; step++)
			advance(sweep, &u, &v, n, rows, n, 1);
		best = min(best, tock(t0));
	}

	double left = pow((fade_x + fade_y) / 2, steps * trials);
	for (long i = 0; i < rows; i++)
		for (long j = 0; j < n; j++)
			require(near(u[(i + 1) * n + j], left * x[i] * y[j]), "wrong cell");
	return finish(best / steps);
}

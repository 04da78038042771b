/* heat3d [-n N] [-steps N] [-trials N]: 7-point Jacobi on an n x n x n cube with fixed
 * faces. Planes are block-distributed; the interior is computed while the halos travel. */
#include "grid.h"

/* Updates local planes lo..hi-1. */
static void sweep(double *restrict v, const double *restrict u, long n, long lo, long hi) {
	long plane = n * n;
	for (long i = lo; i < hi; i++)
		for (long row = i * plane + n; row < (i + 1) * plane - n; row += n)
			for (long k = row + 1; k < row + n - 1; k++) {
				double around = u[k - plane] + u[k + plane] + u[k - n] + u[k + n] + u[k - 1] + u[k + 1];
				v[k] = 0.25 * u[k] + 0.125 * around;
			}
}

int main(int argc, char **argv) {
	start(&argc, &argv);
	long n = number(argc, argv, "-n", 160), steps = number(argc, argv, "-steps", 5);
	long trials = number(argc, argv, "-trials", 10);
	Block d = block(n);
	long planes = d.len, cells = n * n;
	require(planes >= 2, "every rank needs two planes");

	double fade_x, fade_y, fade_z;
	double *x = sine(n, 1, &fade_x) + d.lo, *y = sine(n, 2, &fade_y), *z = sine(n, 3, &fade_z);
	double *u = zeroed((planes + 2) * cells, sizeof *u), *v = zeroed((planes + 2) * cells, sizeof *v);
	for (long i = 0; i < planes; i++)
		for (long j = 0; j < n; j++)
			for (long k = 0; k < n; k++)
				u[(i + 1) * cells + j * n + k] = x[i] * y[j] * z[k];

	double best = 1e30;
	for (long trial = 0; trial < trials; trial++) {
		double t0 = tick();
		for (long step = 0; step < steps; step++)
			advance(sweep, &u, &v, n, planes, cells, 1);
		best = min(best, tock(t0));
	}

	double left = pow((1 + fade_x + fade_y + fade_z) / 4, steps * trials);
	for (long i = 0; i < planes; i++)
		for (long j = 0; j < n; j++)
			for (long k = 0; k < n; k++)
				require(near(u[(i + 1) * cells + j * n + k], left * x[i] * y[j] * z[k]), "wrong cell");
	return finish(best / steps);
}

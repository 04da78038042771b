/* fdtd [-n N] [-steps N] [-trials N] [-fused]: Maxwell's equations on an n x n Yee grid,
 * in the transverse magnetic mode. Rows are block-distributed. A step is a sweep for H
 * and one for E, each while its halo travels. With -fused it is one sweep for both. */
#include "grid.h"

static const double COURANT = 0.5;

/* Local rows 0 and rows+1 are halos. */
static long n, rows;

/* These two update local rows lo..hi-1. */
static void magnetic(const double *restrict ez, double *restrict hx, double *restrict hy, long lo, long hi) {
	for (long i = lo; i < hi; i++)
		for (long k = i * n; k < i * n + n - 1; k++) {
			hx[k] -= COURANT * (ez[k + 1] - ez[k]);
			hy[k] += COURANT * (ez[k + n] - ez[k]);
		}
}

static void electric(double *restrict ez, const double *restrict hx, const double *restrict hy, long lo, long hi) {
	for (long i = lo; i < hi; i++)
		for (long k = i * n + 1; k < i * n + n - 1; k++)
			ez[k] += COURANT * ((hy[k] - hy[k - n]) - (hx[k] - hx[k - 1]));
}

static void two_sweeps(double *ez, double *hx, double *hy) {
	long end = rank < size - 1 ? rows + 1 : rows;
	start_halos(ez, n, rows * n, BELOW);
	magnetic(ez, hx, hy, 1, rows);
	await_halos();
	magnetic(ez, hx, hy, rows, end);

	start_halos(hy, n, rows * n, ABOVE);
	electric(ez, hx, hy, 2, end);
	await_halos();
	if (rank > 0)
		electric(ez, hx, hy, 1, 2);
}

/* A rank computes H in its upper halo too, so that only E travels. */
static void one_sweep(double *ez, double *hx, double *hy) {
	start_halos(ez, n, rows * n, ABOVE | BELOW);
	magnetic(ez, hx, hy, 1, 2);
	for (long i = 2; i < rows; i++) {
		magnetic(ez, hx, hy, i, i + 1);
		electric(ez, hx, hy, i, i + 1);
	}
	await_halos();
	if (rank > 0) {
		magnetic(ez, hx, hy, 0, 1);
		electric(ez, hx, hy, 1, 2);
	}
	if (rank < size - 1) {
		magnetic(ez, hx, hy, rows, rows + 1);
		electric(ez, hx, hy, rows, rows + 1);
	}
}

int main(int argc, char **argv) {
	start(&argc, &argv);
	n = number(argc, argv, "-n", 2048);
	long steps = number(argc, argv, "-steps", 48), trials = number(argc, argv, "-trials", 3);
	int fused = flag(argc, argv, "-fused");
	Block d = block(n);
	rows = d.len;
	require(rows >= 2, "every rank needs two rows");

	double fade_x, fade_y, *x = sine(n, n / 16 + 1, &fade_x) + d.lo, *y = sine(n, n / 11 + 1, &fade_y);
	long room = (rows + 2) * n;
	double *ez = zeroed(room, sizeof *ez), *hx = zeroed(room, sizeof *hx), *hy = zeroed(room, sizeof *hy);
	for (long i = 0; i < rows; i++)
		for (long j = 0; j < n; j++)
			ez[(i + 1) * n + j] = x[i] * y[j];

	double best = 1e30;
	for (long trial = 0; trial < trials; trial++) {
		double t0 = tick();
		for (long step = 0; step < steps; step++)
			(fused ? one_sweep : two_sweeps)(ez, hx, hy);
		best = min(best, tock(t0));
	}

	double left = swing(COURANT * COURANT * (4 - 2 * fade_x - 2 * fade_y), steps * trials);
	for (long i = 0; i < rows; i++)
		for (long j = 0; j < n; j++)
			require(in_phase(ez[(i + 1) * n + j], left * x[i] * y[j]), "wrong cell");
	return finish(best / steps);
}

/* wave [-n N] [-steps N] [-trials N]: leapfrog for the acoustic wave equation in an
 * n x n x n cube, of eighth order in space. A step overwrites the older time level.
 * Planes are block-distributed; the interior is computed while the halos travel. */
#include "grid.h"

/* A sweep takes a band of rows through all planes, so that the nine planes which a
 * row reads stay in the second-level cache. */
enum { BAND = 8, RIM = 4 };

static const double W[] = {-205.0 / 72, 8.0 / 5, -1.0 / 5, 8.0 / 315, -1.0 / 560};
static double *speed2;

static inline double around(const double *u, long plane, long row, long d) {
	return u[-d * plane] + u[d * plane] + u[-d * row] + u[d * row] + u[-d] + u[d];
}

static void leap(double *restrict old, const double *restrict u, const double *restrict c2, long n) {
	long plane = n * n;
	for (long k = RIM; k < n - RIM; k++) {
		double laplacian = 3 * W[0] * u[k] + W[1] * around(u + k, plane, n, 1) + W[2] * around(u + k, plane, n, 2) +
				   W[3] * around(u + k, plane, n, 3) + W[4] * around(u + k, plane, n, 4);
		old[k] = 2 * u[k] - old[k] + c2[k] * laplacian;
	}
}

static void sweep(double *restrict old, const double *restrict u, long n, long lo, long hi) {
	for (long band = RIM; band < n - RIM; band += BAND)
		for (long i = lo; i < hi; i++)
			for (long j = band; j < band + BAND && j < n - RIM; j++) {
				long row = (i * n + j) * n;
				leap(old + row, u + row, speed2 + row, n);
			}
}

static double second(const double *a) {
	return W[0] * a[0] + W[1] * (a[-1] + a[1]) + W[2] * (a[-2] + a[2]) + W[3] * (a[-3] + a[3]) + W[4] * (a[-4] + a[4]);
}

/* NewMedium of bench/internal/input. It returns the stiffness. */
static double medium(long n, double *arch, double *bend) {
	double angle = M_PI / (n - 2 * RIM + 1);
	for (long i = RIM; i < n - RIM; i++)
		arch[i] = sin(angle * (i - RIM + 1)) + 0.05 * sin(2 * angle * (i - RIM + 1));
	for (long pass = 0; pass < 4 * n; pass++)
		for (long i = RIM; i < n - RIM; i++)
			arch[i] += 0.2 * second(arch + i);
	for (long i = RIM; i < n - RIM; i++)
		bend[i] = -second(arch + i) / arch[i];
	return 0.25 * angle * angle;
}

int main(int argc, char **argv) {
	start(&argc, &argv);
	long n = number(argc, argv, "-n", 180), steps = number(argc, argv, "-steps", 48);
	long trials = number(argc, argv, "-trials", 3);
	Block d = block(n);
	long planes = d.len, cells = n * n, room = (planes + 2 * RIM) * cells;
	require(planes >= 2 * RIM && n > 2 * RIM, "every rank needs eight planes, and the cube nine");

	double *arch = zeroed(n, sizeof *arch), *bend = zeroed(n, sizeof *bend), stiffness = medium(n, arch, bend);
	double *u = zeroed(room, sizeof *u), *old = zeroed(room, sizeof *old);
	speed2 = zeroed(room, sizeof *speed2);
	for (long i = d.lo > RIM ? d.lo : RIM; i < d.lo + planes && i < n - RIM; i++)
		for (long j = RIM; j < n - RIM; j++)
			for (long k = RIM; k < n - RIM; k++) {
				long at = (i - d.lo + RIM) * cells + j * n + k;
				u[at] = old[at] = arch[i] * arch[j] * arch[k];
				speed2[at] = stiffness / (bend[i] + bend[j] + bend[k]);
			}

	double best = 1e30;
	for (long trial = 0; trial < trials; trial++) {
		double t0 = tick();
		for (long step = 0; step < steps; step++)
			advance(sweep, &u, &old, n, planes, cells, RIM);
		best = min(best, tock(t0));
	}

	double left = swing(stiffness, steps * trials);
	for (long i = 0; i < planes; i++)
		for (long j = 0; j < n; j++)
			for (long k = 0; k < n; k++)
				require(in_phase(u[(i + RIM) * cells + j * n + k], left * arch[d.lo + i] * arch[j] * arch[k]), "wrong cell");
	return finish(best / steps);
}

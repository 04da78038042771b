/* What the peers on grids share: their data, and the exchange of halos. */
#include "common.h"

#include <time.h>

/* n samples of a sine with so many half waves. The mean of a sample's two
 * neighbours is *fade times the sample. */
static inline double *sine(long n, int halves, double *fade) {
	double angle = halves * M_PI / (n - 1), *samples = zeroed(n, sizeof *samples);
	for (long i = 1; i < n - 1; i++)
		samples[i] = sin(angle * i);
	*fade = cos(angle);
	return samples;
}

static inline int near(double a, double b) { return fabs(a - b) <= 1e-11; }

/* Swing and InPhase of bench/internal/input. */
static inline double swing(double stiffness, long steps) {
	double half = asin(sqrt(stiffness) / 2);
	return cos((2 * steps + 1) * half) / cos(half);
}

static inline int in_phase(double a, double b) { return fabs(a - b) <= 1e-9; }

/* With -DDELAY=seconds, no halo arrives sooner than that after it was sent. The
 * time of sending travels beside it, so the ranks have to share a host's clock. */
#ifndef DELAY
#define DELAY 0
#endif

static inline double now(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec + 1e-9 * t.tv_nsec;
}

/* The halos that are under way. */
static struct {
	int requests;
	MPI_Request request[8];
	double sent, sent_by[2];
} halos;

enum { ABOVE = 1, BELOW = 2 };

/* Starts to fill the halos on these sides of u, which holds a halo, so many cells
 * of this rank's own, and another halo. */
static inline void start_halos(double *u, long halo, long own, int sides) {
	int neighbour[2] = {rank > 0 ? rank - 1 : MPI_PROC_NULL, rank < size - 1 ? rank + 1 : MPI_PROC_NULL};
	MPI_Request *next = halos.request;
	if (DELAY > 0)
		halos.sent = now();
	for (int s = 0; s < 2; s++)
		if (sides & 1 << s) {
			MPI_Irecv(u + s * (halo + own), halo, MPI_DOUBLE, neighbour[s], 0, MPI_COMM_WORLD, next++);
			if (DELAY > 0)
				MPI_Irecv(&halos.sent_by[s], 1, MPI_DOUBLE, neighbour[s], 1, MPI_COMM_WORLD, next++);
		}
	for (int s = 0; s < 2; s++)
		if (sides & 1 << (1 - s)) {
			MPI_Isend(u + (s ? own : halo), halo, MPI_DOUBLE, neighbour[s], 0, MPI_COMM_WORLD, next++);
			if (DELAY > 0)
				MPI_Isend(&halos.sent, 1, MPI_DOUBLE, neighbour[s], 1, MPI_COMM_WORLD, next++);
		}
	halos.requests = next - halos.request;
}

static inline void await_halos(void) {
	MPI_Status status[8];
	MPI_Waitall(halos.requests, halos.request, status);
	while (DELAY > 0 && now() < fmax(halos.sent_by[0], halos.sent_by[1]) + DELAY)
		;
}

/* A Sweep updates the layers lo..hi-1 of a grid of side n: rows, or planes. */
typedef void Sweep(double *restrict v, const double *restrict u, long n, long lo, long hi);

/* Takes a step from *from to *to, and swaps them. The first and the last depth
 * layers are halos, and so many layers at either end of the whole grid are fixed. */
static inline void advance(Sweep *sweep, double **from, double **to, long n, long layers, long cells, long depth) {
	double *u = *from, *v = *to;
	start_halos(u, depth * cells, layers * cells, ABOVE | BELOW);
	sweep(v, u, n, 2 * depth, layers);
	await_halos();
	if (rank > 0)
		sweep(v, u, n, depth, 2 * depth);
	if (rank < size - 1)
		sweep(v, u, n, layers, layers + depth);
	*from = v;
	*to = u;
}

/* What the peers share: flags, memory, the data of bench/internal/input, and the
 * timing and output of bench/internal/trial. A peer aborts if its result is wrong. */
#ifndef COMMON_H
#define COMMON_H

#include <math.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static int rank, size;

static inline void start(int *argc, char ***argv) {
	MPI_Init(argc, argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
}

static inline void require(int ok, const char *message) {
	if (!ok) {
		fprintf(stderr, "rank %d: %s\n", rank, message);
		MPI_Abort(MPI_COMM_WORLD, 1);
	}
}

/* The last position of a flag among the arguments, or 0. */
static inline int flag(int argc, char **argv, const char *name) {
	for (int i = argc - 1; i > 0; i--)
		if (strcmp(argv[i], name) == 0)
			return i;
	return 0;
}

/* The number after a flag, or fallback if the flag is absent. */
static inline long number(int argc, char **argv, const char *name, long fallback) {
	int i = flag(argc, argv, name);
	long v = i == 0 ? fallback : i + 1 < argc ? atol(argv[i + 1]) : 0;
	require(v > 0 && v <= INT32_MAX, "numbers must be positive, and fit in 32 bits");
	return v;
}

/* Arrays lie in huge pages, where the address decides the set in every cache. So
 * that those which are read side by side do not compete for sets, each starts
 * further into its page, by about 0.38 of both 4 KiB and 128 KiB. */
static inline void *zeroed(size_t count, size_t bytes) {
	static size_t made;
	size_t page = 2 << 20, offset = made++ % 16 * (12 * 4096 + 1600);
	size_t total = (offset + count * bytes) / page * page + page;
	char *p = aligned_alloc(page, total);
	require(p != NULL, "out of memory");
#ifdef MADV_HUGEPAGE
	madvise(p, total, MADV_HUGEPAGE);
#endif
	return memset(p + offset, 0, count * bytes);
}

static inline void release(void *p) { free((void *)((uintptr_t)p >> 21 << 21)); }

/* The splitmix64 mixer: a random number that depends only on x. */
static inline uint64_t mix(uint64_t x) {
	x += 0x9e3779b97f4a7c15;
	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
	x = (x ^ x >> 27) * 0x94d049bb133111eb;
	return x ^ x >> 31;
}

static inline double uniform(uint64_t x) { return (mix(x) >> 11) * 0x1p-53; }

/* Element i of a random sequence of numbers below limit. */
static inline uint32_t random_index(uint64_t sequence, uint64_t i, uint64_t limit) {
	return mix(sequence << 32 | i) % limit;
}

/* Block distribution: rank r owns [r*chunk, (r+1)*chunk), clipped to n. */
typedef struct {
	long chunk, lo, len;
} Block;

static inline Block block_of(int r, long n) {
	long chunk = (n + size - 1) / size;
	long lo = r * chunk < n ? r * chunk : n;
	return (Block){chunk, lo, lo + chunk < n ? chunk : n - lo};
}

static inline Block block(long n) { return block_of(rank, n); }

/* Fills in the other ranks' parts of a vector that has room for size chunks. */
static inline void complete(double *whole, Block d) {
	MPI_Allgather(MPI_IN_PLACE, 0, MPI_DOUBLE, whole, d.chunk, MPI_DOUBLE, MPI_COMM_WORLD);
}

static inline double combined(double x, MPI_Op op) {
	MPI_Allreduce(MPI_IN_PLACE, &x, 1, MPI_DOUBLE, op, MPI_COMM_WORLD);
	return x;
}

/* Writes the exclusive prefix sums of one count per rank; returns the total. */
static inline int offsets(const int *count, int *offset) {
	int total = 0;
	for (int r = 0; r < size; r++) {
		offset[r] = total;
		total += count[r];
	}
	return total;
}

/* tick starts a trial; tock returns the slowest rank's seconds. */
static inline double tick(void) {
	MPI_Barrier(MPI_COMM_WORLD);
	return MPI_Wtime();
}

static inline double tock(double t0) { return combined(MPI_Wtime() - t0, MPI_MAX); }

static inline double min(double a, double b) { return a < b ? a : b; }

/* The most that this process has had resident, or 0 where the system does not say. */
static inline double peak_bytes(void) {
	double kibibytes = 0;
	char line[256];
	FILE *status = fopen("/proc/self/status", "r");
	if (status == NULL)
		return 0;
	while (fgets(line, sizeof line, status))
		sscanf(line, "VmHWM: %lf", &kibibytes);
	fclose(status);
	return kibibytes * 1024;
}

static inline int finish(double seconds_per_step) {
	double peak = combined(peak_bytes(), MPI_MAX);
	if (rank == 0)
		printf("%.6g ms/step, %.1f MB\n", seconds_per_step * 1e3, peak / 1e6);
	MPI_Finalize();
	return 0;
}

#endif

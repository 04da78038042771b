/* probe pingpong|allreduce|token BYTES ITERATIONS
 *
 * The MPI side of the message benchmark. Rank 0 prints the microseconds of one
 * step in the fastest of TRIALS batches, as ../probe/main.go does. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TRIALS = 20 };

static int rank, size, bytes, from, to;
static char *out, *in;
static double mine = 1, sum;

static void relay(void) {
	if (rank == 0)
		MPI_Send(out, bytes, MPI_BYTE, to, 0, MPI_COMM_WORLD);
	MPI_Recv(in, bytes, MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	if (rank != 0)
		MPI_Send(out, bytes, MPI_BYTE, to, 0, MPI_COMM_WORLD);
}

static void allreduce(void) { MPI_Allreduce(&mine, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); }

static void nothing(void) {}

static void require(int condition, const char *complaint) {
	if (!condition) {
		fprintf(stderr, "probe: %s\n", complaint);
		MPI_Abort(MPI_COMM_WORLD, 1);
	}
}

int main(int argc, char **argv) {
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	require(argc == 4 && size >= 2, "usage: probe KERNEL BYTES ITERATIONS, on two ranks or more");
	bytes = atoi(argv[2]);
	long iterations = atol(argv[3]);
	out = calloc(bytes, 1), in = calloc(bytes, 1);
	require(bytes > 0 && out && in, "no memory for the messages");
	memset(out, 1 + rank, bytes);

	void (*step)(void) = relay;
	if (strcmp(argv[1], "allreduce") == 0) {
		step = allreduce;
	} else if (strcmp(argv[1], "token") == 0) {
		from = (rank + size - 1) % size, to = (rank + 1) % size;
	} else if (rank == 0 || rank == size - 1) {
		from = to = size - 1 - rank;
	} else {
		step = nothing;
	}

	double best = 1e30;
	for (int trial = 0; trial < TRIALS; trial++) {
		MPI_Barrier(MPI_COMM_WORLD);
		double start = MPI_Wtime();
		for (long i = 0; i < iterations; i++)
			step();
		double elapsed = MPI_Wtime() - start;
		if (elapsed < best)
			best = elapsed;
	}
	require(step != relay || in[bytes - 1] == (char)(1 + from), "wrong payload");
	require(step != allreduce || sum == size, "wrong sum");
	if (rank == 0)
		printf("%g\n", best / iterations * 1e6);
	MPI_Finalize();
	return 0;
}

// Code that uses MPI. It is compiled into the program, and also as a shared library.

#include <mpi.h>

static void start(void) { MPI_Init(0, 0); }

static void stop(void) { MPI_Finalize(); }

static int is_started(void) {
	int flag;
	MPI_Initialized(&flag);
	return flag;
}

// sum adds up a value of each rank. Its wildcards would catch commopt's
// messages, if those went by the same communicator.
static int sum(int value) {
	int rank, size, passed, total;
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	MPI_Sendrecv(&value, 1, MPI_INT, (rank + 1) % size, 0, &passed, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	MPI_Allreduce(&passed, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
	return total;
}

struct solver {
	void (*start)(void), (*stop)(void);
	int (*is_started)(void), (*sum)(int);
} solver = {start, stop, is_started, sum};

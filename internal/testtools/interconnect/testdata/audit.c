// A profiling library, for LD_PRELOAD, that ends a process which gives MPI a
// buffer outside the static memory of its executable. With AUDIT_SERIALIZED
// set, it also stands for an MPI that lacks MPI_THREAD_MULTIPLE.

#define _GNU_SOURCE

#include <link.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
	size_t start, end;
} span;

static int executable_holds(struct dl_phdr_info *file, size_t size, void *data) {
	span *s = data;
	for (int i = 0; i < file->dlpi_phnum; i++) {
		size_t start = file->dlpi_addr + file->dlpi_phdr[i].p_vaddr;
		if (file->dlpi_phdr[i].p_type == PT_LOAD && start <= s->start && s->end <= start + file->dlpi_phdr[i].p_memsz) {
			return 1;
		}
	}
	return -1; // the executable comes first, so stop
}

static long sends, receives, broadcasts;

static void audit(const char *call, long *calls, const void *buffer, int count, MPI_Datatype type) {
	int size;
	PMPI_Type_size(type, &size);
	span s = {(size_t)buffer, (size_t)buffer + (size_t)count * size};
	if (count > 0 && dl_iterate_phdr(executable_holds, &s) != 1) {
		fprintf(stderr, "audit: %s is given %d elements at %p, which is not static\n", call, count, buffer);
		exit(1);
	}
	++*calls;
}

int MPI_Isend(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm, MPI_Request *request) {
	audit(__func__, &sends, buffer, count, type);
	return PMPI_Isend(buffer, count, type, to, tag, comm, request);
}

int MPI_Irecv(void *buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm, MPI_Request *request) {
	audit(__func__, &receives, buffer, count, type);
	return PMPI_Irecv(buffer, count, type, from, tag, comm, request);
}

int MPI_Bcast(void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
	audit(__func__, &broadcasts, buffer, count, type);
	return PMPI_Bcast(buffer, count, type, root, comm);
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
	return PMPI_Init_thread(argc, argv, getenv("AUDIT_SERIALIZED") ? MPI_THREAD_SERIALIZED : required, provided);
}

int MPI_Finalize(void) {
	int rank;
	PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
	if (sends > 0 && receives > 0 && broadcasts > 0) {
		fprintf(stderr, "audit: rank %d gave MPI only static memory\n", rank);
	}
	return PMPI_Finalize();
}

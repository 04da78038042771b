//go:build mpi

#if defined(__has_include)
#if !__has_include(<mpi.h>)
#error "the tag mpi needs an MPI compiler: use commopt build -mpi, or set CC=mpicc"
#endif
#endif

#include <mpi.h>
#include <stdio.h>

#include "library.h"

#define TRY(call) do { int error = (call); if (error != MPI_SUCCESS) return error; } while (0)

enum { incoming_slots = 16, frame_tag = 0, salute_tag = 1 };

static MPI_Comm world; // a duplicate, so that the program may use MPI itself

// This is all the memory that MPI moves data to or from.
static _Alignas(64) char outgoing[commopt_outgoing_slots][commopt_slot_size];
static _Alignas(64) char incoming[incoming_slots][commopt_slot_size];

// The incoming slots are posted and emptied in turn, which keeps a sender's order.
static MPI_Request receives[incoming_slots];
static int next_slot, next_is_emptied;

static MPI_Request sends[commopt_outgoing_slots];
static MPI_Status statuses[commopt_outgoing_slots]; // unread, but gcc warns of MPICH's MPI_STATUSES_IGNORE
static int completed[commopt_outgoing_slots];

static int start(commopt_world *w) {
	int threads;
	TRY(commopt_hold());
	TRY(MPI_Query_thread(&threads));
	w->serialized = threads >= MPI_THREAD_SERIALIZED;
	w->multiple = threads >= MPI_THREAD_MULTIPLE;
	TRY(MPI_Comm_dup(MPI_COMM_WORLD, &world));
	TRY(MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN));
	TRY(MPI_Comm_rank(world, &w->rank));
	return MPI_Comm_size(world, &w->size);
}

commopt_world commopt_start(void) {
	commopt_world w = {0};
	w.error = start(&w);
	return w;
}

int commopt_broadcast(int slot, int length) { return MPI_Bcast(outgoing[slot], length, MPI_BYTE, 0, world); }

void commopt_describe(int error, char *text) {
	char whole[MPI_MAX_ERROR_STRING] = "";
	int length;
	MPI_Error_string(error, whole, &length);
	snprintf(text, commopt_text_size, "%s", whole);
}

void commopt_version(char *text) {
	char whole[MPI_MAX_LIBRARY_VERSION_STRING] = "";
	int length;
	MPI_Get_library_version(whole, &length);
	snprintf(text, commopt_text_size, "%s", whole);
}

static int post_slot(int i) {
	return MPI_Irecv(incoming[i], commopt_slot_size, MPI_BYTE, MPI_ANY_SOURCE, frame_tag, world, &receives[i]);
}

int commopt_listen(void) {
	for (int i = 0; i < commopt_outgoing_slots; i++) {
		sends[i] = MPI_REQUEST_NULL;
	}
	for (int i = 0; i < incoming_slots; i++) {
		TRY(post_slot(i));
	}
	return MPI_SUCCESS;
}

void *commopt_outgoing(int slot) { return outgoing[slot]; }

commopt_outcome commopt_send(int slot, int length, int to) {
	commopt_outcome o = {MPI_Isend(outgoing[slot], length, MPI_BYTE, to, frame_tag, world, &sends[slot]), 0};
	if (o.error == MPI_SUCCESS) {
		o.error = MPI_Test(&sends[slot], &o.done, MPI_STATUS_IGNORE);
	}
	return o;
}

static int gather(commopt_news *news, int count) {
	if (next_is_emptied) {
		TRY(post_slot(next_slot));
		next_slot = (next_slot + 1) % incoming_slots;
	}
	MPI_Status status;
	TRY(MPI_Test(&receives[next_slot], &next_is_emptied, &status));
	if (next_is_emptied) {
		TRY(MPI_Get_count(&status, MPI_BYTE, &news->length));
		news->slot = incoming[next_slot];
		news->from = status.MPI_SOURCE;
	}
	if (count > 0) {
		news->completed = completed;
		TRY(MPI_Testsome(count, sends, &news->count, completed, statuses));
	}
	return MPI_SUCCESS;
}

commopt_news commopt_poll(int count) {
	commopt_news news = {0};
	news.error = gather(&news, count);
	return news;
}

static int await(MPI_Request *requests, int count) {
	for (int i = 0; i < count; i++) {
		TRY(MPI_Wait(&requests[i], MPI_STATUS_IGNORE));
	}
	return MPI_SUCCESS;
}

int commopt_settle(void) {
	for (int i = 0; i < incoming_slots; i++) {
		if (receives[i] != MPI_REQUEST_NULL) {
			TRY(MPI_Cancel(&receives[i]));
		}
	}
	TRY(await(receives, incoming_slots));
	return await(sends, commopt_outgoing_slots);
}

int commopt_salute(int rank, int size) {
	MPI_Request requests[2 * size];
	int count = 0;
	for (int peer = 0; peer < size; peer++) {
		if (peer != rank) {
			TRY(MPI_Irecv(NULL, 0, MPI_BYTE, peer, salute_tag, world, &requests[count++]));
			TRY(MPI_Isend(NULL, 0, MPI_BYTE, peer, salute_tag, world, &requests[count++]));
		}
	}
	return await(requests, count);
}

int commopt_finish(void) {
	TRY(MPI_Comm_free(&world));
	return commopt_release();
}

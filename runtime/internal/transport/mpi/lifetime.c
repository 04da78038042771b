//go:build mpi

// MPI can be initialized and finalized once, but both the job and the program
// may use it. So this file stands in for MPI_Init, MPI_Init_thread and
// MPI_Finalize, as MPI's profiling interface allows: whoever comes first
// initializes MPI, and whoever is done last finalizes it.

#define _GNU_SOURCE // for RTLD_NEXT

#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "library.h"

// NEXT is the function that this file hides: a profiler's, or else MPI's own.
#define NEXT(name) ((__typeof__(&P##name))next(#name, (void *)P##name))

static void *next(const char *name, void *own) {
	void *found = dlsym(RTLD_NEXT, name);
	return found != NULL ? found : own;
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int held_by_job, held_by_program;
static const char *refusal; // of the program's MPI_Init

static int is_initialized(void) {
	int flag = 0;
	MPI_Initialized(&flag);
	return flag;
}

static int is_finalized(void) {
	int flag = 0;
	MPI_Finalized(&flag);
	return flag;
}

// world_size is zero until MPI is initialized, and is remembered once it is finalized.
static int world_size(void) {
	static int size;
	if (is_initialized() && !is_finalized()) {
		MPI_Comm_size(MPI_COMM_WORLD, &size);
	}
	return size;
}

// initialize asks for every thread, whatever its caller needs, since the
// carrier calls MPI at any time.
//
// MPI's libraries install signal handlers. Go needs its own back to turn a
// fault into a panic, and needs every other to run on the signal stack.
static int initialize(int *argc, char ***argv) {
	if (is_initialized()) {
		return MPI_SUCCESS;
	}
	static struct sigaction before[NSIG];
	for (int s = 1; s < NSIG; s++) {
		sigaction(s, NULL, &before[s]);
	}
	int provided, error = NEXT(MPI_Init_thread)(argc, argv, MPI_THREAD_MULTIPLE, &provided);
	for (int s = 1; s < NSIG; s++) {
		struct sigaction now;
		if (sigaction(s, NULL, &now) != 0 || now.sa_handler == before[s].sa_handler) {
			continue;
		}
		if (s == SIGSEGV || s == SIGBUS || s == SIGFPE || s == SIGURG || s == SIGPROF) {
			now = before[s];
		}
		now.sa_flags |= SA_ONSTACK;
		sigaction(s, &now, NULL);
	}
	return error;
}

static int release(int *held) {
	pthread_mutex_lock(&lock);
	*held = 0;
	world_size();
	int error = held_by_job || held_by_program || is_finalized() ? MPI_SUCCESS : NEXT(MPI_Finalize)();
	pthread_mutex_unlock(&lock);
	return error;
}

int commopt_hold(void) {
	pthread_mutex_lock(&lock);
	held_by_job = 1;
	held_by_program = is_initialized(); // perhaps by a way that does not lead through here
	int error = initialize(NULL, NULL);
	pthread_mutex_unlock(&lock);
	return error;
}

int commopt_release(void) { return release(&held_by_job); }

int commopt_is_finalized(void) { return is_finalized(); }

int commopt_forbid(const char *reason) {
	pthread_mutex_lock(&lock);
	if (!is_initialized()) {
		refusal = reason;
	}
	int size = world_size();
	pthread_mutex_unlock(&lock);
	return size;
}

// These three are weak, so that a program that defines its own still links.

__attribute__((weak)) int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
	pthread_mutex_lock(&lock);
	if (is_finalized()) {
		refusal = "MPI_Init is called after MPI was finalized: to use MPI after Main, initialize it before Main";
	}
	if (refusal != NULL) {
		fprintf(stderr, "commopt: %s\n", refusal);
		exit(1);
	}
	held_by_program = 1;
	int error = initialize(argc, argv);
	pthread_mutex_unlock(&lock);
	return error == MPI_SUCCESS ? MPI_Query_thread(provided) : error;
}

__attribute__((weak)) int MPI_Init(int *argc, char ***argv) {
	int provided;
	return MPI_Init_thread(argc, argv, MPI_THREAD_SINGLE, &provided);
}

__attribute__((weak)) int MPI_Finalize(void) { return release(&held_by_program); }

//go:build mpi

// The calls that the transport makes of MPI, whose types and constants differ
// among implementations and stay on this side. Only one runs at a time. An
// error is MPI's code, and zero is none.

enum {
	commopt_slot_size = 8256,
	commopt_text_size = 8192,
	commopt_slot_tag = 0,
	commopt_body_tag = 1,
	commopt_salute_tag = 2,
};

typedef struct {
	int error, rank, size;
	int threads; // whether MPI may be called from one thread after another
} commopt_world;

typedef struct {
	int error, done;
} commopt_outcome;

typedef struct {
	int error;
	void *slot; // one that has arrived, if any; valid until the next poll
	int from, length;
	int *completed; // the numbers of requests
	int count;
} commopt_news;

commopt_world commopt_start(void);
int commopt_settle(void);
int commopt_salute(int rank, int size);
int commopt_finish(void);
int commopt_broadcast(void *data, int length);
void commopt_describe(int error, char *text);
void commopt_version(char *text);

int commopt_listen(void);
commopt_outcome commopt_send(int request, void *data, int length, int to, int tag);
int commopt_receive(int request, void *data, int length, int from);
commopt_news commopt_poll(int count); // of the requests, from the first, among which some are open

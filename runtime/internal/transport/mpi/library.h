//go:build mpi

// The calls that the transport makes of MPI, whose types and constants differ
// among implementations and stay on this side. Only one runs at a time. An
// error is MPI's code, and zero is none. None takes a buffer: a message is in
// a slot, which is named by its number.

enum {
	commopt_piece_size = 256 << 10,
	commopt_slot_size = commopt_piece_size + 64, // with a header
	commopt_outgoing_slots = 64,
	commopt_text_size = 8192,
};

typedef struct {
	int error, rank, size;
	int serialized, multiple; // whether MPI offers that level of threads
} commopt_world;

typedef struct {
	int error, done;
} commopt_outcome;

typedef struct {
	int error;
	void *slot; // one that has arrived, if any; valid until the next poll
	int from, length;
	int *completed; // the outgoing slots that are free again
	int count;
} commopt_news;

// In lifetime.c.
int commopt_hold(void);
int commopt_release(void);
int commopt_is_finalized(void);
int commopt_forbid(const char *reason); // returns the size of MPI's world if that has been used, and else 0

commopt_world commopt_start(void);
int commopt_settle(void);
int commopt_salute(int rank, int size);
int commopt_finish(void);
int commopt_broadcast(int slot, int length);
void commopt_describe(int error, char *text);
void commopt_version(char *text);

int commopt_listen(void);
void *commopt_outgoing(int slot);
commopt_outcome commopt_send(int slot, int length, int to);
commopt_news commopt_poll(int count); // of the outgoing slots, from the first, among which some are busy

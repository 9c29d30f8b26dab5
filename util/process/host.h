/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROCESS_HOST_H
#define XTOP_PROCESS_HOST_H

#include <linux/compiler.h>

#include "util/base/error.h"
#include "util/process/process.h"

/*
 * A machine whose processes can be listed and signalled: this one, or a device
 * behind adb. A host only carries out requests. What matches and how to stop it
 * is decided above it, in the same way for both. Every request takes a whole
 * batch, since each is a round trip to a device. One thread at a time.
 */
struct process_host {
	const struct process_host_ops *ops;
	int cancel_fd; /* once it is readable, waiting ends with -EINTR; -1 for none */
};

enum fetch_kind {
	FETCH_FILE, /* the first FETCH_FILE_MAX bytes of a regular file */
	FETCH_SIZE, /* a file's size, in decimal */
	FETCH_LINK, /* a symbolic link's target */
	FETCH_DIR,  /* the names in a directory, one a line */
};

#define FETCH_FILE_MAX 16384

struct fetch {
	enum fetch_kind kind;
	char *path;
	char *data; /* with a NUL after it; NULL if it is empty, missing or forbidden */
	size_t size;
};

/* A batch of things to read from a host. It owns their paths and data; a zeroed one is empty. */
struct fetches {
	ARRAY(struct fetch) all;
	bool out_of_memory;
};

struct process_host_ops {
	/* Adds every process, with its stat and a guess at its exe. @self is the one that looked. */
	int (*list)(struct process_host *host, struct processes *processes, pid_t *self,
		    struct error *err);
	int (*fetch)(struct process_host *host, struct fetches *fetches, struct error *err);
	int (*find_user)(struct process_host *host, const char *name, uid_t *uid,
			 struct error *err);
	/* Signals and continues those pending and not spared, or sets gone or signal_error. */
	int (*signal)(struct process_host *host, struct processes *processes, int signal,
		      struct error *err);
	/* Marks processes as gone, until none is pending or the monotonic @deadline has come. */
	int (*wait)(struct process_host *host, struct processes *processes, u64 deadline,
		    struct error *err);
	/*
	 * Optional. Returns a new link to the file at @path that follows it through renames
	 * for as long as the host lasts, or NULL. The caller frees the string.
	 */
	char *(*hold)(struct process_host *host, const char *path);
	void (*delete)(struct process_host *host);
};

/* Both return NULL on failure. A NULL @serial is $ANDROID_SERIAL, or else the only device. */
struct process_host *process_host__new_local(struct error *err);
struct process_host *process_host__new_adb(const char *serial, struct error *err);
void process_host__delete(struct process_host *host);

/* Fills in the data of each of @fetches. */
int process_host__fetch(struct process_host *host, struct fetches *fetches, struct error *err);

/* Adds a request. If memory runs out, process_host__fetch() says so. */
void fetches__add(struct fetches *fetches, enum fetch_kind kind, const char *path_fmt, ...)
	__printf(3, 4);
void fetches__exit(struct fetches *fetches);

/* Gives @fetch a copy of its answer. Returns 0 or -ENOMEM. */
int fetch__set(struct fetch *fetch, const void *data, size_t size);

/* Whether @fetch, of the stat file of @process, shows that it still lives. */
bool fetch__shows_alive(const struct fetch *fetch, const struct process *process);

/* The time left until the monotonic @deadline, as poll() takes it. */
int deadline__msecs_left(u64 deadline);

#endif /* XTOP_PROCESS_HOST_H */

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SYMBOL_NAME_WRITER_H
#define XTOP_SYMBOL_NAME_WRITER_H

#include "util/base/bytes.h"
#include "util/symbol/dso.h"

/*
 * Looks up the addresses of a live run, each once, and writes what util/symbol/recorded.h
 * reads. It reads files, so it does not belong on the processing thread. One thread at a time.
 */
struct name_writer;

/* An address that a recording needs the name of. */
struct spot {
	struct dso *dso;
	u64 addr;
	u64 moment;   /* of JIT code, or 0 */
	u64 distance; /* if not 0, the spot is the variable that lies so far after @addr */
};

/* Where the output goes. Both return 0 or -ENOMEM. */
struct name_sink {
	int (*piece)(void *context, const void *data, size_t size);
	/* Is told of each object that has a build id, by the path that perf knows it by. */
	int (*build_id)(void *context, const char *path, const struct dso_build_id *id,
			bool kernel);
	void *context;
};

#define NAMES_PIECE_MAX 64000

struct name_writer *name_writer__new(const struct name_sink *sink);
void name_writer__delete(struct name_writer *writer);

/* These return 0 or -ENOMEM. Spots come in the order of their moments. */
int name_writer__add(struct name_writer *writer, const struct spot *spot);

/* Looks again for the JIT code that had no name. A runtime may tell of code after it has run. */
int name_writer__retry(struct name_writer *writer);

/* Gives the sink all that is written so far. */
int name_writer__flush(struct name_writer *writer);

#endif /* XTOP_SYMBOL_NAME_WRITER_H */

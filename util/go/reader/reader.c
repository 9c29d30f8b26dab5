// SPDX-License-Identifier: GPL-2.0
/*
 * A sink cannot take events back, and damage may show only halfway through a
 * generation. So each is replayed twice: into a model that only checks, and if
 * that goes well, into the one that feeds the sink.
 */
#include "util/go/reader/reader.h"

#include <inttypes.h>
#include <linux/kernel.h>
#include <stdio.h>

#include "util/go/reader/order.h"

#define HEADER_FORMAT "go 1.%d trace"
#define HEADER_VERSION_AT 5

struct go_reader {
	struct input *in;
	struct go_generation generation;
	struct go_runtime rehearsal;
	struct go_runtime runtime;
};

/* Returns the minor version. */
static int read_header(struct input *in, struct error *err)
{
	char found[GO_HEADER_SIZE + 1] = {}, wanted[2 * GO_HEADER_SIZE] = {};
	const void *bytes;
	ssize_t size = input__peek(in, GO_HEADER_SIZE, &bytes, err);
	int version;

	if (size < 0)
		return size;
	if (size)
		memcpy(found, bytes, min_t(size_t, size, GO_HEADER_SIZE));
	version = strtoul(found + HEADER_VERSION_AT, NULL, 10) & 0xffff;
	snprintf(wanted, sizeof(wanted), HEADER_FORMAT, version);
	if (size < GO_HEADER_SIZE || memcmp(found, wanted, GO_HEADER_SIZE) != 0) {
		error__set(err, -EBADMSG, "%s lacks the header of a Go execution trace",
			   input__name(in));
		return error__fix(err, "Record it again with runtime/trace, or go test -trace.");
	}
	input__consume(in, GO_HEADER_SIZE);
	if (version >= GO_VERSION_FIRST && version <= GO_VERSION_LAST)
		return version;

	error__set(err, -ENOTSUP,
		   "%s is in the trace format of Go 1.%d, and xtop reads 1.%d to 1.%d",
		   input__name(in), version, GO_VERSION_FIRST, GO_VERSION_LAST);
	if (version < GO_VERSION_FIRST)
		return error__fix(err, "Build the program with a newer Go, or use go tool trace.");
	return error__fix(err, "Update perf xtop, or use go tool trace.");
}

struct go_reader *go_reader__new(struct input *in, struct error *err)
{
	int version = read_header(in, err);
	struct go_reader *reader;

	if (version < 0)
		return NULL;
	reader = calloc(1, sizeof(*reader));
	if (!reader) {
		error__nomem(err);
		return NULL;
	}
	reader->in = in;
	go_generation__init(&reader->generation, version);
	return reader;
}

void go_reader__delete(struct go_reader *reader)
{
	if (!reader)
		return;
	go_runtime__exit(&reader->rehearsal);
	go_runtime__exit(&reader->runtime);
	go_generation__exit(&reader->generation);
	free(reader);
}

/* Returns 1 after a generation, or 0 at the end. */
static int go_reader__next(struct go_reader *reader, struct error *err)
{
	int ret = go_generation__load(&reader->generation, reader->in, err);

	if (ret <= 0)
		return ret;
	if (go_order__replay(&reader->generation, &reader->rehearsal, err) ||
	    go_order__replay(&reader->generation, &reader->runtime, err))
		return error__code(err);
	return 1;
}

int go_reader__run(struct go_reader *reader, const struct go_sink *sink, struct health *health,
		   struct notes *notes, struct error *err)
{
	const char *damage;
	u64 complete = 0, good_size;
	int ret;

	reader->runtime.sink = *sink;
	for (;; complete++) {
		good_size = input__offset(reader->in);
		ret = go_reader__next(reader, err);
		if (ret <= 0)
			break;
	}
	if (ret && ret != -EBADMSG)
		return ret;

	damage = input__damage(reader->in) ?: ret ? err->cause : NULL;
	if (!damage && !complete)
		damage = "nothing follows the header";
	if (damage) {
		health->truncated = true;
		notes__add(notes,
			   "%s is damaged in generation %" PRIu64
			   ": %s; the result covers the %" PRIu64
			   " complete generation%s before offset %" PRIu64,
			   input__name(reader->in), complete + 1, damage, complete,
			   complete == 1 ? "" : "s", good_size);
	}
	return complete ? go_runtime__end(&reader->runtime, err) : 0;
}

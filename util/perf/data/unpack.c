// SPDX-License-Identifier: GPL-2.0
/*
 * A zstd stream can only be unpacked from front to back, so a thread gains by working ahead:
 * it fills one shelf while the reader empties the other. The calls to zstd are the same with and
 * without that thread, and so damage ends the data at the same place.
 */
#include "util/perf/data/unpack.h"

#include <errno.h>
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "util/base/pool.h"

/* What one call to zstd may give. */
#define STEP_SIZE ((size_t)128 * 1024)
#define STEPS_MAX 256
/* For the start of a record that the shelf before left unfinished. */
#define HEADROOM ((size_t)64 * 1024)
#define SHELF_SIZE (HEADROOM + 8 * STEP_SIZE)
#define BOMB_GRACE ((u64)128 << 20)
/* What a record weighs beyond its size, so that a flood of tiny ones is a bomb too. */
#define RECORD_WEIGHT 128

struct piece {
	struct list_head node;
	ZSTD_inBuffer in;
	u8 bytes[];
};

struct step {
	u32 end;    /* in the shelf */
	u32 packed; /* the bytes that it took */
	int error;
	bool ends_piece;
};

struct shelf {
	u32 nr_steps;
	struct step steps[STEPS_MAX];
	u8 bytes[SHELF_SIZE] __attribute__((aligned(sizeof(u64))));
};

struct unpack {
	/* These are the job's unless it is idle. */
	struct job job;
	ZSTD_DCtx *context;
	struct list_head pieces;
	struct shelf *back;
	size_t fill_until;
	bool failed;

	struct pool *pool; /* or NULL */
	struct list_head offered;
	u64 nr_offered, nr_fed, nr_drained; /* of all pieces */
	struct shelf *front;
	u32 next_step;
	size_t pos;
	size_t end;
	u64 packed;
	u64 weight;
	struct shelf shelves[2];
};

static void unpack__fill(struct job *job)
{
	struct unpack *unpack = container_of(job, struct unpack, job);
	struct shelf *shelf = unpack->back;
	size_t end = HEADROOM;

	while (!unpack->failed && !list_empty(&unpack->pieces) && end <= unpack->fill_until &&
	       shelf->nr_steps < STEPS_MAX) {
		struct piece *piece = list_first_entry(&unpack->pieces, struct piece, node);
		struct step *step = &shelf->steps[shelf->nr_steps++];
		ZSTD_outBuffer out = { shelf->bytes + end, STEP_SIZE, 0 };
		size_t before = piece->in.pos;
		size_t ret = piece->in.size ?
				     ZSTD_decompressStream(unpack->context, &out, &piece->in) :
				     0;

		end += out.pos;
		*step = (struct step){
			.end = end,
			.packed = piece->in.pos - before,
			.ends_piece = piece->in.pos == piece->in.size && out.pos < out.size,
		};
		unpack->failed = ZSTD_isError(ret);
		if (unpack->failed)
			step->error = ZSTD_getErrorCode(ret) == ZSTD_error_memory_allocation ?
					      -ENOMEM :
					      -EBADMSG;
		if (step->ends_piece) {
			list_del(&piece->node);
			free(piece);
		}
	}
}

struct unpack *unpack__new(void)
{
	struct unpack *unpack = calloc(1, sizeof(*unpack));

	if (!unpack)
		return NULL;
	unpack->job.run = unpack__fill;
	INIT_LIST_HEAD(&unpack->pieces);
	INIT_LIST_HEAD(&unpack->offered);
	unpack->front = &unpack->shelves[0];
	unpack->back = &unpack->shelves[1];
	unpack->context = ZSTD_createDCtx();
	if (unpack->context)
		return unpack;
	free(unpack);
	return NULL;
}

void unpack__delete(struct unpack *unpack)
{
	struct piece *piece, *next;

	if (!unpack)
		return;
	if (unpack->pool)
		pool__cancel(unpack->pool, &unpack->job);
	list_splice(&unpack->offered, &unpack->pieces);
	list_for_each_entry_safe(piece, next, &unpack->pieces, node)
		free(piece);
	ZSTD_freeDCtx(unpack->context);
	free(unpack);
}

int unpack__offer(struct unpack *unpack, struct pool *pool, const void *packed, size_t size)
{
	struct piece *piece = malloc(sizeof(*piece) + size);

	if (!piece)
		return -ENOMEM;
	piece->in = (ZSTD_inBuffer){ .src = memcpy(piece->bytes, packed, size), .size = size };
	list_add_tail(&piece->node, &unpack->offered);
	unpack->nr_offered++;
	unpack->pool = pool;
	return 0;
}

int unpack__feed(struct unpack *unpack, const void *packed, size_t size)
{
	if (unpack->nr_fed == unpack->nr_offered &&
	    unpack__offer(unpack, unpack->pool, packed, size))
		return -ENOMEM;
	unpack->nr_fed++;
	return 0;
}

/* Takes the back shelf, and has the other filled. Some piece that was fed has more to give. */
static void unpack__swap(struct unpack *unpack)
{
	struct shelf *emptied = unpack->front;
	size_t left = unpack->end - unpack->pos;

	if (unpack->pool)
		pool__cancel(unpack->pool, &unpack->job);
	list_splice_tail_init(&unpack->offered, &unpack->pieces);
	if (!unpack->back->nr_steps) {
		/* A single step stays in the cache. */
		unpack->fill_until = HEADROOM;
		unpack__fill(&unpack->job);
	}
	memcpy(unpack->back->bytes + HEADROOM - left, emptied->bytes + unpack->pos, left);
	unpack->front = unpack->back;
	unpack->next_step = 0;
	unpack->pos = HEADROOM - left;
	unpack->end = HEADROOM;

	emptied->nr_steps = 0;
	unpack->back = emptied;
	unpack->fill_until = SHELF_SIZE - STEP_SIZE;
	if (unpack->pool && !list_empty(&unpack->pieces))
		pool__submit(unpack->pool, &unpack->job);
}

static int unpack__step(struct unpack *unpack)
{
	const struct step *step;

	if (unpack->weight > BOMB_GRACE + unpack->packed * UNPACK_RATIO_MAX)
		return -EFBIG;
	if (unpack->next_step == unpack->front->nr_steps)
		unpack__swap(unpack);
	step = &unpack->front->steps[unpack->next_step];
	if (step->error)
		return step->error;
	unpack->next_step++;
	unpack->end = step->end;
	unpack->packed += step->packed;
	unpack->nr_drained += step->ends_piece;
	return 0;
}

ssize_t unpack__peek(struct unpack *unpack, size_t want, const void **data)
{
	while (unpack->end - unpack->pos < want && unpack->nr_drained < unpack->nr_fed) {
		int ret = unpack__step(unpack);

		if (ret)
			return ret;
	}
	*data = unpack->front->bytes + unpack->pos;
	return unpack->end - unpack->pos;
}

void unpack__consume(struct unpack *unpack, size_t size)
{
	unpack->pos += size;
	unpack->weight += size + RECORD_WEIGHT;
}

// SPDX-License-Identifier: GPL-2.0
#include "util/perf/data/unpack.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

#define WINDOW_SIZE ((size_t)256 * 1024)
#define BOMB_GRACE ((u64)128 << 20)
/* What a record weighs beyond its size, so that a flood of tiny ones is a bomb too. */
#define RECORD_WEIGHT 128

struct unpack {
	ZSTD_DCtx *context;
	ZSTD_inBuffer in;
	bool drained; /* all that was fed has been unpacked */
	u64 packed;
	u64 weight;
	size_t pos;
	size_t end;
	u8 window[WINDOW_SIZE] __attribute__((aligned(sizeof(u64))));
};

struct unpack *unpack__new(void)
{
	struct unpack *unpack = calloc(1, sizeof(*unpack));

	if (!unpack)
		return NULL;
	unpack->drained = true;
	unpack->context = ZSTD_createDCtx();
	if (unpack->context)
		return unpack;
	free(unpack);
	return NULL;
}

void unpack__delete(struct unpack *unpack)
{
	if (unpack)
		ZSTD_freeDCtx(unpack->context);
	free(unpack);
}

void unpack__feed(struct unpack *unpack, const void *packed, size_t size)
{
	unpack->in = (ZSTD_inBuffer){ .src = packed, .size = size };
	unpack->drained = !size;
}

static int unpack__fill(struct unpack *unpack)
{
	ZSTD_outBuffer out = { unpack->window, WINDOW_SIZE, unpack->end - unpack->pos };
	size_t before = unpack->in.pos, ret;

	if (unpack->weight > BOMB_GRACE + unpack->packed * UNPACK_RATIO_MAX)
		return -EFBIG;
	memmove(unpack->window, unpack->window + unpack->pos, out.pos);
	ret = ZSTD_decompressStream(unpack->context, &out, &unpack->in);
	if (ZSTD_isError(ret))
		return ZSTD_getErrorCode(ret) == ZSTD_error_memory_allocation ? -ENOMEM : -EBADMSG;
	unpack->pos = 0;
	unpack->end = out.pos;
	unpack->packed += unpack->in.pos - before;
	unpack->drained = unpack->in.pos == unpack->in.size && out.pos < out.size;
	return 0;
}

ssize_t unpack__peek(struct unpack *unpack, size_t want, const void **data)
{
	while (unpack->end - unpack->pos < want && !unpack->drained) {
		int ret = unpack__fill(unpack);

		if (ret)
			return ret;
	}
	*data = unpack->window + unpack->pos;
	return unpack->end - unpack->pos;
}

void unpack__consume(struct unpack *unpack, size_t size)
{
	unpack->pos += size;
	unpack->weight += size + RECORD_WEIGHT;
}

// SPDX-License-Identifier: GPL-2.0
#include "util/event/extra.h"

bool extra__parse(struct extra *extra, const union perf_event *record)
{
	struct cursor c = cursor__of(record, record->header.size);
	u64 type;

	if (record->header.type != PERF_RECORD_EVENT_UPDATE)
		return false;
	cursor__bytes(&c, sizeof(record->header));
	type = cursor__u64(&c);
	c.swap = type >> 32 != EXTRA_MAGIC;
	type = c.swap ? bswap_64(type) : type;
	extra->version = (u16)(type >> 16);
	extra->kind = (u16)type;
	extra->id = cursor__u64(&c);
	extra->time = cursor__u64(&c);
	extra->body = c;
	return type >> 32 == EXTRA_MAGIC;
}

size_t extra__begin(struct bytes *b, enum extra_kind kind, u64 id, u64 time)
{
	size_t start = perf_record__begin(b, PERF_RECORD_EVENT_UPDATE, 0);

	bytes__u64(b, (u64)EXTRA_MAGIC << 32 | EXTRA_VERSION << 16 | kind);
	bytes__u64(b, id);
	bytes__u64(b, time);
	return start;
}

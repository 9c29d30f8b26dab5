// SPDX-License-Identifier: GPL-2.0
#include "util/perf/data/writer.h"

#include <unistd.h>
#include <zstd.h>

#include "util/base/perf-magic.h"
#include "util/event/extra.h"
#include "util/perf/data/file-header.h"
#include "util/perf/data/own-recording.h"
#include "util/perf/data/written-formats.h"

#define SECTION_SIZE (2 * sizeof(u64))
#define ATTR_ENTRY_SIZE (sizeof(struct perf_event_attr) + SECTION_SIZE)
#define NR_FEATURES (FEATURE_COMPRESSED + 1)
#define ZSTD_LEVEL 1
/* So much fits in one record even if it does not shrink: perf fails on one that unpacks to nothing. */
#define BATCH_SIZE ((size_t)62 * 1024)

struct perf_writer {
	FILE *out;
	bool pipe;
	size_t nr_events;
	struct bytes features[NR_FEATURES];
	u64 written;
	u64 data_start;
	ZSTD_CCtx *zstd; /* or NULL */
	struct bytes waiting;
};

static void perf_writer__write(struct perf_writer *writer, const void *data, size_t size)
{
	if (size)
		fwrite(data, size, 1, writer->out);
	writer->written += size;
}

/* Writes @b, and frees it. */
static int perf_writer__spend(struct perf_writer *writer, struct bytes *b)
{
	if (!b->failed)
		perf_writer__write(writer, b->items, b->nr);
	array__exit(b);
	return b->failed ? -ENOMEM : 0;
}

static void put_string(struct bytes *b, const char *text)
{
	size_t size = strlen(text) + 1;

	bytes__u32(b, round_up(size, sizeof(u64)));
	bytes__string(b, text);
	bytes__zeros(b, -size % sizeof(u64));
}

static void put_event_names(struct bytes *b, const struct written_events *events)
{
	bytes__u32(b, events->nr);
	bytes__u32(b, sizeof(struct perf_event_attr));
	for (size_t i = 0; i < events->nr; i++) {
		bytes__put(b, &events->items[i].attr, sizeof(struct perf_event_attr));
		bytes__u32(b, 1);
		put_string(b, events->items[i].name);
		bytes__u64(b, RECORDED_ID(i));
	}
}

/* How many events are in the group that the one at @index leads. */
static u32 group_size(const struct written_events *events, size_t index)
{
	u32 size = 1;

	while (index + size < events->nr && events->items[index + size].leader_distance == size)
		size++;
	return size;
}

static void put_groups(struct bytes *b, const struct written_events *events)
{
	u32 nr = 0;

	for (size_t i = 0; i < events->nr; i++)
		nr += group_size(events, i) > 1;
	if (nr)
		bytes__u32(b, nr);
	for (size_t i = 0; i < events->nr; i++) {
		if (group_size(events, i) == 1)
			continue;
		put_string(b, "{anon_group}");
		bytes__u32(b, i);
		bytes__u32(b, group_size(events, i));
	}
}

static void perf_writer__describe(struct perf_writer *writer, const struct perf_env *env,
				  const struct written_events *events)
{
	/* The arguments of the real command line may hold secrets. */
	static const char *const cmdline[] = { "perf", "xtop", "record" };
	/* The version, zstd, its level, the ratio, and the most that one record unpacks to. */
	static const u32 compression[] = { 0, 1, ZSTD_LEVEL, 1, 2 * BATCH_SIZE };
	struct bytes *features = writer->features;

	put_string(&features[FEATURE_HOSTNAME], env->hostname);
	put_string(&features[FEATURE_OSRELEASE], env->os_release);
	put_string(&features[FEATURE_ARCH], env->arch);
	bytes__u32(&features[FEATURE_NRCPUS], env->nr_cpus);
	bytes__u32(&features[FEATURE_NRCPUS], sysconf(_SC_NPROCESSORS_ONLN));
	bytes__u32(&features[FEATURE_CMDLINE], ARRAY_SIZE(cmdline));
	for (size_t i = 0; i < ARRAY_SIZE(cmdline); i++)
		put_string(&features[FEATURE_CMDLINE], cmdline[i]);
	put_event_names(&features[FEATURE_EVENT_DESC], events);
	put_groups(&features[FEATURE_GROUP_DESC], events);
	if (writer->zstd)
		bytes__put(&features[FEATURE_COMPRESSED], compression, sizeof(compression));
}

static void put_piped_feature(struct bytes *b, unsigned int feature, const struct bytes *data)
{
	size_t start;

	b->failed |= data->failed;
	if (feature == FEATURE_TRACING_DATA) {
		start = perf_record__begin(b, PERF_RECORD_HEADER_TRACING_DATA, 0);
		bytes__u32(b, round_up(data->nr, sizeof(u64)));
		perf_record__end(b, start);
		bytes__put(b, data->items, data->nr);
		bytes__align(b, start);
	} else if (data->nr <= EXTRA_BODY_MAX) {
		start = perf_record__begin(b, PERF_RECORD_HEADER_FEATURE, 0);
		bytes__u64(b, feature);
		bytes__put(b, data->items, data->nr);
		perf_record__end(b, start);
	}
}

static void put_pipe_header(struct bytes *b, const struct bytes *features,
			    const struct written_events *events)
{
	size_t start;

	bytes__u64(b, PERF_MAGIC);
	bytes__u64(b, PERF_PIPE_HEADER_SIZE);
	for (size_t i = 0; i < events->nr; i++) {
		start = perf_record__begin(b, PERF_RECORD_HEADER_ATTR, 0);
		bytes__put(b, &events->items[i].attr, sizeof(struct perf_event_attr));
		bytes__u64(b, RECORDED_ID(i));
		perf_record__end(b, start);

		start = perf_record__begin(b, PERF_RECORD_EVENT_UPDATE, 0);
		bytes__u64(b, PERF_EVENT_UPDATE__NAME);
		bytes__u64(b, RECORDED_ID(i));
		bytes__string(b, events->items[i].name);
		perf_record__end(b, start);
	}
	for (unsigned int feature = 0; feature < NR_FEATURES; feature++)
		if (features[feature].nr)
			put_piped_feature(b, feature, &features[feature]);
}

/* The header is followed by the ids of the events, then by their attrs, and then by the records. */
static void perf_writer__put_file_header(const struct perf_writer *writer, struct bytes *b,
					 u64 data_size)
{
	unsigned long features[FEATURE_BITS / 8 / sizeof(long)] = {};

	for (unsigned int feature = 0; feature < NR_FEATURES; feature++)
		features[0] |= (unsigned long)(writer->features[feature].nr > 0) << feature;
	bytes__u64(b, PERF_MAGIC);
	bytes__u64(b, FILE_HEADER_SIZE);
	bytes__u64(b, ATTR_ENTRY_SIZE);
	bytes__u64(b, FILE_HEADER_SIZE + writer->nr_events * sizeof(u64));
	bytes__u64(b, writer->nr_events * ATTR_ENTRY_SIZE);
	bytes__u64(b, writer->data_start);
	bytes__u64(b, data_size);
	bytes__zeros(b, SECTION_SIZE);
	bytes__put(b, features, sizeof(features));
}

static void put_attrs(struct bytes *b, const struct written_events *events)
{
	for (size_t i = 0; i < events->nr; i++)
		bytes__u64(b, RECORDED_ID(i));
	for (size_t i = 0; i < events->nr; i++) {
		bytes__put(b, &events->items[i].attr, sizeof(struct perf_event_attr));
		bytes__u64(b, FILE_HEADER_SIZE + i * sizeof(u64));
		bytes__u64(b, sizeof(u64));
	}
}

static int perf_writer__start(struct perf_writer *writer, const struct perf_env *env,
			      const struct written_events *events, u32 first_wait,
			      struct error *err)
{
	struct written_formats formats = {};
	struct bytes b = {};

	if (written_formats__load(&formats, events, err)) {
		written_formats__exit(&formats);
		return error__code(err);
	}
	written_formats__put(&formats, events, &writer->features[FEATURE_TRACING_DATA]);
	perf_writer__describe(writer, env, events);
	writer->data_start = FILE_HEADER_SIZE + events->nr * (sizeof(u64) + ATTR_ENTRY_SIZE);
	if (writer->pipe) {
		put_pipe_header(&b, writer->features, events);
	} else {
		perf_writer__put_file_header(writer, &b, 0);
		put_attrs(&b, events);
	}
	own_recording__put_head(&b, env, first_wait);
	for (size_t i = 0; i < events->nr; i++)
		own_recording__put_event(&b, i, &events->items[i], formats.texts[i]);
	written_formats__exit(&formats);
	return perf_writer__spend(writer, &b) ? error__nomem(err) : 0;
}

struct perf_writer *perf_writer__new(FILE *out, const struct perf_writer_options *options,
				     const struct perf_env *env,
				     const struct written_events *events, u32 first_wait,
				     struct error *err)
{
	struct perf_writer *writer = malloc(sizeof(*writer));

	if (!writer) {
		error__nomem(err);
		return NULL;
	}
	*writer = (struct perf_writer){ .out = out,
					.pipe = options->pipe,
					.nr_events = events->nr,
					.zstd = options->compress ? ZSTD_createCCtx() : NULL };
	if (writer->zstd)
		ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, ZSTD_LEVEL);
	if (options->compress && !writer->zstd)
		error__nomem(err);
	else if (!perf_writer__start(writer, env, events, first_wait, err))
		return writer;
	perf_writer__delete(writer);
	return NULL;
}

void perf_writer__delete(struct perf_writer *writer)
{
	if (!writer)
		return;
	for (unsigned int feature = 0; feature < NR_FEATURES; feature++)
		array__exit(&writer->features[feature]);
	array__exit(&writer->waiting);
	ZSTD_freeCCtx(writer->zstd);
	free(writer);
}

/* As in perf, compressed records are the pieces of one zstd frame that never ends. */
static int perf_writer__compress(struct perf_writer *writer)
{
	struct perf_event_header header = { .type = PERF_RECORD_COMPRESSED };
	ZSTD_inBuffer in = { writer->waiting.items, writer->waiting.nr, 0 };
	u8 piece[ZSTD_COMPRESSBOUND(BATCH_SIZE)];
	ZSTD_outBuffer out = { piece, sizeof(piece), 0 };

	writer->waiting.nr = 0;
	if (writer->waiting.failed ||
	    (in.size && ZSTD_compressStream2(writer->zstd, &out, &in, ZSTD_e_flush)))
		return -ENOMEM;
	header.size = sizeof(header) + out.pos;
	perf_writer__write(writer, &header, out.pos ? sizeof(header) : 0);
	perf_writer__write(writer, piece, out.pos);
	return 0;
}

int perf_writer__records(struct perf_writer *writer, const void *records, size_t size)
{
	if (!writer->zstd)
		perf_writer__write(writer, records, size);
	for (size_t done = 0, part; writer->zstd && done < size; done += part) {
		part = min(size - done, BATCH_SIZE - writer->waiting.nr);
		bytes__put(&writer->waiting, (const u8 *)records + done, part);
		if (writer->waiting.nr == BATCH_SIZE && perf_writer__compress(writer))
			return -ENOMEM;
	}
	return 0;
}

int perf_writer__end_round(struct perf_writer *writer)
{
	const struct perf_event_header round = { .type = PERF_RECORD_FINISHED_ROUND,
						 .size = sizeof(round) };
	int ret = writer->zstd ? perf_writer__compress(writer) : 0;

	perf_writer__write(writer, &round, sizeof(round));
	fflush(writer->out);
	return ret;
}

int perf_writer__build_id(struct perf_writer *writer, const char *path, const u8 *id, u8 size,
			  bool kernel)
{
	struct bytes *b = &writer->features[FEATURE_BUILD_ID];
	size_t start = perf_record__begin(b, PERF_RECORD_HEADER_BUILD_ID,
					  PERF_RECORD_MISC_BUILD_ID_SIZE |
						  (kernel ? PERF_RECORD_MISC_KERNEL :
							    PERF_RECORD_MISC_USER));
	int ret;

	bytes__u32(b, -1); /* the host, and no guest */
	bytes__put(b, id, size);
	bytes__zeros(b, BUILD_ID_MAX - size);
	bytes__put(b, &size, sizeof(size));
	bytes__zeros(b, sizeof(u32) - sizeof(size));
	bytes__text(b, path, PATH_MAX - 1);
	perf_record__end(b, start);
	if (b->failed)
		return -ENOMEM;
	if (!writer->pipe)
		return 0;
	ret = perf_writer__records(writer, b->items, b->nr);
	b->nr = 0;
	return ret;
}

static int perf_writer__write_features(struct perf_writer *writer)
{
	const struct bytes *features = writer->features;
	u64 offset = writer->written;
	struct bytes b = {};

	for (unsigned int i = 0; i < NR_FEATURES; i++)
		offset += features[i].nr ? SECTION_SIZE : 0;
	for (unsigned int i = 0; i < NR_FEATURES; i++) {
		b.failed |= features[i].failed;
		if (!features[i].nr)
			continue;
		bytes__u64(&b, offset);
		bytes__u64(&b, features[i].nr);
		offset += features[i].nr;
	}
	for (unsigned int i = 0; i < NR_FEATURES; i++)
		bytes__put(&b, features[i].items, features[i].nr);
	return perf_writer__spend(writer, &b);
}

int perf_writer__finish(struct perf_writer *writer, struct extent samples)
{
	int ret = perf_writer__end_round(writer);
	u64 data_size = writer->written - writer->data_start;
	struct bytes header = {};
	off_t end;

	if (ret || writer->pipe)
		return ret;
	if (samples.end_ns) {
		bytes__u64(&writer->features[FEATURE_SAMPLE_TIME], samples.start_ns);
		bytes__u64(&writer->features[FEATURE_SAMPLE_TIME], samples.end_ns);
	}
	ret = perf_writer__write_features(writer);
	end = writer->written;
	if (ret || fflush(writer->out) || ferror(writer->out) || fseeko(writer->out, 0, SEEK_SET))
		return ret;
	perf_writer__put_file_header(writer, &header, data_size);
	ret = perf_writer__spend(writer, &header);
	writer->written = end;
	/* A stream in memory ends where it stands. */
	fseeko(writer->out, end, SEEK_SET);
	return ret;
}

u64 perf_writer__size(const struct perf_writer *writer)
{
	return writer->written;
}

// SPDX-License-Identifier: GPL-2.0
#include "util/session/record/recorder.h"

#include "util/output/outfile.h"
#include "util/session/internal.h"
#include "util/session/live/live.h"
#include "util/session/record/transcriber.h"
#include "util/symbol/dsos.h"

struct recorder {
	struct session *session;
	FILE *out;
	struct perf_writer_options options;
	struct perf_writer *writer; /* NULL before the header */
	struct name_writer *names;
	u64 generation; /* of dsos__refresh() */
	struct bytes scratch;
	struct extent samples;
	struct recorded recorded;
};

int session__stop_for_recording(struct session *session, struct error *err)
{
	dsos__settle(machine__dsos(session->machine));
	return session__stop(session, err);
}

struct tape *session__tape(const struct session *session)
{
	return session->tape;
}

static int recorder__put_extra(struct recorder *recorder, enum extra_kind kind, u64 time,
			       const void *body, size_t size)
{
	struct bytes *b = &recorder->scratch;

	b->nr = 0;
	extra__begin(b, kind, RECORDED_ID(0), time);
	bytes__put(b, body, size);
	perf_record__end(b, 0);
	return b->failed ? -ENOMEM : perf_writer__records(recorder->writer, b->items, b->nr);
}

static int recorder__put_names(void *recorder, const void *data, size_t size)
{
	return recorder__put_extra(recorder, EXTRA_NAMES, 0, data, size);
}

static int recorder__put_build_id(void *context, const char *path, const struct dso_build_id *id,
				  bool kernel)
{
	struct recorder *recorder = context;

	return perf_writer__build_id(recorder->writer, path, id->data, id->size, kernel);
}

struct recorder *recorder__new(struct session *session, FILE *out,
			       const struct perf_writer_options *options)
{
	struct recorder *recorder = malloc(sizeof(*recorder));
	const struct name_sink sink = { recorder__put_names, recorder__put_build_id, recorder };

	if (!recorder)
		return NULL;
	*recorder = (struct recorder){ .session = session,
				       .out = out,
				       .options = *options,
				       .names = name_writer__new(&sink) };
	if (recorder->names)
		return recorder;
	free(recorder);
	return NULL;
}

void recorder__delete(struct recorder *recorder)
{
	if (!recorder)
		return;
	perf_writer__delete(recorder->writer);
	name_writer__delete(recorder->names);
	array__exit(&recorder->scratch);
	free(recorder);
}

static int recorder__write_segment(struct recorder *recorder, const struct segment *segment)
{
	const void *records;

	array__for_each(spot, &segment->spots)
		if (name_writer__add(recorder->names, spot))
			return -ENOMEM;
	if (name_writer__flush(recorder->names))
		return -ENOMEM;
	records = segment__records(segment, &recorder->scratch);
	extent__add_time(&recorder->samples, segment->samples.start_ns);
	extent__add_time(&recorder->samples, segment->samples.end_ns);
	if (!records || perf_writer__records(recorder->writer, records, segment->size))
		return -ENOMEM;
	return perf_writer__end_round(recorder->writer);
}

static int recorder__write_reel(struct recorder *recorder, const struct reel *reel,
				struct error *err)
{
	struct session *session = recorder->session;
	u64 generation = dsos__refresh(machine__dsos(session->machine));

	if (!recorder->writer)
		recorder->writer = perf_writer__new(recorder->out, &recorder->options,
						    &session->pipeline.evlist->env, &reel->events,
						    reel->first_wait, err);
	if (!recorder->writer)
		return error__code(err);
	if (generation != recorder->generation && name_writer__retry(recorder->names))
		return error__nomem(err);
	recorder->generation = generation;
	extent__add_time(&recorder->recorded.extent, reel->extent.start_ns);
	extent__add_time(&recorder->recorded.extent, reel->extent.end_ns);
	recorder->recorded.is_short = reel->is_short;
	array__for_each(segment, &reel->segments)
		if (!ferror(recorder->out) && recorder__write_segment(recorder, *segment))
			return error__nomem(err);
	return 0;
}

/* Runs on the processing thread. */
static int cut_tape(void *arg)
{
	struct session *session = arg;

	return transcriber__cut(session->scribe.transcriber, live__stats(session->live).time);
}

static int recorder__take(struct recorder *recorder, bool cuts, struct error *err)
{
	struct session *session = recorder->session;
	struct reel reel = {};
	int ret;

	if ((cuts && live__call(session->live, cut_tape, session)) ||
	    tape__take(session->tape, &reel))
		ret = error__nomem(err);
	else
		ret = recorder__write_reel(recorder, &reel, err);
	reel__exit(&reel);
	return ret;
}

int recorder__write(struct recorder *recorder, struct error *err)
{
	return recorder__take(recorder, !recorder->writer, err);
}

int recorder__finish(struct recorder *recorder, struct error *err)
{
	struct extent *extent = &recorder->recorded.extent;

	if (recorder__take(recorder, true, err))
		return error__code(err);
	if (name_writer__retry(recorder->names) || name_writer__flush(recorder->names) ||
	    recorder__put_extra(recorder, EXTRA_END, extent->end_ns, NULL, 0) ||
	    perf_writer__finish(recorder->writer, recorder->samples))
		return error__nomem(err);
	/* The tape begins while the run is still being set up. */
	extent->start_ns = clamp(session__status(recorder->session).extent.start_ns,
				 extent->start_ns, extent->end_ns);
	recorder->recorded.size = perf_writer__size(recorder->writer);
	return 0;
}

struct recorded recorder__recorded(const struct recorder *recorder)
{
	return recorder->recorded;
}

int session__dump(struct session *session, FILE *out, const struct perf_writer_options *options,
		  struct recorded *recorded, struct error *err)
{
	struct recorder *recorder = recorder__new(session, out, options);
	int ret = recorder ? recorder__finish(recorder, err) : error__nomem(err);

	if (!ret && recorded)
		*recorded = recorder->recorded;
	recorder__delete(recorder);
	return ret;
}

int session__dump_to(struct session *session, const char *path, bool compress,
		     struct recorded *recorded, struct error *err)
{
	struct perf_writer_options options = { .compress = compress };
	struct outfile out;
	int ret = outfile__open_recording(&out, path, err);

	if (ret)
		return ret;
	options.pipe = destination__is_stream(&out.dest);
	ret = session__dump(session, out.file, &options, recorded, err) ?:
									  outfile__commit(&out, err);
	if (ret && ferror(out.file))
		outfile__keep_part(&out, err);
	outfile__discard(&out);
	return ret;
}

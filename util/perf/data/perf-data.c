// SPDX-License-Identifier: GPL-2.0
#include "util/perf/data/perf-data.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "util/base/source-kind.h"
#include "util/perf/data/own-recording.h"
#include "util/perf/data/stream.h"

/* The newest types that are known to be understood, or of no use to us. */
#define LAST_KERNEL_TYPE RECORD_CALLCHAIN_DEFERRED
#define RECORD_FINISHED_INIT 82
#define LAST_USER_TYPE (PERF_DATA_TYPES - 1) /* PERF_RECORD_BPF_METADATA */

/* How many records one file of a directory gives before the others are considered. */
#define TURN_LENGTH 64
/* Each file that is unpacked ahead takes 2 MiB for that. */
#define FILES_AHEAD_MAX 32

struct data_file {
	struct record_stream stream;
	struct input *owned; /* NULL for the caller's input */
	const char *path;
	u64 latest;
	bool ended;
};

struct perf_data {
	struct recording rec;
	ARRAY(struct data_file) files;
	struct data_file *current; /* NULL once all have ended */
	unsigned int turn_left;
	struct perf_data_record first; /* read ahead, until its event is NULL */
	u64 nr_unknown;		       /* records of the kernel's that were skipped */
	int (*before_changes)(void *context);
	void *context;
	bool met_unknown;
	bool pipe;
	bool met_finished_init;
	bool ends_rounds; /* a FINISHED_ROUND has followed samples */
	bool in_round;	  /* samples have come since the last one */
};

static int perf_data__add_file(struct perf_data *data, struct input *in, bool owned,
			       const struct file_layout *layout, struct error *err)
{
	struct data_file *file = array__add(&data->files);

	if (!file) {
		input__close(owned ? in : NULL);
		return error__nomem(err);
	}
	*file = (struct data_file){ .owned = owned ? in : NULL, .path = input__name(in) };
	return record_stream__init(&file->stream, &data->rec, in, layout, err);
}

/* With --threads, the file "data" has the header, and each thread wrote a "data.N" beside it. */
static int perf_data__add_directory(struct perf_data *data, struct error *err)
{
	const struct file_layout layout = { .data_end = DATA_UNTIL_EOF };
	char path[PATH_MAX];
	unsigned int nr;

	for (nr = 0;; nr++) {
		struct input *in;

		snprintf(path, sizeof(path), "%s.%u", data->rec.name, nr);
		if (access(path, F_OK))
			break;
		if (nr == PERF_DATA_FILES_MAX)
			return recording__too_many(&data->rec, "files", PERF_DATA_FILES_MAX, err);
		in = input__open(path, err);
		if (!in && err->code == -EMFILE)
			return error__fix(err, "Allow more open files, with ulimit -n.");
		if (!in || perf_data__add_file(data, in, true, &layout, err))
			return error__code(err);
	}
	if (nr)
		return 0;
	error__set(err, -ENOENT, "%s is only the header of a recording made with --threads",
		   data->rec.name);
	return error__fix(err,
			  "Give -i the whole directory, with its files data.0, data.1 and so on.");
}

/* Goes on with the file that is furthest behind, so that a bounded queue can order them all. */
static void perf_data__take_turns(struct perf_data *data)
{
	data->current = NULL;
	data->turn_left = TURN_LENGTH;
	array__for_each(file, &data->files)
		if (!file->ended && (!data->current || file->latest < data->current->latest))
			data->current = file;
}

static void perf_data__follow_rounds(struct perf_data *data, u32 type)
{
	if (type == PERF_RECORD_SAMPLE) {
		data->in_round = true;
	} else if (type == PERF_RECORD_FINISHED_ROUND) {
		data->ends_rounds |= data->in_round;
		data->in_round = false;
	} else if (type == RECORD_FINISHED_INIT) {
		data->met_finished_init = true;
	}
}

/*
 * A pipe states no size, so a cut between two records shows only in that perf record
 * ends every round. perf inject may drop those marks, or put them before all samples.
 * A recording of ours marks its end.
 */
static void perf_data__check_last_round(struct perf_data *data, const struct data_file *file)
{
	bool is_cut = data->rec.evlist->env.is_own ?
			      !data->rec.met_own_end :
			      data->met_finished_init && data->ends_rounds && data->in_round;

	if (data->pipe && is_cut && !data->rec.damaged)
		recording__damage(
			&data->rec,
			"is cut short at byte %llu; the result covers the records before that",
			(unsigned long long)file->stream.offset);
}

/* Returns 1 for a record to hand on, 0 for one that has been dealt with, or a negative errno. */
static int perf_data__filter(struct perf_data *data, const union perf_event *event,
			     struct error *err)
{
	u32 type = event->header.type;
	struct extra extra;

	perf_data__follow_rounds(data, type);
	if (likely(type && type <= LAST_KERNEL_TYPE))
		return 1;
	if (type < PERF_DATA_TYPES)
		data->rec.nr_own[type]++;
	/* A round of one file says nothing about the others. */
	if (type == PERF_RECORD_FINISHED_ROUND)
		return data->files.nr == 1;
	if (extra__parse(&extra, event))
		return own_recording__read(&data->rec, &extra, err);
	if (type >= PERF_RECORD_USER_TYPE_START && type <= LAST_USER_TYPE)
		return (data->before_changes ? data->before_changes(data->context) : 0) ?:
			       recording__read_record(&data->rec, event, err);
	if (!data->met_unknown)
		notes__add(data->rec.notes,
			   "%s has records of unknown type, such as %u, which were skipped",
			   data->rec.name, type);
	data->met_unknown = true;
	data->nr_unknown += type < PERF_RECORD_USER_TYPE_START;
	return 0;
}

/* Where only samples have a time, sorting them would part them from their maps and names. */
static u64 perf_data__time(const struct perf_data *data, const union perf_event *event)
{
	const struct evlist *evlist = data->rec.evlist;
	size_t offset = data->rec.time_offset;
	struct extra extra;

	if (likely(event->header.type == PERF_RECORD_SAMPLE && offset &&
		   offset + sizeof(u64) <= event->header.size))
		return *(const u64 *)((const u8 *)event + offset);
	if (unlikely(evlist->env.is_own))
		return (extra__parse(&extra, event) ? extra.time : evlist__parse_time(evlist, event)) ?:
			       data->current->latest;
	if (!evlist->evsels.nr || !evlist->evsels.items[0]->attr.sample_id_all)
		return 0;
	return evlist__parse_time(evlist, event);
}

static int perf_data__read(struct perf_data *data, struct perf_data_record *record,
			   struct error *err)
{
	struct data_file *file;
	int ret;

	do {
		if (!data->turn_left--)
			perf_data__take_turns(data);
		file = data->current;
		if (!file)
			return 0;
		ret = record_stream__next(&file->stream, &record->event, err);
		if (ret > 0) {
			ret = perf_data__filter(data, record->event, err);
		} else if (!ret) {
			perf_data__check_last_round(data, file);
			file->ended = true;
			data->turn_left = 0;
		}
	} while (!ret);
	if (ret < 0)
		return ret;

	record->time = perf_data__time(data, record->event);
	record->offset = file->stream.offset;
	record->path = file->path;
	file->latest = record->time ?: file->latest;
	return 1;
}

int perf_data__next(struct perf_data *data, struct perf_data_record *record, struct error *err)
{
	if (likely(!data->first.event))
		return perf_data__read(data, record, err);
	*record = data->first;
	data->first.event = NULL;
	return 1;
}

static int perf_data__start(struct perf_data *data, struct input *in, struct error *err)
{
	struct perf_data_record first;
	struct file_layout layout;
	int ret;

	if (source_kind__detect(in, SOURCE_PERF_DATA, err) < 0 ||
	    file_header__read(in, &data->rec, &layout, err) ||
	    perf_data__add_file(data, in, false, &layout, err) ||
	    (layout.directory && perf_data__add_directory(data, err)))
		return error__code(err);

	data->pipe = layout.data_end == DATA_UNTIL_EOF && !layout.unfinished;

	/* A pipe describes its events in the records that come before the kernel's. */
	ret = perf_data__read(data, &first, err);
	if (ret < 0)
		return ret;
	if (ret)
		data->first = first;
	if (!data->rec.evlist->evsels.nr)
		return recording__refuse(&data->rec, "describes no event", err);
	return 0;
}

static void describe_file(struct perf_env *env, const struct input *in)
{
	struct stat st;

	if (!input__stat(in, &st))
		return;
	env->file_created = input__created(in);
	env->file_owner = st.st_uid;
	env->file_written = st.st_mtim.tv_sec * NSEC_PER_SEC + st.st_mtim.tv_nsec;
}

struct perf_data *perf_data__open(struct input *in, struct notes *notes, struct error *err)
{
	struct perf_data *data = calloc(1, sizeof(*data));

	if (!data) {
		error__nomem(err);
		return NULL;
	}
	data->rec.name = input__name(in);
	data->rec.notes = notes;
	data->rec.evlist = evlist__new();
	if (data->rec.evlist)
		describe_file(&data->rec.evlist->env, in);
	if (!data->rec.evlist)
		error__nomem(err);
	else if (!perf_data__start(data, in, err))
		return data;
	perf_data__close(data);
	return NULL;
}

void perf_data__close(struct perf_data *data)
{
	if (!data)
		return;
	array__for_each(file, &data->files) {
		record_stream__exit(&file->stream);
		input__close(file->owned);
	}
	array__exit(&data->files);
	evlist__delete(data->rec.evlist);
	free(data);
}

struct evlist *perf_data__evlist(const struct perf_data *data)
{
	return data->rec.evlist;
}

void perf_data__use_pool(struct perf_data *data, struct pool *pool)
{
	for (size_t i = 0; i < data->files.nr && i < FILES_AHEAD_MAX; i++)
		data->files.items[i].stream.pool = pool;
}

void perf_data__before_changes(struct perf_data *data, int (*fn)(void *context), void *context)
{
	data->before_changes = fn;
	data->context = context;
}

u64 perf_data__nr_unknown(const struct perf_data *data)
{
	return data->nr_unknown;
}

u64 perf_data__nr_own(const struct perf_data *data, u32 type)
{
	return data->rec.nr_own[type];
}

bool perf_data__damaged(const struct perf_data *data)
{
	return data->rec.damaged;
}

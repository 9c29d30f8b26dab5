// SPDX-License-Identifier: GPL-2.0
#include "util/session/diff-input.h"

#include <linux/kernel.h>

#include "util/profile/reader/stack-reader.h"
#include "util/session/sample-filter.h"

struct reading {
	const struct diff_input *input;
	struct diff *diff;
	enum diff_side side;
	char name[256];
	struct stack_reader reader;
};

static int reading__add_stack(struct stack_reader *reader,
			      const struct origin *origin __maybe_unused,
			      const struct profile_sample *sample)
{
	return diff__add(container_of(reader, struct reading, reader)->diff, sample,
			 reader->info.kind != PROFILE_CPU);
}

/* A pprof file says what it holds. Of a folded one only the user knows. */
static int reading__check_waits(struct reading *reading, struct error *err)
{
	const struct diff_input *input = reading->input;
	enum profile_kind wanted = input->waits == WAIT_WALL ? PROFILE_WALL : PROFILE_WAIT;
	struct profile_info *info = &reading->reader.info;

	if (input->kind == SOURCE_FOLDED) {
		info->kind = wanted;
		info->value_is_ns = true;
		snprintf(info->name, sizeof(info->name), "%s", wait_kind__name(input->waits));
		reading->reader.has_counts = false;
	}
	if (info->kind == wanted)
		return 0;
	error__set(err, -EINVAL, "%s holds a profile of %s, and not of %s", reading->name,
		   info->name, wanted == PROFILE_WALL ? "wall time" : "waits");
	return error__fix(err, "Leave out --profile, or give another file.");
}

static int reading__of_stacks(struct reading *reading, struct error *err)
{
	const struct diff_input *input = reading->input;
	struct stack_reader *reader = &reading->reader;
	int ret;

	if (input->times) {
		error__set(err, -EINVAL, "%s holds sums of stacks, and no times to pick from",
			   input__name(input->in));
		return error__fix(err, "Leave out --time, or compare recordings.");
	}
	*reader = (struct stack_reader){ .frames = frames__new(),
					 .type = input->event,
					 .no_inlines = input->no_inlines,
					 .notes = reading->diff->notes,
					 .add = reading__add_stack };
	if (!reader->frames ||
	    diff__begin_run(reading->diff, reading->side, reading->name, reader->frames))
		ret = error__nomem(err);
	else
		ret = stack_reader__read(reader, input->in, input->kind, err);
	if (!ret && input->of_waits)
		ret = reading__check_waits(reading, err);
	if (!ret)
		diff__end_run(reading->diff, &reader->info, reader->has_counts);
	frames__put(reader->frames);
	return ret;
}

/* In a wall profile, the short waits for a CPU would blur the lengths of the waits that they follow. */
static bool is_of_waits(const struct profile *profile, const struct profile_sample *sample)
{
	const char *state;

	if (profile__info(profile)->kind != PROFILE_WALL)
		return profile__info(profile)->kind != PROFILE_CPU;
	state = profile__origin(profile, sample->origin)->state;
	return strcmp(state, thread_state__name(THREAD_RUNNING)) != 0 &&
	       strcmp(state, thread_state__name(THREAD_RUNNABLE)) != 0;
}

static int reading__add_profile(struct reading *reading, const struct profile *profile,
				struct error *err)
{
	int ret = profile ? diff__begin_run(reading->diff, reading->side, reading->name,
					    profile__frames(profile)) :
			    -ENOMEM;

	for (u32 i = 0; !ret && i < profile__nr(profile); i++) {
		const struct profile_sample sample = profile__at(profile, i);

		ret = diff__add(reading->diff, &sample, is_of_waits(profile, &sample));
	}
	if (ret)
		return error__nomem(err);
	diff__end_run(reading->diff, profile__info(profile), true);
	return 0;
}

static int reading__add_history(struct reading *reading, struct session *session, struct error *err)
{
	const struct diff_input *input = reading->input;
	const struct history_query query = { .kinds = input->of_waits ?
							      wait_kind__weights(input->waits) :
							      1U << WEIGHT_SAMPLE };
	const struct profile_request all = {};
	struct profile *profile = NULL;
	struct excerpt excerpt;
	int ret = session__query(session, &query, &excerpt, err);

	if (!ret && !input->of_waits)
		ret = excerpt__first_event(&excerpt, input->event, err);
	if (ret >= 0) {
		profile = input->of_waits ?
				  excerpt__profile(&excerpt, input->waits, &all) :
				  excerpt__sample_profile(&excerpt, ret, input->event, &all);
		ret = reading__add_profile(reading, profile, err);
	}
	if (!ret && excerpt.past->times_full)
		notes__add(reading->diff->notes,
			   "to bound memory, the rarest stacks of %s count as " FRAME_NAME_OTHER
			   " or " PROFILE_MERGED_CALLERS,
			   reading->name);
	profile__delete(profile);
	excerpt__exit(&excerpt);
	return ret;
}

static int reading__check_kind(const struct reading *reading, struct error *err)
{
	const struct diff_input *input = reading->input;

	if (input->kind == SOURCE_PERF_DATA ||
	    (input->of_waits && (input->kind == SOURCE_TRACE_DAT || input->waits != WAIT_WALL)))
		return 0;
	error__set(err, -ENODATA, "%s has no %s profile", input__name(input->in),
		   input->of_waits ? "wall" : "CPU");
	return error__fix(err, "Compare its waits, with --profile io, block, syscall or sched.");
}

static int reading__of_recording(struct reading *reading, struct sample_filter *filter,
				 struct error *err)
{
	const struct diff_input *input = reading->input;
	const struct wait_options waits = { .stacks = wait_kind__thread_states(input->waits) };
	bool has_samples = !input->of_waits || input->waits == WAIT_WALL;
	const struct session_options options = {
		.samples = has_samples ? SAMPLES_IN_HISTORY : SAMPLES_NONE,
		.sampler = { .only_cpu_time = input->of_waits, .by_thread = input->of_waits },
		.hists = { .inlines = input->of_waits, .stacks = true },
		.waits = input->of_waits ? &waits : NULL,
		.history.memory = SESSION_REPLAY_STACK_MEMORY,
		.go.profiles = true,
		.symbols = input->symbols,
		.filter = filter,
		.notes = reading->diff->notes,
	};
	struct session *session;
	int ret;

	if (reading__check_kind(reading, err) ||
	    (input->times && time_ranges__parse(&filter->times, input->times, err)))
		return error__code(err);
	session = session__open(input->in, input->kind, &options, err);
	if (!session)
		return error__code(err);
	if (input->kind == SOURCE_GO_TRACE)
		ret = reading__add_profile(
			reading, go_trace__profile(session__go_trace(session), input->waits), err);
	else
		ret = reading__add_history(reading, session, err);
	session__delete(session);
	return ret;
}

int diff_input__read(const struct diff_input *input, struct diff *diff, enum diff_side side,
		     struct error *err)
{
	struct reading reading = { .input = input, .diff = diff, .side = side };
	struct sample_filter filter = {};
	int ret;

	snprintf(reading.name, sizeof(reading.name), input->times ? "%s (%s)" : "%s",
		 input__name(input->in), input->times);
	ret = input->kind & SOURCES_OF_STACKS ? reading__of_stacks(&reading, err) :
						reading__of_recording(&reading, &filter, err);
	sample_filter__exit(&filter);
	return ret;
}

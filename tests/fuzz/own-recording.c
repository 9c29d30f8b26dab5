// SPDX-License-Identifier: GPL-2.0
/* A recording with xtop's extras, through a whole session and into a table and profiles. */
#include "tests/fuzz/fuzz.h"
#include "util/session/session.h"
#include "util/symbol/dsos.h"

static void ask(struct session *session)
{
	struct excerpt excerpt;
	struct error err;

	if (!session__query(session, &(struct history_query){}, &excerpt, &err)) {
		thread_summary__delete(
			session__table(session, &excerpt, &(struct thread_choice){}, 0));
		profile__delete(excerpt__wait_profile(&excerpt, wait_kind__thread_states(WAIT_WALL),
						      "", &(struct profile_request){}));
	}
	excerpt__exit(&excerpt);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const struct symbol_options symbols = { .symfs = "/nonexistent",
						.buildid_dir = "/nonexistent",
						.kallsyms = "/dev/null",
						.jobs = 1 };
	const struct wait_options waits = { .stacks = ~0U, .optional = true };
	const struct session_options options = {
		.samples = SAMPLES_IN_HISTORY,
		.processes = PROCESSES_ALL,
		.hists = { .inlines = true, .lines = true, .stacks = true },
		.waits = &waits,
		.history = { .memory = HISTORY_MEMORY, .recent_memory = HISTORY_RECENT_MEMORY },
		.symbols = &symbols,
		.notes = notes__new(),
	};
	struct input *in = input__from_bytes(data, size);
	struct session *session;
	struct error err;

	session = session__open(in, SOURCE_PERF_DATA, &options, &err);
	if (session) {
		fuzz__assert(!session__status(session).health.truncated ||
			     notes__get(options.notes, 0));
		ask(session);
	} else {
		fuzz__assert(*err.cause);
	}
	session__delete(session);
	input__close(in);
	notes__delete(options.notes);
	return 0;
}

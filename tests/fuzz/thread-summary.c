// SPDX-License-Identifier: GPL-2.0
/* The scheduler's and the interrupts' events of a perf.data, into the tables of summary. */
#include "tests/fuzz/fuzz.h"
#include "util/symbol/dsos.h"
#include "util/ui/summary-results.h"

static void summarise(const u8 *data, size_t size, enum format format)
{
	const struct symbol_options symbols = { .symfs = "/nonexistent",
						.buildid_dir = "/nonexistent",
						.kallsyms = "/dev/null",
						.jobs = 1 };
	struct summary_results results = { .format = format,
					   .as_tree = size / 8 % 2,
					   .out = fuzz__sink() };
	struct session_options options = summary_results__begin(&results);
	struct input *in = input__from_bytes(data, size);
	struct session *session;
	struct error err;

	options.symbols = &symbols;
	options.notes = notes__new();
	session = session__open(in, SOURCE_PERF_DATA, &options, &err);
	if (!session || summary_results__write(&results, session, &err))
		fuzz__assert(*err.cause);
	session__delete(session);
	summary_results__exit(&results);
	input__close(in);
	notes__delete(options.notes);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	summarise(data, size, FORMAT_TEXT);
	summarise(data, size, FORMAT_JSON);
	return 0;
}

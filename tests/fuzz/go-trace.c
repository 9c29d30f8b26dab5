// SPDX-License-Identifier: GPL-2.0
/* The Go trace reader, its summarizers, and every writer of their results. */
#include "util/go/trace.h"

#include "tests/fuzz/fuzz.h"
#include "util/go/summary-writer.h"
#include "util/profile/writer/profile-writer.h"

static void check_times(const struct go_summary *summary)
{
	array__for_each(goroutine, &summary->goroutines) {
		const struct go_times *times = &(*goroutine)->times;
		u64 rest = times->exec + times->syscall + times->syscall_blocked +
			   go_tally__sum(&times->block);

		fuzz__assert(times->total <= summary->duration_ns);
		fuzz__assert(rest <= times->total && times->total <= rest + times->sched_wait);
	}
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static const enum format formats[WAIT_KINDS] = { FORMAT_TEXT, FORMAT_JSON, FORMAT_FOLDED,
							 FORMAT_PPROF };
	struct input *in = input__from_bytes(data, size);
	struct chrome_writer chrome;
	struct go_observer observer = go_chrome__begin(&chrome, fuzz__sink());
	struct go_trace_options options = { .summary = true,
					    .profiles = true,
					    .observer = &observer };
	struct error err;
	struct go_trace *trace = go_trace__load(in, &options, NULL, &err);

	input__close(in);
	if (!trace)
		return 0;
	check_times(go_trace__summary(trace));
	go_summary__write_json(go_trace__summary(trace), NULL, fuzz__sink());
	go_summary__write_text(go_trace__summary(trace), size % 2, fuzz__sink());
	for (int kind = 0; kind < WAIT_KINDS; kind++)
		fuzz__assert(!profile__write(go_trace__profile(trace, kind),
					     formats[(kind + size) % WAIT_KINDS], fuzz__sink(),
					     &err));
	go_trace__delete(trace);
	return 0;
}

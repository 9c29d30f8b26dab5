// SPDX-License-Identifier: GPL-2.0
/* Reads a trace.dat with the sorted-raw that is linked in, and writes all of its records. */
#include "tests/fuzz/fuzz.h"
#include "util/ftrace/call-profile.h"
#include "util/ftrace/trace-text.h"
#include "util/ftrace/reader.h"

static struct call_profile *profile;

static int write_record(const struct trace_record *record, void *context, struct error *err)
{
	struct trace_writer *writers = context;

	if (trace_writer__record(&writers[0], record) ||
	    trace_writer__record(&writers[1], record) || call_profile__record(profile, record))
		return error__nomem(err);
	return 0;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct input *in = input__from_bytes(data, size);
	struct plugins plugins = {};
	struct tracer_options tracer = {};
	struct trace_reader_options options = { .plugins = &plugins,
						.tracer = size % 2 ? &tracer : NULL };
	struct trace_reader *reader = NULL;
	struct trace_writer writers[2];
	struct error err;

	fuzz__assert(plugins__add(&plugins, &xtop_plugin_info, "linked", NULL, &err));
	tracer_options__add_functions(&tracer, FUNCS_UNTRACED, "f1*", &err);
	if (xtop_plugin_info.source->accepts(data, size))
		reader = trace_reader__open_file(in, &options, &err);
	if (reader) {
		struct plugin_host *host = trace_reader__host(reader);

		for (int i = 0; i < 2; i++)
			trace_writer__begin(&writers[i], fuzz__sink(),
					    i ? FORMAT_CHROME : FORMAT_TEXT, &host->catalog,
					    host->printer, trace_reader__tick_clock(reader));
		profile = call_profile__new(&host->catalog, NULL);
		fuzz__assert(trace_reader__read(reader, UINT64_MAX, write_record, writers, &err) ==
			     XTOP_READ_END);
		trace_writer__end(&writers[1], NULL);
		call_table__write(call_profile__finish(profile, &(struct health){}), CALLS_BY_SELF,
				  FORMAT_JSON, fuzz__sink(), &err);
		call_profile__delete(profile);
	}
	trace_reader__close(reader);
	tracer_options__exit(&tracer);
	plugins__exit(&plugins);
	input__close(in);
	return 0;
}

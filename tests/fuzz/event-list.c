// SPDX-License-Identifier: GPL-2.0
/* The argument of -e, against this machine's PMUs, and that of -C. */
#include <string.h>

#include "tests/fuzz/fuzz.h"
#include "util/event/parse-events.h"
#include "util/target/cpus.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	static const struct event_dirs dirs = { PMU_DIRECTORY, "/proc/self/fdinfo" };
	char *text = strndup(size ? (const char *)data : "", size);
	struct evlist *evlist = evlist__new();
	struct error err;
	struct cpus cpus;

	if (parse_events(evlist, text, &dirs, &err))
		fuzz__assert(err.cause[0] && err.fix[0]);
	else
		fuzz__assert(evlist->evsels.nr);
	if (cpus__parse(&cpus, text))
		fuzz__assert(cpus__has(&cpus, cpus.end - 1));
	evlist__delete(evlist);
	free(text);
	return 0;
}

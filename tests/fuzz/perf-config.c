// SPDX-License-Identifier: GPL-2.0
#include "tests/fuzz/fuzz.h"
#include "util/base/perf-config.h"
#include "util/profile/sort.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct notes *notes = notes__new();
	const struct perf_setting *keys;
	struct perf_config config;
	struct sort_order order;
	struct columns columns;
	struct error err;

	setenv("PERF_CONFIG", fuzz__path(data, size), 1);
	perf_config__init(&config);
	fuzz__assert(!perf_config__load(&config, notes));
	keys = perf_config__get(&config, "report.sort_order");
	if (keys && !sort_order__parse_columns(&order, &columns, keys->value, keys->value, &err))
		fuzz__assert(order.nr && order.nr <= NR_SORT_KEYS);
	perf_config__exit(&config);
	notes__delete(notes);
	return 0;
}

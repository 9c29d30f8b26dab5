/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PERF_DATA_OVERVIEW_H
#define XTOP_PERF_DATA_OVERVIEW_H

#include <stdio.h>

#include "util/perf/data/perf-data.h"

/* Each reads the rest of @data, and prints what perf report does with --stats or --tasks. */
int perf_data__print_stats(struct perf_data *data, FILE *out, struct error *err);
int perf_data__print_tasks(struct perf_data *data, FILE *out, struct error *err);

#endif /* XTOP_PERF_DATA_OVERVIEW_H */

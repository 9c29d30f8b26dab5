/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PERF_DATA_RECORDING_INFO_H
#define XTOP_PERF_DATA_RECORDING_INFO_H

#include <stdio.h>

#include "util/event/evlist.h"

/* Writes what a recording says about itself, a line for each fact that it has. */
void recording_info__print(const struct evlist *evlist, FILE *out);

/* The same as the lines of perf report --header. */
void recording_info__print_header(const struct evlist *evlist, FILE *out);

#endif /* XTOP_PERF_DATA_RECORDING_INFO_H */

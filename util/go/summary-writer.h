/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_GO_SUMMARY_WRITER_H
#define XTOP_GO_SUMMARY_WRITER_H

#include <stdio.h>

#include "util/go/goroutines.h"
#include "util/output/chrome-writer.h"

/* What stands for the name of goroutines or tasks that have none, where people read it. */
#define GO_NAME_UNKNOWN "[unknown]"

/* With @name, all is only that of the goroutines that started in that function. */
void go_summary__write_json(const struct go_summary *summary, const char *name, FILE *out);

/* Tables of the groups, or else of every goroutine, and of any tasks and regions. */
void go_summary__write_text(const struct go_summary *summary, bool grouped, FILE *out);

/*
 * Returns the observer that begins a Chrome trace on @out, and gives it a track
 * for each goroutine, with a slice for each state. The caller ends @writer.
 */
struct go_observer go_chrome__begin(struct chrome_writer *writer, FILE *out);

#endif /* XTOP_GO_SUMMARY_WRITER_H */

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SORTED_RAW_TRACE_DAT_H
#define SORTED_RAW_TRACE_DAT_H

#include "plugins/sorted-raw/source.h"
#include "util/event/tracing-data.h"

/*
 * What the readers of trace.dat versions 6 and 7 share while they open a file.
 * See trace-cmd.dat.v6(5) and trace-cmd.dat.v7(5) for the formats.
 */

/* The ids of options. In version 7 a section has the id of the option that points to it. */
enum trace_dat_id {
	ID_OPTIONS = 0,
	ID_DATE = 1,
	ID_CPU_STATS = 2,
	ID_BUFFER = 3,
	ID_OFFSET = 7,
	ID_TIME_SHIFT = 12,
	ID_TSC_TO_NS = 14,
	ID_HEADERS = 16,
	ID_FTRACE_FORMATS = 17,
	ID_EVENT_FORMATS = 18,
	ID_KALLSYMS = 19,
	ID_PRINTK_FORMATS = 20,
	ID_COMMS = 21,
	ID_TEXT_BUFFER = 22,
};

/* The pages of one CPU of one buffer. */
struct track {
	const char *buffer; /* "" for the top-level instance */
	u32 cpu;
	u32 page_size; /* 0 for that of the file */
	struct trace_clock clock;
	struct extent extent;
};

struct trace_dat {
	struct source *source;
	struct file *file;
	struct tracing_data data;
	struct page_layout layout;
	ARRAY(struct track) tracks;
	ARRAY(u32) busy_cpus; /* those whose statistics tell of any event */
	u32 nr_cpu_stats;
	bool has_text;
};

/* Records damage that leaves something to read. */
void trace_dat__damaged(struct trace_dat *dat, const struct error *err);

/* Takes in an option that means the same in both versions. */
int trace_dat__option(struct trace_dat *dat, u16 id, struct cursor option, struct error *err);

int trace_dat__add_track(struct trace_dat *dat, const struct track *track, struct error *err);

/* Hands the host the formats and tables in dat->data, and sets dat->layout. */
int trace_dat__describe(struct trace_dat *dat, struct error *err);

/* These describe the file and add its tracks. @offset is where the common start ends. */
int trace_dat__read_v6(struct trace_dat *dat, u64 offset, struct error *err);
int trace_dat__read_v7(struct trace_dat *dat, u64 offset, struct error *err);

/* Adds the tracks in @section, a version 7 buffer whose index is lost. */
int trace_dat__salvage(struct trace_dat *dat, const struct extent *section, struct error *err);

#endif /* SORTED_RAW_TRACE_DAT_H */

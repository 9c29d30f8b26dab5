/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PERF_DATA_FILE_HEADER_H
#define XTOP_PERF_DATA_FILE_HEADER_H

#include "util/base/input.h"
#include "util/perf/data/recording.h"

#define FILE_HEADER_SIZE 104
#define DATA_UNTIL_EOF (~0ULL)

/* Where the records of a recording are. */
struct file_layout {
	u64 data_start;
	u64 data_end;	 /* or DATA_UNTIL_EOF */
	bool unfinished; /* its recorder never came back to write the size */
	bool directory;	 /* more records are in the files data.N beside it */
};

/*
 * Reads the header of @in, and all that it points to, into @rec. Nothing is
 * consumed. A recording in file mode that comes through a pipe gets spooled.
 */
int file_header__read(struct input *in, struct recording *rec, struct file_layout *layout,
		      struct error *err);

#endif /* XTOP_PERF_DATA_FILE_HEADER_H */

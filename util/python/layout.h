/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PYTHON_LAYOUT_H
#define XTOP_PYTHON_LAYOUT_H

#include <linux/types.h>
#include <stdbool.h>

/* What every 64-bit CPython has at the start of an object. */
#define OBJECT_TYPE 8
#define OBJECT_LENGTH 16
#define OBJECT_ALIGNMENT 16

/* No struct's part that is read is larger. */
#define PYTHON_STRUCT_MAX 256

/* Where one version of CPython keeps what is read, in bytes. What it lacks is 0. */
struct python_layout {
	u16 minor;

	u16 type_name;
	u16 bytes_data;
	u16 str_state;
	u16 str_kind_shift; /* in bits; "compact" and "ascii" follow the three of "kind" */
	u16 str_ascii_data;
	u16 str_wide_data;

	u16 code_flags;
	u16 code_first_line;
	u16 code_file;
	u16 code_name;
	u16 code_lines;
	u16 code_bytecode; /* the bytecode itself; before 3.11, a pointer to a bytes object */
	u16 code_first_traceable;
	u16 code_warmup;
	u16 code_version;
	u16 code_size;

	/* The rest is for the versions whose calls from Python to Python have no C frame. */
	u16 runtime_interpreters;
	u16 interpreter_next;
	u16 interpreter_threads;
	u16 thread_next;
	u16 thread_id;
	u16 thread_frame; /* or its _PyCFrame, if it @has_cframe */
	u16 has_cframe;
	u16 cframe_frame;
	u16 frame_code;
	u16 frame_previous;
	u16 frame_instruction;
	u16 frame_stack_top;
	u16 frame_is_entry;
	u16 frame_owner;
	u16 frame_size;
	u16 owner_of_entry; /* the owner of the dummy frame below those of one C frame */

	/* Where _Py_DebugOffsets tells the offsets that may move within a version. */
	struct {
		u16 runtime_interpreters;
		u16 interpreter_next;
		u16 interpreter_threads;
		u16 thread_frame;
		u16 thread_id;
	} told;
};

/* Oldest first. The last has a @minor of 0. */
extern const struct python_layout python_layouts[];

/* Before 3.11, each Python call has a C frame of its own. */
static inline bool python_layout__inlines_calls(const struct python_layout *layout)
{
	return layout->minor >= 11;
}

#endif /* XTOP_PYTHON_LAYOUT_H */

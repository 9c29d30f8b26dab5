/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROCESS_NAMES_H
#define XTOP_PROCESS_NAMES_H

#include "util/process/process.h"

/*
 * What a process is called. It answers to up to three names:
 *
 *  - the kernel's name for it, made whole from the command line or the
 *    executable where the kernel has cut it;
 *  - the script that it runs, whether through #! or as an interpreter's operand;
 *  - its executable, unless that is only the interpreter behind a #! line.
 *
 * A program that was started through the dynamic loader also answers to its own name.
 * No other argument counts, and neither does an argv[0] that the kernel's name
 * does not bear out. A @name is compared with the last part of each, or with
 * the whole path if it starts with a slash.
 */
bool process__is_named(const struct process *process, const char *name, bool substring);

/* False if process__is_named() is sure to be. It needs no arguments, which are slow to read. */
bool process__may_be_named(const struct process *process, const char *name, bool substring);

/* The name to show: that of its script, or else the kernel's made whole. It is borrowed. */
const char *process__name(const struct process *process);

#endif /* XTOP_PROCESS_NAMES_H */

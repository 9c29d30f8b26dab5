/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_MACHINE_VARIABLE_H
#define XTOP_MACHINE_VARIABLE_H

#include "util/machine/machine.h"

/*
 * An address of data that is yet to be named. Only code is known to be mapped, and an
 * object's variables lie at a fixed distance after its code.
 */
struct variable {
	struct dso *dso; /* counted; or NULL */
	u64 code;	 /* an address in it */
	u64 distance;
};

/* For the processing thread. With a @pid of -1 the address is the kernel's. */
struct variable machine__variable(struct machine *machine, s32 pid, u64 address);

#define VARIABLE_NAME_SIZE 256

/* Writes "symbol" or "symbol+0x28" and returns it, or returns NULL. It reads files. */
const char *variable__name(const struct variable *variable, char name[VARIABLE_NAME_SIZE]);

/* Whether the futex at @address is a part of Python's global lock. For the processing thread. */
bool machine__is_gil(struct machine *machine, s32 pid, u64 address);

#endif /* XTOP_MACHINE_VARIABLE_H */

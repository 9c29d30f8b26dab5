/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BASE_SYSCALL_NAMES_H
#define XTOP_BASE_SYSCALL_NAMES_H

#define SYSCALL_NUMBERS 512

/* Of the ABI that this program is built for. The build generates it. */
extern const char *const own_syscall_names[SYSCALL_NUMBERS];

#endif /* XTOP_BASE_SYSCALL_NAMES_H */

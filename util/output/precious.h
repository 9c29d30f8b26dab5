/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_OUTPUT_PRECIOUS_H
#define XTOP_OUTPUT_PRECIOUS_H

/*
 * Tells from its start what the regular file at @fd is, as in "a recording", or
 * returns NULL if it may be an earlier result. It closes @fd.
 */
const char *precious__describe(int fd);

#endif /* XTOP_OUTPUT_PRECIOUS_H */

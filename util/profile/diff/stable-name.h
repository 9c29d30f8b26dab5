/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_DIFF_STABLE_NAME_H
#define XTOP_PROFILE_DIFF_STABLE_NAME_H

/*
 * Cuts from the @name of a function, in place, what differs between builds and runs of the
 * same code: the suffixes of clones, hashes, line numbers and addresses.
 */
void stable_name__make(char *name);

#endif /* XTOP_PROFILE_DIFF_STABLE_NAME_H */

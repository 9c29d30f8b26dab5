/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_WRITER_PPROF_H
#define XTOP_PROFILE_WRITER_PPROF_H

#include <stdio.h>

#include "util/profile/profile.h"

/*
 * Writes @profile as gzipped profile.proto, with its symbols embedded. Origins
 * become the labels name, cgroup, pid, tid and cpu. Returns 0 or -ENOMEM.
 */
int pprof__write(const struct profile *profile, FILE *out);

#endif /* XTOP_PROFILE_WRITER_PPROF_H */

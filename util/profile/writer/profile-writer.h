/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROFILE_WRITER_PROFILE_WRITER_H
#define XTOP_PROFILE_WRITER_PROFILE_WRITER_H

#include <stdio.h>

#include "util/profile/profile.h"
#include "util/base/error.h"
#include "util/output/format.h"
#include "util/output/json.h"

/*
 * Writes @profile, and what its profile__info() says, as:
 *
 *   FORMAT_TEXT    the heaviest stacks, for people
 *   FORMAT_JSON    {"samples": [...], "health": {...}}, heaviest first
 *   FORMAT_FOLDED  "root;...;leaf VALUE" lines, sorted by stack
 *   FORMAT_PPROF   gzipped profile.proto, which needs no binary
 *   FORMAT_HTML    a flame graph, in one file that needs no other
 *
 * Only pprof tells origins apart; the others merge the stacks that read the
 * same. Write errors stay in @out, for its owner to report. Nothing may add to
 * the profile or its frames meanwhile.
 */
int profile__write(const struct profile *profile, enum format format, FILE *out, struct error *err);

/* Adds the members of FORMAT_JSON to an open object, without lines or owners. Returns 0 or -ENOMEM. */
int json__profile(struct json *json, const struct profile *profile);

#endif /* XTOP_PROFILE_WRITER_PROFILE_WRITER_H */

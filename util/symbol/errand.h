/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SYMBOL_ERRAND_H
#define XTOP_SYMBOL_ERRAND_H

#include <stdbool.h>
#include <stddef.h>

#include "util/symbol/dso.h"

/*
 * File work for a dso, which may hang for as long as its file system does. Where the
 * symbol options ask for promptness, it runs on a helper thread, and the caller stops
 * waiting once that has slept for too long. Time spent computing, or waiting for a CPU,
 * does not count. The errand is then overdue: it goes on, and holds its dso.
 */
enum errand_kind {
	ERRAND_PIN,
	ERRAND_NAMES, /* it holds dso->lock */
	ERRAND_RULES,
	ERRAND_CODE,
	NR_ERRAND_KINDS,
};

typedef void (*errand_fn)(struct dso *dso, void *data);

/*
 * Calls @fn on the @size bytes at @data, or on a copy that is copied back, so they must
 * point to nothing of the caller's. Returns false if it is overdue, and without calling
 * @fn if another of its @kind is.
 */
bool dso__run_errand(struct dso *dso, enum errand_kind kind, errand_fn fn, void *data, size_t size);

/* Closes two descriptors, either of which may be -1. That, too, can wait for a file server. */
void errand__close(bool prompt, const int fds[2]);

#endif /* XTOP_SYMBOL_ERRAND_H */

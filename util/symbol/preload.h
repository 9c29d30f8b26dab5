/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SYMBOL_PRELOAD_H
#define XTOP_SYMBOL_PRELOAD_H

#include <stdbool.h>

struct dso;
struct pool;

/* Has a pool read the names of objects before they are asked for. One thread at a time. */
struct preloader;

/* It borrows @pool. With @lines it reads those too. Returns NULL without memory. */
struct preloader *preloader__new(struct pool *pool, bool lines);

/* Waits for the objects that are being read, and gives up on the rest. */
void preloader__delete(struct preloader *preloader);

/* It does nothing while the pool has no threads, or for an object that it has had. */
void preloader__add(struct preloader *preloader, struct dso *dso);

#endif /* XTOP_SYMBOL_PRELOAD_H */

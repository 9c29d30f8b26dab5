/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_GO_READER_ORDER_H
#define XTOP_GO_READER_ORDER_H

#include "util/go/reader/runtime.h"

/*
 * Gives @runtime every event of @generation, in an order that it accepts.
 * Returns 0, -EBADMSG with a clause that says why there is none, or -ENOMEM.
 */
int go_order__replay(struct go_generation *generation, struct go_runtime *runtime,
		     struct error *err);

#endif /* XTOP_GO_READER_ORDER_H */

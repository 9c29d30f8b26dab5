/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_FTRACE_TRACER_H
#define XTOP_FTRACE_TRACER_H

#include "util/ftrace/instance.h"
#include "util/ftrace/loan.h"
#include "util/ftrace/tracer-options.h"

/*
 * Starts the function tracers.
 *
 * They do not fit wholly into an instance. The depth, the threshold, the lists of graphed
 * functions and the tracers' options exist once in the kernel, and before Linux 6.10
 * function_graph runs only at the top level. What a run needs of that it borrows, and
 * it is refused if that would disturb another tracer or lose events that are kept there.
 */

/*
 * Makes a place for the tracer of @options: a private instance, or else the top level.
 * Delete the instance before *@loan, which is set even if this fails and returns NULL.
 */
struct ftrace_instance *tracer__prepare(const struct tracefs *tracefs,
					const struct tracer_options *options,
					unsigned int buffer_kb, struct ftrace_loan **loan,
					struct error *err);

/* Sets the filters and the tracer. No one may be reading @instance yet. */
int tracer__start(const struct tracefs *tracefs, struct ftrace_instance *instance,
		  const struct tracer_options *options, struct error *err);

#endif /* XTOP_FTRACE_TRACER_H */

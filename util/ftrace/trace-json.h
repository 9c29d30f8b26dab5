/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_FTRACE_TRACE_JSON_H
#define XTOP_FTRACE_TRACE_JSON_H

#include "util/event/ftrace/printer.h"
#include "util/output/json.h"

/* What a loss marker is called where it takes the place of an event. */
#define TRACE_LOSS_EVENT "xtop:lost"

/* Writes the record's fields into the open object. One outside the payload is null. */
void json__trace_fields(struct json *json, const struct trace_record *record,
			struct trace_printer *printer);

#endif /* XTOP_FTRACE_TRACE_JSON_H */

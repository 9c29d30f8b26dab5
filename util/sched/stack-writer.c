// SPDX-License-Identifier: GPL-2.0
#include "util/sched/stack-writer.h"

#include <inttypes.h>
#include <linux/string.h>
#include <string.h>

#include "util/base/text.h"

#define FUNCTION_COLUMNS 60

void stack__write_json(const struct frames *frames, const u32 *stack, u32 depth, struct json *json)
{
	json__begin_array(json, "stack");
	for (u32 i = 0; i < depth; i++)
		json__string(json, NULL, frames__at(frames, stack[i])->function);
	if (!depth)
		json__string(json, NULL, FRAME_NAME_UNKNOWN);
	json__end_array(json);
}

static bool frame__is_of_libc(const struct frame *frame)
{
	return frame->dso &&
	       (!strncmp(frame->dso, "libc.", 5) || !strncmp(frame->dso, "libpthread", 10));
}

static u32 first_to_show(const struct frames *frames, const u32 *stack, u32 depth)
{
	u32 first = 0;

	while (first < depth && (frames__at(frames, stack[first])->flags & FRAME_KERNEL))
		first++;
	if (first == depth)
		return 0;
	while (first + 1 < depth && frame__is_of_libc(frames__at(frames, stack[first])) &&
	       frame__is_of_libc(frames__at(frames, stack[first + 1])))
		first++;
	return first;
}

const char *stack__locking_function(const struct frames *frames, const u32 *stack, u32 depth)
{
	u32 first = first_to_show(frames, stack, depth);

	if (first + 1 < depth && frame__is_of_libc(frames__at(frames, stack[first])))
		first++;
	return depth ? frames__at(frames, stack[first])->function : FRAME_NAME_UNKNOWN;
}

void frame__write_function(const struct frame *frame, int columns, FILE *out)
{
	char fitted[4 * FUNCTION_COLUMNS + 1];

	text__fit(fitted, sizeof(fitted), frame->function, columns);
	if (strstarts(fitted, "py::"))
		*strchrnul(fitted + strlen("py::"), ':') = '\0';
	fputs(fitted, out);
}

void stack__write_text(const struct frames *frames, const u32 *stack, u32 depth, u32 most,
		       const char *separator, FILE *out)
{
	u32 first = first_to_show(frames, stack, depth);

	if (!depth)
		fputs(FRAME_NAME_UNKNOWN, out);
	for (u32 i = first; i < depth && i - first < most; i++) {
		const struct frame *frame = frames__at(frames, stack[i]);

		fputs(i > first ? separator : "", out);
		frame__write_function(frame, FUNCTION_COLUMNS, out);
		if (!frame->file || frame__is_of_libc(frame))
			continue;
		putc(' ', out);
		text__print(out, basename(frame->file), 0);
		fprintf(out, ":%u", frame->line);
	}
	putc('\n', out);
}

void lock__write_identity(u64 address, const char *key, const char *name, struct json *json)
{
	char hex[24];

	snprintf(hex, sizeof(hex), "%#" PRIx64, address);
	json__string(json, "address", address ? hex : NULL);
	json__string(json, key, name);
}

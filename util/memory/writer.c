// SPDX-License-Identifier: GPL-2.0
#include "util/memory/writer.h"

const struct global_dump *const *memory_view__list(const struct memory_view *view, size_t *nr)
{
	*nr = view->only ? 1 : view->dumps->dumps.nr;
	return view->only ? &view->only : (const struct global_dump **)view->dumps->dumps.items;
}

static void memory_view__write_chrome(const struct memory_view *view, FILE *out)
{
	struct chrome_writer writer;
	size_t nr;
	const struct global_dump *const *list = memory_view__list(view, &nr);

	chrome_writer__begin(&writer, out);
	for (size_t i = 0; i < nr; i++)
		chrome_writer__dump(&writer, view->dumps, list[i]);
	chrome_writer__end(&writer, view->health);
}

static int memory_view__print(const struct memory_view *view, FILE *out)
{
	size_t nr;
	const struct global_dump *const *list = memory_view__list(view, &nr);

	if (!nr) {
		fputs("# No memory dumps\n", out);
		return 0;
	}
	if (!view->only)
		memory_view__print_trend(view, out);
	return memory_view__print_dump(view, list[nr - 1], out);
}

int memory_view__write(const struct memory_view *view, enum format format, FILE *out,
		       struct error *err)
{
	int ret = 0;

	if (format == FORMAT_CHROME)
		memory_view__write_chrome(view, out);
	else if (format == FORMAT_JSON)
		ret = memory_view__write_json(view, out);
	else
		ret = memory_view__print(view, out);
	return ret ? error__nomem(err) : 0;
}

int memory_view__write_diff(const struct memory_view *view, const char *before, const char *after,
			    enum format format, FILE *out, struct error *err)
{
	const struct global_dump *from = memory_dumps__find(view->dumps, before, err);
	const struct global_dump *to = from ? memory_dumps__find(view->dumps, after, err) : NULL;
	struct memory_diff diff;
	int ret = 0;

	if (!to)
		return error__code(err);
	if (memory_diff__init(&diff, from, to, view->notes))
		ret = error__nomem(err);
	else if (format == FORMAT_JSON)
		memory_view__write_diff_json(view, &diff, out);
	else
		memory_view__print_diff(view, &diff, out);
	memory_diff__exit(&diff);
	return ret;
}

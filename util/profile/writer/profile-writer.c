// SPDX-License-Identifier: GPL-2.0
#include "util/profile/writer/profile-writer.h"

#include <inttypes.h>
#include <linux/kernel.h>

#include "util/base/percent.h"
#include "util/base/text.h"
#include "util/profile/writer/flame-graph.h"
#include "util/output/json.h"
#include "util/profile/writer/pprof.h"
#include "util/profile/writer/stack-list.h"

#define TEXT_STACKS_MAX 50

static const struct {
	const char *counted;
	const char *value_key;
} vocabulary[] = {
	[PROFILE_CPU] = { "samples", "period" },
	[PROFILE_WAIT] = { "waits", "delay_ns" },
	[PROFILE_WALL] = { "samples and waits", "delay_ns" },
	[PROFILE_SPAN] = { "slices", "self_ns" },
};

static void write_folded(const struct stack_list *list, const struct profile_info *info, FILE *out)
{
	array__for_each(row, &list->rows) {
		for (u32 i = row->depth; i--;) {
			fputs_unlocked(row->labels[i], out);
			putc_unlocked(i ? ';' : ' ', out);
		}
		fprintf(out, "%" PRIu64 "\n", info->kind == PROFILE_CPU ? row->count : row->value);
	}
}

static void write_json(struct stack_list *list, const struct profile_info *info, FILE *out)
{
	struct json json = { .out = out };

	stack_list__sort_by_value(list);
	json__begin_object(&json, NULL);
	json__begin_array(&json, "samples");
	array__for_each(row, &list->rows) {
		json__begin_object(&json, NULL);
		json__begin_array(&json, "stack");
		for (u32 i = 0; i < row->depth; i++)
			json__string(&json, NULL, row->labels[i]);
		json__end_array(&json);
		json__u64(&json, "count", row->count);
		json__u64(&json, vocabulary[info->kind].value_key, row->value);
		json__end_object(&json);
	}
	json__end_array(&json);
	json__extent(&json, &info->extent);
	json__health(&json, &info->health);
	json__end_object(&json);
}

static struct quantity value_text(const struct profile_info *info, u64 value)
{
	struct quantity plain;

	if (info->kind != PROFILE_CPU || info->value_is_ns)
		return text__duration(value);
	snprintf(plain.text, sizeof(plain.text), "%" PRIu64, value);
	return plain;
}

static void write_text(struct stack_list *list, const struct profile_info *info, FILE *out)
{
	const char *counted = vocabulary[info->kind].counted;
	size_t shown = min_t(size_t, list->rows.nr, TEXT_STACKS_MAX);
	u64 rest = list->value;

	stack_list__sort_by_value(list);
	fputs("# Profile ", out);
	text__print(out, info->name, 0);
	fprintf(out, ": %s in %" PRIu64 " %s, %zu stacks\n#\n#%7s %11s %9s  Stack, leaf first\n",
		value_text(info, list->value).text, list->count, counted, list->rows.nr, "Share",
		"Total", "Count");
	for (const struct stack_row *row = list->rows.items; shown--; row++) {
		int indent = fprintf(out, "\n%7.2f%% %11s %9" PRIu64 "  ",
				     percent__of(row->value, list->value),
				     value_text(info, row->value).text, row->count);

		text__print(out, row->depth ? row->labels[0] : LABEL_UNKNOWN, 0);
		for (u32 i = 1; i < row->depth; i++) {
			fprintf(out, "\n%*s", indent - 1, "");
			text__print(out, row->labels[i], 0);
		}
		putc('\n', out);
		rest -= row->value;
	}
	if (list->rows.nr > TEXT_STACKS_MAX)
		fprintf(out, "\n# %zu more stacks hold %s. The other formats list them all.\n",
			list->rows.nr - TEXT_STACKS_MAX, value_text(info, rest).text);
}

static int write_stack_list(const struct profile *profile, enum format format, FILE *out)
{
	const struct profile_info *info = profile__info(profile);
	enum stack_labels style = info->show_lines ? LABELS_FUNCTION_LINE : LABELS_FUNCTION;
	struct stack_list list;
	int ret = stack_list__init(&list, profile, format == FORMAT_FOLDED ? LABELS_FOLDED : style);

	if (ret)
		goto out_exit;
	if (format == FORMAT_FOLDED)
		write_folded(&list, info, out);
	else if (format == FORMAT_JSON)
		write_json(&list, info, out);
	else
		write_text(&list, info, out);
out_exit:
	stack_list__exit(&list);
	return ret;
}

int profile__write(const struct profile *profile, enum format format, FILE *out, struct error *err)
{
	switch (format) {
	case FORMAT_TEXT:
	case FORMAT_JSON:
	case FORMAT_FOLDED:
		return write_stack_list(profile, format, out) ? error__nomem(err) : 0;
	case FORMAT_PPROF:
		return pprof__write(profile, out) ? error__nomem(err) : 0;
	case FORMAT_HTML:
		return flame_graph__write(profile, out) ? error__nomem(err) : 0;
	default:
		error__set(err, -EINVAL, "a profile cannot be written in that format");
		return error__fix(err, "Choose another with --format.");
	}
}

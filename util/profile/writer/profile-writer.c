// SPDX-License-Identifier: GPL-2.0
#include "util/profile/writer/profile-writer.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/kernel.h>
#include <string.h>

#include "util/base/percent.h"
#include "util/base/text.h"
#include "util/profile/writer/flame-graph.h"
#include "util/output/json.h"
#include "util/profile/writer/pprof.h"
#include "util/profile/writer/stack-list.h"
#include "util/profile/writer/state-totals.h"

#define TEXT_STACKS_MAX 50
/* Each state has its own list, so that idle threads cannot hide the busy ones. */
#define TEXT_STACKS_PER_STATE 10

static const struct {
	const char *counted;
	const char *value_key;
} vocabulary[] = {
	[PROFILE_CPU] = { "samples", "period" },
	[PROFILE_WAIT] = { "waits", "delay_ns" },
	[PROFILE_WALL] = { "samples and waits", "delay_ns" },
	[PROFILE_SPAN] = { "slices", "self_ns" },
	[PROFILE_CALL] = { "calls", "self_ns" },
};

static void write_folded(struct stack_list *list, const struct profile_info *info, FILE *out)
{
	bool by_count = info->kind == PROFILE_CPU && !info->unit[0] && !info->decimals;

	if (by_count)
		stack_list__weigh_counts(list);
	array__for_each(row, &list->rows) {
		for (u32 i = row->depth; i--;) {
			fputs_unlocked(row->labels[i], out);
			putc_unlocked(i ? ';' : ' ', out);
		}
		fprintf(out, "%s\n",
			text__decimal(by_count ? row->count : row->value, info->decimals).text);
	}
}

static void write_owner(struct json *json, const struct stack_owner *owner)
{
	json__string(json, "name", owner->name);
	json__s64(json, "tid", owner->tid);
	json__string(json, "state", owner->state);
}

static void write_members(struct json *json, struct stack_list *list,
			  const struct profile_info *info)
{
	stack_list__sort_by_value(list);
	json__begin_array(json, "samples");
	array__for_each(row, &list->rows) {
		json__begin_object(json, NULL);
		if (row->owner->state)
			write_owner(json, row->owner);
		json__begin_array(json, "stack");
		for (u32 i = 0; i < row->depth; i++)
			json__string(json, NULL, row->labels[i]);
		json__end_array(json);
		json__u64(json, "count", row->count);
		json__raw(json, vocabulary[info->kind].value_key,
			  text__decimal(row->value, info->decimals).text);
		if (info->has_longest && row->longest)
			json__u64(json, "max_ns", row->longest);
		json__end_object(json);
	}
	json__end_array(json);
	json__extent(json, &info->extent);
	json__health(json, &info->health);
}

static void write_json(struct stack_list *list, const struct profile_info *info, FILE *out)
{
	struct json json = { .out = out };

	json__begin_object(&json, NULL);
	write_members(&json, list, info);
	json__end_object(&json);
}

static struct quantity value_text(const struct profile_info *info, u64 value)
{
	if (info->kind != PROFILE_CPU || info->value_is_ns)
		return text__duration(value);
	return text__decimal(value, info->decimals);
}

/* There is no share of a wall time that is not known. */
static struct quantity share_text(const struct profile_info *info, u64 value, u64 total)
{
	struct quantity share = { .text = "-" };

	if (info->kind != PROFILE_WALL || !info->health.open_ended)
		snprintf(share.text, sizeof(share.text), "%.2f%%", percent__of(value, total));
	return share;
}

static bool is_merged(const struct stack_row *row)
{
	const char *root = row->depth ? row->labels[row->depth - 1] : "";

	return !strcmp(root, PROFILE_MERGED_CALLERS) || !strcmp(root, FRAME_NAME_OTHER);
}

static void write_heading(const struct stack_list *list, const struct profile_info *info, FILE *out)
{
	u64 merged = 0;

	fputs("# Profile ", out);
	text__print(out, info->name, 0);
	fprintf(out, ": %s in %" PRIu64 " %s, %zu stacks\n", value_text(info, list->value).text,
		list->count, vocabulary[info->kind].counted, list->rows.nr);
	extent__print(&info->extent, out);
	if (info->kind != PROFILE_CPU)
		health__print_shedding(&info->health, "# ", out);
	if (info->extent.widened)
		fprintf(out, "# " EXTENT_WIDENED_FORMAT "\n", info->extent.start_ns,
			info->extent.end_ns);
	array__for_each(row, &list->rows)
		merged += is_merged(row) ? row->value : 0;
	if (merged)
		fprintf(out,
			"# To bound memory, stacks that hold %s are folded into " FRAME_NAME_OTHER
			" or " PROFILE_MERGED_CALLERS ".\n",
			value_text(info, merged).text);
}

static void write_row(const struct stack_row *row, u64 total, const struct profile_info *info,
		      FILE *out)
{
	int indent = fprintf(out, "\n%8s %11s %9" PRIu64 "  ",
			     share_text(info, row->value, total).text,
			     value_text(info, row->value).text, row->count) -
		     1;

	if (info->has_longest)
		indent += fprintf(out, "%9s  ", text__duration(row->longest).text);
	if (row->owner->state) {
		text__print(out, row->owner->name, 0);
		fprintf(out, " (%s)\n%*s", row->owner->state, indent += 2, "");
	}
	text__print(out, row->depth ? row->labels[0] : LABEL_UNKNOWN, 0);
	for (u32 i = 1; i < row->depth; i++) {
		fprintf(out, "\n%*s", indent, "");
		text__print(out, row->labels[i], 0);
	}
	putc('\n', out);
}

/* The heaviest rows of @state, which is NULL in a profile that has none. */
static void write_rows(const struct stack_list *list, const char *state,
		       const struct profile_info *info, FILE *out)
{
	size_t most = state ? TEXT_STACKS_PER_STATE : TEXT_STACKS_MAX, nr = 0;
	u64 rest = 0;

	array__for_each(row, &list->rows) {
		if (row->owner->state != state)
			continue;
		if (nr++ < most)
			write_row(row, list->value, info, out);
		else
			rest += row->value;
	}
	if (nr > most)
		fprintf(out, "\n# %zu more stacks hold %s. The other formats list them all.\n",
			nr - most, value_text(info, rest).text);
}

static int write_text(struct stack_list *list, const struct profile *profile, FILE *out)
{
	const struct profile_info *info = profile__info(profile);
	struct state_totals states;

	if (state_totals__init(&states, profile)) {
		state_totals__exit(&states);
		return -ENOMEM;
	}
	stack_list__sort_by_value(list);
	write_heading(list, info, out);
	array__for_each(total, &states.all)
		fprintf(out, "#%7s %11s  %s\n", share_text(info, total->value, list->value).text,
			text__duration(total->value).text, total->state);
	fprintf(out, "#\n#%7s %11s %9s  %s%s, leaf first\n", "Share", "Total", "Count",
		info->has_longest ? "  Longest  " : "",
		states.all.nr ? "Thread (state) and stack" : "Stack");
	write_rows(list, NULL, info, out);
	array__for_each(total, &states.all) {
		fprintf(out, "\n# %s: %s\n", total->state, text__duration(total->value).text);
		write_rows(list, total->state, info, out);
	}
	state_totals__exit(&states);
	return 0;
}

static enum stack_owners owners_for(const struct profile_info *info, enum format format)
{
	if (info->kind != PROFILE_WALL || format == FORMAT_FOLDED)
		return OWNERS_NONE;
	return format == FORMAT_JSON ? OWNERS_BY_THREAD : OWNERS_BY_NAME;
}

static int write_stack_list(const struct profile *profile, enum format format, FILE *out)
{
	const struct profile_info *info = profile__info(profile);
	enum stack_labels style = info->show_lines ? LABELS_FUNCTION_LINE : LABELS_FUNCTION;
	struct stack_list list;
	int ret = stack_list__init(&list, profile, format == FORMAT_FOLDED ? LABELS_FOLDED : style,
				   owners_for(info, format));

	if (ret)
		goto out_exit;
	if (format == FORMAT_FOLDED)
		write_folded(&list, info, out);
	else if (format == FORMAT_JSON)
		write_json(&list, info, out);
	else
		ret = write_text(&list, profile, out);
out_exit:
	stack_list__exit(&list);
	return ret;
}

int json__profile(struct json *json, const struct profile *profile)
{
	struct stack_list list;
	int ret = stack_list__init(&list, profile, LABELS_FUNCTION, OWNERS_NONE);

	if (!ret)
		write_members(json, &list, profile__info(profile));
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

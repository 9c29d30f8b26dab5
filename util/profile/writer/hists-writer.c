// SPDX-License-Identifier: GPL-2.0
#include "util/profile/writer/hists-writer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "util/base/array.h"
#include "util/base/clock.h"
#include "util/base/text.h"
#include "util/event/event-name.h"
#include "util/profile/writer/hists-text.h"
#include "util/output/json.h"
#include "util/profile/writer/profile-writer.h"

bool hists_style__shows(const struct hists_style *style, u64 weight, u64 total)
{
	return 100.0 * weight >= style->percent_limit * total;
}

size_t hists_style__nr_rows(const struct hists_style *style, const struct hists_view *view)
{
	size_t nr = 0;

	while (nr < view->nr_rows && (!style->entries || nr < style->entries) &&
	       hists_style__shows(style, hists_view__weight(view, &view->rows[nr]), view->period))
		nr++;
	return nr;
}

int event_selection__fill(struct event_selection *selection, const struct hists *hists,
			  const char *wanted, struct error *err)
{
	for (u32 event = 0; event < hists__nr_events(hists); event++) {
		struct hists_view *view = hists__view(hists, event);

		if (!view)
			return error__nomem(err);
		/* perf adds the dummy event only to carry mmap and comm records. */
		if (wanted ? !event_name__matches(wanted, view->name) :
			     !view->samples && event_name__matches("dummy", view->name)) {
			free(view);
		} else if (array__push(&selection->events, (struct event_view){ event, view })) {
			free(view);
			return error__nomem(err);
		} else {
			selection->nr_sampled += view->samples != 0;
		}
	}
	return selection->events.nr || !wanted ? 0 : event_name__explain_none(wanted, err);
}

void event_selection__exit(struct event_selection *selection)
{
	array__for_each(selected, &selection->events)
		free(selected->view);
	array__exit(&selection->events);
}

/* The first event with samples, else the first of all, else NULL. */
static const struct event_view *event_selection__first(const struct event_selection *selection)
{
	array__for_each(selected, &selection->events)
		if (selected->view->samples || !selection->nr_sampled)
			return selected;
	return NULL;
}

static void write_json_row(struct json *json, const struct hists_view *view,
			   const struct hists_row *row)
{
	struct hists_cell cell;

	json__begin_object(json, NULL);
	for (u32 i = 0; i < view->sort.nr; i++)
		json__string(json, sort_order__name(&view->sort, view->sort.keys[i]),
			     hists_row__cell(row, view->sort.keys[i], &cell));
	if ((row->sym || row->symoff) && (row->frame->flags & FRAME_KERNEL))
		json__bool(json, "kernel", true);
	json__u64(json, "samples", row->samples);
	json__raw(json, "period", text__decimal(row->period, view->decimals).text);
	if (view->has_children)
		json__raw(json, "children_period",
			  text__decimal(row->children_period, view->decimals).text);
	json__end_object(json);
}

static void write_json(const struct event_selection *selection, const struct hists_style *style,
		       const struct hists_run *run, FILE *out)
{
	struct json json = { .out = out };

	json__begin_object(&json, NULL);
	json__begin_array(&json, "events");
	array__for_each(selected, &selection->events) {
		const struct hists_view *view = selected->view;
		size_t nr = hists_style__nr_rows(style, view);

		json__begin_object(&json, NULL);
		json__string(&json, "name", view->name);
		json__u64(&json, "samples", view->samples);
		json__raw(&json, "period", text__decimal(view->period, view->decimals).text);
		json__begin_array(&json, "rows");
		for (size_t i = 0; i < nr; i++)
			write_json_row(&json, view, &view->rows[i]);
		json__end_array(&json);
		json__end_object(&json);
	}
	json__end_array(&json);
	json__extent(&json, &run->extent);
	if (run->elapsed_ns)
		json__u64(&json, "elapsed_ns", run->elapsed_ns);
	json__health(&json, &run->health);
	json__end_object(&json);
}

/* How many events, from the one at @first on, share a table. */
static size_t event_selection__group_size(const struct event_selection *selection, size_t first,
					  const struct hists_style *style)
{
	const struct event_view *events = selection->events.items;
	bool has_groups = false;
	size_t end = first + 1;

	if (style->groups == GROUPS_APART || style->hierarchy)
		return 1;
	array__for_each(selected, &selection->events)
		has_groups |= selected->view->leader != selected->event;
	if (style->groups == GROUPS_FORCED && !has_groups)
		return selection->events.nr - first;
	while (end < selection->events.nr && events[end].view->leader == events[first].view->leader)
		end++;
	return end - first;
}

static int write_text(struct hists *hists, const struct event_selection *selection,
		      const struct hists_style *style, const struct hists_run *run, FILE *out)
{
	if (!style->rows_only)
		hists_text__print_run(run, out);
	for (size_t first = 0, nr; first < selection->events.nr; first += nr) {
		const struct event_view *events = &selection->events.items[first];
		bool shown = style->show_empty || !selection->nr_sampled;

		nr = event_selection__group_size(selection, first, style);
		for (size_t i = 0; i < nr; i++)
			shown |= events[i].view->samples != 0;
		if (shown && hists_text__print_events(hists, events, nr, style, out))
			return -ENOMEM;
	}
	return 0;
}

static bool is_sampled_kin(const struct event_view *selected, const struct event_view *chosen)
{
	return selected->view->kin == chosen->view->kin && selected->view->samples;
}

/* A new profile of @chosen on all kinds of core, or NULL. */
static struct profile *event_selection__join_kin(const struct event_selection *selection,
						 const struct hists *hists,
						 const struct event_view *chosen)
{
	struct profile *joined =
		profile__new(PROFILE_CPU, event_name__on_any_core(chosen->view->name).text, NULL);

	array__for_each(selected, &selection->events) {
		if (joined && is_sampled_kin(selected, chosen) &&
		    profile__merge(joined, hists__profile(hists, selected->event), NULL)) {
			profile__delete(joined);
			return NULL;
		}
	}
	return joined;
}

static int write_stacks(struct hists *hists, const struct event_selection *selection,
			const struct hists_style *style, const struct hists_run *run, FILE *out,
			struct notes *notes, struct error *err)
{
	const struct event_view *chosen = event_selection__first(selection);
	struct profile_info *info;
	struct profile *profile;
	size_t nr_kin = 0;
	int ret;

	if (!chosen)
		return event_name__explain_none(NULL, err);
	array__for_each(selected, &selection->events)
		nr_kin += is_sampled_kin(selected, chosen);
	profile = nr_kin > 1 ? event_selection__join_kin(selection, hists, chosen) :
			       hists__profile(hists, chosen->event);
	if (!profile)
		return error__nomem(err);
	info = profile__info(profile);
	if (selection->nr_sampled > nr_kin)
		notes__add(
			notes,
			"this format holds one event, so only %s is shown; choose another with -e",
			info->name);

	info->health = run->health;
	info->extent = run->extent;
	info->duration_ns = extent__duration(&run->extent) - run->left_out_ns;
	if (run->elapsed_ns)
		info->wall_clock_ns = clock__read(CLOCK_REALTIME) -
				      (clock__now() - run->extent.start_ns);
	ret = profile__write(profile, style->format, out, err);
	if (nr_kin > 1)
		profile__delete(profile);
	return ret;
}

static void hists__note_merged_stacks(const struct hists *hists, struct notes *notes)
{
	for (u32 event = 0; event < hists__nr_events(hists); event++)
		if (profile__merged(hists__profile(hists, event)))
			notes__add(notes, "the rarest stacks show " PROFILE_MERGED_CALLERS
					  " to stay within --stack-memory; all totals are exact");
}

int hists__write(struct hists *hists, const struct hists_style *style, const struct hists_run *run,
		 FILE *out, struct notes *notes, struct error *err)
{
	struct event_selection selection = {};
	int ret = event_selection__fill(&selection, hists, style->event, err);

	if (ret)
		goto out;
	if (!run->folded)
		hists__note_merged_stacks(hists, notes);
	if (style->format == FORMAT_JSON)
		write_json(&selection, style, run, out);
	else if (style->format != FORMAT_TEXT)
		ret = write_stacks(hists, &selection, style, run, out, notes, err);
	else if (write_text(hists, &selection, style, run, out))
		ret = error__nomem(err);
out:
	event_selection__exit(&selection);
	return ret;
}

void hists_style__settle(struct hists_style *style, struct hists_options *options)
{
	const struct columns *columns = &style->columns;
	bool of_stacks = style->format & FORMATS_OF_STACKS;

	if (style->hierarchy || of_stacks ||
	    (style->format == FORMAT_TEXT && columns->strict &&
	     !column_list__has(&columns->rank, SORT_CHILDREN)))
		options->children = false;
	if ((style->hierarchy && !style->trees_asked) || style->format != FORMAT_TEXT)
		style->trees = TREES_NONE;
	options->stacks = style->trees != TREES_NONE || of_stacks;
	options->only_for_trees = options->stacks && !of_stacks;
	options->tree_key = style->trees == TREES_NONE ? CALLTREE_BY_FUNCTION : style->tree.key;
	options->lines = style->format == FORMAT_PPROF;
}

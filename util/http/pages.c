// SPDX-License-Identifier: GPL-2.0
#include "util/http/pages.h"

#include <inttypes.h>
#include <linux/kernel.h>

#include "util/base/clock.h"
#include "util/base/text.h"
#include "util/profile/writer/flame-graph.h"
#include "util/output/json.h"
#include "util/output/web-page.h"
#include "util/sched/why/writer.h"

/* The most names that a page offers to narrow to. Others can be given in the URL. */
#define OFFERED_NAMES_MAX 2000

extern const char asset_tables_js[];

static bool site__expects(const struct site *site, const struct view *view)
{
	return site->expected & 1U << view->part;
}

/* Calls @write for each parameter of @query that chooses a time or a thread. */
static void query__write_choices(const struct query *query,
				 void (*write)(const char *key, const char *value, bool first,
					       FILE *out),
				 FILE *out)
{
	const struct {
		const char *key;
		bool given;
		u64 value;
	} numbers[] = {
		{ "from", query->from, query->from },
		{ "to", query->to, query->to },
		{ "tid", query->has_tid, query->id ? strtoull(query->id, NULL, 10) : 0 },
	};
	bool first = true;
	char value[32];

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++) {
		if (!numbers[i].given)
			continue;
		snprintf(value, sizeof(value), "%" PRIu64, numbers[i].value);
		write(numbers[i].key, value, first, out);
		first = false;
	}
	if (query->last_ns) {
		double seconds = (double)query->last_ns / NSEC_PER_SEC;

		snprintf(value, sizeof(value), "%.*f", query->last_ns % NSEC_PER_SEC ? 9 : 0,
			 seconds);
		write("last", value, first, out);
	}
}

static void write_parameter(const char *key, const char *value, bool first, FILE *out)
{
	fprintf(out, "%s%s=%s", first ? "?" : "&amp;", key, value);
}

static void write_field(const char *key, const char *value, bool first __maybe_unused, FILE *out)
{
	fprintf(out, "<label>%s <input name=\"%s\" value=\"%s\" size=\"%zu\"></label>\n", key, key,
		value, max_t(size_t, strlen(value), 4));
}

/* The samples of page faults or of switches must not pass for CPU time. */
static bool site__shows_event(const struct site *site, const struct view *view)
{
	return view->part == PART_CPU && site->cpu_event_name[0] && !site->cpu_event_is_time;
}

static const char *site__title(const struct site *site, const struct view *view)
{
	return site__shows_event(site, view) ? site->cpu_event_name : view->title;
}

static const char *site__about(const struct site *site, const struct view *view)
{
	return site__shows_event(site, view) ? "Where this event occurred, and how often." :
					       view->about;
}

static void scene__write_link(const struct scene *scene, const struct view *view, FILE *out)
{
	fprintf(out, "<a href=\"/%s", view->name);
	if (view->keys & QUERY_RANGE)
		query__write_choices(&scene->query, write_parameter, out);
	fprintf(out, "\"%s>", view == scene->view ? " aria-current=\"page\"" : "");
	web_page__text(out, site__title(scene->site, view));
	fputs("</a>", out);
}

static void scene__write_times(const struct scene *scene, FILE *out)
{
	const struct extent *extent = &scene->extent;

	fprintf(out, ", %s", text__duration(extent__duration(extent)).text);
	if (scene->query.has_range || scene->query.seconds)
		fprintf(out, " from %s to %s s", text__seconds(extent->start_ns).text,
			text__seconds(extent->end_ns).text);
	if (scene->status.live && scene->status.ended)
		fputs(", ended", out);
	if (extent->widened)
		fprintf(out,
			"<span class=\"badge bad\" title=\"" EXTENT_WIDENED_FORMAT
			"\">widened to whole slices</span>",
			extent->start_ns, extent->end_ns);
}

static void scene__write_header(const struct scene *scene, FILE *out)
{
	const struct site *site = scene->site;
	const struct session_status *status = &scene->status;

	fprintf(out, "<header><b>perf xtop</b><nav><a href=\"/\"%s>Overview</a>",
		scene->view ? "" : " aria-current=\"page\"");
	views__for_each(view)
		if (!site->missing[view->part].code)
			scene__write_link(scene, view, out);
	fputs("</nav>\n<span id=\"status\" data-live>", out);
	web_page__text(out, scene->status.source);
	scene__write_times(scene, out);
	web_page__health(out, &scene->health);
	fputs("</span>", out);
	if (!status->ended && !scene->query.seconds &&
	    (!scene->query.to || scene->query.to > status->extent.end_ns))
		fputs("<label><input id=\"refresh\" type=\"checkbox\" checked> Refresh</label>",
		      out);
	fputs("</header>\n", out);
}

static void write_figure(FILE *out, u64 value, const char *what)
{
	fprintf(out,
		"<div class=\"card\"><h3>%" PRIu64 "</h3><span class=\"faint\">%s</span></div>\n",
		value, what);
}

static void write_overview(const struct scene *scene, FILE *out)
{
	const struct site *site = scene->site;
	const struct session_status *status = &scene->status;
	bool cpu = !site->missing[PART_CPU].code;
	const char *note;

	fputs("<section id=\"overview\" data-live><h1>", out);
	web_page__text(out, scene->status.source);
	fprintf(out, "</h1><p class=\"faint\">A %s%s that covers %s", site->kind,
		status->live ? " run" : "", text__duration(extent__duration(&status->extent)).text);
	if (cpu) {
		fputs(", with samples of ", out);
		web_page__text(out, site->cpu_event_name);
	}
	fputs(".</p>\n<div class=\"cards small\">\n", out);
	if (cpu)
		write_figure(out, status->samples, "samples");
	write_figure(out, status->health.lost, "lost by the kernel");
	write_figure(out, status->health.dropped, "dropped by xtop");
	write_figure(out, status->health.late, "out of order");
	fputs("</div>\n", out);
	for (size_t i = 0; (note = notes__get(site->notes, i)); i++) {
		fputs(i ? "<p>" : "<h2>Warnings</h2>\n<p>", out);
		web_page__text(out, note);
		fputs("</p>\n", out);
	}
	fputs("</section>\n", out);
}

static void write_card(const struct site *site, const struct view *view, FILE *out)
{
	const struct error *missing = &site->missing[view->part];

	fputs("<div class=\"card\"><h3>", out);
	web_page__text(out, site__title(site, view));
	fprintf(out, "</h3><p>%s</p>", site__about(site, view));
	if (missing->code) {
		fputs("<p class=\"faint\">Not available: ", out);
		web_page__text(out, missing->cause);
		fputs(". ", out);
		web_page__text(out, missing->fix);
	} else {
		bool profile = view->formats & FORMAT_PPROF;

		fprintf(out, "<p><a href=\"/%s\">%s</a> &middot; <a href=\"/%s?raw=1\">%s</a>",
			view->name, profile ? "Flame graph" : "Tables", view->name,
			profile ? "Download pprof" : "JSON");
	}
	fputs("</p></div>\n", out);
}

static void write_front(const struct scene *scene, FILE *out)
{
	const struct site *site = scene->site;

	write_overview(scene, out);
	fputs("<main><h2>Views</h2><div class=\"cards\">\n", out);
	views__for_each(view)
		if (site__expects(site, view))
			write_card(site, view, out);
	fputs("</div>\n<h2>For programs</h2><p><a href=\"/metrics\">/metrics</a> is for Prometheus."
	      " pprof and its scrapers find the profiles under /debug/pprof/.</p></main>\n",
	      out);
}

static void write_option(FILE *out, const char *name, bool selected)
{
	fputs("<option value=\"", out);
	web_page__text(out, name);
	fputs(selected ? "\" selected>" : "\">", out);
	web_page__text(out, name);
	fputs("</option>\n", out);
}

/* Returns false once no more can be offered. */
static bool offer_name(struct intern *offered, const char *name, const char *chosen, FILE *out)
{
	bool added = false;

	if (!name || !*name || !strcmp(name, chosen ?: ""))
		return true;
	if (intern__add(offered, name, strlen(name), &added) >= OFFERED_NAMES_MAX)
		return false;
	if (added)
		write_option(out, name, false);
	return true;
}

/* Offers all names of the range, whichever the page has been narrowed to. */
static void scene__write_names(const struct scene *scene, FILE *out)
{
	const struct excerpt *excerpt = &scene->excerpt;
	const char *chosen = scene->query.name;
	struct intern offered = {};
	bool more = scene->profile;

	if (!more && !chosen)
		return;
	fputs("<select name=\"name\" aria-label=\"Name\" onchange=\"form.submit()\">"
	      "<option value=\"\">All names</option>\n",
	      out);
	if (chosen)
		write_option(out, chosen, true);
	for (u32 i = 0; more && scene->whole && i < profile__nr_origins(scene->whole); i++)
		more = offer_name(&offered, profile__origin(scene->whole, i)->name, chosen, out);
	for (size_t i = 0; more && scene->why && i < scene->why->lanes.all.nr; i++) {
		char buf[THREAD_NAME_SIZE];

		more = offer_name(&offered,
				  why__name(scene->why, &scene->why->lanes.all.items[i]->facts.id,
					    buf),
				  chosen, out);
	}
	array__for_each(weight, &excerpt->sums.all)
		if (more && excerpt->past && weight->key.stack)
			more = offer_name(&offered,
					  lexicon__actor(excerpt->past->lexicon, weight->key.actor)
						  ->facts.id.name,
					  chosen, out);
	fputs("</select>\n", out);
	intern__exit(&offered);
}

static void scene__write_form(const struct scene *scene, FILE *out)
{
	const struct view *view = scene->view;
	bool has_time = scene->excerpt.past || scene->why;

	fputs("<section><form class=\"bar\"><h1>", out);
	web_page__text(out, site__title(scene->site, view));
	fprintf(out, "</h1><span class=\"faint\">%s</span>\n", site__about(scene->site, view));
	fputs("<span class=\"right\"></span>", out);
	scene__write_names(scene, out);
	query__write_choices(&scene->query, write_field, out);
	if (scene->why) {
		fputs("<label>slower than <input name=\"slower_than\" size=\"5\" placeholder=\"50ms\" value=\"",
		      out);
		web_page__text(out, scene->query.slower_than ?: "");
		fputs("\"></label>\n", out);
	}
	if (has_time && !scene->query.has_range && !scene->query.seconds)
		write_field("last", "", false, out);
	if (!scene->status.ended && !scene->query.has_range)
		fprintf(out,
			"<input name=\"seconds\" type=\"number\" min=\"1\" max=\"%d\" value=\"%.0u\""
			" placeholder=\"seconds\" aria-label=\"Seconds\""
			" title=\"Record the next so many seconds; leave it empty for the whole run\">",
			QUERY_SECONDS_MAX, scene->query.seconds);
	if (has_time)
		fputs("<button>Show</button>\n", out);
	fprintf(out, "<button name=\"raw\" value=\"1\">%s</button></form></section>\n",
		view->formats & FORMAT_PPROF ? "Download pprof" : "JSON");
}

static int why__write_section(const struct why *why, FILE *out)
{
	char *text = NULL;
	size_t size;
	FILE *memory = open_memstream(&text, &size);
	int ret = memory ? why__write_text(why, memory) : -ENOMEM;

	if (memory && (ferror(memory) | fclose(memory)))
		ret = -ENOMEM;
	fputs("<section id=\"answer\" data-live><pre style=\"white-space: pre-wrap\">", out);
	for (char *rest = text, *line; !ret && (line = strsep(&rest, "\n")) && rest;
	     putc('\n', out))
		web_page__text(out, line);
	fputs("</pre></section>\n", out);
	free(text);
	return ret;
}

static int scene__write_view(const struct scene *scene, FILE *out, struct error *err)
{
	const struct view *view = scene->view;
	int ret;

	scene__write_form(scene, out);
	if (scene->why && why__write_section(scene->why, out))
		return error__nomem(err);
	if (scene->profile) {
		ret = flame_graph__write_view(scene->profile, out);
		return ret ? error__nomem(err) : 0;
	}
	web_page__begin_view(out, view->name, asset_tables_js);
	ret = view->write(scene, FORMAT_JSON, out, err);
	web_page__end_view(out);
	return ret;
}

int scene__write_page(const struct scene *scene, FILE *out, struct error *err)
{
	int ret = 0;

	web_page__begin(out,
			scene->view ? site__title(scene->site, scene->view) : scene->status.source);
	scene__write_header(scene, out);
	if (scene->view)
		ret = scene__write_view(scene, out, err);
	else
		write_front(scene, out);
	web_page__end(out);
	return ret;
}

void scene__write_status(const struct scene *scene, FILE *out)
{
	const struct site *site = scene->site;
	struct json json = { .out = out };
	const char *note;

	json__begin_object(&json, NULL);
	json__string(&json, "source", scene->status.source);
	json__string(&json, "kind", site->kind);
	json__bool(&json, "ended", scene->status.ended);
	json__extent(&json, &scene->status.extent);
	json__u64(&json, "elapsed_ns", extent__duration(&scene->status.extent));
	json__u64(&json, "samples", scene->status.samples);
	json__begin_array(&json, "views");
	views__for_each(view)
		if (!site->missing[view->part].code)
			json__string(&json, NULL, view->name);
	json__end_array(&json);
	json__begin_array(&json, "warnings");
	for (size_t i = 0; (note = notes__get(site->notes, i)); i++)
		json__string(&json, NULL, note);
	json__end_array(&json);
	json__health(&json, &scene->status.health);
	json__end_object(&json);
}

// SPDX-License-Identifier: GPL-2.0
#include "util/http/pages.h"

#include <inttypes.h>
#include <linux/kernel.h>

#include "util/base/clock.h"
#include "util/base/text.h"
#include "util/http/choices.h"
#include "util/profile/writer/flame-graph.h"
#include "util/output/web-page.h"
#include "util/sched/why/writer.h"
#include "util/session/record/recorder.h"

extern const char asset_served_css[], asset_served_js[];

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

/* The parameters that the page of @view, or with NULL the front page, takes from this source. */
static unsigned int site__keys(const struct site *site, const struct view *view)
{
	unsigned int keys = view ? view->keys : FRONT_KEYS;

	if (site__has_times(site) || (view && view->part == PART_WHY))
		return keys;
	return keys & ~(QUERY_RANGE | QUERY_TID | QUERY_BASE);
}

/* The script adds to each link those of the page's choices that its view takes. */
static void scene__write_link(const struct scene *scene, const struct view *view, FILE *out)
{
	fprintf(out, "<a href=\"/%s\"%s data-keys=\"", view ? view->name : "",
		view == scene->view ? " aria-current=\"page\"" : "");
	query__write_keys(site__keys(scene->site, view), out);
	fputs("\">", out);
	web_page__text(out, view ? site__title(scene->site, view) : "Overview");
	fputs("</a>", out);
}

static void scene__write_times(const struct scene *scene, FILE *out)
{
	const struct extent *extent = &scene->extent;

	/* A folded file, for one, does not say how long it took. */
	if (!extent__duration(extent) && !site__has_times(scene->site))
		return;
	fprintf(out, ", %s", text__duration(extent__duration(extent)).text);
	if (scene->query.has_range || scene->query.seconds)
		fprintf(out, " from +%s",
			text__duration(extent->start_ns - scene->status.extent.start_ns).text);
	if (extent->widened)
		fprintf(out,
			"<span class=\"badge bad\" title=\"" EXTENT_WIDENED_FORMAT
			"\">widened to whole slices</span>",
			extent->start_ns, extent->end_ns);
}

static void scene__write_header(const struct scene *scene, FILE *out)
{
	const struct site *site = scene->site;

	fprintf(out, "<style>\n%s</style>\n<header><b>perf xtop</b><nav aria-label=\"Views\">",
		asset_served_css);
	scene__write_link(scene, NULL, out);
	views__for_each(view)
		if (!site->missing[view->part].code && view__has_page(view))
			scene__write_link(scene, view, out);
	fputs("</nav>\n<span id=\"status\">", out);
	web_page__text(out, scene->status.source);
	scene__write_times(scene, out);
	web_page__health(out, &scene->health);
	fputs("</span></header>\n<section id=\"title\" class=\"bar\"><h1>", out);
	web_page__text(out, scene->view ? site__title(site, scene->view) : scene->status.source);
	fputs("</h1><span class=\"faint\">", out);
	if (scene->view) {
		fputs(site__about(site, scene->view), out);
	} else {
		fprintf(out, "A %s%s%s", site->kind, scene->status.live ? " run" : "",
			site->missing[PART_CPU].code ? "" : ", with samples of ");
		web_page__text(out, site->missing[PART_CPU].code ? "" : site->cpu_event_name);
	}
	fputs("</span>", out);
	if (session__tape(site->session))
		fputs("<a class=\"right\" href=\"/perf.data\" download>Save the recent past as perf.data</a>",
		      out);
	fputs("</section>\n<main id=\"view\"></main>\n", out);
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

static void site__write_views(const struct site *site, FILE *out)
{
	fputs("<section id=\"views\"><h2>All views</h2><div class=\"cards\">\n", out);
	views__for_each(view)
		if ((site->expected & 1U << view->part) && view__has_page(view))
			write_card(site, view, out);
	fputs("</div>\n<h2>For programs</h2><p><a href=\"/metrics\">/metrics</a> is for Prometheus."
	      " pprof and its scrapers find the profiles under /debug/pprof/.</p></section>\n",
	      out);
}

static void scene__write_run(const struct scene *scene, struct json *json)
{
	const struct site *site = scene->site;
	const char *note;

	json__string(json, "source", scene->status.source);
	json__string(json, "kind", site->kind);
	json__bool(json, "ended", scene->status.ended);
	json__bool(json, "exited", scene->status.exited);
	json__extent(json, &scene->status.extent);
	json__u64(json, "elapsed_ns", extent__duration(&scene->status.extent));
	json__u64(json, "samples", scene->status.samples);
	json__begin_array(json, "views");
	views__for_each(view)
		if (!site->missing[view->part].code && view__has_page(view))
			json__string(json, NULL, view->name);
	json__end_array(json);
	json__begin_array(json, "warnings");
	for (size_t i = 0; (note = notes__get(site->notes, i)); i++)
		json__string(json, NULL, note);
	json__end_array(json);
	json__health(json, &scene->status.health);
}

/* As strings, since a number in JavaScript has only 53 bits. */
static void write_range(struct json *json, const char *key, const struct extent *extent)
{
	char digits[24];

	json__begin_object(json, key);
	snprintf(digits, sizeof(digits), "%" PRIu64, extent->start_ns);
	json__string(json, "from", digits);
	snprintf(digits, sizeof(digits), "%" PRIu64, extent->end_ns);
	json__string(json, "to", digits);
	json__end_object(json);
}

static int write_answer(struct json *json, const struct why *why)
{
	char *text = NULL;
	size_t size;
	FILE *memory = open_memstream(&text, &size);
	int ret = memory ? why__write_text(why, memory) : -ENOMEM;

	if (memory && (ferror(memory) | fclose(memory)))
		ret = -ENOMEM;
	if (!ret)
		json__string(json, "answer", text);
	free(text);
	return ret;
}

/* Go's profiles leave out some waits, and so have less time than its table. */
static void scene__write_table_time(const struct scene *scene, struct json *json)
{
	const struct go_trace *go = session__go_trace(scene->site->session);
	u64 ns = 0;

	if (!go || !scene->view || scene->view->part >= WAIT_KINDS)
		return;
	array__for_each(group, &go_trace__summary(go)->groups)
		if (!scene->query.name || !strcmp(scene->query.name, (*group)->name))
			ns += go_times__of_kind(&(*group)->times, scene->view->part);
	json__u64(json, "table_ns", ns);
}

/* What the script needs beside a view's own data; see Facts in web/types.js. */
static int scene__write_facts(const struct scene *scene, FILE *out)
{
	const struct query *query = &scene->query;
	const struct session_status *status = &scene->status;
	struct json json = { .out = out };
	int ret;

	web_page__begin_data(out, "facts");
	json__begin_object(&json, NULL);
	json__string(&json, "view", scene->view ? scene->view->name : "");
	json__begin_object(&json, "run");
	scene__write_run(scene, &json);
	json__end_object(&json);
	json__bool(&json, "has_times", site__has_times(scene->site));
	json__bool(&json, "follows",
		   !status->ended && !query->seconds &&
			   (!query->to || query->to > status->extent.end_ns));
	if (status->live)
		json__u64(&json, "age_ns", clock__now() - scene->extent.end_ns);
	write_range(&json, "range", &scene->extent);
	if (scene->base)
		write_range(&json, "base", &profile__info(scene->base)->extent);
	json__health(&json, &scene->health);
	scene__write_table_time(scene, &json);
	ret = scene__write_choices(scene, &json);
	if (!ret && scene->why)
		ret = write_answer(&json, scene->why);
	json__end_object(&json);
	web_page__end_data(out);
	return ret;
}

/* The base is scaled to the length of the range, so that equal rates show no change. */
static int scene__write_graph(const struct scene *scene, FILE *out)
{
	const struct flame_shapes shapes = { scene->query.invert, scene->query.function };
	struct flame_side base = { scene->base, "baseline", 1 };
	const struct flame_side range = { scene->profile, "range", 1 };

	if (!scene->base)
		return flame_graph__write_data(scene->profile, &shapes, out);
	if (profile__info(scene->base)->duration_ns)
		base.scale = (double)profile__info(scene->profile)->duration_ns /
			     profile__info(scene->base)->duration_ns;
	return flame_graph__write_diff_data(&base, &range, &shapes, out);
}

static int scene__write_data(const struct scene *scene, FILE *out, struct error *err)
{
	int ret;

	if (scene__write_facts(scene, out) || (scene->profile && scene__write_graph(scene, out)))
		return error__nomem(err);
	if (!scene->view || view__is_profile(scene->view))
		return 0;
	web_page__begin_data(out, "table");
	ret = scene->view->write(scene, FORMAT_JSON, out, err);
	web_page__end_data(out);
	return ret;
}

int scene__write_page(const struct scene *scene, FILE *out, struct error *err)
{
	int ret;

	web_page__begin(out,
			scene->view ? site__title(scene->site, scene->view) : scene->status.source);
	scene__write_header(scene, out);
	if (!scene->view)
		site__write_views(scene->site, out);
	ret = scene__write_data(scene, out, err);
	web_page__end(out, asset_served_js);
	return ret;
}

void scene__write_status(const struct scene *scene, FILE *out)
{
	struct json json = { .out = out };

	json__begin_object(&json, NULL);
	scene__write_run(scene, &json);
	json__end_object(&json);
}

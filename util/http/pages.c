// SPDX-License-Identifier: GPL-2.0
#include "util/http/pages.h"

#include <inttypes.h>

#include "util/base/text.h"
#include "util/profile/writer/flame-graph.h"
#include "util/output/json.h"
#include "util/output/web-page.h"

/* The most names that a page offers to narrow to. Others can be given in the URL. */
#define OFFERED_NAMES_MAX 2000

extern const char asset_tables_js[];

static bool subject__expects(const struct subject *subject, const struct view *view)
{
	return subject->expected & 1U << view->part;
}

static void scene__write_header(const struct scene *scene, FILE *out)
{
	const struct subject *subject = scene->subject;
	const struct collector_status *status = &subject->status;

	fprintf(out, "<header><b>perf xtop</b><nav><a href=\"/\"%s>Overview</a>",
		scene->view ? "" : " aria-current=\"page\"");
	views__for_each(view)
		if (!subject->missing[view->part].code)
			fprintf(out, "<a href=\"/%s\"%s>%s</a>", view->name,
				view == scene->view ? " aria-current=\"page\"" : "", view->title);
	fputs("</nav>\n<span id=\"status\" data-live>", out);
	web_page__text(out, subject->source);
	fprintf(out, ", %s%s", text__duration(status->elapsed_ns).text,
		subject->collector && status->ended ? ", ended" : "");
	web_page__health(out, &status->health);
	fputs("</span>", out);
	if (!status->ended && !scene->query.seconds)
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

static void write_overview(const struct subject *subject, FILE *out)
{
	const struct collector_status *status = &subject->status;
	const struct profile *cpu = subject->total.profiles[PART_CPU];
	const char *note;

	fputs("<section id=\"overview\" data-live><h1>", out);
	web_page__text(out, subject->source);
	fprintf(out, "</h1><p class=\"faint\">A %s%s that covers %s", subject->kind,
		subject->collector ? " run" : "", text__duration(status->elapsed_ns).text);
	if (cpu) {
		fputs(", with samples of ", out);
		web_page__text(out, profile__info(cpu)->name);
	}
	fputs(".</p>\n<div class=\"cards small\">\n", out);
	if (cpu)
		write_figure(out, status->samples, "samples");
	write_figure(out, status->health.lost, "lost by the kernel");
	write_figure(out, status->health.dropped, "dropped by xtop");
	write_figure(out, status->health.late, "out of order");
	fputs("</div>\n", out);
	for (size_t i = 0; (note = notes__get(subject->options.notes, i)); i++) {
		fputs(i ? "<p>" : "<h2>Warnings</h2>\n<p>", out);
		web_page__text(out, note);
		fputs("</p>\n", out);
	}
	fputs("</section>\n", out);
}

static void write_card(const struct view *view, const struct error *missing, FILE *out)
{
	fprintf(out, "<div class=\"card\"><h3>%s</h3><p>%s</p>", view->title, view->about);
	if (missing->code) {
		fputs("<p class=\"faint\">Not available: ", out);
		web_page__text(out, missing->cause);
		fputs(". ", out);
		web_page__text(out, missing->fix);
	} else {
		bool profile = view__is_profile(view);

		fprintf(out, "<p><a href=\"/%s\">%s</a> &middot; <a href=\"/%s?raw=1\">%s</a>",
			view->name, profile ? "Flame graph" : "Tables", view->name,
			profile ? "Download pprof" : "JSON");
	}
	fputs("</p></div>\n", out);
}

static void write_front(const struct subject *subject, FILE *out)
{
	write_overview(subject, out);
	fputs("<main><h2>Views</h2><div class=\"cards\">\n", out);
	views__for_each(view)
		if (subject__expects(subject, view))
			write_card(view, &subject->missing[view->part], out);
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

/* Offers the names of the whole run, whatever the page has been narrowed to. */
static void scene__write_names(const struct scene *scene, FILE *out)
{
	const struct view *view = scene->view;
	const struct profile *all = view__is_profile(view) ?
					    scene->subject->total.profiles[view->part] :
					    NULL;
	const char *chosen = scene->query.name;
	struct intern offered = {};

	if (!all && !chosen)
		return;
	fputs("<select name=\"name\" aria-label=\"Name\" onchange=\"form.submit()\">"
	      "<option value=\"\">All names</option>\n",
	      out);
	if (chosen)
		write_option(out, chosen, true);
	for (u32 i = 0; all && i < profile__nr_origins(all); i++) {
		const char *name = profile__origin(all, i)->name;
		bool added = false;

		if (!name || !*name || !strcmp(name, chosen ?: ""))
			continue;
		if (intern__add(&offered, name, strlen(name), &added) >= OFFERED_NAMES_MAX)
			break;
		if (added)
			write_option(out, name, false);
	}
	fputs("</select>\n", out);
	intern__exit(&offered);
}

static void scene__write_form(const struct scene *scene, FILE *out)
{
	const struct view *view = scene->view;

	fprintf(out, "<section><form class=\"bar\"><h1>%s</h1><span class=\"faint\">%s</span>\n",
		view->title, view->about);
	fputs("<span class=\"right\"></span>", out);
	scene__write_names(scene, out);
	if (!scene->subject->status.ended)
		fprintf(out,
			"<input name=\"seconds\" type=\"number\" min=\"1\" max=\"%d\" value=\"%.0u\""
			" placeholder=\"seconds\" aria-label=\"Seconds\""
			" title=\"Record the next so many seconds; leave it empty for the whole run\">"
			"<button>Show</button>\n",
			QUERY_SECONDS_MAX, scene->query.seconds);
	fprintf(out, "<button name=\"raw\" value=\"1\">%s</button></form></section>\n",
		view__is_profile(view) ? "Download pprof" : "JSON");
}

static int scene__write_view(const struct scene *scene, FILE *out, struct error *err)
{
	const struct view *view = scene->view;
	int ret;

	scene__write_form(scene, out);
	if (view__is_profile(view)) {
		ret = flame_graph__write_view(scene->stretch->profiles[view->part], out);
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

	web_page__begin(out, scene->view ? scene->view->title : scene->subject->source);
	scene__write_header(scene, out);
	if (scene->view)
		ret = scene__write_view(scene, out, err);
	else
		write_front(scene->subject, out);
	web_page__end(out);
	return ret;
}

void scene__write_status(const struct scene *scene, FILE *out)
{
	const struct subject *subject = scene->subject;
	struct json json = { .out = out };
	const char *note;

	json__begin_object(&json, NULL);
	json__string(&json, "source", subject->source);
	json__string(&json, "kind", subject->kind);
	json__bool(&json, "ended", subject->status.ended);
	json__u64(&json, "elapsed_ns", subject->status.elapsed_ns);
	json__u64(&json, "samples", subject->status.samples);
	json__begin_array(&json, "views");
	views__for_each(view)
		if (!subject->missing[view->part].code)
			json__string(&json, NULL, view->name);
	json__end_array(&json);
	json__begin_array(&json, "warnings");
	for (size_t i = 0; (note = notes__get(subject->options.notes, i)); i++)
		json__string(&json, NULL, note);
	json__end_array(&json);
	json__health(&json, &subject->status.health);
	json__end_object(&json);
}

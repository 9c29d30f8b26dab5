// SPDX-License-Identifier: GPL-2.0
#include "util/output/web-page.h"

#include <inttypes.h>
#include <limits.h>
#include <linux/time64.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>

#include "util/base/text.h"

/* Longer texts are cut. */
#define TEXT_BYTES_MAX 4096

/* The files of web/, which the build embeds. */
extern const char asset_head_html[], asset_page_css[];

struct web_caption web_caption;

void web_page__begin(FILE *out, const char *title)
{
	fprintf(out, "%s<title>", asset_head_html);
	web_page__text(out, title);
	fprintf(out, " - perf xtop</title>\n<style>\n%s</style>\n</head>\n<body>\n",
		asset_page_css);
}

void web_page__end(FILE *out, const char *script)
{
	fprintf(out,
		"<noscript>Graphs and tables need JavaScript.</noscript>\n"
		"<script>\n%s</script>\n</body>\n</html>\n",
		script);
}

void web_page__text(FILE *out, const char *text)
{
	char safe[TEXT_BYTES_MAX];

	text__fit(safe, sizeof(safe), text, INT_MAX / 2);
	for (const char *pos = safe; *pos; pos++) {
		if (strchr("<>&\"'", *pos))
			fprintf(out, "&#%d;", *pos);
		else
			putc(*pos, out);
	}
}

void web_page__health(FILE *out, const struct health *health)
{
	if (health__has_shed(health)) {
		fputs("<span class=\"badge bad\" title=\"", out);
		web_page__text(out, health__shedding(health).text);
		fprintf(out, "\">%s</span>",
			health->tracing[TRACING_SHED]	   ? "waits partly estimated" :
			health->tracing[TRACING_NO_STACKS] ? "some waits without stacks" :
							     "some syscalls not timed");
	}
	if (!health->lost && !health->dropped && !health->late && !health->truncated) {
		fputs("<span class=\"badge good\">nothing lost</span>", out);
		return;
	}
	fprintf(out,
		"<span class=\"badge bad\">%s%" PRIu64 " lost, %" PRIu64 " dropped, %" PRIu64
		" late</span>",
		health->truncated ? "damaged input; " : "", health->lost, health->dropped,
		health->late);
}

/* Option parsing reorders its array, so this keeps a copy. */
void web_caption__set_words(int nr, const char **words)
{
	web_caption.words = calloc(nr + 1, sizeof(*words));
	for (int i = 0; web_caption.words && i < nr; i++)
		web_caption.words[web_caption.nr_words++] = words[i];
}

void web_caption__set_file(const char *path, const char *name)
{
	struct stat st;

	snprintf(web_caption.source, sizeof(web_caption.source), "%s", name);
	web_caption.written = !stat(path, &st) && S_ISREG(st.st_mode) ? st.st_mtime : 0;
}

void web_caption__set_live(const char *target)
{
	struct utsname machine;

	snprintf(web_caption.source, sizeof(web_caption.source), "%s", target);
	if (!uname(&machine))
		web_caption__set_machine(machine.nodename, machine.release);
}

void web_caption__set_machine(const char *hostname, const char *release)
{
	snprintf(web_caption.machine, sizeof(web_caption.machine), "%s%s%s%s", hostname ?: "",
		 hostname && release ? ", " : "", release ? "Linux " : "", release ?: "");
}

static void write_fact(FILE *out, const char *term, const char *text)
{
	if (!*text)
		return;
	fprintf(out, "<dt>%s</dt><dd>", term);
	web_page__text(out, text);
	fputs("</dd>\n", out);
}

static void write_date(FILE *out, const char *term, time_t when)
{
	char text[64] = "";
	struct tm fields;

	if (when && gmtime_r(&when, &fields))
		strftime(text, sizeof(text), "%F %T UTC", &fields);
	write_fact(out, term, text);
}

void web_page__write_caption(FILE *out, const struct extent *extent, u64 wall_clock_ns)
{
	const struct web_caption *caption = &web_caption;
	const char *note;

	if (extent) {
		write_fact(out, "Source", caption->source);
		write_fact(out, "Machine", *caption->machine ? caption->machine : "not recorded");
		write_date(out, wall_clock_ns ? "Began" : "File written",
			   wall_clock_ns ? (time_t)(wall_clock_ns / NSEC_PER_SEC) :
					   caption->written);
	}
	if (extent && extent->end_ns)
		fprintf(out, "<dt>Time</dt><dd>%s to %s s</dd>\n",
			text__seconds(extent->start_ns).text, text__seconds(extent->end_ns).text);
	for (int i = 0; i < caption->nr_words; i++) {
		fputs(i ? " " : "<dt>Made by</dt><dd>perf xtop ", out);
		web_page__text(out, caption->words[i]);
	}
	fputs(caption->nr_words > 0 ? "</dd>\n" : "", out);
	for (size_t i = 0; (note = notes__get(caption->notes, i)); i++)
		write_fact(out, "Warning", note);
}

void web_page__begin_data(FILE *out, const char *name)
{
	fprintf(out, "<script type=\"application/json\" data-name=\"%s\">\n", name);
}

void web_page__end_data(FILE *out)
{
	fputs("</script>\n", out);
}

// SPDX-License-Identifier: GPL-2.0
#include "util/ui/why-screen.h"

#include "util/sched/why/writer.h"
#include "util/session/why.h"
#include "util/ui/text-screen.h"

struct question {
	struct session *session;
	struct why_options options;
	char thread[THREAD_NAME_SIZE];
};

static int question__answer(void *arg, FILE *out, struct error *err)
{
	const struct question *question = arg;
	struct why *why;
	int ret;

	if (session__sync(question->session, NULL, err))
		return error__code(err);
	why = session__why(question->session, &question->options, 0, err);
	ret = why ? why__write(why, FORMAT_TEXT, out, err) : error__code(err);
	why__delete(why);
	return ret;
}

struct screen *why_screen__new(struct session *session, const struct thread_id *id,
			       const struct extent *range)
{
	struct question *question = calloc(1, sizeof(*question));

	if (!question)
		return NULL;
	question->session = session;
	question->options = (struct why_options){ .thread = id ? question->thread : NULL,
						  .from = range->start_ns,
						  .to = range->end_ns };
	if (id && id->tid >= 0)
		snprintf(question->thread, sizeof(question->thread), "%d", id->tid);
	else if (id)
		memcpy(question->thread, id->name, sizeof(question->thread) - 1);
	return text_screen__of_answer("Why", question__answer, question);
}

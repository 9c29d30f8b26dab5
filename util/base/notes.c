// SPDX-License-Identifier: GPL-2.0
#include "util/base/notes.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct notes {
	pthread_mutex_t lock;
	atomic_uint holds;
	size_t nr;
	char *texts[NOTES_MAX];
};

struct notes *notes__new(void)
{
	struct notes *notes = calloc(1, sizeof(*notes));

	if (notes)
		pthread_mutex_init(&notes->lock, NULL);
	return notes;
}

struct notes *notes__hold(struct notes *notes)
{
	if (notes)
		atomic_fetch_add(&notes->holds, 1);
	return notes;
}

void notes__delete(struct notes *notes)
{
	if (!notes || atomic_fetch_sub(&notes->holds, 1))
		return;
	for (size_t i = 0; i < notes->nr; i++)
		free(notes->texts[i]);
	pthread_mutex_destroy(&notes->lock);
	free(notes);
}

static bool notes__has(const struct notes *notes, const char *text)
{
	for (size_t i = 0; i < notes->nr; i++)
		if (!strcmp(notes->texts[i], text))
			return true;
	return false;
}

void notes__add(struct notes *notes, const char *fmt, ...)
{
	char text[1024];
	va_list args;

	if (!notes)
		return;
	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);

	pthread_mutex_lock(&notes->lock);
	if (notes->nr < NOTES_MAX && !notes__has(notes, text)) {
		bool last = notes->nr == NOTES_MAX - 1;

		notes->texts[notes->nr] = strdup(last ? "further warnings are not shown" : text);
		if (notes->texts[notes->nr])
			notes->nr++;
	}
	pthread_mutex_unlock(&notes->lock);
}

const char *notes__get(struct notes *notes, size_t index)
{
	const char *text;

	if (!notes)
		return NULL;
	pthread_mutex_lock(&notes->lock);
	text = index < notes->nr ? notes->texts[index] : NULL;
	pthread_mutex_unlock(&notes->lock);
	return text;
}

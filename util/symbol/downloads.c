// SPDX-License-Identifier: GPL-2.0
#include "util/symbol/downloads.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <limits.h>
#include <linux/kernel.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/base/clock.h"
#include "util/base/intern.h"
#include "util/base/thread.h"
#include "util/symbol/file.h"

/* Loaded on demand: with libcurl it takes longer to link than a whole replay does to run. */
#define LIBRARY "libdebuginfod.so.1"

/* How long servers may send nothing, unless the user says. A live run cannot pause its target. */
#define LIVE_PATIENCE_SECONDS 5
#define REPLAY_PATIENCE_SECONDS 60
#define WAIT_STEP_NS (100 * NSEC_PER_MSEC)

struct request {
	struct dso_build_id id;
	u8 kind;
};

struct library {
	typeof(debuginfod_begin) *begin;
	typeof(debuginfod_end) *end;
	typeof(debuginfod_set_progressfn) *set_progressfn;
	typeof(debuginfod_get_url) *get_url;
	typeof(debuginfod_find_debuginfo) *find_debuginfo;
	typeof(debuginfod_find_executable) *find_executable;
};

struct downloads {
	struct notes *notes;
	unsigned int (*nr_interrupts)(void);
	long patience; /* in seconds; 0 or less has no end */
	atomic_bool cancelled;
	_Atomic u64 last_progress; /* when a request ended, or bytes came */

	/* The serving thread's. */
	struct library lib;
	long received; /* of the present request */
	bool aborted;  /* it was cut short by us */

	pthread_mutex_t lock; /* guards all below */
	pthread_cond_t changed;
	struct intern requests; /* struct request to its path, or NULL; served in order */
	u32 nr_served;
	bool background;
	bool given_up;
	bool started;
	pthread_t thread;
};

/* The progress callback is given nothing else by which to find its object. */
static __thread struct downloads *serving;

static bool library__load(struct library *lib)
{
	void *handle = dlopen(LIBRARY, RTLD_NOW);

#define RESOLVE(name) (lib->name = dlsym(handle, "debuginfod_" #name))
	return handle && RESOLVE(begin) && RESOLVE(end) && RESOLVE(set_progressfn) &&
	       RESOLVE(get_url) && RESOLVE(find_debuginfo) && RESOLVE(find_executable);
#undef RESOLVE
}

static int on_progress(struct debuginfod_client *client, long done, long total)
{
	/* Until a server's first bytes settle the URL, @done counts the library's polls. */
	if ((total > 0 || serving->lib.get_url(client)) && done != serving->received) {
		serving->received = done;
		serving->last_progress = clock__now();
	}
	serving->aborted = atomic_load(&serving->cancelled);
	return serving->aborted;
}

/* The library's cache, by the rules of debuginfod-client-config(7). It has no call that tells. */
static void find_cache(char path[PATH_MAX])
{
	const char *chosen = getenv(DEBUGINFOD_CACHE_PATH_ENV_VAR);
	const char *home = getenv("HOME") ?: "", *xdg = getenv("XDG_CACHE_HOME");

	snprintf(path, PATH_MAX, "%s%s", chosen ?: home, chosen ? "" : "/.debuginfod_client_cache");
	if (chosen || !access(path, F_OK))
		return;
	if (xdg && *xdg)
		snprintf(path, PATH_MAX, "%s/debuginfod_client", xdg);
	else
		snprintf(path, PATH_MAX, "%s/.cache/debuginfod_client", home);
}

/*
 * libdebuginfod 0.188 takes a cancelled request for a file that no server has, and caches
 * that as an empty file. gdb and perf would then not ask either.
 */
static void request__forget_miss(const struct request *request)
{
	char cache[PATH_MAX], path[PATH_MAX + 64];
	struct stat st;

	find_cache(cache);
	snprintf(path, sizeof(path), "%s/%s/%s", cache, build_id__text(&request->id).text,
		 request->kind == DOWNLOAD_DEBUGINFO ? "debuginfo" : "executable");
	if (lstat(path, &st) || st.st_size || unlink(path))
		return;
	*strrchr(path, '/') = '\0';
	rmdir(path);
}

static char *library__fetch(const struct library *lib, debuginfod_client *client,
			    const struct request *request)
{
	char *path = NULL;
	int fd = (request->kind == DOWNLOAD_DEBUGINFO ?
			  lib->find_debuginfo :
			  lib->find_executable)(client, request->id.data, request->id.size, &path);

	if (fd < 0 && serving->aborted)
		request__forget_miss(request);
	if (fd < 0)
		return NULL;
	close(fd);
	return path;
}

static char **downloads__path(struct downloads *downloads, u32 id)
{
	return intern__value(&downloads->requests, id);
}

static void *downloads__serve(void *arg)
{
	struct downloads *downloads = serving = arg;
	struct library *lib = &downloads->lib;
	debuginfod_client *client = library__load(lib) ? lib->begin() : NULL;

	if (client)
		lib->set_progressfn(client, on_progress);
	else
		notes__add(downloads->notes, "DEBUGINFOD_URLS is set, but " LIBRARY
					     " cannot be loaded. Install it to download names.");

	pthread_mutex_lock(&downloads->lock);
	while (!atomic_load(&downloads->cancelled)) {
		const struct request *request;
		char *path;

		if (downloads->nr_served == intern__nr(&downloads->requests)) {
			pthread_cond_wait(&downloads->changed, &downloads->lock);
			continue;
		}
		request = intern__key(&downloads->requests, downloads->nr_served);
		downloads->received = 0;
		pthread_mutex_unlock(&downloads->lock);
		path = client ? library__fetch(lib, client, request) : NULL;
		pthread_mutex_lock(&downloads->lock);
		*downloads__path(downloads, downloads->nr_served++) = path;
		downloads->last_progress = clock__now();
		pthread_cond_broadcast(&downloads->changed);
	}
	pthread_mutex_unlock(&downloads->lock);
	if (client)
		lib->end(client);
	return NULL;
}

struct downloads *downloads__new(const struct symbol_options *options, struct notes *notes)
{
	const char *urls = getenv(DEBUGINFOD_URLS_ENV_VAR);
	const char *timeout = getenv(DEBUGINFOD_TIMEOUT_ENV_VAR);
	struct downloads *downloads = urls && *urls ? calloc(1, sizeof(*downloads)) : NULL;

	if (!downloads)
		return NULL;
	downloads->notes = notes;
	downloads->nr_interrupts = options->nr_interrupts;
	downloads->patience = options->live ? LIVE_PATIENCE_SECONDS : REPLAY_PATIENCE_SECONDS;
	if (timeout && *timeout)
		downloads->patience = atoi(timeout);
	downloads->background = options->live;
	downloads->requests = INTERN_INIT(char *);
	pthread_mutex_init(&downloads->lock, NULL);
	pthread_cond_init(&downloads->changed, NULL);
	return downloads;
}

void downloads__delete(struct downloads *downloads)
{
	if (!downloads)
		return;
	pthread_mutex_lock(&downloads->lock);
	atomic_store(&downloads->cancelled, true);
	pthread_cond_broadcast(&downloads->changed);
	pthread_mutex_unlock(&downloads->lock);
	if (downloads->started)
		pthread_join(downloads->thread, NULL);
	for (u32 id = 0; id < downloads->nr_served; id++)
		free(*downloads__path(downloads, id));
	intern__exit(&downloads->requests);
	pthread_cond_destroy(&downloads->changed);
	pthread_mutex_destroy(&downloads->lock);
	free(downloads);
}

static bool downloads__start(struct downloads *downloads)
{
	struct error err;

	if (!downloads->started)
		downloads->started = !thread__spawn(&downloads->thread, "xtop-download",
						    downloads__serve, downloads, &err);
	return downloads->started;
}

static unsigned int downloads__nr_interrupts(const struct downloads *downloads)
{
	return downloads->nr_interrupts ? downloads->nr_interrupts() : 0;
}

static bool downloads__are_silent(const struct downloads *downloads, u64 since)
{
	u64 progress = downloads->last_progress;

	return downloads->patience > 0 &&
	       clock__now() - max(progress, since) >= (u64)downloads->patience * NSEC_PER_SEC;
}

/* Waits, with the lock, until @nr requests have been served. */
static void downloads__wait(struct downloads *downloads, s64 nr)
{
	unsigned int nr_interrupts = downloads__nr_interrupts(downloads);
	u64 start = clock__now();

	while (downloads->nr_served < nr && !downloads->background && !downloads->given_up) {
		struct timespec until = clock__timespec(clock__read(CLOCK_REALTIME) + WAIT_STEP_NS);

		if (downloads__nr_interrupts(downloads) != nr_interrupts) {
			notes__add(
				downloads->notes,
				"The wait for debuginfod was interrupted, so some names are missing.");
			downloads->given_up = true;
		} else if (downloads__are_silent(downloads, start)) {
			notes__add(
				downloads->notes,
				"debuginfod sent nothing for %ld s, so some names are missing. Check DEBUGINFOD_URLS, or raise DEBUGINFOD_TIMEOUT.",
				downloads->patience);
			downloads->given_up = true;
		} else {
			pthread_cond_timedwait(&downloads->changed, &downloads->lock, &until);
		}
	}
}

int downloads__open(struct downloads *downloads, const struct dso_build_id *id,
		    enum download_kind kind)
{
	struct request request = { *id, kind };
	const char *path = NULL;
	bool pending;
	s64 index = -1;

	if (!downloads || !id->size)
		return -ENOENT;
	pthread_mutex_lock(&downloads->lock);
	if (downloads__start(downloads))
		index = intern__add(&downloads->requests, &request, sizeof(request), NULL);
	pthread_cond_broadcast(&downloads->changed);
	downloads__wait(downloads, index + 1);
	pending = index >= downloads->nr_served;
	if (index >= 0)
		path = *downloads__path(downloads, index);
	pthread_mutex_unlock(&downloads->lock);

	if (pending)
		return -EINPROGRESS;
	return path ? file__open(path) : -ENOENT;
}

bool downloads__pending(struct downloads *downloads, const struct dso_build_id *id)
{
	struct request request = { .id = *id };
	bool pending = false;

	if (!downloads)
		return false;
	pthread_mutex_lock(&downloads->lock);
	for (; request.kind < NR_DOWNLOAD_KINDS; request.kind++)
		pending |= intern__find(&downloads->requests, &request, sizeof(request)) >=
			   downloads->nr_served;
	pthread_mutex_unlock(&downloads->lock);
	return pending;
}

void downloads__settle(struct downloads *downloads)
{
	if (!downloads)
		return;
	pthread_mutex_lock(&downloads->lock);
	downloads->background = false;
	downloads__wait(downloads, intern__nr(&downloads->requests));
	pthread_mutex_unlock(&downloads->lock);
}

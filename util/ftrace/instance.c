// SPDX-License-Identifier: GPL-2.0
#include "util/ftrace/instance.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <tracefs.h>
#include <unistd.h>

#include "util/base/fd.h"
#include "util/base/idmap.h"
#include "util/base/keeper.h"
#include "util/base/sysfile.h"

#define NAME_FORMAT "perf-xtop-%u-%u"
#define NAME_BYTES 64
#define NAME_ATTEMPTS 1024
#define BUFFER_KB_PER_CPU 4096U
#define BUFFER_KB_IN_ALL (256U << 10)
#define REMOVE_ATTEMPTS 50
#define REMOVE_PAUSE_US 10000
#define KEEPER_ATTEMPTS 6000 /* a minute, since nobody waits for it */
#define MASK_WORD_BITS 32

struct ftrace_instance {
	struct tracefs_instance *top, *files;
	char *dir;
	struct keeper keeper;
	int lock_fd;
	int free_buffer_fd;
	bool is_top_level;
	bool has_tracer;
	ARRAY(const char *) available; /* while events are being enabled */
};

static const char *const naming_events[] = { "task:task_newtask", "task:task_rename" };

static int ftrace_instance__write(struct ftrace_instance *instance, const char *file,
				  const char *text, struct error *err)
{
	if (tracefs_instance_file_append(instance->files, file, text) >= 0)
		return 0;
	error__errno(err, "cannot write '%.40s' to %s in tracefs", text, file);
	return tracefs__explain(err);
}

static bool is_our_name(const char *name)
{
	char again[NAME_BYTES];
	unsigned int pid, serial;

	if (sscanf(name, NAME_FORMAT, &pid, &serial) != 2)
		return false;
	snprintf(again, sizeof(again), NAME_FORMAT, pid, serial);
	return !strcmp(name, again);
}

/* Returns a descriptor that holds the lock of the instance @name, or -1. */
static int lock_instance(int instances, const char *name)
{
	int fd = openat(instances, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0 || !flock(fd, LOCK_EX | LOCK_NB))
		return fd;
	close(fd);
	return -1;
}

static void disable_events(int lock_fd)
{
	int fd = openat(lock_fd, "set_event", O_WRONLY | O_TRUNC | O_CLOEXEC);

	if (fd >= 0)
		close(fd);
	fd = openat(lock_fd, "current_tracer", O_WRONLY | O_CLOEXEC);
	if (fd < 0)
		return;
	fd__write_all(fd, "nop", strlen("nop"));
	close(fd);
}

/* Someone who merely looks at one of its files keeps an instance busy. Its events go off anyway. */
static int remove_patiently(int at, const char *path, int lock_fd, int attempts)
{
	for (int attempt = 1; unlinkat(at, path, AT_REMOVEDIR); attempt++) {
		if (errno != EBUSY)
			return -1;
		if (attempt == 1)
			disable_events(lock_fd);
		if (attempt == attempts) {
			errno = EBUSY;
			return -1;
		}
		usleep(REMOVE_PAUSE_US);
	}
	return 0;
}

/* In the keeper. The dying run may not have let go of its locks yet. */
static void remove_orphan(const char *name, void *context __maybe_unused)
{
	int instances = open(".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	for (int attempt = 0; attempt < KEEPER_ATTEMPTS; attempt++) {
		int fd = flock(instances, LOCK_EX) ? -1 : lock_instance(instances, name);
		bool is_held = fd < 0 && errno == EWOULDBLOCK;

		flock(instances, LOCK_UN);
		if (fd >= 0)
			remove_patiently(instances, name, fd, KEEPER_ATTEMPTS);
		if (!is_held)
			break;
		usleep(REMOVE_PAUSE_US);
	}
}

static void remove_abandoned(DIR *instances)
{
	for (const struct dirent *entry; (entry = readdir(instances));) {
		int fd = is_our_name(entry->d_name) ?
				 lock_instance(dirfd(instances), entry->d_name) :
				 -1;

		if (fd < 0)
			continue;
		remove_patiently(dirfd(instances), entry->d_name, fd, 1);
		close(fd);
	}
}

static int make_folder(DIR *instances, struct keeper *keeper, char *name)
{
	for (unsigned int serial = 0; serial < NAME_ATTEMPTS; serial++) {
		snprintf(name, NAME_BYTES, NAME_FORMAT, getpid(), serial);
		if (!keeper__entrust(keeper, name) && !mkdirat(dirfd(instances), name, 0750))
			return 0;
		if (errno != EEXIST)
			break;
	}
	return -1;
}

static int ftrace_instance__create(struct ftrace_instance *instance, const char *top,
				   struct error *err)
{
	char path[PATH_MAX + sizeof("/instances")], name[NAME_BYTES];
	DIR *instances;

	snprintf(path, sizeof(path), "%s/instances", top);
	instances = opendir(path);
	/* This lock keeps another run from taking a new instance for an abandoned one. */
	if (instances && !keeper__start(&instance->keeper, path, remove_orphan, NULL) &&
	    !TEMP_FAILURE_RETRY(flock(dirfd(instances), LOCK_EX))) {
		remove_abandoned(instances);
		if (!make_folder(instances, &instance->keeper, name)) {
			instance->lock_fd = lock_instance(dirfd(instances), name);
			instance->top = tracefs_instance_alloc(top, NULL);
			instance->files = tracefs_instance_alloc(top, name);
			if (instance->top && instance->files)
				instance->dir = tracefs_instance_get_dir(instance->files);
			if (!instance->dir)
				unlinkat(dirfd(instances), name, AT_REMOVEDIR);
		}
	}
	if (!instance->dir)
		error__errno(err, "cannot make an instance in tracefs (%s)", path);
	if (instances)
		closedir(instances);
	return instance->dir ? 0 : tracefs__explain(err);
}

static int ftrace_instance__configure(struct ftrace_instance *instance, unsigned int buffer_kb,
				      struct error *err)
{
	static const char *const settings[][2] = {
		{ "tracing_on", "0" },
		{ "trace_clock", "mono" },
		/* An instance inherits the top level's options. */
		{ "options/overwrite", "1" },
		{ "options/stacktrace", "0" },
		{ "options/userstacktrace", "0" },
		{ "options/event-fork", "1" },
		{ "options/function-fork", "1" },
		{ "options/disable_on_free", "1" },
	};
	char size[NAME_BYTES];

	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		if (tracefs_file_exists(instance->files, settings[i][0]) &&
		    ftrace_instance__write(instance, settings[i][0], settings[i][1], err))
			return error__code(err);
	if (!instance->is_top_level)
		instance->free_buffer_fd = tracefs_instance_file_open(instance->files,
								      "free_buffer",
								      O_WRONLY | O_CLOEXEC);

	snprintf(size, sizeof(size), "%u",
		 buffer_kb ?: min(BUFFER_KB_PER_CPU, BUFFER_KB_IN_ALL / get_nprocs()));
	/* Short of memory, the kernel's default will do in place of ours. */
	if (ftrace_instance__write(instance, "buffer_size_kb", size, err) && buffer_kb)
		return error__fix(err, "Give a smaller --buffer-size.");
	return 0;
}

static int ftrace_instance__adopt(struct ftrace_instance *instance, const char *top,
				  struct error *err)
{
	instance->is_top_level = true;
	instance->top = tracefs_instance_alloc(top, NULL);
	instance->files = tracefs_instance_alloc(top, NULL);
	instance->dir = strdup(top);
	return instance->top && instance->files && instance->dir ? 0 : error__nomem(err);
}

static struct ftrace_instance *ftrace_instance__make(int (*place)(struct ftrace_instance *,
								  const char *, struct error *),
						     const struct tracefs *tracefs,
						     unsigned int buffer_kb, struct error *err)
{
	struct ftrace_instance *instance = malloc(sizeof(*instance));

	if (!instance) {
		error__nomem(err);
		return NULL;
	}
	*instance = (struct ftrace_instance){ .lock_fd = -1, .free_buffer_fd = -1 };
	if (!place(instance, tracefs->path, err) &&
	    !ftrace_instance__configure(instance, buffer_kb, err))
		return instance;
	ftrace_instance__delete(instance, NULL);
	return NULL;
}

struct ftrace_instance *ftrace_instance__new(const struct tracefs *tracefs, unsigned int buffer_kb,
					     struct error *err)
{
	return ftrace_instance__make(ftrace_instance__create, tracefs, buffer_kb, err);
}

struct ftrace_instance *ftrace_instance__of_top_level(const struct tracefs *tracefs,
						      unsigned int buffer_kb, struct error *err)
{
	return ftrace_instance__make(ftrace_instance__adopt, tracefs, buffer_kb, err);
}

bool ftrace_instance__filters(const struct ftrace_instance *instance)
{
	return !instance->is_top_level;
}

void ftrace_instance__delete(struct ftrace_instance *instance, struct notes *notes)
{
	if (!instance)
		return;
	if (instance->free_buffer_fd >= 0)
		close(instance->free_buffer_fd);
	if (instance->dir && !instance->is_top_level &&
	    remove_patiently(AT_FDCWD, instance->dir, instance->lock_fd, REMOVE_ATTEMPTS))
		notes__add(notes, "cannot remove the instance %s: %m; the next run will",
			   tracefs_instance_get_name(instance->files));
	keeper__dismiss(&instance->keeper);
	if (instance->lock_fd >= 0)
		close(instance->lock_fd);
	tracefs_put_tracing_file(instance->dir);
	tracefs_instance_free(instance->files);
	tracefs_instance_free(instance->top);
	free(instance);
}

const char *ftrace_instance__dir(const struct ftrace_instance *instance)
{
	return instance->dir;
}

static const char *event_file(char *path, const char *event, const char *file)
{
	const char *colon = strchrnul(event, ':');

	snprintf(path, PATH_MAX, "events/%.*s/%s/%s", (int)(colon - event), event, colon + !!*colon,
		 file);
	return path;
}

/* The kernel leaves its complaint in the filter's file. */
static int ftrace_instance__set_filter(struct ftrace_instance *instance, const char *event,
				       const char *filter, struct error *err)
{
	static const char label[] = "parse_error: ";
	const char *reason;
	char path[PATH_MAX], *reply;

	if (!ftrace_instance__write(instance, event_file(path, event, "filter"), filter, err))
		return 0;
	reply = tracefs_instance_file_read(instance->files, path, NULL);
	reason = reply ? strstr(reply, label) : NULL;
	if (reason) {
		reason += strlen(label);
		error__set(err, strstr(reason, "Field not found") ? -ENOENT : -EINVAL,
			   "the kernel refuses the filter '%s' for %s: %.*s", filter, event,
			   (int)strcspn(reason, "\n"), reason);
		error__fix(err, "See its fields in tracefs, in %s.",
			   event_file(path, event, "format"));
	}
	free(reply);
	return error__code(err);
}

/* At the top level an event may have a filter of someone else's. */
static int ftrace_instance__check_unfiltered(const struct ftrace_instance *instance,
					     const char *event, struct error *err)
{
	char path[PATH_MAX], filter[NAME_BYTES];

	event_file(path, event, "filter");
	if (sysfile__read(filter, sizeof(filter), "%s/%s", instance->dir, path) <= 0 ||
	    !strcmp(filter, "none"))
		return 0;
	error__set(err, -EBUSY, "someone has set a filter for %s, which would hide events", event);
	return error__fix(err, "If it is no longer in use, remove it: echo 0 >%s/%s",
			  tracefs__public_path(instance->dir), path);
}

static int enable_event(void *context, size_t index, const char *filter, struct error *err)
{
	struct ftrace_instance *instance = context;
	const char *event = instance->available.items[index];
	char path[PATH_MAX];

	if (instance->is_top_level ?
		    ftrace_instance__check_unfiltered(instance, event, err) :
		    filter && ftrace_instance__set_filter(instance, event, filter, err))
		return error__code(err);
	return ftrace_instance__write(instance, event_file(path, event, "enable"), "1", err);
}

static void ftrace_instance__enable_naming(struct ftrace_instance *instance,
					   const struct trace_selection *selection)
{
	for (size_t i = 0; i < ARRAY_SIZE(naming_events); i++) {
		char path[PATH_MAX];
		bool chosen = false;

		array__for_each(choice, &selection->choices)
			chosen |= trace_choice__matches(choice, naming_events[i]);
		if (!chosen)
			tracefs_instance_file_append(instance->files,
						     event_file(path, naming_events[i], "enable"),
						     "1");
	}
}

int ftrace_instance__enable(struct ftrace_instance *instance,
			    const struct trace_selection *selection, struct notes *notes,
			    struct error *err)
{
	char *list = tracefs_instance_file_read(instance->top, "available_events", NULL);
	struct event_menu menu = {
		.hint = "List the events with: perf list tracepoint",
		.take = enable_event,
		.context = instance,
	};
	int ret = list ? 0 : error__errno(err, "cannot read available_events in tracefs");

	for (char *rest = list; !ret && rest && *rest;)
		if (array__push(&instance->available, strsep(&rest, "\n")))
			ret = error__nomem(err);
	menu.names = instance->available.items;
	menu.nr = instance->available.nr;
	if (!ret && selection->choices.nr)
		ret = trace_selection__apply(selection, &menu, notes, err);
	if (!ret)
		ftrace_instance__enable_naming(instance, selection);
	array__exit(&instance->available);
	free(list);
	return ret;
}

int ftrace_instance__set_cpus(struct ftrace_instance *instance, const struct cpus *cpus,
			      struct error *err)
{
	char mask[CPUS_MAX / MASK_WORD_BITS * sizeof("ffffffff") + 1] = "", *end = mask;

	for (int word = (cpus->end - 1) / MASK_WORD_BITS; word >= 0; word--)
		end += sprintf(end, "%x%s",
			       (u32)(cpus->words[word / 2] >> word % 2 * MASK_WORD_BITS),
			       word ? "," : "");
	return ftrace_instance__write(instance, "tracing_cpumask", mask, err);
}

/* Writes those of @threads that @known does not list. Returns how many, or -ENOMEM. */
static int print_new_threads(FILE *out, const struct pid_list *threads, char *known)
{
	struct idmap seen = {};
	int nr = 0;

	for (long tid; !nr && known && (tid = strtol(known, &known, 10));)
		nr = idmap__set(&seen, tid, out);
	array__for_each(tid, threads)
		if (nr >= 0 && !idmap__get(&seen, *tid))
			nr += fprintf(out, "%d ", *tid) > 0;
	idmap__exit(&seen);
	return nr;
}

int ftrace_instance__add_threads(struct ftrace_instance *instance, const struct pid_list *threads,
				 struct error *err)
{
	char *known = tracefs_instance_file_read(instance->files, "set_event_pid", NULL);
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	int nr = out ? print_new_threads(out, threads, known) : -ENOMEM;

	if ((out && fclose(out)) || nr < 0)
		nr = error__nomem(err);
	if (nr > 0)
		nr = ftrace_instance__write(instance, "set_event_pid", text, err) ?: nr;
	if (nr > 0 && instance->has_tracer)
		nr = ftrace_instance__write(instance, "set_ftrace_pid", text, err) ?: nr;
	free(text);
	free(known);
	return nr;
}

int ftrace_instance__clear_threads(struct ftrace_instance *instance, struct error *err)
{
	if (!tracefs_instance_file_clear(instance->files, "set_event_pid"))
		return 0;
	error__errno(err, "cannot clear set_event_pid in tracefs");
	return tracefs__explain(err);
}

int ftrace_instance__switch_event(struct ftrace_instance *instance, const char *event, bool on,
				  struct error *err)
{
	char path[PATH_MAX];

	return ftrace_instance__write(instance, event_file(path, event, "enable"), on ? "1" : "0",
				      err);
}

int ftrace_instance__add_stacks(struct ftrace_instance *instance, struct error *err)
{
	return ftrace_instance__write(instance, "options/stacktrace", "1", err);
}

int ftrace_instance__set_tracer(struct ftrace_instance *instance, const char *name,
				struct error *err)
{
	instance->has_tracer = true;
	return ftrace_instance__write(instance, "current_tracer", name, err);
}

void ftrace_instance__spare_thread(struct ftrace_instance *instance, pid_t tid)
{
	char text[NAME_BYTES];

	snprintf(text, sizeof(text), "%d", tid);
	tracefs_instance_file_append(instance->files, "set_ftrace_notrace_pid", text);
}

int ftrace_instance__switch(struct ftrace_instance *instance, bool on, struct error *err)
{
	return ftrace_instance__write(instance, "tracing_on", on ? "1" : "0", err);
}

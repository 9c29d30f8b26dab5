// SPDX-License-Identifier: GPL-2.0
#include "util/ftrace/loan.h"

#include <fcntl.h>
#include <linux/string.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "util/base/keeper.h"
#include "util/base/sysfile.h"
#include "util/event/tracefs.h"
#include "util/target/cpus.h"

/* The longest value is a mask of all CPUs. */
#define VALUE_BYTES (CPUS_MAX / 3)
#define RETURN_ATTEMPTS 100
#define RETURN_PAUSE_US 10000

struct borrowed {
	const char *file;
	char value[VALUE_BYTES]; /* empty for a list */
};

struct ftrace_loan {
	int top_fd, lock_fd;
	struct keeper keeper;
	size_t nr;
	struct borrowed settings[];
};

int ftrace_list__check_empty(const char *top, const char *file, struct error *err)
{
	char head[sizeof("no pid\n")];
	ssize_t len = sysfile__read(head, sizeof(head), "%s/%s", top, file);

	if (len <= 0 || head[0] == '#' || strstarts(head, "no pid"))
		return 0;
	error__set(err, -EBUSY, "someone has filled in %s in tracefs, which this run needs", file);
	return error__fix(err, "If it is no longer in use, empty it: echo >%s/%s",
			  tracefs__public_path(top), file);
}

/* Reads the setting as it would be written: "[local] global" is "local", "7 (expanded: 8)" is "8". */
static int borrowed__read(struct borrowed *setting, const char *top, struct error *err)
{
	char *text = setting->value, *mark;
	ssize_t len = sysfile__read(text, sizeof(setting->value), "%s/%s", top, setting->file);

	if (len < 0) {
		errno = -len;
		return error__errno(err, "cannot read %s in tracefs", setting->file);
	}
	mark = strpbrk(text, "[:");
	if (mark)
		memmove(text, mark + 1 + (*mark == ':'), strlen(mark + (*mark == ':')));
	text[strcspn(text, "])")] = '\0';
	return 0;
}

/* The tracer cannot be changed until a dying reader has closed the rings. */
static bool borrowed__give_back(const struct borrowed *setting, int top_fd)
{
	int fd = openat(top_fd, setting->file, O_WRONLY | O_TRUNC | O_CLOEXEC);
	size_t len = strlen(setting->value);
	bool done = fd >= 0;

	for (int attempt = 1; done && len && write(fd, setting->value, len) < 0; attempt++) {
		done = errno == EBUSY && attempt < RETURN_ATTEMPTS;
		usleep(RETURN_PAUSE_US);
	}
	if (fd >= 0)
		close(fd);
	return done;
}

/* In the keeper. */
static void give_back_for_the_dead(const char *lock, void *context)
{
	const struct ftrace_loan *loan = context;

	flock(open(lock, O_RDONLY | O_DIRECTORY | O_CLOEXEC), LOCK_EX);
	for (size_t i = 0; i < loan->nr; i++)
		borrowed__give_back(&loan->settings[i], AT_FDCWD);
}

static int ftrace_loan__lock(struct ftrace_loan *loan, const char *top, const char *lock, int how,
			     struct error *err)
{
	loan->top_fd = open(top, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (loan->top_fd >= 0)
		loan->lock_fd = openat(loan->top_fd, lock, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (loan->lock_fd >= 0 && !flock(loan->lock_fd, how | LOCK_NB))
		return 0;
	if (errno != EWOULDBLOCK)
		return error__errno(err, "cannot open tracefs");
	error__set(err, -EBUSY,
		   "another perf xtop uses this tracer, whose settings the kernel has only once");
	return error__fix(err, "Wait until it has ended.");
}

static int ftrace_loan__take(struct ftrace_loan *loan, const char *top, const char *const *files,
			     size_t nr, struct error *err)
{
	for (size_t i = 0; i < nr; i++) {
		struct borrowed *setting = &loan->settings[loan->nr];

		if (faccessat(loan->top_fd, files[i], F_OK, 0))
			continue;
		setting->file = files[i];
		if (strstarts(files[i], "set_") ? ftrace_list__check_empty(top, files[i], err) :
						  borrowed__read(setting, top, err))
			return error__code(err);
		loan->nr++;
	}
	return 0;
}

struct ftrace_loan *ftrace_loan__new(const char *top, const char *lock, const char *const *files,
				     size_t nr, struct error *err)
{
	struct ftrace_loan *loan = calloc(1, sizeof(*loan) + nr * sizeof(*loan->settings));

	if (!loan) {
		error__nomem(err);
		return NULL;
	}
	loan->lock_fd = -1;
	if (!ftrace_loan__lock(loan, top, lock, nr ? LOCK_EX : LOCK_SH, err) &&
	    !ftrace_loan__take(loan, top, files, nr, err)) {
		if (!nr || (!keeper__start(&loan->keeper, top, give_back_for_the_dead, loan) &&
			    !keeper__entrust(&loan->keeper, lock)))
			return loan;
		error__errno(err, "cannot start the process that would restore tracefs");
	}
	loan->nr = 0;
	ftrace_loan__delete(loan, NULL);
	return NULL;
}

void ftrace_loan__delete(struct ftrace_loan *loan, struct notes *notes)
{
	if (!loan)
		return;
	for (size_t i = 0; i < loan->nr; i++)
		if (!borrowed__give_back(&loan->settings[i], loan->top_fd))
			notes__add(notes, "cannot set %s in tracefs back to '%s': %m",
				   loan->settings[i].file, loan->settings[i].value);
	keeper__dismiss(&loan->keeper);
	if (loan->lock_fd >= 0)
		close(loan->lock_fd);
	if (loan->top_fd >= 0)
		close(loan->top_fd);
	free(loan);
}

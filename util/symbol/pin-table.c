// SPDX-License-Identifier: GPL-2.0
/*
 * Which files stay open, when there are too few descriptors for all. A file that
 * has had no sample yet never takes the place of one that has, while that is in use.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/kernel.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/base/fd.h"
#include "util/symbol/file.h"
#include "util/symbol/internal.h"

/* Pins, of one descriptor or two, may number one in so many of those allowed, up to a limit. */
#define PINS_SHARE 4
#define PINS_MAX 1024

struct pin dso__copy_pin(struct dso *dso)
{
	struct pin pin;

	pthread_mutex_lock(&dso->dsos->lock);
	pin = dso->pin;
	if (pin.fd >= 0)
		pin.fd = fcntl(pin.fd, F_DUPFD_CLOEXEC, 0);
	pthread_mutex_unlock(&dso->dsos->lock);
	return pin;
}

int dso__open_pinned_debug(struct dso *dso)
{
	int fd;

	pthread_mutex_lock(&dso->dsos->lock);
	fd = dso->debug_fd < 0 ? -1 : fcntl(dso->debug_fd, F_DUPFD_CLOEXEC, 0);
	pthread_mutex_unlock(&dso->dsos->lock);
	return fd < 0 ? -ENOENT : fd;
}

void dso__unpin(struct dso *dso, int fds[2])
{
	fds[0] = dso->pin.fd;
	fds[1] = dso->debug_fd;
	if (dso->pin.fd < 0)
		return;
	dso->pin.fd = dso->debug_fd = -1;
	list_del(&dso->pin_node);
	dso->dsos->nr_pins--;
	atomic_store(&dso->pinned, false);
}

static bool pin__is_at_path(const struct pin *pin)
{
	struct stat st;

	return pin->at_path && !file__stat_cached(pin->fd, &st) && st.st_nlink;
}

/* The pin that is missed least, or NULL if none gives way to a file that is or is not @sampled. */
static struct dso *dsos__spare_pin(struct dsos *dsos, bool sampled)
{
	struct dso *dso;

	list_for_each_entry(dso, &dsos->pins, pin_node)
		if (!atomic_load(&dso->refs) ||
		    (!atomic_load(&dso->sampled) && pin__is_at_path(&dso->pin)))
			return dso;
	if (!sampled)
		return NULL;
	/* Newest first, since a process maps its own program before all else. */
	list_for_each_entry_reverse(dso, &dsos->pins, pin_node)
		if (!atomic_load(&dso->sampled))
			return dso;
	list_for_each_entry(dso, &dsos->pins, pin_node)
		if (pin__is_at_path(&dso->pin))
			return dso;
	return list_first_entry_or_null(&dsos->pins, struct dso, pin_node);
}

/* A copy of @fd, or -1 if all below @ceiling are taken. The kernel hands out the lowest that is free. */
static int dup_below(int fd, int ceiling)
{
	int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);

	if (copy < ceiling)
		return copy;
	close(copy);
	return -1;
}

/* A copy of @fd for a new pin, if need be in the place of another; or -1. */
static int dsos__dup_for_pin(struct dsos *dsos, int fd, bool sampled)
{
	int limit = fd__limit(), copy, spared[2] = { -1, -1 };
	struct dso *spare;
	bool has_room;

	pthread_mutex_lock(&dsos->lock);
	has_room = dsos->nr_pins < min(limit / PINS_SHARE, PINS_MAX);
	pthread_mutex_unlock(&dsos->lock);
	copy = has_room ? dup_below(fd, sampled ? limit - FD_SPARE : limit / 2) : -1;
	if (copy >= 0)
		return copy;

	pthread_mutex_lock(&dsos->lock);
	spare = dsos__spare_pin(dsos, sampled);
	if (spare)
		dso__unpin(spare, spared);
	pthread_mutex_unlock(&dsos->lock);
	errand__close(false, spared);
	return spare || sampled ? fcntl(fd, F_DUPFD_CLOEXEC, 0) : -1;
}

void dso__set_pin(struct dso *dso, struct pin *pin, int fd)
{
	struct dsos *dsos = dso->dsos;
	struct stat st, at_path;
	int old[2];

	pin->fd = -1;
	if (fd >= 0 && !fstat(fd, &st)) {
		pin->modified = st.st_mtim;
		pin->at_path = !stat(dso->path, &at_path) && at_path.st_ino == st.st_ino &&
			       at_path.st_dev == st.st_dev;
		pin->fd = dsos__dup_for_pin(dsos, fd, atomic_load(&dso->sampled));
	}
	pthread_mutex_lock(&dsos->lock);
	dso__unpin(dso, old);
	dso->pin = *pin;
	if (pin->fd >= 0) {
		list_add_tail(&dso->pin_node, &dsos->pins);
		dsos->nr_pins++;
		atomic_store(&dso->pinned, true);
	}
	pthread_mutex_unlock(&dsos->lock);
	errand__close(false, old);
}

void dso__set_pinned_debug(struct dso *dso, int fd)
{
	/* As for a sampled file, since its first sample brings no second try. */
	int copy = dup_below(fd, fd__limit() - FD_SPARE);

	pthread_mutex_lock(&dso->dsos->lock);
	if (dso->pin.fd >= 0 && dso->debug_fd < 0) {
		dso->debug_fd = copy;
		copy = -1;
	}
	pthread_mutex_unlock(&dso->dsos->lock);
	if (copy >= 0)
		close(copy);
}

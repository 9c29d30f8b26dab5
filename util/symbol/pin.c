// SPDX-License-Identifier: GPL-2.0
/*
 * Finding the very file that a process runs. Its path says little: the process
 * may have another root, and the file may have been deleted or replaced. So each
 * candidate must prove itself, by build id or by inode.
 */
#include <errno.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "util/base/clock.h"
#include "util/symbol/archive.h"
#include "util/symbol/file.h"
#include "util/symbol/internal.h"

/* A JIT makes thousands of maps, and may never write the file that names them. */
#define EARLY_RETRY_NS (20 * NSEC_PER_MSEC)
/* How far the clock of a recording may be from the wall clock, which NTP bends by up to 500 ppm. */
#define DRIFT_MAX_NS(uptime) (2 * NSEC_PER_SEC + (uptime) / 2000)

enum candidate {
	CANDIDATE_PINNED,
	CANDIDATE_MAPPING, /* needs CAP_SYS_ADMIN or CAP_CHECKPOINT_RESTORE */
	CANDIDATE_IN_ROOT,
	CANDIDATE_EXE,
	CANDIDATE_PATH,
};

/* Whether stat() shows another device than the kernel's records do. */
static bool hides_device(int fd)
{
	struct statfs fs;

	return !fstatfs(fd, &fs) &&
	       (fs.f_type == OVERLAYFS_SUPER_MAGIC || (u32)fs.f_type == BTRFS_SUPER_MAGIC);
}

static bool dso__is_inode(const struct dso *dso, int fd, const struct stat *st)
{
	const struct dso_key *key = &dso->key;
	long generation = 0;

	if (!key->ino || (!key->maj && !key->min))
		return true;
	/* overlayfs may put the layer into the upper bits. */
	if ((u32)st->st_ino != (u32)key->ino)
		return false;
	/* Device numbers need not outlast a boot. */
	if (st->st_dev != makedev(key->maj, key->min))
		return !dso->dsos->options.live || hides_device(fd);
	return !key->ino_generation || ioctl(fd, FS_IOC_GETVERSION, &generation) ||
	       (u32)generation == (u32)key->ino_generation;
}

/* Whether @fd, which a link of /proc led to, was opened by the process under the dso's path. */
static bool dso__is_linked(const struct dso *dso, int fd)
{
	char link[32], target[PATH_MAX];
	ssize_t len;

	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	len = readlink(link, target, sizeof(target));
	return len == (ssize_t)strlen(dso->path) && !memcmp(target, dso->path, len);
}

/* The inode stays when a file is overwritten in place. */
static bool pin__is_outdated(const struct pin *pin, const struct stat *st)
{
	return pin->modified.tv_sec && (pin->modified.tv_sec != st->st_mtim.tv_sec ||
					pin->modified.tv_nsec != st->st_mtim.tv_nsec);
}

struct path_check {
	struct pin pin;
	bool outdated;
};

static void dso__check_path(struct dso *dso, void *data)
{
	struct path_check *check = data;
	struct stat st;

	check->outdated = !stat(dso->path, &st) && (u32)st.st_ino == (u32)dso->key.ino &&
			  pin__is_outdated(&check->pin, &st);
}

bool dso__is_overwritten(struct dso *dso)
{
	struct path_check check;
	struct stat st;

	if (dso->key.kind != DSO_FILE || dso->key.build_id.size)
		return false;
	if (atomic_load(&dso->overwritten))
		return true;
	pthread_mutex_lock(&dso->dsos->lock);
	check.pin = dso->pin;
	check.outdated = check.pin.fd >= 0 && !file__stat_cached(check.pin.fd, &st) &&
			 pin__is_outdated(&check.pin, &st);
	pthread_mutex_unlock(&dso->dsos->lock);
	if (check.pin.fd < 0 && check.pin.at_path)
		dso__run_errand(dso, ERRAND_PIN, dso__check_path, &check, sizeof(check));
	return check.outdated;
}

static bool is_since(struct timespec stamp, u64 since)
{
	u64 time = stamp.tv_sec * NSEC_PER_SEC + stamp.tv_nsec;

	/* A stamp in the future comes from another machine's clock. */
	return time > since && time <= clock__read(CLOCK_REALTIME);
}

u64 dsos__mapped_by(const struct dsos *dsos, u64 time)
{
	u64 mapped = time ? dsos__wall_time(dsos, time) : 0;

	if (dsos->options.live)
		return mapped;
	/* The bare epoch says that the time did not fit. */
	if (mapped <= dsos->epoch || (dsos->written && dsos->written < mapped + DRIFT_MAX_NS(time)))
		return dsos->written;
	return mapped + DRIFT_MAX_NS(time);
}

static bool dso__was_written_since_mapped(const struct dso *dso, const struct stat *st)
{
	return dso->mapped && is_since(st->st_mtim, dso->mapped) &&
	       is_since(st->st_ctim, dso->mapped);
}

static bool dso__is_file(struct dso *dso, const struct pin *pin, const struct elf_file *file,
			 enum candidate candidate)
{
	int fd = elf_file__disk_fd(file);
	struct stat st;

	if (dso->key.build_id.size)
		return build_id__equal(&dso->key.build_id, &file->build_id);
	if (pin->build_id.size && build_id__equal(&pin->build_id, &file->build_id))
		return true;
	if (fstat(fd, &st))
		return false;
	/* Once overlayfs has copied a file up, stat() and the records can differ on its inode too. */
	if (candidate != CANDIDATE_PINNED && !dso__is_inode(dso, fd, &st) &&
	    !((candidate == CANDIDATE_MAPPING || candidate == CANDIDATE_EXE) && hides_device(fd) &&
	      dso__is_linked(dso, fd)))
		return false;
	if (!pin->build_id.size &&
	    !(pin->modified.tv_sec ? pin__is_outdated(pin, &st) :
				     dso__was_written_since_mapped(dso, &st)))
		return true;
	atomic_store(&dso->overwritten, true);
	return false;
}

static int dso__open_candidate(const struct dso *dso, const struct pin *pin,
			       enum candidate candidate)
{
	char path[96];

	if (candidate == CANDIDATE_PINNED)
		return pin->fd < 0 ? -ENOENT : pin->fd;
	if (candidate == CANDIDATE_PATH)
		return file__open(dso->path);
	if (!pin->pid)
		return -ENOENT;
	if (candidate == CANDIDATE_IN_ROOT)
		return file__open_in_root(pin->pid, dso->path);
	if (candidate == CANDIDATE_MAPPING)
		snprintf(path, sizeof(path), "/proc/%d/map_files/%llx-%llx", pin->pid,
			 (unsigned long long)pin->start, (unsigned long long)pin->end);
	else if (dso->key.ino || dso->key.build_id.size)
		snprintf(path, sizeof(path), "/proc/%d/exe", pin->pid);
	else
		return -ENOENT;
	return file__open(path);
}

int dso__open_elf(const struct dso *dso, int fd, struct elf_file **file)
{
	return dso->key.archived ? archive__open_member(fd, dso->key.start, file) :
				   elf_file__open(fd, file);
}

/* Takes over pin->fd. The error is that of the path, which is what the user can see. */
static int dso__search(struct dso *dso, const struct pin *pin, struct elf_file **file)
{
	int ret = -ENOENT;

	for (enum candidate candidate = 0; candidate <= CANDIDATE_PATH; candidate++) {
		ret = dso__open_elf(dso, dso__open_candidate(dso, pin, candidate), file);
		if (ret)
			continue;
		if (dso__is_file(dso, pin, *file, candidate))
			return 0;
		elf_file__close(*file);
		*file = NULL;
		ret = -ESTALE;
	}
	return ret;
}

int dso__open_running(struct dso *dso, struct elf_file **file)
{
	struct pin pin = dso__copy_pin(dso);

	return dso__search(dso, &pin, file);
}

/* Names are loaded late, when a container may have gone and taken its debug files along. */
static void dso__pin_debug(struct dso *dso, const struct elf_file *object, s32 pid)
{
	struct elf_file *debug;

	if (elf_file__has(object, ".symtab"))
		return;
	debug = dso__find_debug(dso, object, pid);
	if (!debug)
		return;
	dso__set_pinned_debug(dso, debug->fd);
	elf_file__close(debug);
}

/* Of @data, a pin, only the process and the addresses count. */
static void dso__pin_now(struct dso *dso, void *data)
{
	const struct pin *seen = data;
	struct elf_file *file;
	struct pin pin;

	if (dso->key.kind == DSO_JIT) {
		int fd = dso__open_jit_map(dso);

		if (fd >= 0)
			close(fd);
	} else {
		pin = dso__copy_pin(dso);
		pin.pid = seen->pid;
		pin.start = seen->start;
		pin.end = seen->end;
		if (!dso__search(dso, &pin, &file))
			pin.build_id = file->build_id;
		dso__set_pin(dso, &pin, file ? elf_file__disk_fd(file) : -1);
		if (pin.fd >= 0 && !pin.at_path)
			dso__pin_debug(dso, file, pin.pid);
		elf_file__close(file);
	}
}

static void dso__try_pin(struct dso *dso, s32 pid, u64 start, u64 end)
{
	struct pin seen = { .pid = pid, .start = start, .end = end };

	if (dso->key.kind == DSO_FILE || dso->key.kind == DSO_JIT)
		dso__run_errand(dso, ERRAND_PIN, dso__pin_now, &seen, sizeof(seen));
}

static bool dso__lacks_pin(const struct dso *dso)
{
	return dso->dsos->options.live && !atomic_load(&dso->pinned);
}

void dso__pin(struct dso *dso, s32 pid, u64 start, u64 end)
{
	atomic_store(&dso->sampled, true);
	if (dso__lacks_pin(dso))
		dso__try_pin(dso, pid, start, end);
}

bool dso__pin_early(struct dso *dso, s32 pid, u64 start, u64 end)
{
	if (!dso__lacks_pin(dso) || (dso->early_pid == pid && clock__now() < dso->early_retry))
		return true;
	dso__try_pin(dso, pid, start, end);
	dso->early_pid = pid;
	dso->early_retry = clock__now() + EARLY_RETRY_NS;
	return !atomic_load(&dso->overwritten);
}

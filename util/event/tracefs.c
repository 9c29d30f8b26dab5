// SPDX-License-Identifier: GPL-2.0
#include "util/event/tracefs.h"

#include <linux/magic.h>
#include <linux/string.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <tracefs.h>
#include <unistd.h>

#define USUAL_PLACE "/sys/kernel/tracing"
#define INITIAL_PID_NAMESPACE_INODE 0xEFFFFFFCU

static bool is_in(const char *path, long magic)
{
	struct statfs fs;

	return !statfs(path, &fs) && fs.f_type == magic;
}

bool tracefs__holds(const char *path)
{
	return is_in(path, TRACEFS_MAGIC);
}

const char *tracefs__public_path(const char *path)
{
	return strstarts(path, "/proc/self/") ? USUAL_PLACE : path;
}

bool tracefs__shares_pids(void)
{
	struct stat st;

	return stat("/proc/self/ns/pid", &st) || st.st_ino == INITIAL_PID_NAMESPACE_INODE;
}

static int mount_detached(void)
{
	int context = fsopen("tracefs", FSOPEN_CLOEXEC), fd = -1;

	if (context < 0)
		return -1;
	if (!fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		fd = fsmount(context, FSMOUNT_CLOEXEC, 0);
	close(context);
	return fd;
}

/*
 * libtracefs finds a mount. It is not asked to make one, nor is libapi's tracing_path_mount():
 * theirs are seen by every process, and stay when xtop has gone.
 */
int tracefs__open(struct tracefs *tracefs, struct error *err)
{
	const char *path = USUAL_PLACE;

	tracefs->mount_fd = -1;
	if (tracefs__holds(path) ||
	    (tracefs_tracing_dir_is_mounted(false, &path) > 0 && tracefs__holds(path))) {
		snprintf(tracefs->path, sizeof(tracefs->path), "%s", path);
		return 0;
	}
	/* If the usual place is missing or covered up, tracefs is not meant to be had. */
	if (is_in(USUAL_PLACE, SYSFS_MAGIC)) {
		tracefs->mount_fd = mount_detached();
		if (tracefs->mount_fd < 0 && (errno == EMFILE || errno == ENFILE))
			return error__errno(err, "cannot open tracefs");
	}
	if (tracefs->mount_fd >= 0) {
		snprintf(tracefs->path, sizeof(tracefs->path), "/proc/self/fd/%d",
			 tracefs->mount_fd);
		return 0;
	}
	error__set(err, -ENODEV, "cannot trace: tracefs is not mounted");
	return tracefs__explain_absence(err);
}

/* A fresh mount is closed to other users, so it alone would not help them. */
int tracefs__explain_absence(struct error *err)
{
	if (geteuid())
		return error__fix(err, "Run as root.");
	return error__fix(err, "Run 'mount -t tracefs nodev " USUAL_PLACE
			       "', or in a container have the host bind it there.");
}

void tracefs__close(struct tracefs *tracefs)
{
	if (tracefs->mount_fd >= 0)
		close(tracefs->mount_fd);
	tracefs->mount_fd = -1;
}

int tracefs__explain(struct error *err)
{
	if (err->code == -EROFS)
		return error__fix(err, "Make tracefs writable: mount -o remount,rw " USUAL_PLACE);
	if (err->code == -EACCES || err->code == -EPERM)
		return error__fix(err,
				  "Run as root, or as a user with write permission in tracefs. "
				  "A kernel in lockdown refuses everyone.");
	return error__code(err);
}

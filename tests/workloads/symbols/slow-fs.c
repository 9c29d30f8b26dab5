// SPDX-License-Identifier: GPL-2.0
/*
 * A read-only FUSE file system with the files of one folder, some of which hang.
 *
 * usage: slow-fs FOLDER MOUNT_POINT PROGRAM
 *
 * While FOLDER has NAME.stat, NAME.open or NAME.read, that call on NAME does not return
 * to a process that runs PROGRAM, unless it is interrupted.
 */
#define FUSE_USE_VERSION 31
#include <errno.h>
#include <fcntl.h>
#include <fuse3/fuse.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

static int folder;
static struct stat program;

static bool is_called_by_program(void)
{
	struct stat st;
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/exe", fuse_get_context()->pid);
	return !stat(path, &st) && st.st_ino == program.st_ino && st.st_dev == program.st_dev;
}

static int hang(const char *path, const char *call)
{
	char marker[PATH_MAX];

	snprintf(marker, sizeof(marker), "%s.%s", path + 1, call);
	if (!is_called_by_program())
		return 0;
	while (!faccessat(folder, marker, F_OK, 0)) {
		if (fuse_interrupted())
			return -EINTR;
		usleep(20000);
	}
	return 0;
}

static int slow_getattr(const char *path, struct stat *st, struct fuse_file_info *info)
{
	return hang(path, "stat") ?: fstatat(folder, path + 1, st, AT_EMPTY_PATH) ? -errno : 0;
}

static int slow_open(const char *path, struct fuse_file_info *info)
{
	info->keep_cache = true;
	return hang(path, "open");
}

static int slow_read(const char *path, char *buf, size_t size, off_t offset,
		     struct fuse_file_info *info)
{
	int fd, ret = hang(path, "read");

	if (ret)
		return ret;
	fd = openat(folder, path + 1, O_RDONLY);
	if (fd < 0)
		return -errno;
	ret = pread(fd, buf, size, offset);
	close(fd);
	return ret < 0 ? -EIO : ret;
}

/* Every stat() then comes to the server. */
static void *slow_init(struct fuse_conn_info *connection, struct fuse_config *config)
{
	config->attr_timeout = 0;
	return NULL;
}

int main(int argc, char **argv)
{
	static const struct fuse_operations operations = {
		.init = slow_init,
		.getattr = slow_getattr,
		.open = slow_open,
		.read = slow_read,
	};

	folder = argc == 4 ? open(argv[1], O_PATH | O_DIRECTORY) : -1;
	if (folder < 0 || stat(argv[3], &program)) {
		fputs("usage: slow-fs FOLDER MOUNT_POINT PROGRAM\n", stderr);
		return 2;
	}
	return fuse_main(4, ((char *[]){ argv[0], "-f", "-oro", argv[2], NULL }), &operations,
			 NULL);
}

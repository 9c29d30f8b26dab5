// SPDX-License-Identifier: GPL-2.0
#include "util/plugin/library.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/base/trust.h"

/* Whoever can change the running program gains nothing by a plugin. */
static struct authors program_authors(void)
{
	struct stat st;

	if (stat("/proc/self/exe", &st))
		return NO_AUTHORS;
	return (struct authors){ st.st_uid, st.st_mode & S_IWGRP ? st.st_gid : TRUST_NOBODY };
}

static int cannot_find(const char *path, struct error *err)
{
	if (error__errno(err, "cannot load the plugin %s", path) == -EMFILE)
		return -EMFILE;
	return error__fix(err, "Give the path of a shared object that you may read.");
}

/* Returns a descriptor of @name in @dir, which is @what to the plugin @path. */
static int open_trusted(int dir, const char *name, const char *what, const char *path,
			struct error *err)
{
	int fd = openat(dir, name,
			O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY |
				(dir == AT_FDCWD ? O_DIRECTORY : O_NOFOLLOW));
	enum distrust distrust;

	if (fd < 0)
		return cannot_find(path, err);
	distrust = trust__content(fd, program_authors());
	if (!distrust)
		return fd;
	close(fd);
	error__set(err, -EPERM, "the plugin %s is refused: %s %s", path, what,
		   distrust__text(distrust));
	return error__fix(
		err,
		"If you trust it, copy it to a folder of your own, and run chmod go-w on both.");
}

static int open_folder_of(const char *path, struct error *err)
{
	char folder[PATH_MAX];

	snprintf(folder, sizeof(folder), "%.*s.", (int)(basename(path) - path), path);
	return open_trusted(AT_FDCWD, folder, "its folder", path, err);
}

/* Through the folder's descriptor, in which no stranger can swap the file. $ORIGIN works too. */
static void *load_from(int folder, const char *path, struct error *err)
{
	int fd = open_trusted(folder, basename(path), "it", path, err);
	char checked[PATH_MAX];
	void *handle;

	if (fd < 0)
		return NULL;
	close(fd);
	snprintf(checked, sizeof(checked), "/proc/self/fd/%d/%s", folder, basename(path));
	handle = dlopen(checked, RTLD_NOW | RTLD_LOCAL);
	if (!handle) {
		const char *cause = dlerror();

		if (!strncmp(cause, checked, strlen(checked)))
			cause += strlen(checked) + strspn(cause + strlen(checked), ": ");
		error__set(err, -ENOEXEC, "cannot load the plugin: %s: %s", path, cause);
		error__fix(err, "Build it with -shared -fPIC; see perf-xtop-plugins(1).");
	}
	return handle;
}

void *plugin_library__open(const char *path, char absolute[PATH_MAX], struct error *err)
{
	/* If @path is a link, the folder that holds the link counts too. */
	int folder = realpath(path, absolute) ? open_folder_of(path, err) : cannot_find(path, err);
	void *handle;

	if (folder < 0)
		return NULL;
	close(folder);
	folder = open_folder_of(absolute, err);
	if (folder < 0)
		return NULL;
	handle = load_from(folder, absolute, err);
	/* Else it stays open for good: the dynamic linker may know that name even after dlclose(). */
	if (!handle)
		close(folder);
	return handle;
}

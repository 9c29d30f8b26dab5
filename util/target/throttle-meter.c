// SPDX-License-Identifier: GPL-2.0
#include "util/target/throttle-meter.h"

#include <errno.h>
#include <linux/time64.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Puts what follows @key, on the line of @dir/@file that begins with it, in @value. */
static bool read_value(const char *dir, const char *file, const char *key, char value[PATH_MAX])
{
	bool found = false;
	FILE *in;

	if (snprintf(value, PATH_MAX, "%s/%s", dir, file) >= PATH_MAX)
		return false;
	in = fopen(value, "re");
	if (!in)
		return false;
	while (!found && fgets(value, PATH_MAX, in))
		found = !strncmp(value, key, strlen(key));
	fclose(in);
	if (!found)
		return false;
	value[strcspn(value, "\n")] = '\0';
	memmove(value, value + strlen(key), strlen(value + strlen(key)) + 1);
	return true;
}

static bool throttling__read(struct throttling *group)
{
	char value[PATH_MAX];

	if (!read_value(group->dir, "cpu.stat", "nr_throttled ", value))
		return false;
	group->count = strtoull(value, NULL, 10);
	if (!read_value(group->dir, "cpu.stat", "throttled_usec ", value))
		return false;
	group->ns = strtoull(value, NULL, 10) * NSEC_PER_USEC;
	return true;
}

static bool throttle_meter__has(const struct throttle_meter *meter, const char *dir)
{
	array__for_each(group, &meter->groups)
		if (!strcmp(group->dir, dir))
			return true;
	return false;
}

/* Adds @dir, which it cuts, and those above it. In a container, the root has the limit. */
static int throttle_meter__add(struct throttle_meter *meter, char *dir, size_t root_len)
{
	for (char *end = strchr(dir, '\0'); end && end >= dir + root_len; end = strrchr(dir, '/')) {
		struct throttling group = { .dir = dir };

		*end = '\0';
		if (throttle_meter__has(meter, dir) || !throttling__read(&group))
			continue;
		group.dir = strdup(dir);
		if (!group.dir)
			return -ENOMEM;
		group.name = group.dir[root_len] ? group.dir + root_len : "/";
		if (array__push(&meter->groups, group)) {
			free(group.dir);
			return -ENOMEM;
		}
	}
	return 0;
}

int throttle_meter__start(struct throttle_meter *meter, const struct target *target)
{
	char root[PATH_MAX], name[PATH_MAX], dir[2 * PATH_MAX];

	if (!procfs__find_mount("cgroup2", NULL, root))
		return 0;
	if (target->kind == TARGET_CGROUP) {
		snprintf(name, sizeof(name), "/proc/self/fd/%d", target->cgroup_fd);
		if (!realpath(name, dir) || strncmp(dir, root, strlen(root)))
			return 0;
		return throttle_meter__add(meter, dir, strlen(root));
	}
	array__for_each(id, &target->ids) {
		snprintf(dir, sizeof(dir), "/proc/%d", *id);
		if (!read_value(dir, "cgroup", "0::", name))
			continue;
		snprintf(dir, sizeof(dir), "%s%s", root, strcmp(name, "/") ? name : "");
		if (throttle_meter__add(meter, dir, strlen(root)))
			return -ENOMEM;
	}
	return 0;
}

void throttle_meter__stop(struct throttle_meter *meter)
{
	array__for_each(group, &meter->groups) {
		const struct throttling then = *group;
		bool grew = throttling__read(group) && group->count > then.count &&
			    group->ns >= then.ns;

		group->count = grew ? group->count - then.count : 0;
		group->ns = grew ? group->ns - then.ns : 0;
	}
}

void throttle_meter__exit(struct throttle_meter *meter)
{
	array__for_each(group, &meter->groups)
		free(group->dir);
	array__exit(&meter->groups);
}

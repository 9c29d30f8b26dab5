// SPDX-License-Identifier: GPL-2.0
#include "util/target/cpus.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "util/base/sysfile.h"

/*
 * The kernel's sysfs-rules.rst says that sysfs is always at /sys. libapi's search for it has
 * nothing to add, and in Linux 6.1 keeps a cache that is not safe among threads.
 */
#define CPU_DIRECTORY "/sys/devices/system/cpu"
#define SYSFS_FILE_MAX 4096

static long take_cpu(const char **text)
{
	char *end;
	long cpu;

	if (**text < '0' || **text > '9')
		return -1;
	cpu = strtol(*text, &end, 10);
	*text = end;
	return cpu < CPUS_MAX ? cpu : -1;
}

/*
 * Not libperf's perf_cpu_map__new(), which in Linux 6.1 reads "010" as CPU 8 and "" as any CPU,
 * refuses "0-3,2", prints to standard error, and takes quadratic time over a range of any size.
 */
bool cpus__parse(struct cpus *cpus, const char *text)
{
	*cpus = (struct cpus){};
	do {
		long first = take_cpu(&text), last = first;

		if (*text == '-') {
			text++;
			last = take_cpu(&text);
		}
		if (first < 0 || last < first || (*text && *text != ','))
			return false;
		for (long cpu = first; cpu <= last; cpu++)
			cpus->words[cpu / 64] |= 1ULL << (cpu % 64);
		if (last >= cpus->end)
			cpus->end = last + 1;
	} while (*text++);
	return true;
}

int cpus__parse_option(struct cpus *cpus, const char *text, struct error *err)
{
	if (cpus__parse(cpus, text))
		return 0;
	error__set(err, -EINVAL, "'%s' is not a list of CPUs", text);
	return error__fix(err, "Write it as in: -C 0,2-5");
}

int cpus__read_file(struct cpus *cpus, const char *dir, const char *name)
{
	char text[SYSFS_FILE_MAX];
	ssize_t len = sysfile__read(text, sizeof(text), "%s/%s", dir, name);

	if (len < 0)
		return len;
	return cpus__parse(cpus, text) ? 0 : -EINVAL;
}

int cpus__read(struct cpus *cpus, const char *state)
{
	return cpus__read_file(cpus, CPU_DIRECTORY, state);
}

bool cpu__is_offline(int cpu)
{
	struct cpus online;

	return !cpus__read(&online, "online") && !cpus__has(&online, cpu);
}

/*
 * The kernel makes a CPU's topology directory anew each time that it comes online,
 * so its inode shows even a short absence, and a suspend, without waking that CPU.
 */
u64 cpu__incarnation(int cpu)
{
	char path[64];
	struct stat st;

	snprintf(path, sizeof(path), CPU_DIRECTORY "/cpu%d/topology", cpu);
	return stat(path, &st) ? 0 : st.st_ino;
}

// SPDX-License-Identifier: GPL-2.0
/*
 * A JIT that runs old_function for 1.4 s of CPU time, and then new_function at the same address
 * for 0.2 s. With an argument, its code is in a memfd that it maps twice, as .NET does.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define CODE_SIZE 256

static void spin(volatile long *counter)
{
	for (*counter = 0; *counter < 200000;)
		++*counter;
}

static void run(int map, char *code, const char *name, long milliseconds)
{
	long counter;

	dprintf(map, "%p %x %s\n", code, CODE_SIZE, name);
	for (clock_t end = clock() + milliseconds * (CLOCKS_PER_SEC / 1000); clock() < end;)
		((typeof(&spin))code)(&counter);
}

int main(int argc, char **argv)
{
	int fd = argc > 1 ? memfd_create(argv[1], 0) : -1, map;
	char path[64], *code, *view;

	if (fd < 0) {
		code = view = mmap(NULL, CODE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	} else {
		if (ftruncate(fd, 1 << 17))
			return 1;
		view = mmap(NULL, CODE_SIZE, PROT_WRITE, MAP_SHARED, fd, 1 << 16);
		code = mmap(NULL, CODE_SIZE, PROT_READ | PROT_EXEC, MAP_SHARED, fd, 1 << 16);
	}
	memcpy(view, (void *)spin, CODE_SIZE);
	__builtin___clear_cache(code, code + CODE_SIZE);
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = creat(path, 0644);
	run(map, code, "old_function", 1400);
	run(map, code, "new_function", 200);
	return unlink(path);
}

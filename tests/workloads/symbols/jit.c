// SPDX-License-Identifier: GPL-2.0
/*
 * The smallest JIT. It maps code before it has a /tmp/perf-PID.map, writes that, and maps
 * more. Then it creates ./ready, sleeps until ./go exists, and runs jitted() for 100 ms,
 * or for as many as its argument says.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define CODE_SIZE 256

typedef void spin_fn(volatile long *counter);

/* It refers to nothing outside itself, so it runs at any address. */
static void spin(volatile long *counter)
{
	for (*counter = 0; *counter < 200000;)
		++*counter;
}

static char *compile(void)
{
	char *code = mmap(NULL, CODE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	memcpy(code, (void *)spin, CODE_SIZE);
	__builtin___clear_cache(code, code + CODE_SIZE);
	return code;
}

int main(int argc, char **argv)
{
	char path[64], *code = compile();
	long counter, milliseconds = argc > 1 ? atol(argv[1]) : 100;

	usleep(500000);
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	dprintf(creat(path, 0644), "%p %x jitted\n", code, CODE_SIZE);
	compile();
	creat("ready", 0644);
	while (access("go", F_OK))
		usleep(50000);
	for (clock_t end = clock() + milliseconds * (CLOCKS_PER_SEC / 1000); clock() < end;)
		((spin_fn *)code)(&counter);
	return 0;
}

// SPDX-License-Identifier: GPL-2.0
/* Stacks that frame pointers alone, or a small copy alone, get wrong. Usage: whole CASE SECONDS */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noipa))

static volatile unsigned long sink;
static clock_t end;

void bare_loop(long count);
__asm__(".text\n.globl bare_loop\n.type bare_loop, @function\n"
	"bare_loop: push %rbx\n1: dec %rdi\njnz 1b\npop %rbx\nret\n"
	".size bare_loop, . - bare_loop\n");

KEPT static void leaf(void)
{
	for (int i = 0; i < 200000; i++)
		sink++;
}

KEPT static void middle(void)
{
	leaf();
	sink++;
}

KEPT static void roomy(void)
{
	volatile char room[40000];

	memset((char *)room, 1, sizeof(room));
	middle();
	sink += room[1];
}

KEPT static void checksum(void)
{
	bare_loop(1000000);
	sink++;
}

KEPT static void with_path(void)
{
	volatile char path[PATH_MAX];

	memset((char *)path, 1, sizeof(path));
	usleep(20000);
	sink += path[1];
	end -= CLOCKS_PER_SEC / 50;
}

KEPT static void blocked(void)
{
	volatile char room[200];

	room[1] = pause();
	sink += room[1];
}

/* The C library's sort keeps no frame pointers. */
KEPT static int compare(const void *a, const void *b)
{
	roomy();
	return (a > b) - (a < b);
}

KEPT static void sorting(void)
{
	int pair[2] = {};

	qsort(pair, 2, sizeof(*pair), compare);
	sink++;
}

KEPT static void run(void (*work)(void), const char *seconds)
{
	end = clock() + strtod(seconds, NULL) * CLOCKS_PER_SEC;
	while (clock() < end)
		work();
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*work)(void);
	} cases[] = { { "middle", middle },  { "roomy", roomy },     { "checksum", checksum },
		      { "path", with_path }, { "blocked", blocked }, { "sorting", sorting } };

	for (int arg = 1; arg + 1 < argc; arg += 2)
		for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++)
			if (!strcmp(argv[arg], cases[i].name))
				run(cases[i].work, argv[arg + 1]);
	return 0;
}

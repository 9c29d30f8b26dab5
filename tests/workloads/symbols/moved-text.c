// SPDX-License-Identifier: GPL-2.0
/*
 * Moves the page of moved() to anonymous memory, as programs do to get huge pages,
 * creates ./ready, and spins there for some seconds, or with an argument for a moment.
 */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

#define PAGE 4096

static volatile unsigned long sum;

__attribute__((noinline, aligned(PAGE), section(".text.moved"))) static void moved(long rounds)
{
	for (long i = 0; i < rounds; i++)
		sum += i;
}

__asm__(".pushsection .text.moved\n.balign 4096\n.skip 8192\n.popsection");

int main(int argc, char **argv __attribute__((unused)))
{
	static char copy[PAGE];

	memcpy(copy, moved, PAGE);
	if (mmap(moved, PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != moved)
		return 1;
	memcpy(moved, copy, PAGE);
	mprotect(moved, PAGE, PROT_READ | PROT_EXEC);
	creat("ready", 0644);
	moved(argc > 1 ? 100000000 : 20000000000);
	return 0;
}

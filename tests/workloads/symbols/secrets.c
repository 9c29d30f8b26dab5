// SPDX-License-Identifier: GPL-2.0
/* Leaves data where a profiler finds it: in what looks like frames, and in spare registers. */
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

struct frame {
	const struct frame *next;
	uintptr_t return_address;
};

/* Build it with frame pointers: it puts false frames between its own and its caller's. */
static __attribute__((noinline)) void work(const struct frame *frames, long spare)
{
	const struct frame *volatile *link = __builtin_frame_address(0);
	const struct frame *caller = *link;

	*link = frames;
	for (int round = 0; round < 20; round++) {
		for (volatile int i = 0; i < 2000000; i++)
			;
		syscall(SYS_gettid, spare, spare, spare, spare, spare, spare);
		usleep(1000);
	}
	*link = caller;
}

int main(void)
{
	struct frame frames[2] = { { .next = &frames[1] } };
	long spare;

	memcpy(&frames[0].return_address, "ON-STACK", sizeof(uintptr_t));
	frames[1].return_address = frames[0].return_address;
	memcpy(&spare, "IN-A-REG", sizeof(spare));
	work(frames, spare);
	return 0;
}

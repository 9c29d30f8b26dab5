// SPDX-License-Identifier: GPL-2.0
#include "util/perf/live/bpf-programs.h"

#include <endian.h>
#include <linux/bpf.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The headers of the kernel's tools hide the C library's numbers on x86, and lack this one. */
#if !defined(__NR_bpf) && defined(__x86_64__)
#define __NR_bpf 321
#elif !defined(__NR_bpf) && defined(__i386__)
#define __NR_bpf 357
#endif

/* The verifier's limit. */
#define FUNCTIONS_MAX 256

static int bpf(int command, union bpf_attr *attr)
{
	return syscall(__NR_bpf, command, attr, sizeof(*attr));
}

static int visit_program(int fd, bpf_function_fn *fn, void *ctx)
{
	u64 addrs[FUNCTIONS_MAX] = {}, tags[FUNCTIONS_MAX] = {};
	u32 lens[FUNCTIONS_MAX] = {};
	struct bpf_prog_info info;
	union bpf_attr attr;
	int ret = 0;

	/* The kernel insists that what it does not know of these is zero, padding included. */
	memset(&info, 0, sizeof(info));
	memset(&attr, 0, sizeof(attr));
	info.nr_jited_ksyms = info.nr_jited_func_lens = info.nr_prog_tags = FUNCTIONS_MAX;
	info.jited_ksyms = (uintptr_t)addrs;
	info.jited_func_lens = (uintptr_t)lens;
	info.prog_tags = (uintptr_t)tags;
	attr.info.bpf_fd = fd;
	attr.info.info_len = sizeof(info);
	attr.info.info = (uintptr_t)&info;
	if (bpf(BPF_OBJ_GET_INFO_BY_FD, &attr))
		return 0;

	for (int i = 0; !ret && i < FUNCTIONS_MAX && addrs[i]; i++) {
		/* Only BTF names the functions after the first; without it the kernel says F too. */
		const char *function = i ? "F" : info.name;
		char name[64];

		snprintf(name, sizeof(name), "bpf_prog_%016llx%s%.*s",
			 (unsigned long long)be64toh(tags[i]), *function ? "_" : "",
			 (int)sizeof(info.name), function);
		ret = fn(addrs[i], lens[i], name, ctx);
	}
	return ret;
}

int bpf_programs__walk_functions(bpf_function_fn *fn, void *ctx)
{
	union bpf_attr next, by_id;
	int ret = 0;

	memset(&next, 0, sizeof(next));
	memset(&by_id, 0, sizeof(by_id));
	while (!ret && !bpf(BPF_PROG_GET_NEXT_ID, &next)) {
		int fd;

		next.start_id = by_id.prog_id = next.next_id;
		fd = bpf(BPF_PROG_GET_FD_BY_ID, &by_id);
		if (fd < 0)
			continue;
		ret = visit_program(fd, fn, ctx);
		close(fd);
	}
	return ret;
}

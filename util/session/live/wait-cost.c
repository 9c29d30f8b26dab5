// SPDX-License-Identifier: GPL-2.0
#include "util/session/live/wait-cost.h"

#include <linux/kernel.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "util/base/clock.h"
#include "util/perf/live/event-open.h"

/*
 * Nanoseconds of the target's CPU time, found by timing a pipe ping-pong, a loop of reads and a
 * loop of forks with each kind of event in turn, on a virtual x86-64 machine with Linux 7.3.
 */
#define COMM_RECORD_NS 520 /* the yardstick for other machines */
#define SWITCH_RECORD_NS 800
#define SAMPLE_NS 1100
#define KERNEL_STACK_NS 2200
#define USER_STACK_NS 900
#define COPIED_BYTE_NS 0.45
#define WAKEUP_NS 2600 /* with its stack, and ftrace's filter at the switch */
#define INHERITED_EVENT_NS 30000
/* Stopping one thread's events and starting another's. A sampling timer is most of that. */
#define HANDOVER_NS 1500
#define HANDOVER_WITH_SAMPLES_NS 10000
/* A thread that gets the CPU within this time of another's leaving it has it from that one. */
#define HANDOVER_GAP_NS 50000

/* No shorter sample is taken to have a copy of the stack. */
#define COPY_SIZE_MIN 512

#define SCALE_MIN 0.4
#define SCALE_MAX 50.0
#define BATCHES 8
#define RENAMES_PER_BATCH 16

/* The least of several batches, since nothing that disturbs one makes it faster. */
static double time_renames(const char *name)
{
	u64 least = UINT64_MAX;

	for (int batch = 0; batch < BATCHES; batch++) {
		u64 start = clock__now();

		for (int i = 0; i < RENAMES_PER_BATCH; i++)
			prctl(PR_SET_NAME, name);
		least = min(least, clock__now() - start);
	}
	return (double)least / RENAMES_PER_BATCH;
}

double cost_model__measure(void)
{
	struct perf_event_attr attr = event__dummy();
	size_t size = 2UL * getpagesize();
	char name[TASK_COMM_SIZE] = "";
	double scale = 1;
	void *ring;
	int fd;

	attr.comm = attr.sample_id_all = 1;
	attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
	fd = event__open(&attr, (struct event_site){ .tid = 0, .cgroup_fd = -1, .cpu = -1 });
	if (fd < 0)
		return scale;
	/* A ring that we cannot write to is overwritten, and never full. */
	ring = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
	if (ring != MAP_FAILED) {
		double without;

		prctl(PR_GET_NAME, name);
		without = time_renames(name);
		ioctl(fd, PERF_EVENT_IOC_ENABLE, 0);
		scale = (time_renames(name) - without) / COMM_RECORD_NS;
		munmap(ring, size);
	}
	close(fd);
	return clamp(scale, SCALE_MIN, SCALE_MAX);
}

/* A sample with a copy of the stack ends in how many bytes of that are filled. */
static u64 copied_bytes(const union perf_event *sample)
{
	u64 size = sample->header.size, filled = ((const u64 *)sample)[size / sizeof(u64) - 1];

	return size > COPY_SIZE_MIN && filled < size ? filled : 0;
}

static bool is_switch(const union perf_event *record)
{
	return record->header.type == PERF_RECORD_SWITCH ||
	       record->header.type == PERF_RECORD_SWITCH_CPU_WIDE;
}

struct tally_of_records {
	u64 switch_records, sleeps, handovers, lost;
	u64 samples[2], stacks[2], bytes[2]; /* of others, and of switches */
};

/* The trailer of a task's switch record starts with its ids and its time. */
static bool is_handover(const union perf_event *out, const union perf_event *in)
{
	const u64 *left = (const u64 *)out + 1, *came = (const u64 *)in + 1;

	return in && out->header.type == PERF_RECORD_SWITCH &&
	       in->header.type == PERF_RECORD_SWITCH &&
	       (out->header.misc & PERF_RECORD_MISC_SWITCH_OUT) && came[0] != left[0] &&
	       came[1] - left[1] < HANDOVER_GAP_NS;
}

static void tally_records(struct tally_of_records *tally, const struct record_queue *queue,
			  size_t offset)
{
	const union perf_event *record = record_queue__next(queue, &offset), *next;

	for (; record; record = next) {
		u16 misc = record->header.misc;

		next = record_queue__next(queue, &offset);
		if (record->header.type == PERF_RECORD_SAMPLE) {
			/* The sample of a switch comes just before its record. */
			bool of_switch = next && is_switch(next) &&
					 (next->header.misc & PERF_RECORD_MISC_SWITCH_OUT);
			u64 bytes = copied_bytes(record);

			tally->samples[of_switch]++;
			tally->stacks[of_switch] += !!bytes;
			tally->bytes[of_switch] += bytes;
		} else if (is_switch(record)) {
			tally->switch_records++;
			tally->handovers += is_handover(record, next);
			tally->sleeps += (misc & PERF_RECORD_MISC_SWITCH_OUT) &&
					 !(misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
		} else if (record->header.type == PERF_RECORD_LOST) {
			tally->lost += record->lost.lost;
		}
	}
}

void cost_model__count_waits(const struct cost_model *model, const struct record_queue *queue,
			     size_t offset, struct wait_costs *costs)
{
	struct tally_of_records tally = {};
	double ns[2], rest;

	tally_records(&tally, queue, offset);
	for (int i = 0; i < 2; i++)
		ns[i] = tally.samples[i] * (SAMPLE_NS + i * KERNEL_STACK_NS) +
			tally.stacks[i] * USER_STACK_NS + tally.bytes[i] * COPIED_BYTE_NS;
	rest = (tally.switch_records + tally.lost) * SWITCH_RECORD_NS +
	       (model->wakeups ? tally.sleeps * WAKEUP_NS : 0);
	costs->ns[model->syscalls ? COST_SYSCALLS : COST_REST] += model->scale * ns[0];
	costs->ns[COST_STACKS] += model->scale * ns[1];
	costs->ns[COST_REST] += model->scale * rest;
	costs->handover_ns += model->scale * tally.handovers *
			      (model->samples ? HANDOVER_WITH_SAMPLES_NS : HANDOVER_NS);
}

/* The kernel searches its list of tracepoints for each copy, even of an event that is off. */
void cost_model__count_births(const struct cost_model *model, const struct record_queue *queue,
			      size_t offset, struct wait_costs *costs)
{
	const union perf_event *record;

	while ((record = record_queue__next(queue, &offset)))
		if (record->header.type == PERF_RECORD_FORK)
			costs->birth_ns += model->scale * model->inherited * INHERITED_EVENT_NS;
}

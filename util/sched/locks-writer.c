// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "util/base/text.h"
#include "util/sched/locks.h"
#include "util/sched/stack-writer.h"

#define LOCKS_SHOWN 10
#define STACKS_SHOWN 3
#define FRAMES_SHOWN 4
/* The kernel keeps the minor number of a device in so many bits. */
#define MINOR_BITS 20

static const char *lock__kind(const struct lock *lock)
{
	return lock->id.detail == DETAIL_FILE_LOCK   ? "file" :
	       lock->id.detail == DETAIL_KERNEL_LOCK ? "kernel" :
						       "futex";
}

static const u32 *locks__stack(const struct locks *locks, u32 id, u32 *depth)
{
	*depth = intern__key_size(&locks->stacks, id) / sizeof(u32);
	return intern__key(&locks->stacks, id);
}

static void write_stacks(const struct locks *locks, const struct lock_stacks *stacks,
			 const char *key, struct json *json)
{
	json__begin_array(json, key);
	array__for_each(item, &stacks->all) {
		u32 depth;
		const u32 *stack = locks__stack(locks, item->stack, &depth);

		json__begin_object(json, NULL);
		stack__write_json(locks->frames, stack, depth, json);
		json__u64(json, "ns", item->ns);
		json__end_object(json);
	}
	json__end_array(json);
}

static void write_sums(const struct lock_sums *sums, struct json *json)
{
	json__u64(json, "waits", sums->waits);
	json__u64(json, "wait_ns", sums->ns);
	json__u64(json, "max_ns", sums->longest);
}

void locks__write_json(const struct locks *locks, FILE *out)
{
	struct json json = { .out = out };

	json__begin_object(&json, NULL);
	json__begin_array(&json, "locks");
	array__for_each(item, &locks->all) {
		const struct lock *lock = *item;

		json__begin_object(&json, NULL);
		lock__write_identity(lock->id.address, "name", lock->name, &json);
		json__string(&json, "kind", lock__kind(lock));
		json__string(&json, "detail", wait_detail__name(lock->id.detail));
		json__s64(&json, "pid", lock->id.pid);
		write_sums(&lock->sums, &json);
		write_stacks(locks, &lock->waiters, "waiters", &json);
		write_stacks(locks, &lock->releasers, "releasers", &json);
		json__end_object(&json);
	}
	json__end_array(&json);
	json__begin_object(&json, "left_out");
	write_sums(&locks->left_out, &json);
	json__end_object(&json);
	json__extent(&json, &locks->extent);
	json__health(&json, &locks->health);
	json__end_object(&json);
}

static void print_stacks(const struct locks *locks, const struct lock_stacks *stacks,
			 const char *verb, FILE *out)
{
	for (size_t i = 0; i < stacks->all.nr && i < STACKS_SHOWN; i++) {
		u32 depth;
		const u32 *stack = locks__stack(locks, stacks->all.items[i].stack, &depth);

		fprintf(out, "  %9s  %-8s in ", text__duration(stacks->all.items[i].ns).text, verb);
		stack__write_text(locks->frames, stack, depth, FRAMES_SHOWN, " < ", out);
	}
	if (stacks->all.nr > STACKS_SHOWN)
		fprintf(out, "  %9s  %-8s in %zu more\n", "", verb, stacks->all.nr - STACKS_SHOWN);
}

static void print_title(const struct lock *lock, FILE *out)
{
	const struct lock_id *id = &lock->id;
	bool of_file = id->detail == DETAIL_FILE_LOCK;

	if (lock->name) {
		text__print(out, lock->name, 0);
		fputs(", ", out);
	}
	fputs(of_file			       ? "file lock" :
	      id->detail == DETAIL_KERNEL_LOCK ? "kernel lock" :
						 wait_detail__name(id->detail),
	      out);
	if (!id->address)
		fputs(id->detail == DETAIL_GIL ? "" : " (one or more, not told apart)", out);
	else if (of_file)
		fprintf(out, " on inode %" PRIu64 " of device %u:%u", id->address,
			id->device >> MINOR_BITS, id->device & ((1U << MINOR_BITS) - 1));
	else
		fprintf(out, " at %#" PRIx64, id->address);
	if (id->pid > 0)
		fprintf(out, " in pid %d", id->pid);
	fprintf(out, ": %s in %" PRIu64 " wait%s, the longest %s\n",
		text__duration(lock->sums.ns).text, lock->sums.waits,
		lock->sums.waits == 1 ? "" : "s", text__duration(lock->sums.longest).text);
}

void locks__write_text(const struct locks *locks, FILE *out)
{
	extent__print(&locks->extent, out);
	fprintf(out, "%zu contended lock%s in %s.\n", locks->all.nr, locks->all.nr == 1 ? "" : "s",
		text__duration(extent__duration(&locks->extent)).text);
	for (size_t i = 0; i < locks->all.nr && i < LOCKS_SHOWN; i++) {
		const struct lock *lock = locks->all.items[i];

		putc('\n', out);
		print_title(lock, out);
		print_stacks(locks, &lock->waiters, "waited", out);
		print_stacks(locks, &lock->releasers, "released", out);
	}
	if (locks->all.nr > LOCKS_SHOWN)
		fprintf(out, "\nand %zu more, which --format json has\n",
			locks->all.nr - LOCKS_SHOWN);
	if (locks->left_out.waits)
		fprintf(out, "\nLeft out: %s in %" PRIu64 " waits for the lightest locks\n",
			text__duration(locks->left_out.ns).text, locks->left_out.waits);
}

// SPDX-License-Identifier: GPL-2.0
#include "util/sched/why/digest.h"

#include <errno.h>
#include <linux/kernel.h>
#include <string.h>

#define FINDINGS_PER_GROUP 4

static bool has_prefix(const char *text, const char *const *prefixes)
{
	for (; text && *prefixes; prefixes++)
		if (!strncmp(text, *prefixes, strlen(*prefixes)))
			return true;
	return false;
}

/* Every wait and most work ends in these, so they say little about a cause. */
static bool is_plumbing(const struct frame *frame)
{
	static const char *const objects[] = { "libc.",	    "libc-",	 "libpthread", "ld-",
					       "libstdc++", "libgcc_s",	 "libm.",      "[vdso]",
					       "python3",   "libpython", NULL };
	static const char *const functions[] = { "runtime.",	  "sync.",	"internal/",
						 "syscall.",	  "time.Sleep", "std::",
						 "core::",	  "__",		"[gil]",
						 "[unconfirmed]", NULL };

	return (frame->flags & (FRAME_KERNEL | FRAME_UNKNOWN | FRAME_MARKER)) ||
	       has_prefix(frame->dso, objects) || has_prefix(frame->function, functions);
}

u32 lanes__telling_frame(const struct lanes *lanes, u32 stack, u32 first)
{
	u32 depth, fallback = UINT32_MAX;
	const u32 *frames = lanes__stack(lanes, stack, &depth);

	for (u32 i = first; i < depth; i++) {
		const struct frame *frame = frames__at(lanes->frames, frames[i]);

		/* The entry point is in every stack, and says nothing. */
		if (!is_plumbing(frame) && strcmp(frame->function, "_start"))
			return i;
		if (!(frame->flags & (FRAME_KERNEL | FRAME_UNKNOWN | FRAME_MARKER)))
			fallback = min(fallback, i);
	}
	return fallback < depth ? fallback : first;
}

/* A cause, read from its root down to its telling frame. */
struct member {
	const struct cause *cause;
	const u32 *frames;
	u32 depth;
	u32 height;	      /* the frames that are read */
	const char *function; /* at the level that is being compared; or NULL */
};

/* On a busy machine many threads take a CPU first, and a finding for each would hide their sum. */
static struct cause_key member__group(const struct member *member)
{
	struct cause_key key = member->cause->key;

	key.stack = 0;
	if (key.relation == RELATION_PREEMPTED_BY)
		key.other = key.relation = RELATION_NONE;
	return key;
}

static int compare_groups(const void *left, const void *right)
{
	const struct cause_key a = member__group(left), b = member__group(right);

	return memcmp(&a, &b, sizeof(a));
}

static int compare_functions(const void *left, const void *right)
{
	const struct member *a = left, *b = right;

	if (a->function != b->function)
		return strcmp(a->function ?: "", b->function ?: "") ?:
			       compare_values(!a->function, !b->function);
	return compare_values(a->cause, b->cause);
}

static u64 members__ns(const struct member *members, size_t nr)
{
	u64 ns = 0;

	while (nr--)
		ns += members[nr].cause->ns;
	return ns;
}

/* Moves the members that have the heaviest function at @level to the front, and returns how many. */
static size_t members__lead(struct member *members, size_t nr, const struct frames *frames,
			    u32 level)
{
	size_t best = 0, best_nr = 0;
	u64 best_ns = 0;

	for (struct member *m = members; m < members + nr; m++)
		m->function =
			level < m->height ?
				frames__at(frames, m->frames[m->depth - 1 - level])->function :
				NULL;
	qsort(members, nr, sizeof(*members), compare_functions);
	for (size_t first = 0, end = 0; first < nr; first = end) {
		while (end < nr && members[end].function == members[first].function)
			end++;
		if (members__ns(members + first, end - first) > best_ns) {
			best_ns = members__ns(members + first, end - first);
			best = first;
			best_nr = end - first;
		}
	}
	for (size_t i = 0; i < best_nr; i++) {
		struct member moved = members[i];

		members[i] = members[best + i];
		members[best + i] = moved;
	}
	return best_nr;
}

/* Whether a third of the time at @level is spent in that function itself. */
static bool members__end_at(const struct member *members, size_t nr, u32 level)
{
	u64 own_ns = 0;

	for (size_t i = 0; i < nr; i++)
		own_ns += members[i].height <= level ? members[i].cause->ns : 0;
	return own_ns > members__ns(members, nr) / 3;
}

/*
 * Goes down the heaviest calls while they keep a third of the time. Where a thread lost its
 * CPU matters little, so that time is hardly split. Returns how many members it takes.
 */
static size_t members__find(struct member *members, size_t nr, const struct frames *frames,
			    struct finding *finding)
{
	const struct member *heaviest = members;
	u64 all = members__ns(members, nr);
	u64 least = members->cause->key.state == THREAD_RUNNABLE ? all - all / 5 : all / 3;
	u32 level = 0;

	for (;; level++) {
		size_t leading = members__lead(members, nr, frames, level);

		if (!members->function || (level && (members__ns(members, leading) < least ||
						     members__end_at(members, nr, level))))
			break;
		nr = leading;
	}
	/* The list is in order of weight. */
	for (size_t i = 0; i < nr; i++)
		heaviest = members[i].cause < heaviest->cause ? &members[i] : heaviest;
	*finding = (struct finding){ heaviest->cause->key, members__ns(members, nr),
				     heaviest->depth - min(level, heaviest->depth), false };
	for (size_t i = 0; i < nr; i++)
		finding->has_others |= members[i].cause->key.other != finding->key.other;
	return nr;
}

/* Findings that differ only below their telling frames, as in stripped code, would read the same. */
static bool findings__read_alike(const struct finding *a, const struct finding *b,
				 const struct lanes *lanes)
{
	u32 a_depth, a_at = lanes__telling_frame(lanes, a->key.stack, a->frame);
	u32 b_depth, b_at = lanes__telling_frame(lanes, b->key.stack, b->frame);
	const u32 *a_frames = lanes__stack(lanes, a->key.stack, &a_depth);
	const u32 *b_frames = lanes__stack(lanes, b->key.stack, &b_depth);

	while (a_at < a_depth && b_at < b_depth && a_frames[a_at] == b_frames[b_at]) {
		a_at++;
		b_at++;
	}
	return a_at == a_depth && b_at == b_depth;
}

/* Adds @finding to one from @first on that reads the same, or else as a new one. */
static int digest__add(struct digest *digest, size_t first, const struct finding *finding,
		       const struct lanes *lanes, u64 least_ns)
{
	for (size_t i = first; i < digest->findings.nr; i++) {
		struct finding *known = &digest->findings.items[i];

		if (findings__read_alike(known, finding, lanes)) {
			known->ns += finding->ns;
			known->has_others |= finding->has_others ||
					     finding->key.other != known->key.other;
			return 0;
		}
	}
	return finding->ns < least_ns ? 0 : array__push(&digest->findings, *finding);
}

static int digest__add_group(struct digest *digest, const struct lanes *lanes,
			     struct member *members, size_t nr, u64 least_ns)
{
	size_t first = digest->findings.nr;

	for (int i = 0; i < FINDINGS_PER_GROUP && nr && members__ns(members, nr) >= least_ns; i++) {
		struct finding finding;
		size_t taken = members__find(members, nr, lanes->frames, &finding);

		if (digest__add(digest, first, &finding, lanes, least_ns))
			return -ENOMEM;
		members += taken;
		nr -= taken;
	}
	return 0;
}

static int compare_findings(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;

	return compare_values(b->ns, a->ns) ?: memcmp(&a->key, &b->key, sizeof(a->key));
}

int digest__init(struct digest *digest, const struct why *why, const struct cause_list *list,
		 u64 least_ns)
{
	struct member *members = calloc(list->all.nr + 1, sizeof(*members));
	size_t nr = list->all.nr;
	int ret = 0;

	*digest = (struct digest){};
	if (!members)
		return -ENOMEM;
	for (size_t i = 0; i < nr; i++) {
		struct member *member = &members[i];

		member->cause = &list->all.items[i];
		member->frames = lanes__stack(&why->lanes, member->cause->key.stack,
					      &member->depth);
		member->height = member->depth -
				 lanes__telling_frame(&why->lanes, member->cause->key.stack, 0);
	}
	qsort(members, nr, sizeof(*members), compare_groups);
	for (size_t first = 0, end = 0; !ret && first < nr; first = end) {
		while (end < nr && !compare_groups(&members[first], &members[end]))
			end++;
		ret = digest__add_group(digest, &why->lanes, members + first, end - first,
					least_ns);
	}
	array__sort(&digest->findings, compare_findings);
	free(members);
	return ret;
}

void digest__exit(struct digest *digest)
{
	array__exit(&digest->findings);
}

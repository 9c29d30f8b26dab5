// SPDX-License-Identifier: GPL-2.0
/*
 * Writes a made-up profile to standard output.
 *
 * usage: gen-profile cpu|wait|span FORMAT [STACKS]
 *
 * It is a handful of awkward stacks, or that many random ones, 40 frames deep.
 */
#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>

#include "tests/lib/support.h"
#include "util/profile/writer/profile-writer.h"

#define RANDOM_DEPTH 40
#define RANDOM_FUNCTIONS 2000

enum {
	READ,
	MAIN,
	MAIN_LATER,
	HELPER,
	AWKWARD
};

static const struct frame frames[] = {
	[READ] = { .function = "read", .dso = "/lib/libc.so.6" },
	[MAIN] = { .function = "main", .dso = "/gone/app", .file = "app.c", .line = 10 },
	[MAIN_LATER] = { .function = "main", .dso = "/gone/app", .file = "app.c", .line = 20 },
	[HELPER] = { .function = "ns::helper<int>(char)",
		     .dso = "/gone/app",
		     .file = "helper.h",
		     .line = 3,
		     .flags = FRAME_INLINED },
	[AWKWARD] = { .function = "a;b\n\033[2J\xff" },
};

static void add(struct profile *profile, u32 origin, const u32 *ids, u32 depth, u64 count)
{
	struct profile_sample sample = { ids, depth, origin, count, count * 1000, 0 };

	if (profile__add(profile, &sample))
		abort();
}

static void add_awkward_stacks(struct profile *profile)
{
	for (size_t i = 0; i < ARRAY_SIZE(frames); i++)
		frames__add(profile__frames(profile), &frames[i]);
	add(profile, 0, (u32[]){ READ, HELPER, MAIN }, 3, 8);
	add(profile, 1, (u32[]){ READ, HELPER, MAIN }, 3, 4);
	add(profile, 0, (u32[]){ READ, HELPER, MAIN_LATER }, 3, 16);
	add(profile, 0, (u32[]){ AWKWARD, MAIN }, 2, 2);
	add(profile, 1, NULL, 0, 1);
	add(profile, 1, (u32[]){ MAIN }, 1, 0);
}

static void add_random_stacks(struct profile *profile, int nr)
{
	u32 ids[RANDOM_DEPTH];
	u64 seed = 1;
	char name[32];

	for (int i = 0; i < RANDOM_FUNCTIONS; i++) {
		snprintf(name, sizeof(name), "function_%d", i);
		frames__add(profile__frames(profile), &(struct frame){ .function = name });
	}
	while (nr--) {
		for (int i = 0; i < RANDOM_DEPTH; i++)
			ids[i] = random__below(&seed, RANDOM_FUNCTIONS);
		add(profile, random__below(&seed, 2), ids, RANDOM_DEPTH, 1);
	}
}

int main(int argc, char **argv)
{
	enum profile_kind kind = PROFILE_CPU;
	struct profile *profile;
	struct error err;
	int ret;

	if (argc < 3)
		return 1;
	if (strcmp(argv[1], "cpu") != 0)
		kind = strcmp(argv[1], "wait") ? PROFILE_SPAN : PROFILE_WAIT;
	profile = profile__new(kind, argv[1], NULL);
	profile__info(profile)->value_is_ns = true;
	profile__info(profile)->show_lines = kind == PROFILE_WAIT;
	profile__info(profile)->health.lost = 7;
	profile__add_origin(profile, &(struct origin){ .name = "worker", .pid = 41, .tid = 42 });
	profile__add_origin(profile, &ORIGIN_NAMED("other"));
	if (argc > 3)
		add_random_stacks(profile, atoi(argv[3]));
	else
		add_awkward_stacks(profile);
	ret = profile__write(profile, format__parse(argv[2], ~0U, &err), stdout, &err);
	profile__delete(profile);
	return ret || fflush(stdout);
}

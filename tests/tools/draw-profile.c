// SPDX-License-Identifier: GPL-2.0
/*
 * Writes to standard output a CPU profile that is drawn at random from one made-up program.
 *
 * usage: draw-profile FORMAT SEED SAMPLES DEPTH [GROWTH]
 *
 * SAMPLES is their expected number. The function "hot" has a tenth of them, and GROWTH percent
 * more than that. The others follow Zipf's law, and each function has a few callers.
 */
#include <math.h>
#include <stdlib.h>

#include "tests/lib/support.h"
#include "util/profile/writer/profile-writer.h"

#define FUNCTIONS 5000
#define CALLERS 3
#define PERIOD_NS 1000000
/* One in so many tries is a sample, which makes their number vary nearly as Poisson's does. */
#define TRIES 50

static double random__fraction(u64 *seed)
{
	return ldexp(random__next(seed) >> 11, -53);
}

static void draw(struct profile *profile, u64 *seed, double samples, u32 depth, bool is_hot)
{
	u32 ids[PROFILE_DEPTH_MAX];
	const struct profile_sample sample = { ids, depth, 0, 1, PERIOD_NS, 0 };

	for (u64 tries = samples * TRIES; tries--;) {
		if (random__below(seed, TRIES))
			continue;
		ids[0] = is_hot ? 0 : pow(FUNCTIONS, random__fraction(seed));
		for (u32 i = 1; i < depth; i++) {
			u64 call = (u64)ids[i - 1] * CALLERS + random__below(seed, CALLERS);

			ids[i] = 1 + random__below(&call, FUNCTIONS - 1);
		}
		if (profile__add(profile, &sample))
			abort();
	}
}

int main(int argc, char **argv)
{
	struct profile *profile;
	struct error err;
	char name[32];
	u64 seed;
	int ret;

	if (argc < 5 || atoi(argv[4]) > PROFILE_DEPTH_MAX)
		return 1;
	profile = profile__new(PROFILE_CPU, "cpu-clock", NULL);
	profile__info(profile)->value_is_ns = true;
	profile__add_origin(profile, &ORIGIN_NAMED(NULL));
	for (int i = 0; i < FUNCTIONS; i++) {
		snprintf(name, sizeof(name), i ? "function_%d" : "hot", i);
		frames__add(profile__frames(profile), &(struct frame){ .function = name });
	}
	seed = atoi(argv[2]);
	seed = random__next(&seed);
	draw(profile, &seed, atof(argv[3]) * 0.9, atoi(argv[4]), false);
	draw(profile, &seed, atof(argv[3]) * 0.1 * (1 + (argc > 5 ? atof(argv[5]) / 100 : 0)),
	     atoi(argv[4]), true);
	ret = profile__write(profile, format__parse(argv[1], ~0U, &err), stdout, &err);
	profile__delete(profile);
	return ret || fflush(stdout);
}

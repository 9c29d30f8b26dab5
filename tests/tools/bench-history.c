// SPDX-License-Identifier: GPL-2.0
/*
 * Fills a history that has the bounds of serve's with generated events. It prints the most
 * bytes that this took, and the milliseconds of CPU for the wall profile of the last 10 s
 * and of the whole run. With a LIFETIME, threads end after about so many spans.
 *
 * usage: bench-history SECONDS SPANS_A_SECOND THREADS LIFETIME
 */
#include <linux/kernel.h>
#include <stdio.h>
#include <time.h>

#include "tests/lib/history-gen.h"
#include "util/session/history/excerpt.h"

#define JOURNAL_SECONDS 5

static double wall_profile_ms(struct past *past, u64 last_ns)
{
	const struct history_query query = { .last_ns = last_ns,
					     .kinds = wait_kind__weights(WAIT_WALL) };
	const struct profile_request request = { .stack_memory = 2 * HISTORY_MEMORY };
	clock_t start = clock();
	struct profile *profile;
	struct excerpt excerpt;
	struct error err;

	if (excerpt__init(&excerpt, past, &query, &err))
		abort();
	profile = excerpt__profile(&excerpt, WAIT_WALL, &request);
	if (!profile || !profile__nr(profile))
		abort();
	profile__delete(profile);
	excerpt__exit(&excerpt);
	return 1000.0 * (clock() - start) / CLOCKS_PER_SEC;
}

int main(int argc, char **argv)
{
	struct history_gen gen = { .options = { .memory = HISTORY_MEMORY,
						.recent_memory = HISTORY_RECENT_MEMORY,
						.recent_ns = 60 * NSEC_PER_SEC,
						.steady = true },
				   .nr_stacks = 200 };
	double last = 0, whole = 0;
	size_t most = 0;
	long seconds;

	if (argc != 5)
		return 2;
	seconds = atol(argv[1]);
	gen.step_ns = NSEC_PER_SEC / atol(argv[2]);
	gen.nr_threads = atol(argv[3]);
	gen.lifetime = atol(argv[4]);
	history_gen__init(&gen);
	for (long left = seconds; left > 0; left -= JOURNAL_SECONDS) {
		struct past *past;

		history_gen__run(&gen, JOURNAL_SECONDS * NSEC_PER_SEC, false);
		past = history__past(gen.history);
		most = max(most, past->bytes);
		/* A history shrinks now and then, so take the worst of the last minute. */
		if (left <= 60) {
			last = max(last, wall_profile_ms(past, 10 * NSEC_PER_SEC));
			whole = max(whole, wall_profile_ms(past, 0));
		}
		past__put(past);
	}
	printf("%zu %.1f %.1f\n", most, last, whole);
	history_gen__exit(&gen);
	return 0;
}

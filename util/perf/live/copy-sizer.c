// SPDX-License-Identifier: GPL-2.0
#include "util/perf/live/copy-sizer.h"

#include <linux/kernel.h>
#include <string.h>

/* Enough for the leaves that set up no frame, such as the C library's. */
#define SMALLEST 512U
/* A ring holds at least this part of a second, for a reader that is kept waiting. */
#define RINGS_PER_SECOND 10
/* And at least so many samples of the largest size, and of the usual one. */
#define BURST 64
#define FLOOD 512
#define BURST_IN_SMALL_RING 8
#define FIRST_PATIENCE_NS (300 * NSEC_PER_MSEC)
#define PATIENCE_MAX_NS (60 * NSEC_PER_SEC)
/* With fewer samples a second than this, even the largest copy costs next to nothing. */
#define IDLE_RATE 200
/* One rare wait can outweigh all others. So the smallest copy is risked only where it saves much. */
#define BUSY_RATE 5000
/* A size will do if no more than one sample in so many needs more. */
#define TOLERANCE 500

void copy_sizer__init(struct copy_sizer *sizer, u32 usual, u32 largest, u64 ring_size, u64 rate)
{
	u64 fits = ring_size / (rate ? max_t(u64, rate / RINGS_PER_SECOND, BURST) : FLOOD);

	usual = clamp(ring_size / BURST_IN_SMALL_RING, (u64)SMALLEST, (u64)usual);
	largest = clamp(fits, (u64)usual, (u64)largest);
	*sizer = (struct copy_sizer){
		.sizes.bytes = { SMALLEST, usual, round_down(largest, (u32)sizeof(u64)) },
		.ring_size = ring_size,
		.floods = !rate,
		.size = NR_COPY_SIZES - 1,
		.patience = FIRST_PATIENCE_NS,
	};
}

static u64 copy_sizer__samples(const struct copy_sizer *sizer)
{
	u64 samples = 0;

	for (int i = 0; i < NR_COPY_SIZES; i++)
		samples += sizer->sizes.needed[i];
	return samples;
}

bool copy_sizer__has_begun(const struct copy_sizer *sizer)
{
	return sizer->since || copy_sizer__samples(sizer);
}

static int smallest_that_does(const struct copy_sizes *sizes, u64 samples)
{
	int size = NR_COPY_SIZES - 1;

	for (u64 cut = 0; size; size--) {
		cut += sizes->needed[size];
		if (cut * TOLERANCE > samples)
			break;
	}
	return size;
}

int copy_sizer__choose(struct copy_sizer *sizer, u64 time)
{
	const int largest = NR_COPY_SIZES - 1;
	u64 samples = copy_sizer__samples(sizer), rate;
	int size;

	if (!sizer->since)
		sizer->since = sizer->last_look = time;
	if (time <= max(sizer->overlap_until, sizer->last_look))
		return sizer->size;
	rate = (samples - sizer->last_samples) * NSEC_PER_SEC /
	       max_t(u64, time - sizer->last_look, NSEC_PER_MSEC * 10);
	sizer->last_look = time;
	sizer->last_samples = samples;

	size = smallest_that_does(&sizer->sizes, samples);
	if (size > sizer->size) {
		/* A cut stack does not tell how deep it is. */
		size = largest;
	} else if (time - sizer->since < sizer->patience) {
		size = sizer->size;
	} else {
		u64 average = samples * NSEC_PER_SEC / (time - sizer->since);

		if (average < IDLE_RATE)
			size = largest;
		else if (!size && sizer->floods && average < BUSY_RATE)
			size++;
	}
	if (size == largest && sizer->floods &&
	    rate * sizer->sizes.bytes[largest] > sizer->ring_size * RINGS_PER_SECOND)
		size--;
	if (size == sizer->size && time - sizer->since < sizer->patience)
		return size;

	if (size > sizer->size)
		sizer->patience = min_t(u64, 4 * sizer->patience, PATIENCE_MAX_NS);
	memset(sizer->sizes.needed, 0, sizeof(sizer->sizes.needed));
	sizer->last_samples = 0;
	sizer->since = time;
	return size;
}

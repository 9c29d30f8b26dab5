/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BASE_HEALTH_H
#define XTOP_BASE_HEALTH_H

#include <linux/types.h>
#include <stdbool.h>

/* How complete a result is. A plain value: each stage keeps its own, and they are added up. */
struct health {
	u64 lost;	 /* events that the kernel lost */
	u64 dropped;	 /* events that xtop threw away */
	u64 late;	 /* events delivered out of order */
	bool truncated;	 /* the input was damaged, and only its good part was read */
	bool open_ended; /* the threads were watched for an unknown time around their events */
};

static inline void health__add(struct health *sum, const struct health *part)
{
	sum->lost += part->lost;
	sum->dropped += part->dropped;
	sum->late += part->late;
	sum->truncated |= part->truncated;
	sum->open_ended |= part->open_ended;
}

/* What happened between the reading @before and the reading @now. */
static inline struct health health__since(const struct health *now, const struct health *before)
{
	return (struct health){
		.lost = now->lost - before->lost,
		.dropped = now->dropped - before->dropped,
		.late = now->late - before->late,
		.truncated = now->truncated,
		.open_ended = now->open_ended,
	};
}

#endif /* XTOP_BASE_HEALTH_H */

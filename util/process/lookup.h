/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PROCESS_LOOKUP_H
#define XTOP_PROCESS_LOOKUP_H

#include "util/process/host.h"

/* Which processes are wanted. names.h says what a process is called. The strings are borrowed. */
struct process_query {
	const char *const *names;
	size_t nr_names;
	bool substring;		    /* a part of a name is enough */
	const char *user;	    /* the effective user's name or number, or NULL for any */
	pid_t parent;		    /* or 0 for any */
	struct processes *everyone; /* if not NULL, gets the stat of every process, sorted */
};

/*
 * Fills the zeroed @found with every process that has one of the names, by
 * ascending pid; process__is_named() tells which. It leaves out the caller, the
 * caller's ancestors and zombies. Finding none is no failure. The caller frees
 * @found, even after a failure.
 */
int process_host__lookup(struct process_host *host, const struct process_query *query,
			 struct processes *found, struct error *err);

/* As process_host__lookup(), but fails with the list of pids if a name has more than one. */
int process_host__lookup_one(struct process_host *host, const struct process_query *query,
			     struct processes *found, struct error *err);

/* How many of @found have the query's @index'th name. */
size_t process_query__count(const struct process_query *query, size_t index,
			    const struct processes *found);

/* Records that nothing matched, for callers to whom that is a failure. Returns -ESRCH. */
int process_query__no_match(const struct process_query *query, struct error *err);

/* A list for a message, with commas. It ends in a count of the items that did not fit. */
struct brief_list {
	char text[480];
	size_t len;
	size_t left_out;
};

void brief_list__add(struct brief_list *list, const char *fmt, ...) __printf(2, 3);

#endif /* XTOP_PROCESS_LOOKUP_H */

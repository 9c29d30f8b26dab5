/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_FTRACE_LOAN_H
#define XTOP_FTRACE_LOAN_H

#include <stddef.h>

#include "util/base/error.h"
#include "util/base/notes.h"

/*
 * Settings of tracefs that belong to no instance, borrowed for one run. The borrower writes
 * to them as it likes. They get their values back when the loan ends, and from a keeper
 * (base/keeper.h) if the borrower is killed. One thread at a time.
 */
struct ftrace_loan;

/*
 * Borrows the @nr @files, which are named from the folder @top and given back in that order.
 * One that the kernel lacks is passed over, and a list ("set_*") must be empty. Runs that
 * name the same @lock, a folder in @top, exclude each other, unless neither borrows any file.
 * The names must outlive the result, which is NULL on failure.
 */
struct ftrace_loan *ftrace_loan__new(const char *top, const char *lock, const char *const *files,
				     size_t nr, struct error *err);

/* Gives all back, or says in @notes what it cannot. */
void ftrace_loan__delete(struct ftrace_loan *loan, struct notes *notes);

/* Fails if the list @file in @top has entries, which would act on this run or be lost to it. */
int ftrace_list__check_empty(const char *top, const char *file, struct error *err);

#endif /* XTOP_FTRACE_LOAN_H */

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_SYMBOL_SCRIPT_H
#define XTOP_SYMBOL_SCRIPT_H

#include "util/symbol/dso.h"

/*
 * The dso of interpreted code, which has no addresses. Each function is given a range of made-up
 * ones, in which the offset is the line, so that its frames can travel in call chains. No
 * process can map anything there. Any thread may call.
 */
#define SCRIPT_DSO_NAME "[python]"
#define SCRIPT_START (1ULL << 56)
#define SCRIPT_FUNCTION_SIZE (1ULL << 20)
#define SCRIPT_FUNCTIONS_MAX (1ULL << 18)
#define SCRIPT_SIZE (SCRIPT_FUNCTIONS_MAX * SCRIPT_FUNCTION_SIZE)

/* The first function stands for frames that could not be confirmed. */
#define SCRIPT_UNCONFIRMED SCRIPT_START

/* The address of a function, which stands for no line; 0 once there is no room. @file may be empty. */
u64 dso__add_script_function(struct dso *dso, const char *name, const char *file);

static inline bool script__has(u64 address)
{
	return address - SCRIPT_START < SCRIPT_SIZE;
}

static inline u64 script__function(u64 address)
{
	return address - address % SCRIPT_FUNCTION_SIZE;
}

static inline u64 script__line_address(u64 function, u32 line)
{
	return function + (line < SCRIPT_FUNCTION_SIZE ? line : 0);
}

#endif /* XTOP_SYMBOL_SCRIPT_H */

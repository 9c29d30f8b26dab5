// SPDX-License-Identifier: GPL-2.0
#include "util/profile/diff/stable-name.h"

#include <linux/kernel.h>
#include <linux/string.h>
#include <stdbool.h>
#include <string.h>

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdef"
#define RUST_HASH_DIGITS 16
#define LAMBDA "$$Lambda"

static void cut_out(char *start, const char *end)
{
	memmove(start, end, strlen(end) + 1);
}

/* The same code is "_[j]" where a JIT has compiled it, and "_[i]" where it has inlined it. */
static void cut_annotation(char *name)
{
	size_t len = strlen(name);

	if (len > 4 && strstarts(name + len - 4, "_[") && strchr("kjiw01", name[len - 2]) &&
	    name[len - 1] == ']')
		name[len - 4] = '\0';
}

/* What GCC and LLVM add: "parse.isra.0", "parse.llvm.8312" and "parse() [clone .cold]". */
static void cut_clone(char *name)
{
	static const char *const numbered[] = { ".isra.",	 ".constprop.", ".part.",
						".lto_priv.",	 ".llvm.",	".cold.",
						".specialized.", ".__uniq." };
	char *at = strstr(name, " [clone .");

	if (at && at > name)
		*at = '\0';
	for (at = strchr(name, '.'); at; at = strchr(at + 1, '.')) {
		for (size_t i = 0; at > name && i < ARRAY_SIZE(numbered); i++) {
			if (strstarts(at, numbered[i]) &&
			    strspn(at + strlen(numbered[i]), DIGITS)) {
				*at = '\0';
				return;
			}
		}
	}
	/* After a package or a class, as in "net/http.cold", it is the function's own name. */
	at = name + strcspn(name, "./");
	if (at > name && !strcmp(at, ".cold"))
		*at = '\0';
}

static void cut_rust_hash(char *name)
{
	char *hash = strrchr(name, ':');

	if (hash && hash > name + 1 && strstarts(hash - 1, "::h") &&
	    strspn(hash + 2, HEX_DIGITS) == RUST_HASH_DIGITS && !hash[2 + RUST_HASH_DIGITS])
		hash[-1] = '\0';
}

/* py-spy writes "parse (app.py:12)", and "thread (4711)" for a thread. */
static void cut_numbers_of_py_spy(char *name)
{
	char *colon = strrchr(name, ':');
	size_t digits = colon ? strspn(colon + 1, DIGITS) : 0;

	if (digits && !strcmp(colon + 1 + digits, ")") && strstr(name, " ("))
		cut_out(colon, colon + 1 + digits);
	if (strstarts(name, "thread (")) {
		char *id = name + strlen("thread ("), *end = id + strspn(id, HEX_DIGITS "ABCDEFx");

		if (*end == ')' && strspn(id, DIGITS))
			cut_out(name + strlen("thread"), end + 1);
	}
}

/* The JVM names the class of a lambda as in "App$$Lambda$14/0x0000000800c03000.run". */
static void cut_lambda_address(char *name)
{
	char *start = strstr(name, LAMBDA), *end;

	if (!start)
		return;
	start += strlen(LAMBDA);
	end = start + strspn(start, "$" DIGITS);
	if (*end && strchr("/.+", *end) && strspn(end + 1, DIGITS))
		end += 1 + strspn(end + 1, HEX_DIGITS "x");
	cut_out(start, end);
}

void stable_name__make(char *name)
{
	cut_annotation(name);
	cut_clone(name);
	cut_rust_hash(name);
	cut_numbers_of_py_spy(name);
	cut_lambda_address(name);
	/* Folded output has a colon for each semicolon. */
	for (char *at = name; (at = strchr(at, ';'));)
		*at = ':';
}

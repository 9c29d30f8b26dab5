/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_BASE_TEXT_H
#define XTOP_BASE_TEXT_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/*
 * Untrusted names as text. "Safe" text is valid UTF-8 without control or
 * direction-changing characters: each byte of any such becomes \xNN.
 */

/*
 * Decodes the UTF-8 character that starts @text, of @len > 0 bytes, into @ch.
 * Returns its length, or 0 if it is not valid.
 */
int text__decode(const char *text, size_t len, u32 *ch);

/*
 * Copies @text safely into @buf, up to @columns terminal columns and @size
 * bytes with the NUL. Returns the columns used.
 */
int text__fit(char *buf, size_t size, const char *text, int columns);

/* The columns that @text takes once it is safe. */
int text__width(const char *text);

/* Writes @len bytes safely and returns the columns used. */
int text__write(FILE *out, const char *text, size_t len);

/* Writes @text safely, then spaces up to @columns. It is never cut. */
void text__print(FILE *out, const char *text, int columns);

/* Readable quantities, such as "1.25 ms" and "3.4 MiB". */
struct quantity {
	char text[24];
};

struct quantity text__duration(u64 ns);
struct quantity text__bytes(u64 bytes);

/* @value divided by ten to the power of @decimals, exactly and without zeros at its end. */
struct quantity text__decimal(u64 value, unsigned int decimals);

/* A point in time as perf script --ns prints it, such as "586.029664012". */
struct quantity text__seconds(u64 ns);

/*
 * Parses a span such as "5ms" or "1.5" into @ns. The units are ns, us, ms, s, m
 * and h, and a bare number counts seconds. Returns false for anything else.
 */
bool text__parse_duration(const char *text, u64 *ns);

#endif /* XTOP_BASE_TEXT_H */

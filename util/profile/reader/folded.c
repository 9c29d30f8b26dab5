// SPDX-License-Identifier: GPL-2.0
/*
 * Reads "root;...;leaf WEIGHT" lines. Any line may have a fraction, which decides how all
 * weights are scaled to whole numbers, so the stacks are kept until the last is known.
 */
#include <inttypes.h>
#include <linux/kernel.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "util/base/decoder.h"
#include "util/base/intern.h"
#include "util/base/text.h"
#include "util/profile/reader/stack-reader.h"

#define LINE_SIZE_MAX ((size_t)16 << 20)
#define WEIGHT_SIZE_MAX 64
/* Brackets that are nested deeper are not matched. */
#define NESTING_MAX 64
#define QUOTED_MAX 60

struct folded_stack {
	long double weight;
	u32 depth;
};

struct folded {
	struct stack_reader *reader;
	struct input *in;
	struct error *err;
	u64 line_nr;
	bool after_cr;
	struct intern names; /* -> the id of the frame */
	ARRAY(u32) ends;     /* where each name of the current line ends */
	ARRAY(struct folded_stack) stacks;
	ARRAY(u32) frames; /* of one stack after the other, each leaf first */
	long double total;
	int decimals;
	size_t nr_with_two_weights;
};

/* Text that has no NUL at its end. */
struct span {
	const char *start, *end;
};

static bool is_blank(char ch)
{
	return ch == ' ' || ch == '\t';
}

static struct span span__trim(struct span span)
{
	while (span.start < span.end && is_blank(*span.start))
		span.start++;
	while (span.start < span.end && is_blank(span.end[-1]))
		span.end--;
	return span;
}

static struct span span__last_word(struct span span)
{
	struct span word = span__trim(span);
	const char *first = word.start;

	for (word.start = word.end; word.start > first && !is_blank(word.start[-1]);)
		word.start--;
	return word;
}

/* Takes a decimal number that is not negative, and tells how many @decimals it needs. */
static bool parse_weight(struct span word, long double *weight, int *decimals)
{
	size_t len = word.end - word.start, significant;
	char text[WEIGHT_SIZE_MAX + 1], *end, *point, *exponent;

	if (!len || len > WEIGHT_SIZE_MAX)
		return false;
	*(char *)mempcpy(text, word.start, len) = '\0';
	*decimals = 0;
	if (len < 20 && strspn(text, "0123456789") == len) {
		*weight = strtoull(text, NULL, 10);
		return true;
	}
	if (text[0] == '-' || strspn(text, "0123456789.eE+-") != len)
		return false;
	*weight = strtold(text, &end);
	if (*end)
		return false;
	point = strchr(text, '.');
	significant = point ? strspn(point + 1, "0123456789") : 0;
	while (significant && point[significant] == '0')
		significant--;
	exponent = strpbrk(text, "eE");
	if (*weight != floorl(*weight))
		*decimals = fmin(significant - (exponent ? strtod(exponent + 1, NULL) : 0),
				 STACK_DECIMALS_MAX);
	return true;
}

/* Java ends a class with a semicolon: "Ljava/lang/String;::hashCode" and "name()Ljava/lang/String;". */
static bool ends_java_class(const char *name, const char *semicolon, const char *end)
{
	const char *next = semicolon + 1, *close;

	if (*name == 'L' && next < end && (*next == ':' || *next == '.'))
		return true;
	if (next < end && *next != ';')
		return false;
	close = memrchr(name, ')', semicolon - name);
	return close && semicolon[-1] != ';' && (close[1] == 'L' || close[1] == '[');
}

/* A semicolon divides two names, unless brackets enclose it, as in "[with T = int; U = char]". */
static int folded__split(struct folded *folded, struct span stack)
{
	static const char closers[256] = { ['('] = ')', ['['] = ']', ['{'] = '}' };
	struct {
		char closer;
		u32 nr_ends;
	} open[NESTING_MAX];
	const char *name = stack.start;
	size_t nr_open = 0;

	folded->ends.nr = 0;
	for (const char *pos = stack.start; pos < stack.end; pos++) {
		if (*pos == ';') {
			if (ends_java_class(name, pos, stack.end))
				continue;
			name = pos + 1;
			if (array__push(&folded->ends, pos - stack.start))
				return -ENOMEM;
		} else if (closers[(u8)*pos] && nr_open < NESTING_MAX) {
			open[nr_open].closer = closers[(u8)*pos];
			open[nr_open++].nr_ends = folded->ends.nr;
		} else if (nr_open && *pos == open[nr_open - 1].closer) {
			folded->ends.nr = open[--nr_open].nr_ends;
		}
	}
	return array__push(&folded->ends, stack.end - stack.start);
}

static int folded__add_frame(struct folded *folded, struct span name)
{
	size_t len = name.end - name.start;
	bool added;
	s64 id = intern__add(&folded->names, name.start, len, &added);
	u32 *frame_id;

	if (id < 0)
		return id;
	frame_id = intern__value(&folded->names, id);
	if (added) {
		struct frame frame = { .function = intern__key(&folded->names, id),
				       .dso = FRAME_NAME_UNKNOWN };

		/* That is how stackcollapse-perf.pl and async-profiler mark the kernel. */
		if (len > 4 && !strcmp(frame.function + len - 4, "_[k]"))
			frame.flags = FRAME_KERNEL;
		id = frames__add(folded->reader->frames, &frame);
		if (id < 0)
			return id;
		*frame_id = id;
	}
	return array__push(&folded->frames, *frame_id);
}

static int folded__add_stack(struct folded *folded, struct span text, long double weight)
{
	struct folded_stack stack = { .weight = weight };

	if (folded__split(folded, text))
		return -ENOMEM;
	for (size_t i = folded->ends.nr; i-- && stack.depth <= PROFILE_DEPTH_MAX;) {
		const u32 *ends = folded->ends.items;
		struct span name = span__trim((struct span){ text.start + (i ? ends[i - 1] + 1 : 0),
							     text.start + ends[i] });

		if (name.start == name.end)
			continue;
		if (folded__add_frame(folded, name))
			return -ENOMEM;
		stack.depth++;
	}
	folded->total += weight;
	return array__push(&folded->stacks, stack);
}

static int folded__refuse(struct folded *folded, const char *why, struct span quoted)
{
	error__set(folded->err, -EINVAL, "line %" PRIu64 " of %s %s '%.*s'", folded->line_nr,
		   input__name(folded->in), why,
		   (int)min_t(size_t, (quoted.end - quoted.start), QUOTED_MAX), quoted.start);
	return error__fix(
		folded->err,
		"Make it a stack, a space and a weight of 0 or more, as in 'main;parse 12' or 'main;parse 1.5', or remove it.");
}

/* A name may begin with the mark too, as Ruby's "#<Class:Parser>#run" does, but no blank follows it. */
static bool is_comment(struct span text)
{
	const char *pos = text.start;

	while (pos < text.end && *pos == '#')
		pos++;
	return pos > text.start && (pos == text.end || is_blank(*pos));
}

/* Returns -EINVAL for a line that is none of a folded file. */
static int folded__parse_line(struct folded *folded, struct span line)
{
	struct span text = span__trim(line), word = span__last_word(text), stack;
	long double weight, other;
	int decimals;

	if (text.start == text.end)
		return 0;
	if (memchr(line.start, '\0', line.end - line.start))
		return folded__refuse(folded, "has a NUL byte after", line);
	if (is_comment(text))
		return 0;
	if (!parse_weight(word, &weight, &decimals))
		return *text.start == '#' ?
			       0 :
			       folded__refuse(folded, "ends in no weight, but in", word);
	if (word.start == line.start)
		return folded__refuse(folded, "has no stack, only", word);
	folded->decimals = max(folded->decimals, decimals);
	stack = span__trim((struct span){ text.start, word.start });
	if (folded->nr_with_two_weights == folded->stacks.nr)
		folded->nr_with_two_weights += parse_weight(span__last_word(stack), &other,
							    &decimals);
	return folded__add_stack(folded, stack, weight);
}

/* Parses the whole lines of @text, and moves its start past them. A line ends in LF, CRLF or CR. */
static int folded__parse_lines(struct folded *folded, struct span *text)
{
	const char *lf = NULL;

	while (text->start < text->end) {
		struct span line = *text;
		int ret;

		if (!lf || lf < line.start)
			lf = memchr(line.start, '\n', line.end - line.start) ?: line.end;
		line.end = memchr(line.start, '\r', lf - line.start) ?: lf;
		if (line.end == text->end)
			break;
		text->start = line.end + 1;
		if (!folded->after_cr || line.start != lf) {
			ret = folded__parse_line(folded, line);
			if (ret)
				return ret;
			folded->line_nr++;
		}
		folded->after_cr = line.end != lf;
	}
	return 0;
}

/* The @rest has no line end. If it is no stack either, the file was cut in the middle of it. */
static int folded__parse_rest(struct folded *folded, struct span rest, bool is_decoded)
{
	const char *damage = is_decoded ? input__damage(folded->in) : "it is not valid UTF-16";
	int ret = damage ? -EINVAL : folded__parse_line(folded, rest);

	if (ret != -EINVAL || (!damage && !folded->stacks.nr))
		return ret;
	folded->reader->info.health.truncated = true;
	notes__add(folded->reader->notes, "%s is read up to line %" PRIu64 " only: %s",
		   input__name(folded->in), folded->line_nr, damage ?: "that line is cut short");
	return 0;
}

static int folded__parse(struct folded *folded, struct decoder *decoder)
{
	struct input *in = folded->in;

	for (size_t want = 1;;) {
		const void *bytes;
		ssize_t size = input__peek(in, want, &bytes, folded->err), len;
		struct span text;
		const char *start;
		size_t used;
		int ret;

		if (size < 0)
			return size;
		len = decoder__run(decoder, bytes, size, &start);
		if (len < 0)
			return len;
		text = (struct span){ start, start + len };
		ret = stack_reader__check_size(in, size, folded->err) ?:
			      folded__parse_lines(folded, &text);
		if (ret)
			return ret;
		/* A character that is cut in two takes less than four bytes. */
		used = decoder__size_in_file(decoder, start, len);
		if ((size_t)size < want || size - used >= 4)
			return folded__parse_rest(folded, text, used == (size_t)size);
		used = decoder__size_in_file(decoder, start, text.start - start);
		input__consume(in, used);
		if (size - used > LINE_SIZE_MAX) {
			error__set(folded->err, -EFBIG, "line %" PRIu64 " of %s is longer than %s",
				   folded->line_nr, input__name(in),
				   text__bytes(LINE_SIZE_MAX).text);
			return error__fix(folded->err, "Check that the file has one stack a line.");
		}
		/* Asking for twice as much keeps a long line from being searched over and over. */
		want = min(2 * (size - used), LINE_SIZE_MAX) + 1;
	}
}

static int folded__emit(struct folded *folded)
{
	struct stack_reader *reader = folded->reader;
	u32 *frames = folded->frames.items, none;
	u64 scale = 1, sum = 0, counted = 0;
	int ret;

	if (!(folded->total <= INT64_MAX))
		return -EOVERFLOW;
	for (; reader->info.decimals < folded->decimals && folded->total * scale * 20 < INT64_MAX;
	     scale *= 10)
		reader->info.decimals++;
	reader->has_counts = !folded->decimals;
	ret = reader->begin ? reader->begin(reader) : 0;
	array__for_each(stack, &folded->stacks) {
		u64 value = llroundl(stack->weight * scale), before = counted;

		/* It is the running total that is rounded, so that the counts keep their sum. */
		sum += value;
		counted = (sum + scale / 2) / scale;
		ret = ret   ?:
			      stack_reader__emit(reader, &ORIGIN_NAMED(FRAME_NAME_UNKNOWN),
						 stack->depth ? frames : &none, stack->depth,
						 counted - before, value);
		if (stack->depth)
			frames += stack->depth;
	}
	return ret;
}

int stack_reader__read_folded(struct stack_reader *reader, struct input *in, struct error *err)
{
	struct folded folded = { .reader = reader,
				 .in = in,
				 .err = err,
				 .line_nr = 1,
				 .names = INTERN_INIT(u32) };
	struct decoder decoder;
	const void *head;
	int ret = input__peek(in, DECODER_MARK_MAX, &head, err);

	if (ret < 0)
		return ret;
	reader->info = (struct profile_info){ .kind = PROFILE_CPU, .name = "samples" };
	ret = decoder__init(&decoder, head, ret);
	if (ret < 0) {
		ret = error__set(err, ret, "cannot decode %s: %s", input__name(in), strerror(-ret));
	} else {
		input__consume(in, ret);
		ret = folded__parse(&folded, &decoder) ?: folded__emit(&folded);
	}
	if (!ret && folded.stacks.nr && folded.nr_with_two_weights == folded.stacks.nr)
		notes__add(
			reader->notes,
			"every line of %s ends in two numbers; the last is taken as the weight, and the other as a part of the name",
			input__name(in));
	decoder__exit(&decoder);
	intern__exit(&folded.names);
	array__exit(&folded.ends);
	array__exit(&folded.stacks);
	array__exit(&folded.frames);
	return ret;
}

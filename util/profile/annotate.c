// SPDX-License-Identifier: GPL-2.0
#include "util/profile/annotate.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "util/profile/annotate-source.h"
#include "util/symbol/srcline.h"

#define TEXT_MAX 1024
#define MNEMONIC_WIDTH 7

struct builder {
	struct annotation *annotation;
	struct dso *dso;
	struct symbol symbol;
	u64 vaddr_bias; /* from an address in the dso to objdump's */
	const struct annotation_options *options;
	struct sources *sources;
	const struct dso_code *code;
	const char *file; /* the latest, in the arena */
	struct srcline last;
	bool failed;
};

static __printf(2, 3) const char *builder__text(struct builder *builder, const char *fmt, ...)
{
	char text[TEXT_MAX], *copy;
	va_list args;
	size_t len;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	for (len = strlen(text); len && text[len - 1] == ' ';)
		len--;
	copy = arena__strndup(&builder->annotation->arena, text, len);
	builder->failed |= !copy;
	return copy;
}

static void builder__add_source(struct builder *builder, struct annotation_line *line)
{
	struct source_line lines[INLINE_DEPTH_MAX];
	int nr = dso__lines(builder->dso, line->addr, lines, INLINE_DEPTH_MAX);
	struct lines_origin origin;
	struct srcline now;
	const char *text;

	if (!srcline__spell(&now, lines, nr) || !lines->line)
		return;
	if (!builder->file || strcmp(builder->file, lines->file) != 0) {
		builder->file = arena__strndup(&builder->annotation->arena, lines->file,
					       strlen(lines->file));
		builder->failed |= !builder->file;
		builder->last.text[0] = '\0';
	}
	line->file = builder->file;
	line->line = lines->line;
	if (!strcmp(now.text, builder->last.text))
		return;
	builder->last = now;
	line->place = builder__text(builder, "%s", now.text);
	origin = dso__lines_origin(builder->dso);
	builder->sources->author = origin.author;
	builder->sources->built = origin.built;
	text = sources__line(builder->sources, lines->file, lines->line);
	if (text)
		line->source = builder__text(builder, "%s", text);
}

static void builder__add(struct builder *builder, struct annotation_line line)
{
	line.vaddr = line.addr + builder->vaddr_bias;
	builder__add_source(builder, &line);
	if (array__push(&builder->annotation->lines, line))
		builder->failed = true;
}

static bool builder__find_callee(const struct builder *builder, u64 addr, struct symbol *callee)
{
	return dso__symbol(builder->dso, addr, callee) ||
	       (builder->code->origin == CODE_FROM_KCORE &&
		dso__core_symbol(builder->dso, addr, callee));
}

/* Where the loader is yet to fill in an address, the operand means nothing. */
static const char *builder__describe_unlinked(struct builder *builder,
					      const struct instruction *insn, const char *symbol)
{
	if (insn->target)
		return builder__text(builder, "%-*s <%s>", MNEMONIC_WIDTH, insn->mnemonic, symbol);
	return builder__text(builder, "%-*s %s  # %s", MNEMONIC_WIDTH, insn->mnemonic,
			     insn->operands, symbol);
}

/* A branch out of the function gets the name of its target. */
static const char *builder__describe(struct builder *builder, const struct instruction *insn)
{
	u64 addr = insn->target - builder->vaddr_bias;
	char offset[24] = "";
	struct symbol callee;

	if (!insn->target || !builder__find_callee(builder, addr, &callee) ||
	    (insn->flow == FLOW_JUMP && callee.start == builder->symbol.start))
		return builder__text(builder, "%-*s %s", MNEMONIC_WIDTH, insn->mnemonic,
				     insn->operands);
	if (addr != callee.start)
		snprintf(offset, sizeof(offset), "+0x%" PRIx64, addr - callee.start);
	return builder__text(builder, "%-*s %s <%s%s>", MNEMONIC_WIDTH, insn->mnemonic,
			     insn->operands, callee.name, offset);
}

static void builder__disassemble(struct builder *builder, struct disasm *disasm, const u8 *code,
				 size_t size)
{
	struct annotation *annotation = builder->annotation;
	u64 start = builder->symbol.start;

	for (size_t offset = 0; offset < size;) {
		struct instruction insn = disasm__decode(disasm, code + offset, size - offset,
							 start + offset + builder->vaddr_bias);
		u64 target = insn.target - builder->vaddr_bias - start;
		const char *unlinked = dso_code__reference(builder->code, offset, insn.size);
		bool local = insn.flow == FLOW_JUMP && insn.target && !unlinked && target < size;
		struct annotation_line line = {
			.addr = start + offset,
			.size = insn.size,
			.flow = insn.flow,
			.target = local ? (ssize_t)target : -1, /* an offset until all are known */
			.text = unlinked ? builder__describe_unlinked(builder, &insn, unlinked) :
					   builder__describe(builder, &insn),
		};

		builder__add(builder, line);
		offset += insn.size;
	}
	array__for_each(line, &annotation->lines) {
		if (line->target >= 0)
			line->target = annotation__find(annotation, start + line->target);
		if (line->target >= 0)
			annotation->lines.items[line->target].is_target = true;
	}
}

/* Returns why the function at @addr cannot be disassembled, or NULL once it has been. */
static const char *builder__add_function(struct builder *builder, u64 addr)
{
	struct disasm *disasm;
	struct dso_code info = {};
	ssize_t size;
	u8 *code;

	if (!dso__symbol(builder->dso, addr, &builder->symbol))
		return "no symbol covers these addresses";
	if (builder->symbol.size > ANNOTATION_CODE_MAX)
		return "the function is too large";
	code = malloc(builder->symbol.size + 1);
	if (!code)
		return "out of memory";
	size = dso__read_code(builder->dso, builder->symbol.start, code, builder->symbol.size,
			      &info);
	if (size <= 0 || (u64)size <= addr - builder->symbol.start) {
		free(info.references);
		free(code);
		return dso__is_kernel(builder->dso) ?
			       "the kernel's code needs --vmlinux, the module's file, or root and the /proc/kcore of the boot that ran it" :
			       "no file holds this code";
	}
	builder->code = &info;
	builder->annotation->origin = info.origin;
	builder->vaddr_bias = info.vaddr - builder->symbol.start;
	disasm = disasm__new(info.machine, builder->options->syntax);
	if (disasm)
		builder__disassemble(builder, disasm, code, size);
	disasm__delete(disasm);
	builder->code = NULL;
	free(info.references);
	free(code);
	return builder->annotation->lines.nr ? NULL : "only x86 and arm64 are supported";
}

static void builder__add_addresses(struct builder *builder, const struct hists_hits *hits)
{
	const struct symbol *symbol = &builder->symbol;

	for (size_t i = 0; i < hits->nr; i++) {
		struct annotation_line line = { .addr = hits->hits[i].addr,
						.size = 1,
						.target = -1 };

		line.text = "";
		if (symbol->name && line.addr - symbol->start < symbol->size)
			line.text = builder__text(builder, "%s+0x%" PRIx64, symbol->name,
						  line.addr - symbol->start);
		builder__add(builder, line);
	}
}

/* The hits of an inlined function may lie in several others. */
static u64 hottest_address(const struct hists_hits *hits)
{
	const struct hists_hit *hottest = hits->hits;

	for (size_t i = 1; i < hits->nr; i++)
		if (hits->hits[i].period > hottest->period)
			hottest = &hits->hits[i];
	return hottest->addr;
}

struct annotation *annotation__new(const struct hists_hits *hits,
				   const struct annotation_options *options)
{
	struct annotation *annotation = calloc(1, sizeof(*annotation));
	struct sources own;
	struct builder builder = { .annotation = annotation,
				   .dso = hits->dso,
				   .options = options,
				   .sources = options->sources ?: &own };

	if (!annotation)
		return NULL;
	sources__init(&own);
	annotation->no_code = builder__add_function(&builder, hottest_address(hits));
	if (annotation->no_code)
		builder__add_addresses(&builder, hits);
	sources__exit(&own);
	if (builder.failed) {
		annotation__delete(annotation);
		return NULL;
	}
	return annotation;
}

void annotation__delete(struct annotation *annotation)
{
	if (!annotation)
		return;
	array__exit(&annotation->lines);
	arena__exit(&annotation->arena);
	free(annotation);
}

static int compare_addr_to_line(const void *key, const void *item)
{
	const struct annotation_line *line = item;
	u64 addr = *(const u64 *)key;

	return addr < line->addr ? -1 : addr - line->addr >= line->size;
}

ssize_t annotation__find(const struct annotation *annotation, u64 addr)
{
	const struct annotation_line *line = NULL;

	if (annotation->lines.nr)
		line = bsearch(&addr, annotation->lines.items, annotation->lines.nr, sizeof(*line),
			       compare_addr_to_line);
	return line ? line - annotation->lines.items : -1;
}

float *annotation__weigh(const struct annotation *annotation, const struct hists_hits *hits)
{
	float *percents = calloc(annotation->lines.nr + 1, sizeof(*percents));
	u64 total = 0;

	for (size_t i = 0; i < hits->nr; i++)
		total += hits->hits[i].period;
	for (size_t i = 0; percents && total && i < hits->nr; i++) {
		ssize_t line = annotation__find(annotation, hits->hits[i].addr);

		if (line >= 0)
			percents[line] += 100.0 * hits->hits[i].period / total;
	}
	return percents;
}

// SPDX-License-Identifier: GPL-2.0
/*
 * The input is an ELF file, mapped at 0. It is unwound through, with registers and
 * stacks that point into it, and each frame is named.
 */
#include "util/symbol/unwind.h"

#include <elf.h>
#include <linux/kernel.h>

#include "tests/fuzz/fuzz.h"
#include "util/symbol/dsos.h"
#include "util/symbol/registers.h"

#define STACK_START 0x7000000
#define NR_SAMPLES 64
#define DEPTH_MAX 16

/* elfutils 0.188 loses a few bytes of its own in dwarf_getcfi_elf() if the section table is corrupt. */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void);

const char *__lsan_default_suppressions(void)
{
	return "leak:libelf.so\n";
}

static bool find_map(void *whole_file, u64 ip, struct unwind_map *map)
{
	const struct unwind_map *only = whole_file;

	if (ip < only->end)
		*map = *only;
	return ip < only->end;
}

/* Every register that the unwinder of @machine reads. */
static u64 regs_mask(u16 machine)
{
	const struct unwind_arch *arch = unwind_arch__find(machine);
	u64 mask = 0;

	for (int reg = 0; arch && reg <= arch->pc; reg++)
		mask |= 1ULL << arch->perf_regs[reg];
	return mask;
}

static void unwind_and_name(struct unwind_map *map, u16 machine, u64 *seed)
{
	u64 words[128], ips[DEPTH_MAX];
	struct unwind_sample sample = {
		.machine = machine,
		.regs_mask = regs_mask(machine),
		.regs = words,
		.stack = words,
		.stack_size = sizeof(words),
		.find_map = find_map,
		.context = map,
	};
	struct source_line lines[4];
	struct symbol symbol;
	struct unwind_result result;
	u32 nr;

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = random__below(seed, 4) ?
				   random__below(seed, map->end) :
				   STACK_START + 8 * random__below(seed, ARRAY_SIZE(words));
	words[machine == EM_X86_64 ? 7 : 31] = STACK_START;
	nr = unwind__stack(&sample, ips, DEPTH_MAX, &result);
	fuzz__assert(nr >= 1 && nr <= DEPTH_MAX);
	while (nr--) {
		if (dso__symbol(map->dso, ips[nr], &symbol))
			fuzz__assert(ips[nr] - symbol.start < symbol.size &&
				     fputs(symbol.name, fuzz__sink()) >= 0);
		dso__lines(map->dso, ips[nr], lines, ARRAY_SIZE(lines));
	}
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct dsos *dsos;
	const size_t machine_at = offsetof(Elf64_Ehdr, e_machine);
	bool arm64 = size > machine_at && data[machine_at] == EM_AARCH64;
	struct unwind_map map = { .end = size + 1 };
	u64 seed = size;

	unsetenv("DEBUGINFOD_URLS");
	dsos = dsos__new(&(struct symbol_options){ .buildid_dir = "/dev/null" }, NULL);
	map.dso = dsos__find(dsos, &(struct dso_desc){ .name = fuzz__path(data, size) });
	for (int i = 0; i < NR_SAMPLES; i++)
		unwind_and_name(&map, arm64 ? EM_AARCH64 : EM_X86_64, &seed);
	dso__put(map.dso);
	dsos__delete(dsos);
	return 0;
}

// SPDX-License-Identifier: GPL-2.0
/*
 * Rules come from .eh_frame, else from .debug_frame, else from what the ABI says
 * of code that often has neither: PLT stubs, the signal trampoline, the entry point.
 */
#include "util/symbol/cfi.h"

#include <dwarf.h>

#include "util/base/intern.h"
#include "util/symbol/elf-symbols.h"
#include "util/symbol/go-rule.h"
#include "util/symbol/internal.h"

/* How far the code at an entry point reaches. */
#define ENTRY_CODE_MAX 96
#define X86_PLT_STUB_SIZE 16
/* From here on, a lazy x86-64 stub has pushed its index. */
#define X86_PLT_PUSHED 11
/* Rows of a table between an address and its function's prologue. */
#define ROWS_MAX 256
#define CODE_WINDOWS_MAX 16384
/* A larger object that needs libraries leaves the signal trampoline to them, and is slow to search. */
#define C_LIBRARY_TEXT_MAX (4 << 20)

struct cfi_table {
	struct elf_file *file;
	struct layout layout;
	Dwarf *dwarf; /* owns @cfi, where there is one */
	Dwarf_CFI *cfi;
};

struct cfi {
	/* struct draft -> struct rule. Addresses share a few, which so stay in the cache. */
	struct intern distinct;
	struct arena arena;
	struct cfi_table eh_frame, debug_frame;
	struct cfi_table before_bolt; /* its file is that of eh_frame */
	bool debug_frame_tried;
	struct go_table *go;
	struct idmap code_windows; /* by address */
	struct arena code;	   /* holds them */
	struct segment plts[NR_PLT_SECTIONS];
	u64 entry; /* the address of the entry point, or 0 */
	bool searched_for_sigreturn;
	u64 sigreturn; /* its address, or 0 */
};

/* A rule with room for every register. */
struct draft {
	struct rule rule;
	struct saved_register saved[NR_UNWIND_REGS];
};

static const struct rule no_rule = { .kind = RULE_NONE };
static const struct rule late_rule = { .kind = RULE_LATE };

/* Processing must go on while a live session downloads. */
static void dso__open_for_cfi(struct dso *dso, struct dso_files *files, const char *section)
{
	dso_files__open(files, dso, section, !dso->dsos->options.live && !section);
}

static void rename_section(const struct elf_file *file, const char *name, u32 new_name)
{
	GElf_Shdr shdr;
	Elf_Scn *section = elf_file__section(file, name, &shdr);

	shdr.sh_name = new_name;
	if (section)
		gelf_update_shdr(section, &shdr);
}

/*
 * BOLT leaves the rules of the functions that it skips in the old section, under a new name.
 * libdw goes by names alone, so they are changed in our copy of the headers.
 */
static Dwarf_CFI *open_before_bolt(const struct elf_file *file)
{
	GElf_Shdr shdr;

	if (!elf_file__has(file, ".bolt.org.eh_frame") ||
	    !elf_file__section(file, ".eh_frame", &shdr))
		return NULL;
	rename_section(file, ".eh_frame", 0);
	rename_section(file, ".eh_frame_hdr", 0);
	rename_section(file, ".bolt.org.eh_frame", shdr.sh_name);
	return dwarf_getcfi_elf(file->elf);
}

static struct cfi *cfi__new(struct dso *dso, const struct unwind_arch *arch)
{
	struct cfi *cfi = calloc(1, sizeof(*cfi));
	struct dso_files files;
	GElf_Shdr shdr;

	if (!cfi)
		return NULL;
	cfi->distinct = INTERN_INIT(struct rule);
	dso__open_for_cfi(dso, &files, NULL);
	if (!files.object || files.object->ehdr.e_machine != arch->machine) {
		dso_files__close(&files);
		return cfi;
	}
	cfi->eh_frame = (struct cfi_table){ .file = files.object, .layout = files.layout };
	cfi->eh_frame.cfi = dwarf_getcfi_elf(files.object->elf);
	cfi->before_bolt = cfi->eh_frame;
	cfi->before_bolt.cfi = open_before_bolt(files.object);
	for (int i = 0; i < NR_PLT_SECTIONS; i++)
		if (elf_file__section(files.object, plt_sections[i], &shdr))
			cfi->plts[i] = (struct segment){ shdr.sh_offset, shdr.sh_addr,
							 shdr.sh_size };
	for (u32 i = 0; files.object->ehdr.e_entry && i < files.layout.nr; i++) {
		const struct segment *segment = &files.layout.segments[i];
		u64 inside = files.object->ehdr.e_entry - segment->vaddr;

		if (inside < segment->size)
			cfi->entry = segment->addr + inside;
	}
	go_table__open(files.object, false, &cfi->go);
	elf_file__detach(files.object);
	return cfi;
}

static void load_eh_frame(struct dso *dso, void *arch)
{
	dso->cfi = cfi__new(dso, *(const struct unwind_arch **)arch);
	dso->cfi_tried = true;
}

static void load_debug_frame(struct dso *dso, void *data)
{
	const struct unwind_arch *arch = *(const struct unwind_arch **)data;
	struct cfi *cfi = dso->cfi;
	struct cfi_table *table = &cfi->debug_frame;
	struct dso_files files;

	cfi->debug_frame_tried = true;
	dso__open_for_cfi(dso, &files, ".debug_frame");
	table->file = dso_files__take(&files, ".debug_frame", &table->layout);
	dso_files__close(&files);
	if (!table->file)
		return;
	if (table->file->ehdr.e_machine == arch->machine)
		table->dwarf = dwarf_begin_elf(table->file->elf, DWARF_C_READ, NULL);
	table->cfi = dwarf_getcfi(table->dwarf);
	elf_file__detach(table->file);
}

/* Whether the errand @load has set @loaded, and ended. Until then nothing that it writes may be read. */
static bool dso__load_rules(struct dso *dso, const struct unwind_arch *arch, const bool *loaded,
			    errand_fn load)
{
	if (dso__is_overdue(dso, ERRAND_RULES))
		return false;
	return *loaded || (!dso__is_overdue(dso, ERRAND_PIN) &&
			   dso__run_errand(dso, ERRAND_RULES, load, &arch, sizeof(void *)));
}

static void cfi__forget_code(struct cfi *cfi)
{
	idmap__exit(&cfi->code_windows);
	arena__exit(&cfi->code);
}

void cfi__delete(struct cfi *cfi)
{
	if (!cfi)
		return;
	go_table__delete(cfi->go);
	dwarf_cfi_end(cfi->eh_frame.cfi);
	dwarf_cfi_end(cfi->before_bolt.cfi);
	dwarf_end(cfi->debug_frame.dwarf);
	elf_file__close(cfi->eh_frame.file);
	elf_file__close(cfi->debug_frame.file);
	cfi__forget_code(cfi);
	intern__exit(&cfi->distinct);
	arena__exit(&cfi->arena);
	free(cfi);
}

static bool cfi__keep(struct cfi *cfi, struct expression *kept, const Dwarf_Op *ops, size_t nr)
{
	Dwarf_Op *copy = arena__alloc(&cfi->arena, nr * sizeof(*ops));

	if (copy)
		*kept = (struct expression){ memcpy(copy, ops, nr * sizeof(*ops)), nr };
	return copy;
}

/* libdw gives every rule as an expression; the common ones are turned back into offsets. */
static bool cfi__translate_saved(struct cfi *cfi, struct saved_register *saved, const Dwarf_Op *ops,
				 size_t nr)
{
	saved->is_value = ops[nr - 1].atom == DW_OP_stack_value || ops[0].atom == DW_OP_regx;
	if (ops[nr - 1].atom == DW_OP_stack_value)
		nr--;
	if (ops[0].atom == DW_OP_call_frame_cfa &&
	    (nr == 1 || (nr == 2 && ops[1].atom == DW_OP_plus_uconst))) {
		saved->offset = nr == 2 ? ops[1].number : 0;
		return true;
	}
	return nr && cfi__keep(cfi, &saved->expression, ops, nr);
}

static const struct saved_register *draft__on_stack(const struct draft *draft, u8 reg)
{
	for (const struct saved_register *saved = draft->saved;
	     saved < draft->saved + draft->rule.nr_saved; saved++)
		if (saved->reg == reg && !saved->is_value && !saved->expression.nr)
			return saved;
	return NULL;
}

/* arm64's tables go by sp even where there is a frame pointer, so there the pair must do. */
static void draft__find_record(struct draft *draft, const struct unwind_arch *arch)
{
	struct rule *rule = &draft->rule;
	const struct saved_register *fp = draft__on_stack(draft, arch->fp);
	const struct saved_register *ra = draft__on_stack(draft, rule->ra);

	if (rule->kind != RULE_CALL || rule->cfa.nr || !fp || !ra || ra->offset != fp->offset + 8)
		return;
	rule->record_offset = fp->offset;
	rule->framed = rule->cfa_reg == arch->fp ? rule->cfa_offset == -fp->offset :
						   arch->machine == EM_AARCH64;
}

static bool cfi__translate(struct cfi *cfi, const struct unwind_arch *arch, Dwarf_Frame *frame,
			   struct draft *draft)
{
	struct rule *rule = &draft->rule;
	Dwarf_Op room[3], *ops;
	bool is_signal;
	size_t nr;
	int ra = dwarf_frame_info(frame, NULL, NULL, &is_signal);

	if (ra < 0 || ra > arch->pc || dwarf_frame_cfa(frame, &ops, &nr) || !nr)
		return false;
	*rule = (struct rule){ .kind = is_signal ? RULE_SIGNAL : RULE_CALL, .ra = ra };
	if (nr == 1 && ops->atom == DW_OP_bregx && ops->number <= arch->pc) {
		rule->cfa_reg = ops->number;
		rule->cfa_offset = ops->number2;
	} else if (!cfi__keep(cfi, &rule->cfa, ops, nr)) {
		return false;
	}
	for (int reg = 0; reg <= arch->pc; reg++) {
		struct saved_register *saved = &draft->saved[rule->nr_saved];

		if (dwarf_frame_register(frame, reg, room, &ops, &nr))
			return false;
		/* libdw calls some registers that calls preserve undefined, so only this one counts. */
		if (!nr && ops && reg == ra)
			rule->kind = RULE_OUTERMOST;
		if (!nr)
			continue;
		*saved = (struct saved_register){ .reg = reg };
		if (!cfi__translate_saved(cfi, saved, ops, nr))
			return false;
		rule->nr_saved++;
	}
	return true;
}

static bool cfi__look_up(struct cfi *cfi, const struct cfi_table *table,
			 const struct unwind_arch *arch, u64 addr, struct draft *draft)
{
	Dwarf_Frame *frame;
	bool found;
	u64 vaddr;

	if (!table->cfi || !layout__vaddr(&table->layout, addr, &vaddr) ||
	    dwarf_cfi_addrframe(table->cfi, vaddr, &frame))
		return false;
	found = cfi__translate(cfi, arch, frame, draft);
	free(frame);
	return found;
}

static bool cfi__guess_plt(const struct cfi *cfi, const struct unwind_arch *arch, u64 addr,
			   struct draft *draft)
{
	for (int i = 0; i < NR_PLT_SECTIONS; i++) {
		u64 inside = addr - cfi->plts[i].addr;

		if (inside >= cfi->plts[i].size)
			continue;
		draft->rule =
			(struct rule){ .kind = RULE_CALL, .ra = arch->ra, .cfa_reg = arch->sp };
		if (arch->machine == EM_X86_64) {
			draft->rule.cfa_offset =
				!i && inside % X86_PLT_STUB_SIZE >= X86_PLT_PUSHED ? 16 : 8;
			draft->saved[draft->rule.nr_saved++] =
				(struct saved_register){ .reg = arch->ra, .offset = -8 };
		}
		return true;
	}
	return false;
}

/* The file offset of the signal trampoline in @file's .text, or 0. */
static u64 find_sigreturn(const struct elf_file *file, const struct unwind_arch *arch)
{
	u8 chunk[16384];
	GElf_Shdr text;

	if (!file || !elf_file__section(file, ".text", &text))
		return 0;
	if (text.sh_size > C_LIBRARY_TEXT_MAX && elf_file__has(file, ".gnu.version_r"))
		return 0;
	for (u64 done = 0; done < text.sh_size; done += sizeof(chunk) - arch->sigreturn_size) {
		ssize_t got = elf_file__read(file, text.sh_addr + done, chunk, sizeof(chunk));
		const u8 *found;

		if (got <= 0)
			break;
		found = memmem(chunk, got, arch->sigreturn, arch->sigreturn_size);
		if (found)
			return text.sh_offset + done + (found - chunk);
	}
	return 0;
}

static void load_sigreturn(struct dso *dso, void *arch)
{
	struct dso_files files;

	dso->cfi->searched_for_sigreturn = true;
	dso__open_for_cfi(dso, &files, NULL);
	dso->cfi->sigreturn = find_sigreturn(files.object, *(const struct unwind_arch **)arch);
	dso_files__close(&files);
}

/* musl has no CFI for its trampoline, and arm64's vDSO has none or too little. */
static bool dso__guess_sigreturn(struct dso *dso, const struct unwind_arch *arch, u64 pc,
				 struct draft *draft)
{
	struct cfi *cfi = dso->cfi;

	if (!dso__load_rules(dso, arch, &cfi->searched_for_sigreturn, load_sigreturn)) {
		draft->rule = late_rule;
		return true;
	}
	if (!cfi->sigreturn || pc - cfi->sigreturn >= arch->sigreturn_size)
		return false;

	draft->rule = (struct rule){ .kind = RULE_SIGNAL,
				     .ra = arch->pc,
				     .nr_saved = arch->pc + 1,
				     .cfa_reg = arch->sp,
				     .cfa_offset = arch->sigcontext_offset };
	for (int reg = 0; reg <= arch->pc; reg++)
		draft->saved[reg] =
			(struct saved_register){ .reg = reg,
						 .offset = 8 * arch->sigcontext_slots[reg] };
	return true;
}

bool dso__is_entry_code(const struct dso *dso, u64 addr)
{
	return dso->cfi->entry && addr - dso->cfi->entry < ENTRY_CODE_MAX;
}

static bool dso__work_out(struct dso *dso, const struct unwind_arch *arch, u64 addr, bool caller,
			  struct draft *draft)
{
	bool arm64_vdso = dso->key.kind == DSO_VDSO && arch->machine == EM_AARCH64;
	struct cfi *cfi = dso->cfi;
	u64 vaddr;

	if (layout__vaddr(&cfi->eh_frame.layout, addr, &vaddr) &&
	    go_table__rule(cfi->go, arch, vaddr, caller, &draft->rule, draft->saved))
		return true;
	if (arm64_vdso && dso__guess_sigreturn(dso, arch, addr + caller, draft))
		return true;
	if (cfi__look_up(cfi, &cfi->eh_frame, arch, addr, draft) ||
	    cfi__look_up(cfi, &cfi->before_bolt, arch, addr, draft) ||
	    cfi__guess_plt(cfi, arch, addr, draft))
		return true;
	if (!dso__load_rules(dso, arch, &cfi->debug_frame_tried, load_debug_frame)) {
		draft->rule = late_rule;
		return true;
	}
	if (cfi__look_up(cfi, &cfi->debug_frame, arch, addr, draft))
		return true;
	if (dso__guess_sigreturn(dso, arch, addr + caller, draft))
		return true;
	/* The dynamic linker starts without CFI. */
	draft->rule = (struct rule){ .kind = RULE_OUTERMOST };
	return caller && dso__is_entry_code(dso, addr);
}

static const struct rule *dso__new_rule(struct dso *dso, const struct unwind_arch *arch, u64 addr,
					bool caller)
{
	struct intern *distinct = &dso->cfi->distinct;
	struct draft draft;
	struct rule *rule;
	bool added;
	s64 id;

	memset(&draft, 0, sizeof(draft));
	if (!dso__work_out(dso, arch, addr, caller, &draft))
		return &no_rule;
	if (draft.rule.kind == RULE_LATE)
		return &late_rule;
	draft__find_record(&draft, arch);
	id = intern__add(distinct, &draft,
			 offsetof(struct draft, saved) + draft.rule.nr_saved * sizeof(*draft.saved),
			 &added);
	if (id < 0)
		return &no_rule;
	rule = intern__value(distinct, id);
	/* Other threads may be reading one that is known, without the lock. */
	if (!added)
		return rule;
	*rule = draft.rule;
	rule->saved = (const void *)((const char *)intern__key(distinct, id) +
				     offsetof(struct draft, saved));
	return rule;
}

/* The caller holds rules_lock. */
static const struct rule *dso__find_rule(struct dso *dso, const struct unwind_arch *arch, u64 addr,
					 bool caller)
{
	const struct rule *rule = rule_cache__find(&dso->rules[caller], addr);

	if (rule)
		return rule;
	if (!dso->has_cfi) {
		if (!dso__load_rules(dso, arch, &dso->cfi_tried, load_eh_frame))
			return &late_rule;
		dso->has_cfi = true;
	}
	if (!dso->cfi)
		return &no_rule;
	rule = dso__new_rule(dso, arch, addr, caller);
	if (rule != &late_rule)
		rule_cache__add(&dso->rules[caller], addr, rule);
	return rule;
}

const struct rule *dso__rule_slowly(struct dso *dso, const struct unwind_arch *arch, u64 addr,
				    bool caller)
{
	const struct rule *rule;

	if (dso->key.kind != DSO_FILE && dso->key.kind != DSO_VDSO)
		return &no_rule;
	pthread_mutex_lock(&dso->rules_lock);
	rule = dso__find_rule(dso, arch, addr, caller);
	pthread_mutex_unlock(&dso->rules_lock);
	return rule;
}

/* Goes back row by row, to the one in which the old frame pointer has just been pushed. */
static bool dso__find_frame_setup(struct dso *dso, const struct unwind_arch *arch, u64 addr,
				  u64 *setup)
{
	const struct cfi_table *table = &dso->cfi->eh_frame;

	for (int i = 0; table->cfi && i < ROWS_MAX; i++) {
		const struct rule *rule = dso__find_rule(dso, arch, addr, false);
		Dwarf_Frame *frame;
		Dwarf_Addr start;
		u64 vaddr;

		if (rule->kind == RULE_CALL && rule->cfa_reg == arch->sp &&
		    rule->cfa_offset == 16) {
			*setup = addr + 1;
			return true;
		}
		if (!layout__vaddr(&table->layout, addr, &vaddr) ||
		    dwarf_cfi_addrframe(table->cfi, vaddr, &frame))
			return false;
		dwarf_frame_info(frame, &start, NULL, NULL);
		free(frame);
		addr -= vaddr - start + 1;
	}
	return false;
}

bool dso__frame_setup(struct dso *dso, const struct unwind_arch *arch, u64 addr, u64 *setup)
{
	bool found;

	pthread_mutex_lock(&dso->rules_lock);
	found = dso__find_frame_setup(dso, arch, addr, setup);
	pthread_mutex_unlock(&dso->rules_lock);
	return found;
}

struct code_window {
	u64 addr;
	bool found;
	u8 bytes[CODE_WINDOW_SIZE];
};

static void load_code(struct dso *dso, void *data)
{
	struct code_window *window = data;
	struct dso_files files;
	u64 vaddr;

	dso__open_for_cfi(dso, &files, NULL);
	window->found = files.object && layout__vaddr(&files.layout, window->addr, &vaddr) &&
			elf_file__read(files.object, vaddr, window->bytes, CODE_WINDOW_SIZE) > 0;
	dso_files__close(&files);
}

static const u8 *dso__find_code(struct dso *dso, u64 addr)
{
	struct code_window read = { .addr = addr }, *window;
	struct cfi *cfi = dso->has_cfi ? dso->cfi : NULL;

	if (!cfi)
		return NULL;
	window = idmap__get(&cfi->code_windows, addr);
	if (!window) {
		if (cfi->code_windows.nr == CODE_WINDOWS_MAX)
			cfi__forget_code(cfi);
		if (dso__is_overdue(dso, ERRAND_PIN) ||
		    !dso__run_errand(dso, ERRAND_RULES, load_code, &read, sizeof(read)))
			return NULL;
		window = arena__alloc(&cfi->code, sizeof(*window));
		if (!window || idmap__set(&cfi->code_windows, addr, window))
			return NULL;
		*window = read;
	}
	return window->found ? window->bytes : NULL;
}

bool dso__code_window(struct dso *dso, u64 addr, u8 code[CODE_WINDOW_SIZE])
{
	const u8 *kept;

	pthread_mutex_lock(&dso->rules_lock);
	kept = dso__find_code(dso, addr);
	if (kept)
		memcpy(code, kept, CODE_WINDOW_SIZE);
	pthread_mutex_unlock(&dso->rules_lock);
	return kept;
}

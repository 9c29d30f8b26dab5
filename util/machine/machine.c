// SPDX-License-Identifier: GPL-2.0
#include "util/machine/machine.h"

#include <linux/kernel.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "util/base/cursor.h"
#include "util/base/health.h"
#include "util/base/intern.h"
#include "util/machine/unwinding.h"
#include "util/python/python.h"
#include "util/symbol/dsos.h"
#include "util/symbol/jit.h"
#include "util/symbol/preload.h"
#include "util/symbol/runtime.h"
#include "util/symbol/script.h"

#define KERNEL_IMAGE "[kernel.kallsyms]"

struct machine {
	const struct evlist *evlist;
	struct dsos *dsos;
	struct preloader *preloader; /* or NULL */
	struct unwinding_turn turn;
	bool kernel_described;
	bool defer_pins;
	bool has_jit;
	bool has_python;
	bool is_live;
	struct notes *notes;
	struct python *python;
	struct threads threads;
	struct maps *kernel;   /* the image and the modules */
	struct maps *ksymbols; /* apart, so that removing one uncovers what it lay in */
	u64 generation;	       /* the latest given out */
	u64 broken_chains;
	u64 python_stacks;
	u64 unconfirmed;
	struct recorded_map expected;
	u64 latest_object;
	struct intern build_ids; /* path -> struct dso_build_id, of the recording's table */
	size_t nr_build_ids;
	struct intern cgroup_paths;
	struct idmap cgroups;
};

struct machine *machine__new(const struct evlist *evlist, const struct symbol_options *options,
			     struct notes *notes)
{
	struct machine *machine = calloc(1, sizeof(*machine));

	if (!machine)
		return NULL;
	machine->evlist = evlist;
	machine->is_live = options && options->live;
	machine->notes = notes;
	machine->build_ids = INTERN_INIT(struct dso_build_id);
	threads__init(&machine->threads);
	machine->dsos = dsos__new(options, notes);
	if (machine->dsos)
		return machine;
	free(machine);
	return NULL;
}

void machine__delete(struct machine *machine)
{
	if (!machine)
		return;
	python__delete(machine->python);
	threads__exit(&machine->threads);
	maps__put(machine->kernel);
	maps__put(machine->ksymbols);
	dsos__delete(machine->dsos);
	intern__exit(&machine->build_ids);
	intern__exit(&machine->cgroup_paths);
	idmap__exit(&machine->cgroups);
	free(machine);
}

/* A pipe tells of its kernel and build ids between records, so this is done on demand. */
static int machine__read_env(struct machine *machine)
{
	const struct perf_env *env = &machine->evlist->env;
	struct kernel_desc kernel = { .release = env->os_release, .arch = env->arch };

	for (; machine->nr_build_ids < env->build_ids.nr; machine->nr_build_ids++) {
		const struct recorded_build_id *recorded =
			&env->build_ids.items[machine->nr_build_ids];
		struct dso_build_id *id = intern__get(&machine->build_ids, recorded->path,
						      strlen(recorded->path));

		if (!id)
			return -ENOMEM;
		*id = build_id__of(recorded->id, recorded->size);
		/* The image goes by the path of its vmlinux where the recorder found one. */
		if (recorded->kernel && (!strcmp(recorded->path, KERNEL_IMAGE) ||
					 (!kernel.image && recorded->path[0] != '[' &&
					  !strstr(recorded->path, ".ko")))) {
			kernel.image = recorded->path;
			kernel.build_id = *id;
		}
	}
	if (!machine->kernel_described) {
		struct recording_origin origin = { env->hostname, env->file_owner,
						   env->file_written, env->last_sample_time };

		dsos__set_kernel(machine->dsos, &kernel);
		dsos__set_origin(machine->dsos, &origin);
	}
	machine->kernel_described = true;
	return 0;
}

static int machine__map(struct machine *machine, struct maps **maps, struct dso_desc *desc)
{
	struct map map = { .start = desc->start, .end = desc->start + desc->size };
	int ret = machine__read_env(machine);
	s64 listed;

	if (ret)
		return ret;
	listed = desc->build_id.size ?
			 -1 :
			 intern__find(&machine->build_ids, desc->name, strlen(desc->name));
	if (listed >= 0)
		desc->build_id = *(struct dso_build_id *)intern__value(&machine->build_ids, listed);
	if (map.end < map.start)
		map.end = ~0ULL;

	map.dso = dsos__find(machine->dsos, desc);
	if (map.dso && !machine->defer_pins &&
	    !dso__pin_early(map.dso, desc->pid, map.start, map.end)) {
		dso__put(map.dso);
		map.dso = dsos__find(machine->dsos, desc);
		if (map.dso)
			dso__pin_early(map.dso, desc->pid, map.start, map.end);
	}
	if (!map.dso)
		return -ENOMEM;
	machine->latest_object = dso__number(map.dso);
	map.offset = map.start - dso__bias(map.dso, desc->start, desc->pgoff);
	ret = maps__replace(maps, &map, ++machine->generation);
	dso__put(map.dso);
	return ret;
}

static int machine__map_kernel(struct machine *machine, struct dso_desc *desc)
{
	desc->space = DSO_SPACE_KERNEL;
	/* With its addresses hidden, perf records the image as empty. It then stands for all. */
	if (!desc->start && !desc->size && !strncmp(desc->name, KERNEL_IMAGE, strlen(KERNEL_IMAGE)))
		desc->size = ~0ULL;
	return machine__map(machine, &machine->kernel, desc);
}

/* Takes from a mapping that @process has just got what bears on its JIT code. */
static void machine__see_jit(struct machine *machine, struct process *process,
			     struct dso_desc *desc)
{
	const struct runtime *runtime = runtime__of_file(desc->name);
	const struct map *map = maps__find(process->maps, desc->start);

	/* A JVM may be embedded in another runtime. */
	if (runtime && (!process->runtime || runtime->is_hotspot))
		process->runtime = runtime;
	if (map && desc->size && dso__is_jit(map->dso)) {
		dso__put(process->jit);
		process->jit = dso__get(map->dso);
		machine->has_jit = true;
		array__for_each(evsel, &machine->evlist->evsels)
			desc->monotonic |= (*evsel)->attr.use_clockid &&
					   (*evsel)->attr.clockid == CLOCK_MONOTONIC;
		dso__add_jit_mapping(process->jit, desc);
	}
	if (process->jit && process->runtime)
		dso__set_runtime(process->jit, process->runtime);
}

static bool is_memory(const struct dso_desc *desc)
{
	static const char *const marks[] = { "//anon", "/anon_hugepage", "/dev/zero",
					     "/memfd:", "/libhugetlbfs." };

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
		if (strstr(desc->name, marks[i]))
			return true;
	return desc->hugetlb;
}

/*
 * A program moves its text onto huge pages by mapping a copy over it, so the text keeps its
 * names. A library's does not: it may have been unloaded, of which no record tells.
 */
static int machine__map_around_text(struct machine *machine, struct process *process,
				    const struct dso_desc *desc)
{
	struct dso_desc below = *desc, above = *desc;
	u64 end = desc->start + desc->size;
	int ret = 0;

	below.size = process->text_start - desc->start;
	above.start = process->text_end;
	above.size = end - above.start;
	above.pgoff += above.start - desc->start;
	if (desc->start < process->text_start)
		ret = machine__map(machine, &process->maps, &below);
	if (!ret && end > process->text_end)
		ret = machine__map(machine, &process->maps, &above);
	return ret;
}

/* A recorder that attached after the move saw the two ends of the text, and the copy between. */
static int machine__join_text(struct machine *machine, struct process *process, u64 start)
{
	const struct map *head = maps__find(process->maps, process->text_start);
	const struct map *copy = maps__find(process->maps, process->text_end);
	const struct map *tail = maps__find(process->maps, start);
	struct map whole;

	if (!head || !copy || !tail || copy->end != start || head->dso != tail->dso ||
	    map__dso_addr(head, start) != tail->offset)
		return 0;
	whole = *head;
	whole.end = process->text_end = tail->end;
	return maps__replace(&process->maps, &whole, ++machine->generation);
}

static int machine__map_process(struct machine *machine, struct process *process,
				struct dso_desc *desc)
{
	u64 end = desc->start + desc->size;

	if (desc->start < process->text_end && end > process->text_start && is_memory(desc))
		return machine__map_around_text(machine, process, desc);
	if (!process->text_end && !desc->data && desc->name[0] == '/' && !is_memory(desc)) {
		process->text_start = desc->start;
		process->text_end = end;
	}
	return machine__map(machine, &process->maps, desc) ?:
		       machine__join_text(machine, process, desc->start);
}

static int machine__expect_python(struct machine *machine)
{
	machine->has_python = true;
	if (!machine->is_live)
		return 0;
	if (!machine->python)
		machine->python = python__new(machine->dsos, machine->notes);
	if (!machine->python)
		return -ENOMEM;
	python__expect(machine->python);
	return 0;
}

static void machine__forget_python(struct machine *machine, s32 pid, s32 tid)
{
	if (machine->python)
		python__forget(machine->python, pid, tid);
}

static int machine__map_user(struct machine *machine, s32 tid, struct dso_desc *desc)
{
	struct thread *thread = machine__thread(machine, desc->pid, tid);
	struct process *process;
	int ret;

	if (!thread)
		return -ENOMEM;
	process = thread->process;
	if (process->exec_pending) {
		maps__put(process->maps);
		process->maps = NULL;
		dso__put(process->jit);
		process->jit = NULL;
		process->runtime = NULL;
		process->exec_pending = false;
		process->incarnation = 0;
		process->text_start = process->text_end = 0;
	}
	if (!process->incarnation)
		process->incarnation = ++machine->generation;
	desc->incarnation = process->incarnation;
	desc->started = process->started;
	ret = machine__map_process(machine, process, desc);
	if (ret)
		return ret;
	machine__see_jit(machine, process, desc);
	return script__has(desc->start) ? machine__expect_python(machine) : 0;
}

static void read_mmap2_identity(struct cursor *c, u16 misc, struct dso_desc *desc)
{
	u32 flags;

	if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		u8 size = cursor__u8(c);
		const u8 *id = cursor__bytes(c, 3 + BUILD_ID_MAX);

		if (id)
			desc->build_id = build_id__of(id + 3, min_t(u8, size, BUILD_ID_MAX));
	} else {
		desc->maj = cursor__u32(c);
		desc->min = cursor__u32(c);
		desc->ino = cursor__u64(c);
		desc->ino_generation = cursor__u64(c);
	}
	cursor__u32(c); /* the protection */
	flags = cursor__u32(c);
	desc->hugetlb = flags & MAP_HUGETLB;
	desc->shared = flags & MAP_SHARED;
}

static int machine__mmap(struct machine *machine, const struct perf_event_header *header,
			 struct cursor *c, u64 time)
{
	struct dso_desc desc = { .data = header->misc & PERF_RECORD_MISC_MMAP_DATA, .time = time };
	s32 tid;

	desc.pid = cursor__u32(c);
	tid = cursor__u32(c);
	desc.start = cursor__u64(c);
	desc.size = cursor__u64(c);
	desc.pgoff = cursor__u64(c);
	if (header->type == PERF_RECORD_MMAP2)
		read_mmap2_identity(c, header->misc, &desc);
	desc.name = cursor__string(c);
	if (cursor__overrun(c))
		return -EBADMSG;
	if ((u32)desc.pid == machine->expected.pid && desc.start == machine->expected.start)
		desc.recorded = machine->expected.object;
	machine->expected.object = machine->latest_object = 0;

	switch (header->misc & PERF_RECORD_MISC_CPUMODE_MASK) {
	case PERF_RECORD_MISC_KERNEL:
		return machine__map_kernel(machine, &desc);
	case PERF_RECORD_MISC_GUEST_KERNEL:
	case PERF_RECORD_MISC_GUEST_USER:
		return 0;
	default:
		return machine__map_user(machine, tid, &desc);
	}
}

static int machine__ksymbol(struct machine *machine, struct cursor *c)
{
	struct dso_desc desc = { .space = DSO_SPACE_KSYMBOL, .pid = -1 };
	struct map gone;
	u16 flags;

	desc.start = cursor__u64(c);
	desc.size = cursor__u32(c);
	cursor__u16(c); /* the type */
	flags = cursor__u16(c);
	desc.name = cursor__string(c);
	if (cursor__overrun(c))
		return -EBADMSG;
	if (!(flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER))
		return machine__map(machine, &machine->ksymbols, &desc);
	gone = (struct map){ .start = desc.start, .end = desc.start + desc.size };
	return maps__replace(&machine->ksymbols, &gone, ++machine->generation);
}

static int machine__comm(struct machine *machine, const struct perf_event_header *header,
			 struct cursor *c, u64 time)
{
	s32 pid = cursor__u32(c), tid = cursor__u32(c);
	const char *comm = cursor__string(c);
	struct thread *thread;

	if (cursor__overrun(c))
		return -EBADMSG;
	thread = machine__thread(machine, pid, tid);
	if (!thread)
		return -ENOMEM;
	memset(thread->comm, 0, sizeof(thread->comm));
	memcpy(thread->comm, comm, strnlen(comm, sizeof(thread->comm) - 1));
	if (header->misc & PERF_RECORD_MISC_COMM_EXEC) {
		machine__forget_python(machine, pid, pid);
		thread->process->exec_pending = true;
		thread->process->started = time;
		threads__revive(&machine->threads, thread);
	}
	return 0;
}

static int machine__fork(struct machine *machine, const struct perf_record_fork *fork)
{
	const struct thread *parent = machine__find_thread(machine, fork->ptid);
	char comm[TASK_COMM_LEN] = "";
	const struct runtime *runtime = NULL;
	struct maps *maps = NULL;
	struct dso *jit = NULL;
	struct thread *child;
	u64 text_start = parent ? parent->process->text_start : 0;
	u64 text_end = parent ? parent->process->text_end : 0;

	if (parent && parent->process->pid == (s32)fork->ppid) {
		memcpy(comm, parent->comm, sizeof(comm));
		/* The flag marks a record made from /proc, which the child's own maps follow. */
		if (!(fork->header.misc & PERF_RECORD_MISC_FORK_EXEC)) {
			maps = maps__get(parent->process->maps);
			jit = dso__get(parent->process->jit);
			runtime = parent->process->runtime;
		}
	}
	if (!(fork->header.misc & PERF_RECORD_MISC_FORK_EXEC))
		machine__forget_python(machine, fork->pid, fork->tid);
	child = threads__create(&machine->threads, fork->pid, fork->tid);
	if (child && fork->pid == fork->tid)
		child->process->started = fork->time;
	if (child && comm[0])
		memcpy(child->comm, comm, sizeof(comm));
	if (child && !child->process->maps) {
		child->process->text_start = maps ? text_start : 0;
		child->process->text_end = maps ? text_end : 0;
		child->process->maps = maps;
		child->process->jit = jit;
		child->process->runtime = runtime;
	} else {
		maps__put(maps);
		dso__put(jit);
	}
	return child ? 0 : -ENOMEM;
}

static int machine__add_cgroup(struct machine *machine, struct cursor *c)
{
	u64 id = cursor__u64(c);
	const char *path = cursor__string(c);

	if (cursor__overrun(c))
		return -EBADMSG;
	path = intern__string(&machine->cgroup_paths, path);
	return path ? idmap__set(&machine->cgroups, id, (void *)path) : -ENOMEM;
}

int machine__process(struct machine *machine, const union perf_event *record,
		     const struct perf_sample *sample)
{
	const struct perf_event_header *header = &record->header;
	struct cursor c = cursor__of(record, header->size);

	cursor__bytes(&c, sizeof(*header));
	switch (header->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return machine__mmap(machine, header, &c, sample->time);
	case PERF_RECORD_COMM:
		return machine__comm(machine, header, &c, sample->time);
	case PERF_RECORD_FORK:
		return header->size < sizeof(record->fork) ? -EBADMSG :
							     machine__fork(machine, &record->fork);
	case PERF_RECORD_EXIT:
		if (header->size < sizeof(record->fork))
			return -EBADMSG;
		machine__forget_python(machine, record->fork.pid, record->fork.tid);
		threads__retire(&machine->threads, record->fork.tid, record->fork.time);
		return 0;
	case PERF_RECORD_KSYMBOL:
		return machine__ksymbol(machine, &c);
	case PERF_RECORD_CGROUP:
		return machine__add_cgroup(machine, &c);
	default:
		return 0;
	}
}

void machine__expect_map(struct machine *machine, const struct recorded_map *map)
{
	machine->expected = *map;
}

u64 machine__latest_object(const struct machine *machine)
{
	return machine->latest_object;
}

void machine__defer_pins(struct machine *machine, bool defer)
{
	machine->defer_pins = defer;
}

void machine__preload(struct machine *machine, struct preloader *preloader)
{
	machine->preloader = preloader;
}

struct unwinding_turn *machine__turn(struct machine *machine)
{
	return &machine->turn;
}

struct thread *machine__thread(struct machine *machine, s32 pid, s32 tid)
{
	return threads__get(&machine->threads, pid, tid);
}

struct thread *machine__find_thread(const struct machine *machine, s32 tid)
{
	return threads__find(&machine->threads, tid);
}

bool machine__has_siblings(const struct machine *machine, const struct thread *thread)
{
	idmap__for_each(slot, &machine->threads.by_tid) {
		const struct thread *other = slot->value;

		if (other != thread && other->process == thread->process &&
		    list_empty(&other->exited))
			return true;
	}
	return false;
}

const struct map *machine__find_map(struct machine *machine, struct thread *thread, u64 ip,
				    bool kernel)
{
	struct map *map = kernel ? maps__find(machine->ksymbols, ip) ?:
				   maps__find(machine->kernel, ip) :
				   maps__find(thread->process->maps, ip);

	if (!map || likely(map->pinned))
		return map;
	if (!kernel)
		dso__pin(map->dso, thread->process->pid, map->start, map->end);
	map__set_pinned(map);
	if (machine->preloader)
		preloader__add(machine->preloader, map->dso);
	return map;
}

const struct map *machine__find_map_below(struct machine *machine, struct thread *thread,
					  u64 address, bool kernel)
{
	const struct map *map = maps__find_below(kernel ? machine->kernel : thread->process->maps,
						 address);

	return map ? machine__find_map(machine, thread, map->start, kernel) : NULL;
}

void machine__reach(const struct machine *machine, const struct thread *thread, u64 ip, bool kernel,
		    struct reach *reach)
{
	if (kernel)
		maps__reach(machine->ksymbols, ip, reach);
	maps__reach(kernel ? machine->kernel : thread->process->maps, ip, reach);
}

u64 machine__kernel_generation(const struct machine *machine)
{
	return max(maps__generation(machine->kernel), maps__generation(machine->ksymbols));
}

void machine__count_broken_chain(struct machine *machine)
{
	machine->broken_chains++;
}

u64 machine__broken_chains(const struct machine *machine)
{
	return machine->broken_chains;
}

bool machine__has_jit(const struct machine *machine)
{
	return machine->has_jit;
}

struct python *machine__python(const struct machine *machine)
{
	return machine->python;
}

bool machine__has_python(const struct machine *machine)
{
	return machine->has_python;
}

void machine__count_python_stack(struct machine *machine, bool is_confirmed)
{
	machine->python_stacks++;
	machine->unconfirmed += !is_confirmed;
}

void machine__tell_health(const struct machine *machine, struct health *health)
{
	health->python_stacks = machine->python_stacks;
	health->unconfirmed = machine->unconfirmed;
}

const char *machine__cgroup(const struct machine *machine, u64 id)
{
	return idmap__get(&machine->cgroups, id);
}

struct dsos *machine__dsos(const struct machine *machine)
{
	return machine->dsos;
}

// SPDX-License-Identifier: GPL-2.0
#include "util/python/python.h"

#include <errno.h>
#include <linux/futex.h>
#include <linux/kernel.h>

#include "util/base/clock.h"
#include "util/python/mixer.h"
#include "util/python/watcher.h"
#include "util/symbol/script.h"

/* Less than the time by which delivery lags, so that a thread has its snapshots by then. */
#define BUSY_TICK_NS (8 * NSEC_PER_MSEC)
#define IDLE_TICK_NS (100 * NSEC_PER_MSEC)
#define BUSY_FOR_NS (500 * NSEC_PER_MSEC)
#define IMAGES_MAX 256
#define STACK_COMPARED 4096

struct workspace {
	struct registers frames[MIXED_DEPTH_MAX];
	struct mixer mixer;
};

struct python {
	struct dso *dso;
	struct notes *notes;
	u64 gil;	     /* the script address of the mark */
	struct idmap images; /* by dso */
	struct watcher watcher;
	u64 last_busy; /* 0 until an interpreter is mapped */
	u64 drained;
	struct workspace *work; /* NULL until it is needed */
};

struct python *python__new(struct dsos *dsos, struct notes *notes)
{
	struct python *python = calloc(1, sizeof(*python));

	if (!python)
		return NULL;
	watcher__init(&python->watcher);
	python->notes = notes;
	python->dso = dsos__find(dsos, &(struct dso_desc){ .name = SCRIPT_DSO_NAME });
	if (python->dso &&
	    dso__add_script_function(python->dso, "[unconfirmed]", "") == SCRIPT_UNCONFIRMED)
		python->gil = dso__add_script_function(python->dso, "[gil]", "");
	if (python->gil)
		return python;
	python__delete(python);
	return NULL;
}

void python__delete(struct python *python)
{
	if (!python)
		return;
	watcher__exit(&python->watcher);
	idmap__for_each(slot, &python->images)
		python_image__delete(slot->value);
	idmap__exit(&python->images);
	dso__put(python->dso);
	free(python->work);
	free(python);
}

void python__expect(struct python *python)
{
	python->last_busy = clock__now();
}

static struct python_process *python__process(const struct python *python, s32 pid)
{
	return idmap__get(&python->watcher.processes, (u32)pid);
}

void python__forget(struct python *python, s32 pid, s32 tid)
{
	if (!python__process(python, pid))
		return;
	pthread_mutex_lock(&python->watcher.lock);
	watcher__forget(&python->watcher, pid, tid);
	pthread_mutex_unlock(&python->watcher.lock);
}

u64 python__tick(const struct python *python)
{
	if (!python->last_busy)
		return 0;
	return clock__now() < python->last_busy + BUSY_FOR_NS ? BUSY_TICK_NS : IDLE_TICK_NS;
}

bool python__is_watching(const struct python *python)
{
	return python->watcher.processes.nr;
}

static bool is_switch(const struct perf_sample *sample)
{
	return sample->evsel->use == EVSEL_WAITS && strstr(sample->evsel->name, "switch");
}

/* Whether the thread runs no more of its own code until another record of it comes. */
static bool is_parked(const struct perf_sample *sample)
{
	/* One that /proc has shown to be blocked is of no event. */
	return !sample->evsel->name || is_switch(sample) ||
	       (sample->evsel->use == EVSEL_WAITS && strstr(sample->evsel->name, "sys_enter"));
}

/* In nanoseconds, or 0 if it is not known. */
static u64 period_of(const struct perf_event_attr *attr)
{
	return attr->freq ? NSEC_PER_SEC / (attr->sample_freq ?: 1) :
			    event_attr__clock_period(attr);
}

static void python__activate(struct python *python, struct python_thread *thread)
{
	python->last_busy = clock__now();
	if (python_layout__inlines_calls(&thread->process->layout))
		watcher__notice(&python->watcher, thread, python->last_busy);
}

void python__notice(struct python *python, const union perf_event *record,
		    const struct perf_sample *sample)
{
	struct python_process *process = python__process(python, sample->pid);
	u32 type = record->header.type;
	struct python_thread *thread;

	if (!process || !process->image)
		return;
	if (type == PERF_RECORD_SWITCH || type == PERF_RECORD_SWITCH_CPU_WIDE) {
		if (record->header.misc & PERF_RECORD_MISC_SWITCH_OUT)
			return;
	} else if (type != PERF_RECORD_SAMPLE || is_switch(sample)) {
		return;
	}
	pthread_mutex_lock(&python->watcher.lock);
	if (type == PERF_RECORD_SAMPLE && sample->evsel->use == EVSEL_SAMPLES)
		watcher__keep_up_with(&python->watcher, period_of(&sample->evsel->attr));
	thread = python_process__thread(process, sample->tid);
	if (thread) {
		sightings__note_run(&thread->sightings, sample->time);
		python__activate(python, thread);
	}
	pthread_mutex_unlock(&python->watcher.lock);
}

void python__advance(struct python *python, u64 drained, u64 delivered)
{
	struct python_thread *thread;

	python->drained = drained;
	pthread_mutex_lock(&python->watcher.lock);
	list_for_each_entry(thread, &python->watcher.active, active)
		sightings__trim(&thread->sightings, delivered);
	pthread_mutex_unlock(&python->watcher.lock);
}

static struct python_image *python__image(struct python *python, struct dso *dso)
{
	struct python_image *image = idmap__get(&python->images, (uintptr_t)dso);

	if (image || !python_image__may_be(dso))
		return image;
	if (python->images.nr == IMAGES_MAX) {
		notes__add(
			python->notes,
			"there are over %d builds of Python, and later ones have native frames only",
			IMAGES_MAX);
		return NULL;
	}
	image = python_image__new(dso, python->notes);
	if (!image || !idmap__set(&python->images, (uintptr_t)dso, image))
		return image;
	python_image__delete(image);
	return NULL;
}

/* From 3.13 on, _PyRuntime begins with the offsets of this very build. */
static void python_process__take_told_offsets(struct python_process *process)
{
	struct python_layout *layout = &process->layout;
	const struct {
		u16 *offset, told, limit;
	} fields[] = {
		{ &layout->runtime_interpreters, layout->told.runtime_interpreters, UINT16_MAX },
		{ &layout->interpreter_next, layout->told.interpreter_next, UINT16_MAX },
		{ &layout->interpreter_threads, layout->told.interpreter_threads, UINT16_MAX },
		{ &layout->thread_frame, layout->told.thread_frame,
		  PYTHON_STRUCT_MAX - sizeof(u64) },
		{ &layout->thread_id, layout->told.thread_id, PYTHON_STRUCT_MAX - sizeof(u64) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(fields) && fields[i].told; i++) {
		u64 offset = python_memory__word(&process->memory,
						 process->memory.runtime + fields[i].told);

		if (offset > layout->thread_next && offset <= fields[i].limit)
			*fields[i].offset = offset;
	}
}

/* Adds the process @pid, which has @image loaded @shift above its virtual addresses. */
static struct python_process *python__add_process(struct python *python, s32 pid,
						  struct python_image *image, u64 shift)
{
	struct python_process *process;
	u64 word;
	int ret;

	pthread_mutex_lock(&python->watcher.lock);
	process = watcher__add_process(&python->watcher, pid);
	pthread_mutex_unlock(&python->watcher.lock);
	if (!process || !image->layout)
		return process;
	process->layout = *image->layout;
	process->memory = (struct python_memory){ .read = python_memory__read_process,
						  .pid = pid,
						  .layout = &process->layout,
						  .runtime = image->runtime + shift };
	process->codes = (struct python_codes){ .memory = &process->memory, .script = python->dso };
	ret = python_memory__read_process(&process->memory, process->memory.runtime, &word,
					  sizeof(word));
	if (ret == -EPERM || ret == -ENOSYS)
		notes__add(
			python->notes,
			"the memory of a Python process may not be read, so its stacks have native frames only; run as root, or with CAP_SYS_PTRACE");
	if (ret)
		return process;
	process->image = image;
	python_process__take_told_offsets(process);
	return process;
}

/* Adds the process if any of the @nr @ips is in an interpreter. */
static struct python_process *python__discover(struct python *python, s32 pid,
					       const struct unwind_sample *copy, const u64 *ips,
					       u32 nr)
{
	struct unwind_map map = {};

	for (u32 i = 0; i < nr; i++) {
		struct python_image *image;
		u64 vaddr;

		if (ips[i] - map.start < map.end - map.start ||
		    !copy->find_map(copy->context, ips[i], &map))
			continue;
		image = python__image(python, map.dso);
		if (image && layout__vaddr(&image->segments, ips[i] - map.bias, &vaddr))
			return python__add_process(python, pid, image, ips[i] - vaddr);
	}
	return NULL;
}

/* Whether the thread has not run from @sample until the end of @snapshot, or until now without one. */
static bool python__is_frozen(const struct python *python, const struct python_thread *thread,
			      const struct unwind_sample *copy, const struct bracket *bracket)
{
	const struct python_memory *memory = &thread->process->memory;
	const struct snapshot *after = bracket->after;
	size_t size = min_t(u64, copy->stack_size, STACK_COMPARED);
	u8 stack[STACK_COMPARED];

	if ((after ? after->last_ran : thread->sightings.last_ran) > bracket->time)
		return false;
	if (after && after->end <= python->drained)
		return true;
	/* The latest records are still in the rings. */
	return !memory->read(memory, copy->frames[0].values[unwind_arch__find(copy->machine)->sp],
			     stack, size) &&
	       !memcmp(stack, copy->stack, size);
}

/* Whether @regs are those of a wait for a futex in _PyRuntime, where only the GIL has any. */
static bool python_process__awaits_gil(const struct python_process *process, u16 machine,
				       const struct registers *regs)
{
	u64 word, operation;

	/* The first two arguments of a syscall. */
	if (!registers__get(regs, machine == EM_X86_64 ? 5 : 0, &word) ||
	    !registers__get(regs, machine == EM_X86_64 ? 4 : 1, &operation))
		return false;
	operation &= ~(u64)FUTEX_CLOCK_REALTIME;
	return word - process->memory.runtime < process->image->runtime_size &&
	       (operation == FUTEX_WAIT_PRIVATE || operation == FUTEX_WAIT_BITSET_PRIVATE);
}

/* Under the lock. */
static void python__prepare_mixer(struct python *python, struct python_thread *thread,
				  const struct perf_sample *sample,
				  const struct unwind_sample *copy)
{
	struct python_process *process = thread->process;
	struct mixer *mixer = &python->work->mixer;
	u64 time = sample->time ?: clock__now();
	bool parked = is_parked(sample);

	if (!thread->noticed)
		python__activate(python, thread);
	mixer->bracket = sightings__bracket(&thread->sightings, time);
	if (!mixer->bracket.after && python_layout__inlines_calls(&process->layout)) {
		watcher__snapshot(&python->watcher, thread);
		mixer->bracket = sightings__bracket(&thread->sightings, time);
	}
	mixer->image = process->image;
	mixer->codes = &process->codes;
	mixer->sightings = &thread->sightings;
	mixer->sample = copy;
	mixer->sampled = (struct sampled){ time, parked && python__is_frozen(python, thread, copy,
									     &mixer->bracket) };
	mixer->gil = (parked || sample->cpumode == PERF_RECORD_MISC_KERNEL) &&
				     python_process__awaits_gil(process, copy->machine,
								copy->frames) ?
			     python->gil :
			     0;
}

u32 python__unwind(struct python *python, const struct perf_sample *sample,
		   const struct unwind_sample *copy, u64 *ips, u32 max,
		   struct unwind_result *result)
{
	struct python_process *process = python__process(python, sample->pid);
	struct unwind_sample full = *copy;
	struct python_thread *thread;
	struct mixer *mixer;
	u32 nr;

	if (!python->work)
		python->work = malloc(sizeof(*python->work));
	if (!python->work || (process && !process->image))
		return unwind__stack(copy, ips, max, result);
	/* Frames that come from an earlier stack would have no registers. */
	full.roots = NULL;
	full.frames = python->work->frames;
	nr = unwind__stack(&full, ips, min_t(u32, max, MIXED_DEPTH_MAX), result);
	process = process ?: python__discover(python, sample->pid, copy, ips, nr);
	if (!nr || !process || !process->image)
		return nr;

	mixer = &python->work->mixer;
	pthread_mutex_lock(&python->watcher.lock);
	thread = python_process__thread(process, sample->tid);
	if (thread) {
		python__prepare_mixer(python, thread, sample, &full);
		mixer->is_whole = result->whole;
		nr = mixer__mix(mixer, ips, nr, max);
		result->whole = mixer->is_whole;
		result->need = mixer->needs_more ? UNWIND_NEEDS_MORE : result->need;
	}
	pthread_mutex_unlock(&python->watcher.lock);
	return nr;
}

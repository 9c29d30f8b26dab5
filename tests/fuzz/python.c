// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/kernel.h>

#include "tests/fuzz/fuzz.h"
#include "util/base/clock.h"
#include "util/python/mixer.h"
#include "util/python/spills.h"
#include "util/python/watcher.h"
#include "util/symbol/dsos.h"
#include "util/symbol/script.h"

/*
 * The two halves of the input are the memory of a process from BASE on, at two moments. It begins
 * with the index of the version, a thread's registers, its stack and _PyRuntime.
 */
#define BASE 0x10000
#define REGISTERS_AT 8
#define STACK_AT 256
#define RUNTIME_AT 512
#define FRAME_SIZE 64
#define NR_NATIVE_FRAMES 3
#define TID 7
#define SNAPSHOTS 12
/* What one snapshot and one sample may take, however the memory is linked. */
#define READS_MAX 50000

static const u8 *bytes;
static size_t nr_bytes;
static u64 nr_reads;

static int read_memory(const struct python_memory *memory, u64 address, void *buf, size_t size)
{
	fuzz__assert(++nr_reads < READS_MAX && memory->layout);
	if (size > nr_bytes || address - BASE > nr_bytes - size)
		return -EFAULT;
	memcpy(buf, bytes + (address - BASE), size);
	return 0;
}

static bool find_map(void *context, u64 ip, struct unwind_map *map)
{
	*map = (struct unwind_map){ .dso = context, .start = ip, .end = ip + 1 };
	return true;
}

static void mix(struct python_thread *thread, struct sampled sampled)
{
	static struct mixer mixer;
	struct python_process *process = thread->process;
	struct registers frames[NR_NATIVE_FRAMES];
	const struct unwind_sample sample = { .machine = EM_X86_64,
					      .stack = bytes + STACK_AT,
					      .stack_size = RUNTIME_AT - STACK_AT,
					      .frames = frames,
					      .find_map = find_map,
					      .context = process->image->dso };
	u64 ips[128];
	u32 nr;

	for (int i = 0; i < NR_NATIVE_FRAMES; i++) {
		frames[i] = (struct registers){ .known = (2ULL << X86_64_PC) - 1 };
		memcpy(frames[i].values, bytes + REGISTERS_AT, X86_64_PC * sizeof(u64));
		frames[i].values[X86_64_SP] = BASE + STACK_AT + i * FRAME_SIZE;
		frames[i].values[X86_64_PC] = ips[i] = BASE + RUNTIME_AT + i;
	}
	mixer.image = process->image;
	mixer.codes = &process->codes;
	mixer.sightings = &thread->sightings;
	mixer.sample = &sample;
	mixer.sampled = sampled;
	mixer.bracket = sightings__bracket(&thread->sightings, sampled.time);
	mixer.is_whole = true;
	nr = mixer__mix(&mixer, ips, NR_NATIVE_FRAMES, ARRAY_SIZE(ips));
	fuzz__assert(nr <= ARRAY_SIZE(ips));
	for (u32 i = 0; i < nr; i++)
		fuzz__assert(script__has(ips[i]) || ips[i] - BASE - RUNTIME_AT < NR_NATIVE_FRAMES);
}

static void watch(struct python_image *image, const u8 *data)
{
	struct python_process *process;
	struct python_thread *thread;
	struct watcher watcher;

	watcher__init(&watcher);
	process = watcher__add_process(&watcher, TID);
	thread = python_process__thread(process, TID);
	process->image = image;
	process->memory = (struct python_memory){ .read = read_memory,
						  .layout = image->layout,
						  .runtime = BASE + RUNTIME_AT };
	process->codes = (struct python_codes){ .memory = &process->memory, .script = image->dso };
	thread->inner_tid = TID;
	thread->next_search = UINT64_MAX;
	for (int i = 0; i < SNAPSHOTS; i++) {
		u64 time = clock__now();

		bytes = data + (i % 3 == 2) * nr_bytes;
		nr_reads = 0;
		if (python_layout__inlines_calls(image->layout)) {
			thread->state = python_thread_state__find(&process->memory,
								  &thread->inner_tid, true);
			watcher__snapshot(&watcher, thread);
		}
		mix(thread, (struct sampled){ time, i % 2 });
	}
	watcher__exit(&watcher);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct python_image *image;
	struct notes *notes;
	struct dsos *dsos;
	u32 nr_layouts = 1;

	nr_bytes = size / 2;
	if (nr_bytes < RUNTIME_AT)
		return 0;
	while (python_layouts[nr_layouts].minor)
		nr_layouts++;
	notes = notes__new();
	dsos = dsos__new(NULL, notes);
	image = malloc(sizeof(*image));
	fuzz__assert(dsos && image);
	*image = (struct python_image){
		.dso = dsos__find(dsos, &(struct dso_desc){ .name = SCRIPT_DSO_NAME }),
		.layout = &python_layouts[data[0] % nr_layouts],
		.frame_size = FRAME_SIZE,
		.spills = INTERN_INIT(struct spills),
	};
	watch(image, data);
	python_image__delete(image);
	dsos__delete(dsos);
	notes__delete(notes);
	return 0;
}

// SPDX-License-Identifier: GPL-2.0
/* The names of a process's JIT code, from its perf map and its jitdump. */
#include <errno.h>
#include <linux/kernel.h>
#include <string.h>
#include <unistd.h>

#include "util/base/clock.h"
#include "util/symbol/internal.h"

/*
 * A live session does not know yet when names change, so its moments are regular. Each makes
 * stacks of its own. A JVM's maps are too far apart for short ones to gain anything.
 */
#define MOMENT_NS (1ULL << 24)
#define JVM_MOMENT_NS (1ULL << 27)

bool dso__is_jit(const struct dso *dso)
{
	return dso->key.kind == DSO_JIT;
}

bool dso__is_jvm(const struct dso *dso)
{
	const struct runtime *runtime = dso->jit->runtime;

	return runtime && runtime->is_hotspot;
}

bool dso__is_python_jit(const struct dso *dso)
{
	const struct runtime *runtime = dso__is_jit(dso) ? dso->jit->runtime : NULL;

	return runtime && runtime->is_python;
}

void dso__set_runtime(struct dso *dso, const struct runtime *runtime)
{
	dso->jit->runtime = runtime;
}

void dso__add_jit_mapping(struct dso *dso, const struct dso_desc *desc)
{
	struct jit *jit = dso->jit;

	if (jit->dump_path || !dso_desc__is_jitdump(desc))
		return;
	if (!dso->dsos->options.live && !desc->monotonic) {
		jit->dump.clock = desc->time ? JITDUMP_ALIGNED : JITDUMP_UNTIMED;
		jit->dump.origin = desc->time;
	}
	jit->dump_path = strdup(desc->name);
	if (dso->dsos->options.live)
		dso__run_errand(dso, ERRAND_PIN, dso__pin_jitdump, NULL, 0);
}

void dso__want_jit_name(struct dso *dso, u64 addr)
{
	struct jit *jit = dso->jit;

	if (!dso->dsos->options.live)
		return;
	jit->wanted[jit->nr_wanted % JIT_WANTED_MAX] = addr;
	if (!jit->nr_wanted++) {
		dso__watch(dso);
		jit_watch__start(dso->dsos, dso__is_jvm(dso));
	}
}

/* Lines count from the look before the one that finds them: code is named before it runs. */
static bool dso__read_jit_map(struct dso *dso)
{
	struct jit *jit = dso->jit;
	bool live = dso->dsos->options.live;
	u64 now = live ? clock__now() : 0;
	int ret, fd = dso__open_jit_map(dso);

	/* A JVM may have written a map as it ended. An earlier one is stale. */
	if (fd >= 0 && jit->has_gone &&
	    trust__left_by(fd, dso__jit_writer(dso).user, dso->mapped ?: jit->first_asked, 0)) {
		close(fd);
		fd = -ENOENT;
	}
	jit->map.since = jit->map.codes.all.nr ? jit->map_read : 0;
	jit->map.now = now;
	if (jit->answer == JVM_WROTE_MAP) {
		/* Of two snapshots, the nearer decides. */
		jit->map.since = jit->map.since ? jit->map.since + (now - jit->map.since) / 2 : 0;
		jit->map.inode = 0;
	}
	ret = fd < 0 ? fd : jit_map__update(&jit->map, fd, live);
	if (fd >= 0)
		close(fd);
	jit->map_read = now;
	jit->map_problem = ret < 0 && !jit->map.codes.all.nr ? ret : 0;
	return ret > 0;
}

static bool dso__read_jitdump(struct dso *dso)
{
	struct jit *jit = dso->jit;
	int ret;

	if (!jit->dump_path)
		return false;
	dso__pin_jitdump(dso, NULL);
	ret = jit->dump_fd < 0 ? jit->dump_fd : jitdump__update(&jit->dump, jit->dump_fd);
	jit->dump_problem = min(ret, 0);
	jit->dump_read = true;
	if (dso->dsos->options.live) {
		jit->dump.origin = clock__now();
	} else if (jit->dump_fd >= 0) {
		close(jit->dump_fd);
		jit->dump_fd = -EBADF;
	}
	return ret > 0;
}

/* While there is hope of a fresh map from a JVM, the one that lies there is not read. */
static bool dso__awaits_jvm(const struct dso *dso)
{
	const struct jit *jit = dso->jit;

	return dso->dsos->options.live && !dso->dsos->options.no_jcmd && dso__is_jvm(dso) &&
	       (jit->nr_snapshots || jit->answer < JVM_UNSURE) && !jit->has_gone && !jit->dump_path;
}

bool dso__load_jit(struct dso *dso)
{
	bool changed = !dso__awaits_jvm(dso) && dso__read_jit_map(dso);

	if (dso->dsos->options.live || !dso->jit->dump_read)
		changed |= dso__read_jitdump(dso);
	return changed;
}

void dso__take_answer(struct dso *dso, enum jvm_answer answer, bool has_gone)
{
	struct jit *jit = dso->jit;

	pthread_mutex_lock(&dso->lock);
	jit->answer = answer;
	if (answer == JVM_WROTE_MAP) {
		jit->nr_snapshots++;
		dso__read_jit_map(dso);
		atomic_fetch_add(&dso->dsos->generation, 1);
	}
	jit->has_gone = has_gone;
	pthread_mutex_unlock(&dso->lock);
}

static u64 dso__moment_ns(const struct dso *dso)
{
	return dso__is_jvm(dso) ? JVM_MOMENT_NS : MOMENT_NS;
}

u64 dso__moment_start(const struct dso *dso, u64 moment)
{
	return moment ? moment & ~(dso__moment_ns(dso) - 1) : 0;
}

u64 dso__jit_moment(struct dso *dso, u64 time)
{
	struct jit *jit = dso->jit;

	if (dso->dsos->options.live || dso->key.recorded)
		return time ? time | (dso__moment_ns(dso) - 1) : 0;
	if (!jit->dump_path || !time)
		return 0;
	if (time < jit->moment_from || time > jit->moment) {
		pthread_mutex_lock(&dso->lock);
		if (!jit->dump_read)
			dso__read_jitdump(dso);
		jit->moment_from = time;
		jit->moment = jit_codes__same_until(&jit->dump.codes, time);
		pthread_mutex_unlock(&dso->lock);
	}
	return jit->moment;
}

/* The caller holds the lock. Sets @codes to the table that the result is from. */
static const struct jit_code *jit__find(const struct jit *jit, u64 addr, u64 moment,
					const struct jit_codes **codes)
{
	const struct jit_codes *dump = &jit->dump.codes;
	u64 time = moment ?: JIT_LATEST;
	const struct jit_code *dumped = jit_codes__find(dump, addr, time);
	const struct jit_code *mapped = jit_map__code(&jit->map, addr, time);

	/* A jitdump is written in blocks, so the map may be ahead of it. */
	if (dumped && (!mapped || mapped->since <= dump->all.items[dump->all.nr - 1].since)) {
		*codes = dump;
		return dumped;
	}
	*codes = &jit->map.codes;
	return mapped;
}

bool dso__lacks_jit_names(struct dso *dso)
{
	const struct jit_codes *codes;
	struct jit *jit = dso->jit;
	bool lacks = false;

	pthread_mutex_lock(&dso->lock);
	for (int i = 0; i < JIT_WANTED_MAX; i++) {
		u64 addr = atomic_exchange(&jit->wanted[i], 0);

		lacks = lacks || (addr && !jit__find(jit, addr, 0, &codes));
	}
	pthread_mutex_unlock(&dso->lock);
	return lacks;
}

bool dso__jit_symbol(struct dso *dso, u64 addr, u64 moment, struct symbol *symbol)
{
	const struct jit_codes *codes;
	const struct jit_code *code;

	if (dso->key.recorded)
		return recorded_names__symbol(dso->dsos->recorded, dso->key.recorded, addr, moment,
					      symbol);
	if (!dso__lock_symbols(dso))
		return false;
	code = jit__find(dso->jit, addr, moment, &codes);
	if (code)
		*symbol = (struct symbol){ code->name, code->start, code->size };
	if (!dso->names.noted)
		dso->names.noted = dso__explain_jit(dso, code,
						    code && !dso->dsos->options.live &&
							    jit_codes__is_contested(codes, code));
	pthread_mutex_unlock(&dso->lock);
	return code;
}

int dso__jit_line(struct dso *dso, u64 addr, u64 moment, struct source_line *line)
{
	const struct jit_codes *codes;
	const struct jit_code *code;
	bool found;

	if (dso->key.recorded)
		return recorded_names__lines(dso->dsos->recorded, dso->key.recorded, addr, moment,
					     line, 1);
	if (!dso__lock_symbols(dso))
		return 0;
	code = jit__find(dso->jit, addr, moment, &codes);
	found = code && jitdump__line(&dso->jit->dump, code, addr, line);
	pthread_mutex_unlock(&dso->lock);
	return found;
}

struct jit *jit__new(void)
{
	struct jit *jit = calloc(1, sizeof(*jit));

	if (jit)
		jit->dump_fd = -ENOENT;
	return jit;
}

void jit__delete(struct jit *jit, bool prompt)
{
	if (!jit)
		return;
	errand__close(prompt, (int[]){ jit->dump_fd < 0 ? -1 : jit->dump_fd, -1 });
	jit_map__exit(&jit->map);
	jitdump__exit(&jit->dump);
	free(jit->dump_path);
	free(jit);
}

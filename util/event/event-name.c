// SPDX-License-Identifier: GPL-2.0
#include "util/event/event-name.h"

#include <linux/hw_breakpoint.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "util/base/macro.h"

#define MAX_SPELLINGS 4
/* Above these bits, the config of a generic event names one PMU of a hybrid CPU. */
#define GENERIC_CONFIG_MASK 0xffffffffULL

/* The first is the one that gets printed. */
typedef const char *const spellings_t[MAX_SPELLINGS];

static spellings_t hardware[] = {
	[PERF_COUNT_HW_CPU_CYCLES] = { "cycles", "cpu-cycles" },
	[PERF_COUNT_HW_INSTRUCTIONS] = { "instructions" },
	[PERF_COUNT_HW_CACHE_REFERENCES] = { "cache-references" },
	[PERF_COUNT_HW_CACHE_MISSES] = { "cache-misses" },
	[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = { "branches", "branch-instructions" },
	[PERF_COUNT_HW_BRANCH_MISSES] = { "branch-misses" },
	[PERF_COUNT_HW_BUS_CYCLES] = { "bus-cycles" },
	[PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = { "stalled-cycles-frontend",
						    "idle-cycles-frontend" },
	[PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = { "stalled-cycles-backend",
						   "idle-cycles-backend" },
	[PERF_COUNT_HW_REF_CPU_CYCLES] = { "ref-cycles" },
};

static spellings_t software[] = {
	[PERF_COUNT_SW_CPU_CLOCK] = { "cpu-clock" },
	[PERF_COUNT_SW_TASK_CLOCK] = { "task-clock" },
	[PERF_COUNT_SW_PAGE_FAULTS] = { "page-faults", "faults" },
	[PERF_COUNT_SW_CONTEXT_SWITCHES] = { "context-switches", "cs" },
	[PERF_COUNT_SW_CPU_MIGRATIONS] = { "cpu-migrations", "migrations" },
	[PERF_COUNT_SW_PAGE_FAULTS_MIN] = { "minor-faults" },
	[PERF_COUNT_SW_PAGE_FAULTS_MAJ] = { "major-faults" },
	[PERF_COUNT_SW_ALIGNMENT_FAULTS] = { "alignment-faults" },
	[PERF_COUNT_SW_EMULATION_FAULTS] = { "emulation-faults" },
	[PERF_COUNT_SW_DUMMY] = { "dummy" },
	[PERF_COUNT_SW_BPF_OUTPUT] = { "bpf-output" },
	[PERF_COUNT_SW_CGROUP_SWITCHES] = { "cgroup-switches" },
};

static spellings_t caches[] = {
	[PERF_COUNT_HW_CACHE_L1D] = { "L1-dcache", "l1-d", "l1d", "L1-data" },
	[PERF_COUNT_HW_CACHE_L1I] = { "L1-icache", "l1-i", "l1i", "L1-instruction" },
	[PERF_COUNT_HW_CACHE_LL] = { "LLC", "L2" },
	[PERF_COUNT_HW_CACHE_DTLB] = { "dTLB", "d-tlb", "Data-TLB" },
	[PERF_COUNT_HW_CACHE_ITLB] = { "iTLB", "i-tlb", "Instruction-TLB" },
	[PERF_COUNT_HW_CACHE_BPU] = { "branch", "bpu", "btb", "bpc" },
	[PERF_COUNT_HW_CACHE_NODE] = { "node" },
};

/* The plural comes second. */
static spellings_t cache_ops[] = {
	[PERF_COUNT_HW_CACHE_OP_READ] = { "load", "loads", "read" },
	[PERF_COUNT_HW_CACHE_OP_WRITE] = { "store", "stores", "write" },
	[PERF_COUNT_HW_CACHE_OP_PREFETCH] = { "prefetch", "prefetches", "speculative-read",
					      "speculative-load" },
};

static spellings_t cache_results[] = {
	[PERF_COUNT_HW_CACHE_RESULT_ACCESS] = { "refs", "Reference", "ops", "access" },
	[PERF_COUNT_HW_CACHE_RESULT_MISS] = { "misses", "miss" },
};

#define TABLE(table) LIST_OF(table, ARRAY_SIZE(table))

static const char *spell(spellings_t *table, size_t nr, u64 index, const char *unknown)
{
	return index < nr ? table[index][0] : unknown;
}

static void name_cache(u64 config, char *buf, size_t size)
{
	u8 cache = config, op = config >> 8, result = config >> 16;

	if (cache >= ARRAY_SIZE(caches) || op >= ARRAY_SIZE(cache_ops) ||
	    result >= ARRAY_SIZE(cache_results))
		snprintf(buf, size, "invalid-cache");
	else if (result == PERF_COUNT_HW_CACHE_RESULT_ACCESS)
		snprintf(buf, size, "%s-%s", caches[cache][0], cache_ops[op][1]);
	else
		snprintf(buf, size, "%s-%s-%s", caches[cache][0], cache_ops[op][0],
			 cache_results[result][0]);
}

static void append_modifiers(const struct perf_event_attr *attr, char *buf, size_t size)
{
	bool levels = attr->exclude_kernel || attr->exclude_user || attr->exclude_hv;
	/* perf shows the host and guest flags only where they are not what it would imply. */
	bool sides = attr->exclude_host || attr->exclude_guest == (levels || attr->precise_ip);
	size_t len = strlen(buf);

	snprintf(buf + len, size - len, ":%s%s%s%.*s%s%s",
		 levels && !attr->exclude_kernel ? "k" : "",
		 levels && !attr->exclude_user ? "u" : "", levels && !attr->exclude_hv ? "h" : "",
		 (int)attr->precise_ip, "ppp", sides && !attr->exclude_host ? "H" : "",
		 sides && !attr->exclude_guest ? "G" : "");
	if (!buf[len + 1])
		buf[len] = '\0';
}

struct event_name event_name__of(const struct perf_event_attr *attr)
{
	u64 config = attr->config & GENERIC_CONFIG_MASK;
	struct event_name name;
	size_t size = sizeof(name.text);

	switch (attr->type) {
	case PERF_TYPE_HARDWARE:
		snprintf(name.text, size, "%s", spell(TABLE(hardware), config, "unknown-hardware"));
		break;
	case PERF_TYPE_SOFTWARE:
		snprintf(name.text, size, "%s", spell(TABLE(software), config, "unknown-software"));
		break;
	case PERF_TYPE_HW_CACHE:
		name_cache(config, name.text, size);
		break;
	case PERF_TYPE_RAW:
		snprintf(name.text, size, "raw 0x%llx", (unsigned long long)attr->config);
		break;
	case PERF_TYPE_BREAKPOINT:
		snprintf(name.text, size, "mem:0x%llx:%s%s%s", (unsigned long long)attr->bp_addr,
			 attr->bp_type & HW_BREAKPOINT_R ? "r" : "",
			 attr->bp_type & HW_BREAKPOINT_W ? "w" : "",
			 attr->bp_type & HW_BREAKPOINT_X ? "x" : "");
		break;
	case PERF_TYPE_TRACEPOINT:
		return (struct event_name){ "unknown tracepoint" };
	default:
		snprintf(name.text, size, "unknown attr type: %u", attr->type);
		return name;
	}
	append_modifiers(attr, name.text, size);
	return name;
}

/* Takes the words of an entry off the front of @text, and returns its index or -1. */
static int take(spellings_t *table, size_t nr, const char **text)
{
	for (size_t i = 0; i < nr * MAX_SPELLINGS; i++) {
		const char *word = table[i / MAX_SPELLINGS][i % MAX_SPELLINGS];
		size_t len = word ? strlen(word) : 0;

		if (!word || strncasecmp(*text, word, len) != 0)
			continue;
		if (!(*text)[len] || ((*text)[len] == '-' && (*text)[len + 1])) {
			*text += len + !!(*text)[len];
			return i / MAX_SPELLINGS;
		}
	}
	return -1;
}

static s64 lookup_plain(spellings_t *table, size_t nr, const char *name)
{
	int index = take(table, nr, &name);

	return *name ? -1 : index;
}

/* CACHE[-OP][-RESULT], where reads and accesses go without saying. */
static s64 lookup_cache(const char *name)
{
	int cache = take(TABLE(caches), &name);
	int op = take(TABLE(cache_ops), &name);
	int result = take(TABLE(cache_results), &name);

	if (cache < 0 || *name)
		return -1;
	return cache | max(op, 0) << 8 | max(result, 0) << 16;
}

bool event_name__lookup(const char *name, struct perf_event_attr *attr)
{
	const struct {
		u32 type;
		s64 config;
	} found[] = {
		{ PERF_TYPE_HARDWARE, lookup_plain(TABLE(hardware), name) },
		{ PERF_TYPE_SOFTWARE, lookup_plain(TABLE(software), name) },
		{ PERF_TYPE_HW_CACHE, lookup_cache(name) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(found); i++) {
		if (found[i].config >= 0) {
			attr->type = found[i].type;
			attr->config = found[i].config;
			return true;
		}
	}
	return false;
}

static bool has_core_pmu(const char *name)
{
	static const char *const prefixes[] = { "cpu_", "armv", "apple_" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (!strncmp(name, prefixes[i], strlen(prefixes[i])))
			return true;
	return false;
}

struct event_name event_name__on_any_core(const char *name)
{
	const char *open = strchr(name, '/'), *close = strrchr(name, '/');
	struct event_name plain;

	if (open == close || !has_core_pmu(name))
		snprintf(plain.text, sizeof(plain.text), "%s", name);
	else
		snprintf(plain.text, sizeof(plain.text), "%.*s%s%s", (int)(close - open - 1),
			 open + 1, close[1] && close[1] != ':' ? ":" : "", close + 1);
	return plain;
}

static bool is_name_or_stem(const char *wanted, const char *name)
{
	size_t len = strlen(wanted);

	return !strncmp(wanted, name, len) && (!name[len] || name[len] == ':');
}

bool event_name__matches(const char *wanted, const char *name)
{
	return is_name_or_stem(wanted, name) ||
	       is_name_or_stem(wanted, event_name__on_any_core(name).text);
}

int event_name__explain_none(const char *wanted, struct error *err)
{
	if (!wanted) {
		error__set(err, -ENODATA, "the recording has no events");
		return error__fix(err, "Record it again with perf record.");
	}
	error__set(err, -ENOENT, "there is no event '%s' in the recording", wanted);
	return error__fix(err, "List those that it has with: perf evlist -i FILE");
}

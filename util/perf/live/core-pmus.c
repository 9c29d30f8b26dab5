// SPDX-License-Identifier: GPL-2.0
#include "util/perf/live/core-pmus.h"

#include <dirent.h>
#include <stdio.h>

#include "util/base/sysfile.h"

int core_pmus__read(struct core_pmus *pmus, const char *dir)
{
	DIR *entries = opendir(dir);
	struct dirent *entry;
	int ret = 0;

	pmus->list.nr = 0;
	if (!entries)
		return 0;
	while (!ret && (entry = readdir(entries))) {
		char path[PATH_MAX], type[16];
		struct core_pmu pmu;

		/* Only a core PMU has a file "cpus". */
		snprintf(path, sizeof(path), "%s/%s", dir, entry->d_name);
		if (cpus__read_file(&pmu.cpus, path, "cpus") ||
		    sysfile__read(type, sizeof(type), "%s/type", path) <= 0)
			continue;
		pmu.type = strtoul(type, NULL, 10);
		ret = array__push(&pmus->list, pmu);
	}
	closedir(entries);
	return ret;
}

void core_pmus__exit(struct core_pmus *pmus)
{
	array__exit(&pmus->list);
}

u32 core_pmus__raw_type(const struct core_pmus *pmus, int cpu)
{
	array__for_each(pmu, &pmus->list)
		if (pmus->list.nr > 1 && cpus__has(&pmu->cpus, cpu))
			return pmu->type;
	return PERF_TYPE_RAW;
}

bool core_pmus__fit(const struct core_pmus *pmus, struct perf_event_attr *attr, int cpu)
{
	bool generic = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
	u32 type = generic ? attr->config >> PERF_PMU_TYPE_SHIFT : attr->type;

	if (pmus->list.nr < 2)
		return true;
	array__for_each(pmu, &pmus->list) {
		if (generic && !type && cpus__has(&pmu->cpus, cpu))
			attr->config |= (u64)pmu->type << PERF_PMU_TYPE_SHIFT;
		else if (type == pmu->type)
			return cpus__has(&pmu->cpus, cpu);
	}
	return true;
}

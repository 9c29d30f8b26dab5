// SPDX-License-Identifier: GPL-2.0
#include "util/plugin/loader.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fnmatch.h>
#include <limits.h>
#include <linux/kernel.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "util/plugin/folders.h"
#include "util/plugin/library.h"

/* Filters for perf script share the folder, and have perf's ABI. */
#define FOREIGN_PLUGINS "dlfilter-*"

struct search {
	const char *name;
	char path[PATH_MAX];
};

static struct plugin *plugins__find(const struct plugins *plugins, const char *name)
{
	array__for_each(plugin, &plugins->all)
		if (!strcmp((*plugin)->name, name))
			return *plugin;
	return NULL;
}

/* Copies a struct that begins with its size, which may be that of another release. */
static void copy_sized(void *copy, size_t size, const void *original)
{
	memset(copy, 0, size);
	if (original)
		memcpy(copy, original, min(size, (size_t) * (const uint32_t *)original));
}

static int plugin__describe(struct plugin *plugin, const struct xtop_plugin *original,
			    const char *path, struct error *err)
{
	const char *lacking = NULL;
	struct xtop_plugin info;

	if (original->abi != XTOP_PLUGIN_ABI) {
		error__set(err, -ENOEXEC,
			   "%s is for plugin ABI version %u, and this xtop has version %d", path,
			   original->abi, XTOP_PLUGIN_ABI);
		return error__fix(err, "Rebuild it against this release's xtop-plugin.h.");
	}
	copy_sized(&info, sizeof(info), original);
	copy_sized(&plugin->source, sizeof(plugin->source), info.source);
	copy_sized(&plugin->consumer, sizeof(plugin->consumer), info.consumer);
	plugin->name = info.name ?: "";
	plugin->version = info.version ?: "";
	plugin->description = info.description ?: "";

	if (!*plugin->name)
		lacking = "a name";
	else if (!info.source && !info.consumer)
		lacking = "a source or a consumer";
	else if (info.source &&
		 (!plugin->source.open || !plugin->source.read || !plugin->source.close))
		lacking = "its source's open, read or close";
	else if (info.consumer && !plugin->consumer.record)
		lacking = "its consumer's record function";
	if (!lacking)
		return 0;
	error__set(err, -ENOEXEC, "the plugin %s lacks %s", path, lacking);
	return error__fix(err, "Check the sizes in its structs; see perf-xtop-plugins(1).");
}

int plugin__unknown_result(const struct plugin *plugin, int result, struct error *err)
{
	error__set(err, -EPROTO, "the plugin %s returned %d, which means nothing to this xtop",
		   plugin->name, result);
	return error__fix(err, "Use the release of xtop that it was written for.");
}

const struct plugin *plugins__add(struct plugins *plugins, const struct xtop_plugin *info,
				  const char *path, void *handle, struct error *err)
{
	struct plugin *plugin = calloc(1, sizeof(*plugin));
	const struct plugin *earlier = NULL;

	error__nomem(err);
	if (plugin && !plugin__describe(plugin, info, path, err)) {
		earlier = plugins__find(plugins, plugin->name);
		plugin->handle = handle;
		plugin->path = strdup(path);
		if (!earlier && plugin->path && !array__push(&plugins->all, plugin))
			return plugin;
		free(plugin->path);
	}
	free(plugin);
	if (handle)
		dlclose(handle);
	return earlier;
}

const struct plugin *plugins__load_file(struct plugins *plugins, const char *path,
					struct error *err)
{
	const struct xtop_plugin *info;
	char absolute[PATH_MAX];
	void *handle = plugin_library__open(path, absolute, err);

	if (!handle)
		return NULL;
	info = dlsym(handle, XTOP_PLUGIN_SYMBOL);
	if (info)
		return plugins__add(plugins, info, absolute, handle, err);
	error__set(err, -ENOEXEC, "%s is no xtop plugin: it lacks the symbol %s", absolute,
		   XTOP_PLUGIN_SYMBOL);
	if (dlsym(handle, "filter_event"))
		error__fix(err, "It is a filter; load it with perf script --dlfilter.");
	else
		error__fix(err, "Define it as perf-xtop-plugins(1) shows.");
	dlclose(handle);
	return NULL;
}

static bool holds_plugin(const char *folder, void *context)
{
	struct search *search = context;

	snprintf(search->path, sizeof(search->path), "%s/%s.so", folder, search->name);
	return !access(search->path, F_OK);
}

const struct plugin *plugins__get(struct plugins *plugins, const char *name, struct error *err)
{
	const struct plugin *plugin = plugins__find(plugins, name);
	struct search search = { .name = name };

	if (plugin)
		return plugin;
	if (!strchr(name, '/') && plugin_folders__search(holds_plugin, &search, plugins->notes))
		return plugins__load_file(plugins, search.path, err);
	plugins__load_all(plugins);
	plugin = plugins__find(plugins, name);
	if (plugin)
		return plugin;
	error__set(err, -ENOENT, "cannot find the plugin %s.so", name);
	error__fix(err, "Install it in %s, or name its folder in XTOP_PLUGIN_PATH.",
		   plugin_folders__installed());
	return NULL;
}

static int is_plugin_name(const struct dirent *entry)
{
	return !fnmatch("*.so", entry->d_name, FNM_PERIOD) &&
	       fnmatch(FOREIGN_PLUGINS, entry->d_name, 0);
}

static bool load_folder(const char *folder, void *context)
{
	struct plugins *plugins = context;
	struct dirent **entries = NULL;
	int nr = scandir(folder, &entries, is_plugin_name, alphasort);

	for (int i = 0; i < nr; i++) {
		char path[PATH_MAX];
		struct error err;

		snprintf(path, sizeof(path), "%s/%s", folder, entries[i]->d_name);
		if (!plugins__load_file(plugins, path, &err))
			notes__add(plugins->notes, "%s. %s", err.cause, err.fix);
		free(entries[i]);
	}
	free(entries);
	return false;
}

void plugins__load_all(struct plugins *plugins)
{
	plugin_folders__search(load_folder, plugins, plugins->notes);
}

static const struct plugin *plugins__accepting(const struct plugins *plugins, const void *head,
					       size_t size)
{
	array__for_each(plugin, &plugins->all)
		if ((*plugin)->source.accepts && (*plugin)->source.accepts(head, size))
			return *plugin;
	return NULL;
}

const struct plugin *plugins__find_source(struct plugins *plugins, const void *head, size_t size)
{
	const struct plugin *plugin = plugins__accepting(plugins, head, size);
	struct error err;

	if (!plugin && plugins__get(plugins, PLUGIN_SORTED_RAW, &err))
		plugin = plugins__accepting(plugins, head, size);
	if (plugin)
		return plugin;
	plugins__load_all(plugins);
	return plugins__accepting(plugins, head, size);
}

void plugins__exit(struct plugins *plugins)
{
	array__for_each(plugin, &plugins->all) {
		if ((*plugin)->handle)
			dlclose((*plugin)->handle);
		free((*plugin)->path);
		free(*plugin);
	}
	array__exit(&plugins->all);
}

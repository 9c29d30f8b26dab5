// SPDX-License-Identifier: GPL-2.0
#include "builtin/config.h"

#include <stdlib.h>

#include "builtin/cli.h"
#include "util/base/perf-config.h"

static const struct perf_setting *config__setting(const char *key)
{
	static struct perf_config config;
	static bool loaded;
	struct error err;

	if (!loaded) {
		loaded = true;
		perf_config__init(&config);
		if (perf_config__load(&config, cli__notes())) {
			perf_config__exit(&config);
			error__nomem(&err);
			exit(cli__fail(&err));
		}
	}
	return perf_config__get(&config, key);
}

const char *config__get(const char *key)
{
	const struct perf_setting *setting = config__setting(key);

	return setting ? setting->value : NULL;
}

void config__ignore(const char *key, const char *why)
{
	const struct perf_setting *setting = config__setting(key);

	notes__add(cli__notes(), "%s = %.100s in %s is ignored: %s", key, setting->value,
		   setting->path, why);
}

void config__get_bool(const char *key, bool *value)
{
	const char *text = config__get(key);

	if (text && perf_config__truth(text) < 0)
		config__ignore(key, "it must be true or false");
	else if (text)
		*value = perf_config__truth(text);
}

void config__get_percent(const char *key, double *percent)
{
	const char *text = config__get(key);

	if (text && !cli__read_percent(text, percent))
		config__ignore(key, "it must be a percentage from 0 to 100");
}

/* perf itself hands its choice of the cache down in the environment. */
void config__fill_symbols(struct symbol_options *symbols)
{
	const char *dir = config__get("buildid.dir");

	if (dir && *dir && !symbols->buildid_dir && !getenv("PERF_BUILDID_DIR"))
		symbols->buildid_dir = dir;
}

void config__fill_syntax(enum disasm_syntax *syntax)
{
	static const char key[] = "annotate.disassembler_style";

	if (*syntax || !config__get(key))
		return;
	*syntax = disasm_syntax__find(config__get(key));
	if (!*syntax)
		config__ignore(key, "it must be att or intel");
}

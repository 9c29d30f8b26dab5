// SPDX-License-Identifier: GPL-2.0
/* slowest.c */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <xtop-plugin.h>

static struct search {
	const char *field;
	uint64_t largest;
	char line[256];
} search;

static int start(const struct xtop_host *host,
		 const struct xtop_consumer_config *config, void **state)
{
	if (config->nr_args != 1)
		return host->fail(host, -EINVAL, "slowest needs a field",
				  "Name one with --plugin-arg.");
	search.field = config->args[0];
	*state = &search;
	return 0;
}

static int record(const struct xtop_host *host, void *state,
		  const struct xtop_record *r)
{
	struct search *s = state;
	uint64_t value;

	if (!host->field_number(host, r, s->field, &value) && value >= s->largest) {
		s->largest = value;
		snprintf(s->line, sizeof(s->line), "%s: %s: %s\n", r->comm,
			 r->format->name, host->describe(host, r));
	}
	return XTOP_HIDE;
}

static int finish(const struct xtop_host *host, void *state)
{
	const struct search *s = state;

	host->write(host, s->line, strlen(s->line));
	return 0;
}

static const struct xtop_consumer_ops consumer = {
	.size = sizeof(consumer),
	.open = start,
	.record = record,
	.finish = finish,
};

const struct xtop_plugin xtop_plugin_info = {
	.size = sizeof(xtop_plugin_info),
	.abi = XTOP_PLUGIN_ABI,
	.name = "slowest",
	.version = "1",
	.description = "the event in which a field is largest",
	.consumer = &consumer,
};

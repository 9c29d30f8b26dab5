// SPDX-License-Identifier: GPL-2.0
/*
 * Writes a made-up trace as a trace.dat, or as a folder laid out like tracefs, and
 * prints "TIME CPU SERIAL" for each event. Times tie in pairs, and sometimes leap.
 *
 * With --script it writes the events that standard input lists instead, one a line:
 * "TIME CPU PID EVENT VALUE...", with a value for each field of scripted[]. A PID that
 * ends in "h" is in a hard interrupt, and the EVENT "lost" is a loss before the CPU's next.
 */
#include <err.h>
#include <inttypes.h>
#include <linux/kernel.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <subcmd/parse-options.h>
#include <sys/stat.h>
#include <zlib.h>
#include <zstd.h>

#include "tests/lib/support.h"
#include "util/base/array.h"
#include "util/base/intern.h"

enum {
	SWITCH_ID = 300,
	SAMPLE_ID = 301,
	UNKNOWN_ID = 999,
	LOST_COUNT = 77,
	CHUNK_PAGES = 4,
	SCRIPTED_ID = 400,
	FIRST_FUNCTION = 0x70000000,
	FUNCTION_BYTES = 0x100
};

struct bytes {
	u8 *items;
	size_t nr, cap;
};

struct ring {
	struct bytes pages, entries;
	u64 start, last;
	bool after_loss;
	size_t index_entry; /* where the file says where its pages are */
};

/* Each field's letter is its type: int, long long, function, many functions, comm or string. */
static const struct {
	const char *system, *name, *fields, *print;
} scripted[] = {
	{ "ftrace", "funcgraph_entry", "ffunc idepth", "\"\"" },
	{ "ftrace", "funcgraph_exit", "ffunc idepth ioverrun lcalltime lrettime", "\"\"" },
	{ "ftrace", "function", "fip fparent_ip", "\" %ps <-- %ps\", REC->ip, REC->parent_ip" },
	{ "ftrace", "kernel_stack", "isize mcaller", "\"\"" },
	{ "sched", "sched_switch", "cprev_comm iprev_pid lprev_state cnext_comm inext_pid",
	  "\"\"" },
	{ "irq", "irq_handler_entry", "iirq sname", "\"\"" },
	{ "irq", "irq_handler_exit", "iirq", "\"\"" },
	{ "irq", "softirq_entry", "ivec", "\"\"" },
	{ "irq", "softirq_exit", "ivec", "\"\"" },
	{ "irq_vectors", "local_timer_entry", "ivector", "\"\"" },
	{ "irq_vectors", "local_timer_exit", "ivector", "\"\"" },
};

static struct intern functions;

static unsigned int nr_cpus = 4, stride = 1, nr_events = 2000, version = 6;
static unsigned int long_size = 8, page_size = 4096, vendor_bytes, repeat_mib;
static bool big_endian, lose, unknown, folder, script;
static const char *codec = "none", *instance = "";
static const char *date, *time_offset;
static const char *trace_clock = "local";
static unsigned int tsc_mult, tsc_shift;
static const char *print_format = "\"seq=%u name=%s\", REC->seq, __get_str(name)";

static void put(struct bytes *to, const void *data, size_t size)
{
	if (array__reserve(to, to->nr + size + 1))
		errx(1, "out of memory");
	memcpy(to->items + to->nr, data ?: "", size);
	to->nr += size;
}

static void set_number(struct bytes *to, size_t at, u64 value, unsigned int size)
{
	for (unsigned int i = 0; i < size; i++)
		to->items[at + (big_endian ? size - 1 - i : i)] = value >> 8 * i;
}

static size_t put_number(struct bytes *to, u64 value, unsigned int size)
{
	put(to, &value, size);
	set_number(to, to->nr - size, value, size);
	return to->nr - size;
}

static void put_string(struct bytes *to, const char *text)
{
	put(to, text, strlen(text) + 1);
}

static void put_sized(struct bytes *to, const char *text, unsigned int size)
{
	put_number(to, strlen(text), size);
	put(to, text, strlen(text));
}

static void pad(struct bytes *to, size_t alignment)
{
	while (to->nr % alignment)
		put(to, "", 1);
}

static const char *header_page(void)
{
	static char text[256];

	sprintf(text,
		"\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
		"\tfield: local_t commit;\toffset:8;\tsize:%u;\tsigned:1;\n"
		"\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
		"\tfield: char data;\toffset:%u;\tsize:%u;\tsigned:0;\n",
		long_size, 8 + long_size, page_size - 8 - long_size);
	return text;
}

static void field(FILE *out, unsigned int *offset, const char *declaration, unsigned int size,
		  bool is_signed)
{
	fprintf(out, "\tfield:%s;\toffset:%u;\tsize:%u;\tsigned:%d;\n", declaration, *offset, size,
		is_signed);
	*offset += size;
}

static void scripted_fields(FILE *out, unsigned int at, const char *fields)
{
	char name[32], declaration[64], type;

	for (int len; sscanf(fields, " %c%31s%n", &type, name, &len) == 2; fields += len) {
		bool is_long = type == 'f' || type == 'm';

		snprintf(declaration, sizeof(declaration), "%s %s%s",
			 is_long     ? "unsigned long" :
			 type == 'i' ? "int" :
			 type == 'l' ? "unsigned long long" :
			 type == 'c' ? "char" :
				       "__data_loc char[]",
			 name,
			 type == 'm' ? "[8]" :
			 type == 'c' ? "[16]" :
				       "");
		field(out, &at, declaration,
		      is_long	  ? long_size * (type == 'm' ? 8 : 1) :
		      type == 'l' ? 8 :
		      type == 'c' ? 16 :
				    4,
		      type == 'i');
	}
}

static const char *format_text(int id)
{
	static char text[1 << 17];
	FILE *out = fmemopen(text, sizeof(text), "w");
	unsigned int at = 0;

	fprintf(out, "name: %s\nID: %d\nformat:\n",
		id >= SCRIPTED_ID ? scripted[id - SCRIPTED_ID].name :
		id == SWITCH_ID	  ? "sched_switch" :
				    "sample",
		id);
	field(out, &at, "unsigned short common_type", 2, false);
	field(out, &at, "unsigned char common_flags", 1, false);
	field(out, &at, "unsigned char common_preempt_count", 1, false);
	if (vendor_bytes)
		field(out, &at, "unsigned int common_migrate_disable", vendor_bytes, false);
	field(out, &at, "int common_pid", 4, true);
	fputc('\n', out);
	if (id >= SCRIPTED_ID) {
		scripted_fields(out, at, scripted[id - SCRIPTED_ID].fields);
		fprintf(out, "\nprint fmt: %s\n", scripted[id - SCRIPTED_ID].print);
		fclose(out);
		return text;
	}
	field(out, &at, "unsigned int seq", 4, false);
	if (id == SWITCH_ID) {
		field(out, &at, "pid_t next_pid", 4, true);
		field(out, &at, "char next_comm[16]", 16, true);
		field(out, &at, "long prev_state", long_size, true);
		fputs("\nprint fmt: \"seq=%u prev_state=%s ==> next_comm=%s next_pid=%d\", REC->seq, "
		      "REC->prev_state & 3 ? __print_flags(REC->prev_state & 3, \"|\", { 1, \"S\" }, "
		      "{ 2, \"D\" }) : \"R\", REC->next_comm, REC->next_pid\n",
		      out);
	} else {
		field(out, &at, "int value", 4, true);
		field(out, &at, "__u8 addr[16]", 16, false);
		field(out, &at, "unsigned long ip", long_size, false);
		field(out, &at, "__data_loc char[] name", 4, true);
		fprintf(out, "\nprint fmt: %s\n", print_format);
	}
	fclose(out);
	return text;
}

static void put_payload(struct bytes *to, u32 seq, u32 pid, u32 next_pid)
{
	/* Some are too long for the short form of an entry. */
	size_t name_size = seq % 64 == 63 ? 200 : sizeof("abc");
	char comm[16] = "";

	put_number(to, unknown && seq % 100 == 99 ? UNKNOWN_ID : SWITCH_ID + seq % 2, 2);
	put_number(to, 0, 2);
	put_number(to, 0x55555555, vendor_bytes);
	put_number(to, pid, 4);
	put_number(to, seq, 4);
	if (seq % 2 == 0) {
		snprintf(comm, sizeof(comm), "task%u", next_pid % 1000);
		put_number(to, next_pid, 4);
		put(to, comm, sizeof(comm));
		put_number(to, seq % 3, long_size);
		return;
	}
	put_number(to, -5, 4);
	put(to, "\x20\x01\x0d\xb8\0\0\0\0\0\0\0\0\0\0\0\x01", 16);
	put_number(to, 0xc0001010, long_size);
	put_number(to, name_size << 16 | (to->nr + 4), 4);
	for (size_t i = 1; i < name_size; i++)
		put_number(to, 'a' + (i - 1) % 26, 1);
	put(to, "", 1);
	pad(to, 4);
}

static void put_entry_header(struct bytes *to, u32 type, u32 delta)
{
	put_number(to, big_endian ? type << 27 | delta : delta << 5 | type, 4);
}

static void end_page(struct ring *ring, bool after_loss)
{
	if (!ring->entries.nr)
		return;
	after_loss |= ring->after_loss;
	ring->after_loss = false;
	put_number(&ring->pages, ring->start, 8);
	put_number(&ring->pages, ring->entries.nr | (after_loss ? 3U << 30 : 0), long_size);
	put(&ring->pages, ring->entries.items, ring->entries.nr);
	put_number(&ring->pages, after_loss ? LOST_COUNT : 0, long_size);
	pad(&ring->pages, page_size);
	ring->entries.nr = 0;
}

static void add_event(struct ring *ring, bool loses, u64 time, const struct bytes *payload)
{
	const size_t overhead = 48; /* the headers of the page and of the entry, and a count */
	u64 delta;

	if (ring->entries.nr + payload->nr + overhead > page_size)
		end_page(ring, loses && ring->pages.nr == page_size);
	if (!ring->entries.nr)
		ring->start = ring->last = time;
	delta = time - ring->last;
	if (delta >> 27) {
		put_entry_header(&ring->entries, 30, delta & ((1 << 27) - 1));
		put_number(&ring->entries, delta >> 27, 4);
		delta = 0;
	}
	put_entry_header(&ring->entries, payload->nr > 112 ? 0 : payload->nr / 4, delta);
	if (payload->nr > 112)
		put_number(&ring->entries, payload->nr + 4, 4);
	put(&ring->entries, payload->items, payload->nr);
	ring->last = time;
}

static void generate(struct ring *rings)
{
	struct bytes payload = {};
	u64 seed = 1, time = 5000000000;

	for (u32 seq = 0; seq < nr_events; seq++) {
		u32 cpu = random__below(&seed, nr_cpus);

		time += seq % 2 ? 0 : seq % 500 ? 1000 : 300000000;
		payload.nr = 0;
		put_payload(&payload, seq, 100 + cpu, 100 + cpu);
		add_event(&rings[cpu], lose && cpu == 1, time, &payload);
		printf("%" PRIu64 " %u %u\n", time, cpu * stride, seq);
	}
	for (u32 cpu = 0; cpu < nr_cpus; cpu++)
		end_page(&rings[cpu], false);
	array__exit(&payload);
}

static char *next_word(void)
{
	return strtok(NULL, " \n");
}

static void put_value(struct bytes *to, char type, const char *word)
{
	char comm[16] = "";

	if (!word)
		errx(1, "a value is missing");
	if (type == 'i' || type == 'l') {
		put_number(to, strtoll(word, NULL, 0), type == 'l' ? 8 : 4);
	} else if (type == 'c') {
		snprintf(comm, sizeof(comm), "%s", word);
		put(to, comm, sizeof(comm));
	} else if (type == 's') {
		put_number(to, (strlen(word) + 1) << 16 | (to->nr + 4), 4);
		put_string(to, word);
	} else {
		for (; word; word = type == 'm' ? next_word() : NULL)
			put_number(to,
				   FIRST_FUNCTION + FUNCTION_BYTES * intern__add(&functions, word,
										 strlen(word),
										 NULL),
				   long_size);
	}
}

static void put_scripted(struct bytes *to, const char *pid, const char *name)
{
	size_t event = 0;

	while (strcmp(scripted[event].name, name))
		if (++event == ARRAY_SIZE(scripted))
			errx(1, "there is no event %s", name);
	put_number(to, SCRIPTED_ID + event, 2);
	put_number(to, strchr(pid, 'h') ? 0x08 : 0, 1);
	put_number(to, 0, 1);
	put_number(to, strtol(pid, NULL, 10), 4);
	for (const char *at = scripted[event].fields; *at; at += strspn(at, " ")) {
		put_value(to, *at, next_word());
		at += strcspn(at, " ");
	}
	pad(to, 4);
}

static void follow_script(struct ring *rings)
{
	struct bytes payload = {};
	char line[4096];

	while (fgets(line, sizeof(line), stdin)) {
		const char *time = strtok(line, " "), *cpu = next_word(), *pid = next_word();
		const char *name = next_word();
		struct ring *ring;

		if (!name)
			errx(1, "a line is too short");
		ring = &rings[strtoul(cpu, NULL, 10) % nr_cpus];
		if (!strcmp(name, "lost")) {
			end_page(ring, false);
			ring->after_loss = true;
			continue;
		}
		payload.nr = 0;
		put_scripted(&payload, pid, name);
		add_event(ring, false, strtoull(time, NULL, 10), &payload);
	}
	for (u32 cpu = 0; cpu < nr_cpus; cpu++)
		end_page(&rings[cpu], false);
	array__exit(&payload);
}

static void __printf(3, 4) save(const void *data, size_t size, const char *path_format, ...)
{
	char path[4096];
	va_list args;
	FILE *out;

	va_start(args, path_format);
	vsnprintf(path, sizeof(path), path_format, args);
	va_end(args);
	for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0755);
	}
	out = fopen(path, "w");
	if (!out || fwrite(data ?: "", 1, size, out) != size || fclose(out))
		err(1, "%s", path);
}

static void save_folder(const char *dir, const struct ring *rings)
{
	save(header_page(), strlen(header_page()), "%s/events/header_page", dir);
	for (int id = SWITCH_ID; id <= SAMPLE_ID; id++) {
		const char *text = format_text(id), *system = id == SWITCH_ID ? "sched" : "demo";

		save("0", 1, "%s/events/%s/enable", dir, system);
		save(text, strlen(text), "%s/events/%s/%s/format", dir, system,
		     id == SWITCH_ID ? "sched_switch" : "sample");
	}
	for (u32 cpu = 0; cpu < nr_cpus; cpu++)
		save(rings[cpu].pages.items, rings[cpu].pages.nr, "%s/per_cpu/cpu%u/trace_pipe_raw",
		     dir, cpu * stride);
}

static bool compressed(void)
{
	return strcmp(codec, "none");
}

static void put_chunk(struct bytes *to, const u8 *data, size_t size)
{
	uLongf packed = ZSTD_compressBound(size);
	u8 *space = malloc(packed);

	if (strcmp(codec, "zlib"))
		packed = ZSTD_compress(space, packed, data, size, 1);
	else
		compress(space, &packed, data, size);
	put_number(to, packed, 4);
	put_number(to, size, 4);
	put(to, space, packed);
	free(space);
}

static void put_scripted_formats(struct bytes *to, bool of_ftrace)
{
	size_t count_at = put_number(to, 0, 4), count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(scripted); i++) {
		if (of_ftrace != !strcmp(scripted[i].system, "ftrace"))
			continue;
		if (!of_ftrace) {
			put_string(to, scripted[i].system);
			put_number(to, 1, 4);
		}
		put_sized(to, format_text(SCRIPTED_ID + i), 8);
		set_number(to, count_at, ++count, 4);
	}
}

static void put_functions(struct bytes *to)
{
	size_t size_at = put_number(to, 0, 4);
	char line[4096];

	for (u32 id = 0; id <= intern__nr(&functions); id++)
		put(to, line,
		    sprintf(line, "%x T %.256s\n", FIRST_FUNCTION + FUNCTION_BYTES * id,
			    id < intern__nr(&functions) ?
				    (const char *)intern__key(&functions, id) :
				    "_etext"));
	set_number(to, size_at, to->nr - size_at - 4, 4);
}

/* Parts are numbered as the sections of version 7. */
static void put_part(struct bytes *to, int id)
{
	if (id == 16) {
		put_string(to, "header_page");
		put_sized(to, header_page(), 8);
		put_string(to, "header_event");
		put_sized(to, "", 8);
	} else if (script && (id == 17 || id == 18)) {
		put_scripted_formats(to, id == 17);
	} else if (script && id == 19) {
		put_functions(to);
	} else if (id == 17) {
		put_number(to, 0, 4);
	} else if (id == 18) {
		put_number(to, 2, 4);
		for (int event = SWITCH_ID; event <= SAMPLE_ID; event++) {
			put_string(to, event == SWITCH_ID ? "sched" : "demo");
			put_number(to, 1, 4);
			put_sized(to, format_text(event), 8);
		}
	} else if (id == 19) {
		put_sized(to, "c0001000 T first_function\nc0002000 t second\t[module]\n", 4);
	} else if (id == 20) {
		put_sized(to, "0xc0001010 : \"constant\"\n", 4);
	} else {
		put_sized(to, "100 task100\n101 task101\n102 esc\033[1m\"\n", 8);
	}
}

/* A bomb of well-formed pages, in chunks of 1 MiB. */
static void put_copies(struct bytes *file, const u8 *page)
{
	struct bytes copies = {};

	while (copies.nr < 1 << 20)
		put(&copies, page, page_size);
	for (unsigned int i = 0; i < repeat_mib; i++)
		put_chunk(file, copies.items, copies.nr);
	array__exit(&copies);
}

static void put_pages(struct bytes *file, const struct bytes *pages)
{
	size_t chunk = (size_t)CHUNK_PAGES * page_size;

	if (!compressed()) {
		put(file, pages->items, pages->nr);
		return;
	}
	put_number(file, DIV_ROUND_UP(pages->nr, chunk) + repeat_mib, 4);
	for (size_t at = 0; at < pages->nr; at += chunk)
		put_chunk(file, pages->items + at, min(chunk, pages->nr - at));
	if (repeat_mib)
		put_copies(file, pages->items + pages->nr - page_size);
}

static void put_text_option(struct bytes *to, u16 id, const char *text)
{
	if (!text)
		return;
	put_number(to, id, 2);
	put_number(to, strlen(text) + 1, 4);
	put_string(to, text);
}

static void put_time_options(struct bytes *to)
{
	put_text_option(to, 1, date);
	put_text_option(to, 7, time_offset);
	if (!tsc_mult)
		return;
	put_number(to, 14, 2);
	put_number(to, 16, 4);
	put_number(to, tsc_mult, 4);
	put_number(to, tsc_shift, 4);
	put_number(to, 1000, 8); /* an offset that readers do not apply */
}

static void put_v6(struct bytes *file, struct ring *rings)
{
	bool has_clock = strcmp(trace_clock, "local");
	char clocks[64];

	for (int id = 16; id <= 21; id++)
		put_part(file, id);
	put_number(file, (u64)nr_cpus * stride, 4);
	if (date || time_offset || tsc_mult || has_clock) {
		put_string(file, "options  ");
		put_text_option(file, 4, has_clock ? "" : NULL);
		put_time_options(file);
		put_number(file, 0, 2);
	}
	put_string(file, "flyrecord");
	for (u32 cpu = 0; cpu < nr_cpus * stride; cpu++) {
		if (cpu % stride == 0)
			rings[cpu / stride].index_entry = file->nr;
		put_number(file, 0, 8);
		put_number(file, cpu % stride ? 0 : rings[cpu / stride].pages.nr, 8);
	}
	if (has_clock) {
		snprintf(clocks, sizeof(clocks), "local [%s] global\n", trace_clock);
		put_number(file, strlen(clocks), 8);
		put(file, clocks, strlen(clocks));
	}
	for (u32 cpu = 0; cpu < nr_cpus; cpu++) {
		pad(file, page_size);
		set_number(file, rings[cpu].index_entry, file->nr, 8);
		put_pages(file, &rings[cpu].pages);
	}
}

/* Returns where its size goes. */
static size_t begin_section(struct bytes *file, int id, bool packed)
{
	put_number(file, id, 2);
	put_number(file, packed, 2);
	put_number(file, 0, 4);
	return put_number(file, 0, 8);
}

static void end_sized(struct bytes *to, size_t size_at, unsigned int size)
{
	set_number(to, size_at, to->nr - size_at - size, size);
}

static void put_v7_buffer(struct bytes *file, struct bytes *options, const struct ring *rings)
{
	size_t option, section;

	put_number(options, 3, 2);
	option = put_number(options, 0, 4);
	put_number(options, file->nr, 8);
	put_string(options, instance);
	put_string(options, trace_clock);
	put_number(options, page_size, 4);
	put_number(options, nr_cpus, 4);
	section = begin_section(file, 3, compressed());
	for (u32 cpu = 0; cpu < nr_cpus; cpu++) {
		size_t start;

		pad(file, page_size);
		start = file->nr + (compressed() ? 4 : 0);
		put_number(options, (u64)cpu * stride, 4);
		put_number(options, file->nr, 8);
		put_pages(file, &rings[cpu].pages);
		put_number(options, file->nr - start, 8);
	}
	end_sized(file, section, 8);
	end_sized(options, option, 4);
}

static void put_v7(struct bytes *file, const struct ring *rings)
{
	struct bytes options = {}, part = {};
	size_t options_at, section;

	put_string(file, codec);
	put_string(file, "");
	options_at = put_number(file, 0, 8);
	for (int id = 16; id <= 21; id++) {
		put_number(&options, id, 2);
		put_number(&options, 8, 4);
		put_number(&options, file->nr, 8);
		part.nr = 0;
		put_part(&part, id);
		section = begin_section(file, id, compressed());
		if (compressed())
			put_chunk(file, part.items, part.nr);
		else
			put(file, part.items, part.nr);
		end_sized(file, section, 8);
	}
	put_time_options(&options);
	put_v7_buffer(file, &options, rings);
	put_number(&options, 0, 2);
	put_number(&options, 8, 4);
	put_number(&options, 0, 8);
	set_number(file, options_at, file->nr, 8);
	section = begin_section(file, 0, false);
	put(file, options.items, options.nr);
	end_sized(file, section, 8);
	array__exit(&options);
	array__exit(&part);
}

static void save_file(const char *path, struct ring *rings)
{
	struct bytes file = {};

	put_string(&file, version == 7 ? "\x17\x08\x44tracing7" : "\x17\x08\x44tracing6");
	put_number(&file, big_endian, 1);
	put_number(&file, long_size, 1);
	put_number(&file, page_size, 4);
	if (version == 7)
		put_v7(&file, rings);
	else
		put_v6(&file, rings);
	save(file.items, file.nr, "%s", path);
	array__exit(&file);
}

int main(int argc, const char **argv)
{
	static const char *const usage[] = { "gen-ftrace [<options>] <path>", NULL };
	const struct option options[] = {
		OPT_UINTEGER(0, "cpus", &nr_cpus, "how many CPUs"),
		OPT_UINTEGER(0, "stride", &stride, "the step between their numbers"),
		OPT_UINTEGER(0, "events", &nr_events, "how many events"),
		OPT_UINTEGER(0, "version", &version, "6 or 7"),
		OPT_UINTEGER(0, "long", &long_size, "4 or 8"),
		OPT_UINTEGER(0, "page", &page_size, "the size of a sub-buffer"),
		OPT_UINTEGER(0, "vendor", &vendor_bytes, "the size of one more common field"),
		OPT_UINTEGER(0, "repeat", &repeat_mib,
			     "MiB of copies of the last page, with --codec"),
		OPT_BOOLEAN(0, "big-endian", &big_endian, "byte order"),
		OPT_BOOLEAN(0, "lose", &lose, "lose 77 events before the second CPU's second page"),
		OPT_BOOLEAN(0, "unknown", &unknown, "give every hundredth event an unknown id"),
		OPT_BOOLEAN(0, "folder", &folder, "write a folder"),
		OPT_BOOLEAN(0, "script", &script, "write the events that standard input lists"),
		OPT_STRING(0, "codec", &codec, "name", "none, zlib or zstd, for version 7"),
		OPT_STRING(0, "instance", &instance, "name", "the buffer's name, for version 7"),
		OPT_STRING(0, "print", &print_format, "text", "the print format of demo:sample"),
		OPT_STRING(0, "date", &date, "us", "as from trace-cmd record --date"),
		OPT_STRING(0, "offset", &time_offset, "ns", "as from trace-cmd record --ts-offset"),
		OPT_STRING(0, "clock", &trace_clock, "name", "as from trace-cmd record -C"),
		OPT_UINTEGER(0, "tsc-mult", &tsc_mult, "as from trace-cmd record --tsc2nsec"),
		OPT_UINTEGER(0, "tsc-shift", &tsc_shift, "likewise"),
		OPT_END(),
	};
	struct ring *rings;

	if (parse_options(argc, argv, options, usage, 0) != 1)
		usage_with_options(usage, options);
	rings = calloc(nr_cpus, sizeof(*rings));
	if (script)
		follow_script(rings);
	else
		generate(rings);
	if (folder)
		save_folder(argv[0], rings);
	else
		save_file(argv[0], rings);
	for (u32 cpu = 0; cpu < nr_cpus; cpu++) {
		array__exit(&rings[cpu].pages);
		array__exit(&rings[cpu].entries);
	}
	free(rings);
	intern__exit(&functions);
	return 0;
}

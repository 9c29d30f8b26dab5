/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PLUGIN_H
#define XTOP_PLUGIN_H

/*
 * The plugin ABI of perf xtop; see perf-xtop-plugins(1).
 *
 * A plugin is a shared object that defines xtop_plugin_info. It offers a source,
 * which produces trace records, or a consumer, which receives them, or both. It
 * links against nothing of xtop's: all that it may call is in struct xtop_host.
 *
 * Every struct begins with its size, which whoever fills it in sets to sizeof.
 * Within one XTOP_PLUGIN_ABI, members are only ever added at the end, and zero
 * means what their absence did. Check a member that is younger than the first
 * release with XTOP_HAS() before using it. Reserved members are zero. Enums grow
 * too: pass over flags and kinds of record that you do not know. A host fails the
 * run on a result that it does not know, and add_table() with -ENOTSUP.
 *
 * Functions that return int fail with a negative errno. The calls for one state,
 * and those to its host, come from one thread at a time. Pointers are borrowed
 * for the length of the call unless they are said to last.
 */

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define XTOP_PLUGIN_ABI 1

#define XTOP_HAS(object, type, member) \
	((object)->size >= offsetof(type, member) + sizeof((object)->member))

/* A kind of event. Only the host makes these, and they last until close(). */
struct xtop_format {
	uint32_t size;
	uint32_t id;
	const char *system;
	const char *name;
	const char *text; /* the whole "format" file, as in tracefs */
};

enum xtop_record_kind {
	XTOP_RECORD_EVENT = 0,
	XTOP_RECORD_LOST = 1, /* this CPU lost events just before this time */
};

#define XTOP_LOST_UNKNOWN UINT64_MAX

struct xtop_record {
	uint32_t size;
	uint32_t kind; /* pass over kinds that you do not know */
	uint64_t time; /* nanoseconds, unless the trace's clock counts something else */
	uint64_t lost; /* XTOP_RECORD_LOST: how many, or XTOP_LOST_UNKNOWN */
	uint32_t cpu;
	uint32_t data_size;
	const void *data;		  /* the payload, common fields first; may be unaligned */
	const struct xtop_format *format; /* NULL unless this is an event */
	const char *instance;		  /* the buffer's name where a file has several, or NULL */
	const char *comm;		  /* filled in by the host, for consumers */
	int32_t pid;			  /* likewise */
	uint32_t reserved;
};

enum xtop_table {
	XTOP_TABLE_COMMS = 0,	/* laid out as saved_cmdlines */
	XTOP_TABLE_SYMBOLS = 1, /* as /proc/kallsyms */
	XTOP_TABLE_STRINGS = 2, /* as printk_formats */
};

/* What the host does for a plugin. It lasts until close(). Pass it back as @host. */
struct xtop_host {
	uint32_t size;
	uint32_t abi;
	const char *version;

	/* Records why a call is about to fail, and returns @code. @fix may be NULL. */
	int (*fail)(const struct xtop_host *host, int code, const char *cause, const char *fix);
	void (*warn)(const struct xtop_host *host, const char *text);

	/* For sources. Warns that the input is damaged, so that the result is incomplete. */
	void (*damaged)(const struct xtop_host *host, const char *text);
	/* Describes the traced machine, before the first format. The default is this machine. */
	int (*set_machine)(const struct xtop_host *host, int big_endian, int long_size);
	/* Adds a "format" file. Returns NULL if it is damaged or its id is taken. */
	const struct xtop_format *(*add_format)(const struct xtop_host *host, const char *system,
						const char *text, size_t size);
	int (*add_table)(const struct xtop_host *host, uint32_t table, const char *text,
			 size_t size);

	/* For consumers. Signs are extended. Fails with -ENOENT, or -EINVAL for another type. */
	int (*field_number)(const struct xtop_host *host, const struct xtop_record *record,
			    const char *name, uint64_t *value);
	/* The bytes of any field, inside the payload. A string's end before its NUL. */
	int (*field_bytes)(const struct xtop_host *host, const struct xtop_record *record,
			   const char *name, const void **data, size_t *size);
	/* The fields as the event's print format has them, unescaped. Valid until the next call. */
	const char *(*describe)(const struct xtop_host *host, const struct xtop_record *record);
	/* Appends to the command's output. */
	void (*write)(const struct xtop_host *host, const void *data, size_t size);
};

enum xtop_source_flags {
	/* Keep following the instance until finish(). Otherwise read what it holds now. */
	XTOP_SOURCE_FOLLOW = 1 << 0,
	/* The instance holds only the events that are enabled now: no other format is needed. */
	XTOP_SOURCE_ENABLED_ONLY = 1 << 1,
	/* Read what the instance holds now and leave it there, or else fail. Do not follow. */
	XTOP_SOURCE_KEEP = 1 << 2,
};

struct xtop_source_config {
	uint32_t size;
	uint32_t flags;
	uint64_t file_size;
	uint64_t settle_ns;   /* how long a record waits for older ones; 0 for the default */
	int32_t fd;	      /* a file for pread() that lasts until close(), or -1 */
	uint32_t nr_cpus;     /* 0 for all */
	const uint32_t *cpus; /* the numbers of the CPUs to read */
	const char *instance; /* the instance's folder; with a file, a buffer's name or NULL */
};

struct xtop_source_stats {
	uint32_t size; /* set by the host: fill in no more than this */
	uint32_t reserved;
	uint64_t lost;	  /* lost by the kernel; a loss of unknown size counts as one */
	uint64_t unknown; /* passed over for want of a format */
	uint64_t late;	  /* delivered after a younger one */
	/* If times are not nanoseconds, the name of the clock that they count. It lasts until close(). */
	const char *tick_clock;
};

enum xtop_read_result {
	XTOP_READ_END = 0,     /* nothing more will come */
	XTOP_READ_AGAIN = 1,   /* nothing more up to that time or, when following, for now */
	XTOP_READ_STOPPED = 2, /* the callback asked to stop */
};

/* Takes one record. Any result but 0 stops the reading after it. */
typedef int (*xtop_record_fn)(const struct xtop_record *record, void *context);

struct xtop_source_ops {
	uint32_t size;
	uint32_t reserved;

	/* Optional: whether a file that begins with these bytes, up to 4096, is for this source. */
	int (*accepts)(const void *head, size_t size);
	int (*open)(const struct xtop_host *host, const struct xtop_source_config *config,
		    void **state);
	/*
	 * Calls @fn with the records up to the time @until, oldest first, and never blocks.
	 * The next call goes on with the next record. Returns an xtop_read_result.
	 */
	int (*read)(void *state, uint64_t until, xtop_record_fn fn, void *context);
	/*
	 * Optional: points @fds at descriptors, lasting until close(), that become readable
	 * when reading is urgent, and returns their number. The host also reads on a timer.
	 */
	int (*poll_fds)(void *state, const int **fds);
	/* Optional: the time up to which all records have been delivered. */
	uint64_t (*horizon)(void *state);
	/* Optional: stops following, so that read() delivers the rest and then ends. */
	void (*finish)(void *state);
	/* Optional. */
	void (*stats)(void *state, struct xtop_source_stats *stats);
	void (*close)(void *state);
};

enum xtop_verdict {
	XTOP_KEEP = 0, /* pass the record on to the next consumer, and to the output */
	XTOP_HIDE = 1,
	XTOP_STOP = 2, /* hide it, and end the run as a success */
};

struct xtop_consumer_config {
	uint32_t size;
	uint32_t nr_args;
	const char *const *args; /* of --plugin-arg; they last until close() */
};

struct xtop_consumer_ops {
	uint32_t size;
	uint32_t reserved;

	/* Optional: without it the state is NULL. */
	int (*open)(const struct xtop_host *host, const struct xtop_consumer_config *config,
		    void **state);
	/* Returns an xtop_verdict. */
	int (*record)(const struct xtop_host *host, void *state, const struct xtop_record *record);
	/* Optional: follows the last record, unless the run has failed. */
	int (*finish)(const struct xtop_host *host, void *state);
	/* Optional. */
	void (*close)(void *state);
};

struct xtop_plugin {
	uint32_t size; /* these two stay where they are in every ABI */
	uint32_t abi;
	const char *name;
	const char *version;
	const char *description;
	const struct xtop_source_ops *source;	  /* may be NULL */
	const struct xtop_consumer_ops *consumer; /* may be NULL */
};

#define XTOP_PLUGIN_SYMBOL "xtop_plugin_info"

extern __attribute__((visibility("default"))) const struct xtop_plugin xtop_plugin_info;

/*
 * sorted-raw.so also serves programs other than xtop, through dlsym(). The first
 * function takes the arguments of tracefs_iterate_raw_events(), with @cpus a
 * cpu_set_t. After a callback has stopped it, it holds the records already read
 * for the next call on that instance; the second function throws those away.
 */
struct tep_event;
struct tep_handle;
struct tep_record;
struct tracefs_instance;

#define XTOP_ITERATE_SYMBOL "xtop_iterate_raw_events"
#define XTOP_FORGET_SYMBOL "xtop_forget_raw_events"

typedef int (*xtop_raw_event_fn)(struct tep_event *event, struct tep_record *record, int cpu,
				 void *context);
typedef int (*xtop_iterate_fn)(struct tep_handle *tep, struct tracefs_instance *instance,
			       void *cpus, int cpu_size, xtop_raw_event_fn callback, void *context);
typedef void (*xtop_forget_fn)(struct tracefs_instance *instance);

#ifdef __cplusplus
}
#endif

#endif /* XTOP_PLUGIN_H */

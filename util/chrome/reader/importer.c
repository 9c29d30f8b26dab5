// SPDX-License-Identifier: GPL-2.0
#include "util/chrome/reader/importer.h"

#include <inttypes.h>
#include <linux/kernel.h>

#include "util/base/hash.h"
#include "util/chrome/reader/dump-decoder.h"
#include "util/chrome/reader/numbers.h"

/* Takes the place of a NUL inside a text. It is not UTF-8, so it is shown as a bad byte. */
#define NUL_STAND_IN ('\xff')
#define TIMED_PHASES "BEXIiRSTFbenstfCNODPv"

/* The container that the next token is in. */
enum place {
	IN_NOTHING,
	IN_DOCUMENT,
	IN_EVENTS,
	IN_EVENT,
	IN_ID2,
	IN_ARGS,
};

enum field {
	FIELD_NAME,
	FIELD_CATEGORY,
	FIELD_ID,
	FIELD_SCOPE,
	FIELD_BIND_ID,
	FIELD_ARG_NAME,
	FIELD_ARG_LABELS,
	FIELD_ARG_STEP,
	NR_TEXT_FIELDS,
	FIELD_PHASE = NR_TEXT_FIELDS,
	FIELD_PID,
	FIELD_TID,
	FIELD_TIME,
	FIELD_DURATION,
	FIELD_FLOW_IN,
	FIELD_FLOW_OUT,
	FIELD_ID2,
	FIELD_ARGS,
	FIELD_DUMPS,
	FIELD_OTHER,
};

static const char *const field_keys[] = {
	[FIELD_NAME] = "name", [FIELD_CATEGORY] = "cat", [FIELD_ID] = "id",
	[FIELD_PHASE] = "ph",  [FIELD_PID] = "pid",	 [FIELD_TID] = "tid",
	[FIELD_TIME] = "ts",   [FIELD_DURATION] = "dur", [FIELD_ID2] = "id2",
	[FIELD_ARGS] = "args",
};

/* A tracer that writes a record as it is gives null for what the phase has no use for. */
static const char *const phases_that_need[FIELD_OTHER + 1] = {
	[FIELD_NAME] = "BXIiRSTFbenstfCM",
	[FIELD_TID] = "BEXIiRSTFbenstfNODP",
	[FIELD_TIME] = TIMED_PHASES,
	[FIELD_DURATION] = "X",
};

struct importer {
	struct json_handler handler;
	struct chrome_sink *sink;
	enum place place;
	enum field field; /* that the next value belongs to */
	bool in_object;	  /* the event array is a member of the document */
	bool found_events;
	bool found_phase;

	struct chrome_event event;
	const char *fault;  /* the first key of this event whose value was of no use */
	unsigned int nulls; /* a bit for each field of phases_that_need that was null */
	bool has_time;
	bool has_id2;
	ARRAY(char) texts[NR_TEXT_FIELDS];
	u64 arg_keys[CHROME_ARG_KEYS_MAX];
	struct dump_decoder dump;
	struct intern words; /* that stand in place of pids and tids */

	u64 nr_events;
	u64 nr_malformed;
	u64 first_malformed;
	const char *first_fault;
};

static int importer__fault(struct importer *imp, const char *key)
{
	imp->fault = imp->fault ?: key;
	return JSON_SKIP;
}

static int importer__wrong_type(struct importer *imp)
{
	return importer__fault(imp, field_keys[imp->field]);
}

static void importer__begin_event(struct importer *imp)
{
	imp->event = (struct chrome_event){ .phase = CHROME_PHASE_ODD, .arg_keys = imp->arg_keys };
	imp->fault = NULL;
	imp->nulls = 0;
	imp->has_time = false;
	imp->has_id2 = false;
	dump_decoder__reset(&imp->dump);
}

static void importer__attach_piece(struct importer *imp)
{
	struct memory_piece *piece = &imp->dump.piece;
	struct chrome_event *event = &imp->event;

	if (!event->id.text)
		importer__fault(imp, field_keys[FIELD_ID]);
	if (imp->dump.fault)
		importer__fault(imp, imp->dump.fault);
	piece->dump_id = event->id.text;
	piece->id_is_number = event->id_is_number;
	piece->pid = event->pid.number;
	piece->time = event->time;
	event->piece = piece->strings ? piece : NULL;
}

static void importer__check_nulls(struct importer *imp)
{
	for (unsigned int field = 0; imp->nulls >> field; field++) {
		const char *phases = imp->nulls & 1U << field ? phases_that_need[field] : NULL;

		if (phases && strchr(phases, imp->event.phase))
			importer__fault(imp, field_keys[field]);
	}
}

static int importer__end_event(struct importer *imp)
{
	struct chrome_event *event = &imp->event;

	importer__check_nulls(imp);
	if (!imp->has_time && strchr(TIMED_PHASES, event->phase))
		importer__fault(imp, field_keys[FIELD_TIME]);
	if (event->phase == 'v')
		importer__attach_piece(imp);

	imp->nr_events++;
	event->malformed = imp->fault;
	if (event->malformed && !imp->nr_malformed++) {
		imp->first_malformed = imp->nr_events;
		imp->first_fault = imp->fault;
	}
	return imp->sink->event(imp->sink, event);
}

static bool is_scalar_text(const struct json_token *value)
{
	return value->type == JSON_STRING || value->type == JSON_NUMBER;
}

static int importer__copy(struct importer *imp, const struct json_token *value,
			  struct chrome_text *copy)
{
	char *text;

	if (array__reserve(&imp->texts[imp->field], value->len + 1))
		return -ENOMEM;
	text = memcpy(imp->texts[imp->field].items, value->text, value->len);
	text[value->len] = '\0';
	for (char *nul = text; (nul += strlen(nul)) < text + value->len;)
		*nul = NUL_STAND_IN;
	*copy = (struct chrome_text){ text, value->len };
	return 0;
}

static int importer__task(struct importer *imp, const struct json_token *value,
			  struct chrome_task *task)
{
	s64 id;

	task->word = NULL;
	if (json_token__integer(value, &task->number))
		return 0;
	/* A number of 64 bits, such as a thread's address, is taken as a word too. */
	if (!is_scalar_text(value) ||
	    (value->type == JSON_NUMBER && memchr(value->text, '.', value->len)))
		return importer__wrong_type(imp);
	id = intern__add(&imp->words, value->text, value->len, NULL);
	if (id < 0)
		return id;
	*task = (struct chrome_task){ CHROME_FIRST_WORD_ID - id, intern__key(&imp->words, id) };
	return 0;
}

static int importer__id(struct importer *imp, const struct json_token *value)
{
	if (value->type == JSON_NULL)
		return 0;
	if (!is_scalar_text(value))
		return importer__wrong_type(imp);
	imp->has_id2 = imp->place == IN_ID2;
	imp->event.id_is_number = value->type == JSON_NUMBER;
	return importer__copy(imp, value, &imp->event.id);
}

static int importer__enter(struct importer *imp, const struct json_token *value, enum place place)
{
	if (value->type == JSON_OBJECT) {
		imp->place = place;
		return 0;
	}
	/* The latter is what Chromium's privacy filter leaves of args. */
	if (value->type == JSON_NULL || json_token__is(value, "__stripped__"))
		return 0;
	return importer__wrong_type(imp);
}

static int importer__string(struct importer *imp, const struct json_token *value,
			    struct chrome_text *copy)
{
	return value->type == JSON_STRING ? importer__copy(imp, value, copy) :
					    importer__wrong_type(imp);
}

/* Args are free in form, so none is of the wrong type. */
static int importer__arg(struct importer *imp, const struct json_token *value,
			 struct chrome_text *copy)
{
	return is_scalar_text(value) ? importer__copy(imp, value, copy) : JSON_SKIP;
}

static int importer__field(struct importer *imp, const struct json_token *value)
{
	struct chrome_event *event = &imp->event;

	if (value->type == JSON_NULL && phases_that_need[imp->field]) {
		imp->nulls |= 1U << imp->field;
		return 0;
	}
	switch (imp->field) {
	case FIELD_NAME:
		return importer__string(imp, value, &event->name);
	case FIELD_CATEGORY:
		return value->type == JSON_NULL ? 0 :
						  importer__string(imp, value, &event->category);
	case FIELD_PHASE:
		imp->found_phase = true;
		if (value->type != JSON_STRING)
			return importer__wrong_type(imp);
		if (value->len == 1 && (u8)value->text[0] > ' ' && (u8)value->text[0] <= '~')
			event->phase = value->text[0];
		return 0;
	case FIELD_PID:
		return importer__task(imp, value, &event->pid);
	case FIELD_TID:
		return importer__task(imp, value, &event->tid);
	case FIELD_TIME:
		imp->has_time = json_token__time(value, &event->time);
		return imp->has_time ? 0 : importer__wrong_type(imp);
	case FIELD_DURATION:
		event->has_duration = json_token__time(value, &event->duration);
		return event->has_duration && event->duration >= 0 ? 0 : importer__wrong_type(imp);
	case FIELD_ID:
		return importer__id(imp, value);
	case FIELD_SCOPE:
		return importer__arg(imp, value, &event->scope);
	case FIELD_BIND_ID:
		return importer__arg(imp, value, &event->bind_id);
	case FIELD_FLOW_IN:
		event->flow_in = value->type == JSON_TRUE;
		return JSON_SKIP;
	case FIELD_FLOW_OUT:
		event->flow_out = value->type == JSON_TRUE;
		return JSON_SKIP;
	case FIELD_ID2:
		return importer__enter(imp, value, IN_ID2);
	case FIELD_ARGS:
		return importer__enter(imp, value, IN_ARGS);
	case FIELD_ARG_NAME:
		return importer__arg(imp, value, &event->arg_name);
	case FIELD_ARG_LABELS:
		return importer__arg(imp, value, &event->arg_labels);
	case FIELD_ARG_STEP:
		return importer__arg(imp, value, &event->arg_step);
	case FIELD_DUMPS:
		return dump_decoder__value(&imp->dump, value);
	default:
		return JSON_SKIP;
	}
}

static enum field importer__event_key(const struct importer *imp, const struct json_token *key)
{
	if (json_token__is(key, "ph"))
		return FIELD_PHASE;
	if (json_token__is(key, "ts"))
		return FIELD_TIME;
	if (json_token__is(key, "id"))
		return imp->has_id2 ? FIELD_OTHER : FIELD_ID;
	if (json_token__is(key, "pid"))
		return FIELD_PID;
	if (json_token__is(key, "tid"))
		return FIELD_TID;
	if (json_token__is(key, "cat"))
		return FIELD_CATEGORY;
	if (json_token__is(key, "dur"))
		return FIELD_DURATION;
	if (json_token__is(key, "id2"))
		return FIELD_ID2;
	if (json_token__is(key, "name"))
		return FIELD_NAME;
	if (json_token__is(key, "args"))
		return FIELD_ARGS;
	if (json_token__is(key, "scope"))
		return FIELD_SCOPE;
	if (json_token__is(key, "bind_id"))
		return FIELD_BIND_ID;
	if (json_token__is(key, "flow_in"))
		return FIELD_FLOW_IN;
	return json_token__is(key, "flow_out") ? FIELD_FLOW_OUT : FIELD_OTHER;
}

static enum field importer__id2_key(struct importer *imp, const struct json_token *key)
{
	bool is_local = json_token__is(key, "local");

	if (!is_local && !json_token__is(key, "global"))
		return FIELD_OTHER;
	imp->event.id_is_local = is_local;
	return FIELD_ID;
}

static enum field importer__arg_key(struct importer *imp, const struct json_token *key)
{
	if (imp->event.nr_arg_keys < CHROME_ARG_KEYS_MAX)
		imp->arg_keys[imp->event.nr_arg_keys++] = hash__bytes(key->text, key->len);
	if (json_token__is(key, "name"))
		return FIELD_ARG_NAME;
	if (json_token__is(key, "labels"))
		return FIELD_ARG_LABELS;
	if (json_token__is(key, "step"))
		return FIELD_ARG_STEP;
	return json_token__is(key, "dumps") && imp->sink->dump_strings ? FIELD_DUMPS : FIELD_OTHER;
}

static int importer__on_key(struct json_handler *handler, const struct json_token *key)
{
	struct importer *imp = container_of(handler, struct importer, handler);

	if (imp->dump.depth)
		return dump_decoder__key(&imp->dump, key);
	if (imp->place == IN_EVENT)
		imp->field = importer__event_key(imp, key);
	else if (imp->place == IN_ARGS)
		imp->field = importer__arg_key(imp, key);
	else if (imp->place == IN_ID2)
		imp->field = importer__id2_key(imp, key);
	else
		return json_token__is(key, "traceEvents") ? 0 : JSON_SKIP;
	return imp->field == FIELD_OTHER ? JSON_SKIP : 0;
}

static int importer__on_value(struct json_handler *handler, const struct json_token *value)
{
	struct importer *imp = container_of(handler, struct importer, handler);

	if (imp->dump.depth)
		return dump_decoder__value(&imp->dump, value);
	if (imp->place >= IN_EVENT)
		return importer__field(imp, value);

	if (imp->place == IN_EVENTS) {
		importer__begin_event(imp);
		if (value->type != JSON_OBJECT) {
			importer__fault(imp, field_keys[FIELD_PHASE]);
			return importer__end_event(imp) ?: JSON_SKIP;
		}
		imp->place = IN_EVENT;
	} else if (value->type == JSON_ARRAY) {
		imp->place = IN_EVENTS;
		imp->found_events = true;
	} else if (value->type == JSON_OBJECT && imp->place == IN_NOTHING) {
		imp->place = IN_DOCUMENT;
		imp->in_object = true;
	} else {
		return JSON_SKIP;
	}
	return 0;
}

static int importer__on_end(struct json_handler *handler)
{
	struct importer *imp = container_of(handler, struct importer, handler);

	if (imp->dump.depth)
		return dump_decoder__end(&imp->dump);
	switch (imp->place) {
	case IN_ID2:
	case IN_ARGS:
		imp->place = IN_EVENT;
		return 0;
	case IN_EVENT:
		imp->place = IN_EVENTS;
		return importer__end_event(imp);
	default:
		imp->place = imp->place == IN_EVENTS && imp->in_object ? IN_DOCUMENT : IN_NOTHING;
		return 0;
	}
}

/* Fails for JSON of some other kind. */
static int importer__recognise(const struct importer *imp, const char *name, bool is_damaged,
			       struct error *err)
{
	const char *why = "it has no \"traceEvents\" array";

	if (is_damaged && imp->place != IN_NOTHING)
		return 0;
	if (imp->found_events && (imp->found_phase || !imp->nr_events))
		return 0;
	if (imp->found_events)
		why = "no element of its array has a \"ph\"";
	error__set(err, -EINVAL, "%s is not a Chrome trace: %s", name, why);
	return error__fix(err, "Give -i a JSON array of trace events, or an object that has one. "
			       "Events that are one to a line become one with: jq -s .");
}

static void importer__warn(const struct importer *imp, const char *name,
			   const struct json_damage *damage, struct notes *notes)
{
	if (imp->nr_malformed)
		notes__add(notes,
			   "malformed events left out: %" PRIu64 "; the first is event %" PRIu64
			   ", whose \"%s\" is missing, out of range or of the wrong type",
			   imp->nr_malformed, imp->first_malformed, imp->first_fault);
	if (damage->nr_not_finite)
		notes__add(notes, "NaNs and infinities, which JSON lacks, read as null: %" PRIu64,
			   damage->nr_not_finite);
	if (damage->why[0])
		notes__add(notes,
			   "%s is damaged at byte offset %" PRIu64
			   " (%s); the result covers the %" PRIu64 " events before that",
			   name, damage->offset, damage->why, imp->nr_events);
}

int chrome_importer__read(struct input *in, struct chrome_sink *sink, struct health *health,
			  struct notes *notes, struct error *err)
{
	struct importer imp = {
		.handler = { importer__on_key, importer__on_value, importer__on_end },
		.sink = sink,
		.dump.piece.strings = sink->dump_strings,
	};
	struct json_damage damage;
	int ret = json_stream__read(in, &imp.handler, &damage, err);

	if (!ret)
		ret = importer__recognise(&imp, input__name(in), damage.why[0], err);
	if (!ret)
		importer__warn(&imp, input__name(in), &damage, notes);
	health->dropped += imp.nr_malformed;
	health->truncated |= damage.why[0] != '\0';

	for (int i = 0; i < NR_TEXT_FIELDS; i++)
		array__exit(&imp.texts[i]);
	memory_content__exit(&imp.dump.piece.content);
	intern__exit(&imp.words);
	return ret;
}

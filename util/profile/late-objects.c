// SPDX-License-Identifier: GPL-2.0
#include "util/profile/late-objects.h"

#include <errno.h>

#include "util/symbol/dso.h"

static struct late_object *late_objects__slot(struct late_objects *late,
					      const struct late_object *object)
{
	struct late_object *vacant = NULL;

	array__for_each(slot, &late->slots) {
		if (slot->dso == object->dso && slot->lines == object->lines &&
		    slot->inlines == object->inlines)
			return slot;
		vacant = slot->dso ? vacant : slot;
	}
	if (!vacant && array__push(&late->slots, *object))
		return NULL;
	vacant = vacant ?: &late->slots.items[late->slots.nr - 1];
	*vacant = *object;
	dso__get(object->dso);
	return vacant;
}

int late_objects__hold(struct late_objects *late, const struct late_object *object, u64 addr,
		       struct frame *frame)
{
	struct late_object *slot = late_objects__slot(late, object);

	if (!slot)
		return -ENOMEM;
	slot->due = false;
	frame->address = addr;
	frame->flags |= (u32)(slot - late->slots.items + 1) << FRAME_LATE_SHIFT;
	return 0;
}

const struct late_object *late_objects__of(const struct late_objects *late,
					   const struct frame *frame)
{
	u32 number = frame->flags >> FRAME_LATE_SHIFT;

	return number ? &late->slots.items[number - 1] : NULL;
}

bool late_objects__find_due(struct late_objects *late)
{
	bool any = false;

	array__for_each(slot, &late->slots) {
		slot->due = slot->dso && !dso__is_slow(slot->dso);
		any |= slot->due;
	}
	return any;
}

void late_objects__drop_due(struct late_objects *late)
{
	array__for_each(slot, &late->slots) {
		if (!slot->due)
			continue;
		dso__put(slot->dso);
		*slot = (struct late_object){};
	}
}

void late_objects__exit(struct late_objects *late)
{
	array__for_each(slot, &late->slots)
		dso__put(slot->dso);
	array__exit(&late->slots);
}

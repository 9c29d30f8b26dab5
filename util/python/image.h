/* SPDX-License-Identifier: GPL-2.0 */
#ifndef XTOP_PYTHON_IMAGE_H
#define XTOP_PYTHON_IMAGE_H

#include "util/base/idmap.h"
#include "util/base/intern.h"
#include "util/base/notes.h"
#include "util/python/ballot.h"
#include "util/python/layout.h"
#include "util/symbol/elf-file.h"
#include "util/symbol/symtab.h"

/* One build of the interpreter: the program or library that has it, and what samples tell of it. */
struct python_image {
	struct dso *dso;		    /* counted */
	const struct python_layout *layout; /* NULL if it is no interpreter that can be read */

	/* From the file, by its virtual addresses. */
	struct layout segments;
	struct symtab symbols;
	u64 runtime;
	u64 runtime_size;

	/* Of _PyEval_EvalFrameDefault(). */
	u64 frame_size;
	struct idmap callers; /* the set of addresses that it returns to */
	struct intern spills; /* by the address of a call in it */
	struct ballot instruction;
	struct witnesses witnesses;
	struct ballot frame; /* before 3.11, the code object */
};

enum image_part {
	PART_EVAL,
	PART_NAMED,
	PART_NAMELESS,
};

/* Whether the name of @dso is one that an interpreter has. */
bool python_image__may_be(const struct dso *dso);

/* Reads @dso, and adds a note if it is an interpreter that cannot be read. NULL without memory. */
struct python_image *python_image__new(struct dso *dso, struct notes *notes);
void python_image__delete(struct python_image *image);

/* What lies at @addr of its dso. */
enum image_part python_image__part(struct python_image *image, u64 addr);

#endif /* XTOP_PYTHON_IMAGE_H */

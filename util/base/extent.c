// SPDX-License-Identifier: GPL-2.0
#include "util/base/extent.h"

#include "util/base/text.h"

void extent__print(const struct extent *extent, FILE *out)
{
	if (extent->end_ns)
		fprintf(out, "# Time: %s,%s\n", text__seconds(extent->start_ns).text,
			text__seconds(extent->end_ns).text);
}

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
set -eu
ROOT=$(dirname "$0")/../..
# shellcheck source=tests/lib/stack-files.sh
. "$ROOT/tests/lib/stack-files.sh"

"$XTOP_BUILD/tests/tools/gen-profile" cpu pprof >"$1/gzipped"
zcat <"$1/gzipped" >"$1/cpu"
write_pprof 'objects/count space/bytes delay/seconds' '[["_Z1fi", "inner+outer"], 1, 4096, 3], [[], 2, 0, 1]' \
	'. + [[11, [[2, ("bytes" | string)]]], [12, 512], [14, ("space" | string)]]' >"$1/heap"

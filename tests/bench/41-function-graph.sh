#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# perf xtop trace beside trace-cmd, on the same generated recording of function_graph.
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"
# shellcheck source=tests/lib/calls.sh
. "$ROOT/tests/lib/calls.sh"

RECORDS=2000000

random_calls 8 $((RECORDS / 10)) | "$TOOLS/gen-ftrace" --script --cpus 8 short.dat
random_calls 8 $RECORDS | "$TOOLS/gen-ftrace" --script --cpus 8 long.dat
measure "$XTOP" trace -i short.dat
short=$MIB
measure_best 3 "$XTOP" trace -i long.dat
ours=$CPU
mv out ours
row "Memory of a call graph as text, for ten times the records" "$MIB MiB" "a tenth of them: $short MiB" "+$((MIB - short)) MiB" flat "$MIB <= $short + 1"
if command -v trace-cmd >/dev/null && unshare -m true 2>/dev/null; then
	measure unshare -m trace-cmd report -t long.dat
	tail -n +2 out | cmp - ours
	ratio_row "Print 2 million function_graph records" "$ours" "trace-cmd report" "$CPU" s 4
else
	skip_row "Print 2 million function_graph records" "needs trace-cmd, and root"
fi

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# annotate, and report by the field of a tracepoint, each beside perf.
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"

# beside_perf WORK TARGET COMMAND OPTION...
beside_perf() {
	local peer

	measure_best 2 perf "$3" --stdio -i perf.data "${@:4}"
	peer=$CPU
	measure_best 5 "$XTOP" "${@:3}"
	ratio_row "$1" "$CPU" "perf $3" "$peer" s "$2"
}

# annotate_hottest OBJECT COMMAND...
# An overloaded function is passed over, since perf does not know it by its parameters.
annotate_hottest() {
	local function

	perf record -q -N -o perf.data -e cpu-clock:u -- "${@:2}"
	function=$("$XTOP" report --format json -s sym -d "$1" 2>/dev/null |
		jq -r '[.events[0].rows[].sym | select(test("^\\[unknown|[(]") | not)][0]')
	beside_perf "annotate $function of $1" 10 annotate "$function"
}

annotate_hottest "$(realpath /usr/bin/python3 | xargs basename)" /usr/bin/python3 -c 'for i in range(20000000): i * i'
annotate_hottest "$(command -v node | xargs realpath | xargs basename)" node -e 'const rows = Array.from({length: 30000}, (_, i) => ({i}));
for (let i = 0; i < 20; i++) JSON.parse(JSON.stringify(rows))'
# Unlike Debian's programs, this one has its debug information.
"$TOOLS/gen-perf-data" --samples 2000000 >generated.data
annotate_hottest perf-xtop "$XTOP" report -i generated.data -q -o table

if [ "$(id -u)" != 0 ]; then
	skip_row "report by the field of a tracepoint" "needs root"
	exit
fi
# Each open of this file allocates twice in the kernel.
unshare -m perf record -q -N -o perf.data -m 8192 -e kmem:kmalloc -- /usr/bin/python3 -c 'import os
for i in range(500000): os.close(os.open("/proc/self/stat", os.O_RDONLY))'
beside_perf "report -s bytes_alloc, $("$XTOP" report --format json -s comm | jq '.events[0].samples') events" 5 report -s bytes_alloc

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Importing Chrome traces of 100 MB, beside node's JSON.parse.
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"

SIZE=100000000
ROUNDS=5

# The CPU seconds of the parsing alone: without starting node or reading the file.
json_parse_seconds() {
	node -e 'const text = require("fs").readFileSync(process.argv[1], "utf8"), before = process.cpuUsage();
		JSON.parse(text);
		const used = process.cpuUsage(before);
		console.log((used.user + used.system) / 1e6)' "$1"
}

# compare COMMAND KIND DESCRIPTION: the two take turns, so that a busy spell hits both.
compare() {
	local work="$1, 100 MB of $3" ours=() theirs=() i

	"$TOOLS/gen-chrome-trace" "$2" $SIZE >trace.json
	beside_released "$1, 100 MB of the kind $2" 3 measure_xtop "$1" -i trace.json --format json
	for ((i = 0; i < ROUNDS; i++)); do
		measure "$XTOP" "$1" -i trace.json --format json
		ours+=("$CPU")
		! command -v node >/dev/null || theirs+=("$(json_parse_seconds trace.json)")
	done
	CPU=$(least "${ours[@]}")
	row "$work: memory" "$MIB MiB" "" "" "100 MiB" "$MIB <= 100"
	if [ ${#theirs[@]} != 0 ]; then
		ratio_row "$work: CPU" "$CPU" "JSON.parse" "$(least "${theirs[@]}")" s 1
	else
		skip_row "$work: CPU" "needs node"
	fi
}

compare memory dumps "memory dumps"
compare timeline links "async slices and flows"
compare timeline slices "the smallest slices"
compare timeline browser "a browser's events"

large=$CPU
measure "$XTOP" version
idle=$MIB
measure "$XTOP" memory -i trace.json --format json
row "memory, 100 MB of a browser's events with $(jq '.global_dumps | length' out) dumps: memory" "$MIB MiB" \
	"no input: $idle MiB" "$((MIB - idle)) MiB more" "at most 5 MiB more" "$MIB - $idle <= 5"

"$TOOLS/gen-chrome-trace" browser $((SIZE / 10)) >trace.json
measure_best $ROUNDS "$XTOP" timeline -i trace.json --format json
row "timeline, ten times the input: CPU" "$(calc "$large") s" "10 MB: $(calc "$CPU") s" "$(calc "$large / $CPU")x" \
	"at most 11x" "$large / $CPU <= 11"

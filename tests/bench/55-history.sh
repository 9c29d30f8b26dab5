#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A history with the bounds of serve's, after HISTORY_SECONDS of generated events (default: 3600).
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"

LENGTH=${HISTORY_SECONDS:-3600}
RATE=5000

# fill WHAT THREADS LIFETIME
fill() {
	local work="history, $LENGTH s of $1" bytes last whole tenth

	measure "$TOOLS/bench-history" $((LENGTH / 10)) $RATE "$2" "$3"
	tenth=$CPU
	measure "$TOOLS/bench-history" "$LENGTH" $RATE "$2" "$3"
	read -r bytes last whole <out
	row "$work: wall profile of the last 10 s" "$last ms of CPU" "" "$last ms" "under 200 ms" "$last < 200"
	row "$work: wall profile of the whole run" "$whole ms of CPU" "" "$whole ms" "under 200 ms" "$whole < 200"
	row "$work: memory" "$(calc "$bytes / 2 ^ 20") MiB of history" "" "$MIB MiB with the profile" "under 128 MiB" \
		"$bytes < 128 * 2 ^ 20"
	row "$work: CPU" "$(calc "$CPU") s" "a tenth of it: $(calc "$tenth") s" "$(calc "$CPU / $tenth")x" "about 10x" \
		"$CPU / $tenth < 15"
}

fill "200 threads" 200 0
fill "2,000 threads that come and go" 2000 300

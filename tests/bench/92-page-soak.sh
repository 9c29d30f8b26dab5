#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A live flame graph that is left open in Chromium. What the page holds after a garbage collection
# at the end is set beside that a third of the way in. SOAK_SECONDS is the length (default: 600).
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"
# shellcheck source=tests/lib/pages.sh
. "$ROOT/tests/lib/pages.sh"

LENGTH=${SOAK_SECONDS:-600}

# Prints the KiB of the script's heap and the number of nodes.
weigh_page() {
	cdp HeapProfiler.collectGarbage '{}' >/dev/null
	echo "$(cdp Runtime.getHeapUsage '{}' | jq '.usedSize / 1024 | round') $(cdp Memory.getDOMCounters '{}' | jq .nodes)"
}

spawn "$WORKLOADS/ping-pong" 100000000 5000
serve_live -p $!
start_browser
visit "$URL/wall"
sleep $((LENGTH / 3))
read -r early_kib early_nodes < <(weigh_page)
before=$(texts '#status')
sleep $((LENGTH - LENGTH / 3))
read -r kib nodes < <(weigh_page)
[ "$(texts '#status')" != "$before" ] || fail "the page has stopped refreshing"
row "page: live for $LENGTH s, memory" "$early_kib KiB and $early_nodes nodes, then $kib KiB and $nodes nodes" "" \
	"$(calc "$kib / $early_kib")x" "flat" "$kib < 1.25 * $early_kib && $nodes < 1.25 * $early_nodes"

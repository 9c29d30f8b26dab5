#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# How often diff raises a false alarm, and how often it finds a real change.
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"

PAIRS=100

# count GROWTH CONDITION: the pairs in which some row meets that condition.
count() {
	local pair

	for ((pair = 0; pair < PAIRS; pair++)); do
		"$TOOLS/draw-profile" folded $((2 * pair)) 10000 3 >old
		"$TOOLS/draw-profile" folded $((2 * pair + 1)) 10000 3 "$1" >new
		"$XTOP" diff old new --format json
	done | jq -n "[inputs | select(any(.rows[]; $2))] | length"
}

alarms=$(count 0 '.significant or .children.significant')
row "diff, $PAIRS pairs of 10,000 samples from one distribution" "$alarms with a significant row" "" "" \
	"at most 5" "$alarms <= 5"
found=$(count 33.33 '.sym == "hot" and .significant')
row "diff, $PAIRS pairs in which a function with 10% grew by a third" "$found found" "" "" "95" "$found >= 95"

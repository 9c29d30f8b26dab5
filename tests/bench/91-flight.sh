#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The flight recorder with --last 30 for FLIGHT_SECONDS (default: 600), on a service beside process
# churn. It writes six files. The last holds the moment at which the one before it was written.
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"
# shellcheck source=tests/lib/record.sh
. "$ROOT/tests/lib/record.sh"

LENGTH=${FLIGHT_SECONDS:-600}
WORK="record --last 30, $LENGTH s"

# shellcheck disable=SC2016
start_flight --last 30 -- sh -c '"$0/chains" $(($1 + 60)) /dev/null & while kill -0 $!; do "$0/storm" 5; sleep 0.1; done' \
	"$WORKLOADS" "$LENGTH"
for ((part = 0; part < 5; part++)); do
	for ((end = SECONDS + LENGTH / 5; SECONDS < end; )); do
		sleep 1
		awk '/^VmRSS/ { print $2 }' "/proc/$RECORDER/status" >>resident
	done
	ask_for_file
done
sleep 2
peak=$(awk '/^VmHWM/ { print int($2 / 1024) }' "/proc/$RECORDER/status")
stop_recorder

first=$(median_mib 0.4 0.6) last=$(median_mib 0.8 1)
row "$WORK: memory" "$last MiB in the last fifth, $peak MiB at most" "itself, in the third: $first MiB" \
	"$(calc "$last / $first")x" "within 1.05x, under 256 MiB" "$last <= 1.05 * $first && $peak < 256"
lost=$("$XTOP" summary -i perf.data --format json | jq '.health | .lost + .dropped')
row "$WORK: lost while a file of $(calc "$(stat -c %s "$FILE") / 1048576") MiB was written" "$lost" "" "$lost" 0 "$lost == 0"

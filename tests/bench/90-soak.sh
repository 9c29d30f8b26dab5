#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Long runs under process churn. Memory and descriptors at the end are set beside
# those a third of the way in, or for the memory of serve, once its history is full.
# SOAK_SECONDS is the length (default: 600).
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"
# shellcheck source=tests/lib/serve.sh
. "$ROOT/tests/lib/serve.sh"

LENGTH=${SOAK_SECONDS:-600}

# Each round runs a program that is new to the profiler, and deletes it.
churn() {
	for ((round = 0; ; round++)); do
		cp "$WORKLOADS/storm" "job$((round % 100))"
		objcopy --remove-section .note.gnu.build-id "job$((round % 100))"
		"./job$((round % 100))" 5
		rm "job$((round % 100))"
		sleep 0.05
	done
}

# Prints the resident KiB and the open descriptors of a process, the least of a few looks.
usage() {
	for _ in 1 2 3 4 5; do
		echo "$(awk '/^VmRSS/ { print $2 }' "/proc/$1/status") $(find "/proc/$1/fd" -mindepth 1 2>/dev/null | wc -l)"
		sleep 0.3
	done | awk 'NR == 1 || $1 < kib { kib = $1 } NR == 1 || $2 < fds { fds = $2 } END { print kib, fds }'
}

# watch_server SECONDS: adds a line to ./resident each second, once history has been full.
watch_server() {
	local end

	for ((end = SECONDS + $1; SECONDS < end; )); do
		sleep 1
		[ -s resident ] || metric_is xtop_history_full_total -gt 0 || continue
		awk '/^VmRSS/ { print $2 }' "/proc/$SERVER/status" >>resident
	done
}

flat_row() {
	local work="soak, serve, $LENGTH s: memory once history is full" first last

	if [ "$(wc -l <resident)" -lt $((LENGTH / 4)) ]; then
		skip_row "$work" "history was full for too short a time"
		return
	fi
	first=$(median_mib 0 0.33) last=$(median_mib 0.67 1)
	row "$work" "$last MiB in the last third" "itself, in the first: $first MiB" "$(calc "$last / $first")x" \
		"within 1.02x" "$last <= 1.02 * $first && $first <= 1.02 * $last"
}

declare -A pids early
spawn churn
target=$!
spawn "$XTOP" -g -d 1 --iterations 1000000 -p $target -o /dev/null 2>/dev/null
pids[top]=$!
serve -p $target
pids[serve]=$SERVER
commands=(top serve)

: >resident
watch_server $((LENGTH / 3))
for command in "${commands[@]}"; do
	early[$command]=$(usage "${pids[$command]}")
done
watch_server $((LENGTH - LENGTH / 3))
flat_row
for command in "${commands[@]}"; do
	read -r kib_then fds_then <<<"${early[$command]}"
	read -r kib fds < <(usage "${pids[$command]}")
	[ "$command" = serve ] || row "soak, $command, $LENGTH s: memory" "$(calc "$kib / 1024") MiB" \
		"itself, earlier: $(calc "$kib_then / 1024") MiB" \
		"$(calc "$kib / $kib_then")x" "flat (under 1.2x)" "$kib < 1.2 * $kib_then"
	row "soak, $command, $LENGTH s: descriptors" "$fds" "itself, earlier: $fds_then" "$(calc "$fds / $fds_then")x" \
		"flat (under 1.2x)" "$fds < 1.2 * $fds_then"
	kill -INT "${pids[$command]}"
	wait "${pids[$command]}"
done

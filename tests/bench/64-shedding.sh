#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# How true results are under --overhead, how true the estimate of the cost is, and what an exact summary costs.
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"

ROUNDS=3

# shares OPTION...: "PERCENT STACK" of a flood's waits. A stack is its thread and its own functions.
shares() {
	spawn "$WORKLOADS/flood" switches >pid
	wait_until test -s pid
	kill -USR1 $!
	"$XTOP" summary --profile wall --format folded --duration 5 "$@" -p $! 2>err |
		awk '{ ns = $NF; nr = split($0, frames, "[; ]"); stack = frames[1]
			for (i = 2; i < nr; i++) if (frames[i] ~ /_nap$|^(main|idler|ping|pong|read|write)$/) stack = stack ";" frames[i]
			of[stack] += ns; all += ns } END { for (stack in of) print 100 * of[stack] / all, stack }' | sort -gr
	kill $!
	wait $! || true
	rm pid
}

bench_shares() {
	local worst overhead

	for overhead in none 5; do
		shares --overhead $overhead >shares.$overhead
		# Every sleeping thread is then unknown for a time, which is no fault of the estimates.
		if grep -q 'the result lacks' err; then
			skip_row "the five heaviest wait stacks under --overhead 5" "events were lost; the machine is too busy"
			return
		fi
	done
	mv shares.none full
	mv shares.5 shed
	assert_match err 'to keep within --overhead, waits were traced'
	worst=$(awk 'FILENAME == "shed" { shed[$2] = $1; next } FNR <= 5 { off = $1 - shed[$2]; off = off < 0 ? -off : off
		if (off > worst) worst = off } END { printf "%.1f", worst }' shed full)
	row "the five heaviest wait stacks under --overhead 5" "$(head -n 5 shed | awk '{ printf "%.0f%% ", $1 }')" \
		"in full: $(head -n 5 full | awk '{ printf "%.0f%% ", $1 }')" "$worst points at most" "within 5 points" "$worst <= 5"
}

# bench_cost WHAT TARGET COMMAND...: with a TARGET, there is a row for the cost itself too.
bench_cost() {
	local what=$1 target=$2 alone watched estimate cost round

	shift 2
	measure_best $ROUNDS "$@"
	alone=$CPU
	read -r watched estimate < <(for ((round = 0; round < ROUNDS; round++)); do
		"$XTOP" summary --overhead none --format json -o result -- "$TOOLS/measure" figures "$@" >out 2>err
		echo "$(cut -d ' ' -f 1 figures) $(jq .health.overhead result)"
	done | sort -g)
	cost=$(calc "$watched / $alone - 1")
	row "health.overhead of an exact summary: $what" "$(calc "$estimate")" "measured: $cost" "$(calc "$estimate / $cost")x" \
		"0.5x to 2x" "$estimate >= $cost / 2 && $estimate <= 2 * $cost"
	[ -z "$target" ] || row "the target's CPU time under an exact summary: $what" "$(calc "$watched") s" \
		"alone: $(calc "$alone") s" "$(calc "$watched / $alone")x" "${target}x" "$watched <= $target * $alone"
}

if [ "$(id -u)" != 0 ]; then
	skip_row "results under --overhead" "needs root"
	exit
fi
bench_shares
bench_cost "a pipe ping-pong" 2.5 "$WORKLOADS/ping-pong" 50000
bench_cost "dd bs=1" "" dd if=/dev/zero of=/dev/null bs=1 count=200000 status=none
bench_cost "find" "" find /usr/share -xdev -size +1000G
# shellcheck disable=SC2016
bench_cost "500 times /bin/true" "" bash -c 'for ((i = 0; i < 500; i++)); do /bin/true; done'

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# DWARF replays on the pool of threads: two cores against one, and a C++ compiler beside samply.

# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"

export PERF_BUILDID_DIR=$PWD/cache
ROUNDS=5

# record PERF_OPTION... COMMAND...: writes ./perf.data.
record() {
	perf record -q -N -e cpu-clock:u --call-graph dwarf -m 4096 -o perf.data "$@" >/dev/null
}

replay() {
	measure "$XTOP" report -i perf.data --children --stdio "$@"
}

# The two take turns, so that a busy spell hits both.
two_cores_against_one() {
	local work="DWARF replay of $1, --jobs 2" wall=() cpu=() wall_alone=() cpu_alone=() two one i

	for ((i = 0; i < ROUNDS; i++)); do
		replay --jobs 1
		wall_alone+=("$WALL") cpu_alone+=("$CPU")
		mv out alone
		replay --jobs 2
		wall+=("$WALL") cpu+=("$CPU")
		cmp out alone
	done
	ratio_row "$work: wall time" "$(least "${wall[@]}")" "--jobs 1" "$(least "${wall_alone[@]}")" s 1.6
	two=$(least "${cpu[@]}") one=$(least "${cpu_alone[@]}")
	row "$work: CPU" "$(calc "$two") s" "--jobs 1: $(calc "$one") s" "$(calc "$two / $one")x as much" \
		"at most 1.15x" "$two <= 1.15 * $one"
}

beside_samply() {
	local work="DWARF replay of $1: wall time" ours=() theirs=() i

	if ! command -v samply >/dev/null; then
		skip_row "$work" "samply is not on PATH"
		return
	fi
	for ((i = 0; i < ROUNDS; i++)); do
		replay
		ours+=("$WALL")
		measure samply import perf.data --save-only -o profile.json
		theirs+=("$WALL")
	done
	ratio_row "$work" "$(least "${ours[@]}")" "samply import" "$(least "${theirs[@]}")" s 6
}

record -F 8000 "$WORKLOADS/stacks-nofp" 1 5
two_cores_against_one stacks.c

if ! command -v g++ >/dev/null; then
	skip_row "DWARF replay of a g++ run" "needs g++"
	exit
fi
cat >search.cc <<'EOF'
#include <bits/stdc++.h>

std::map<std::string, int> count(const std::string &text, const std::string &pattern)
{
	std::map<std::string, int> counts;
	std::regex regex(pattern);

	for (std::sregex_iterator at(text.begin(), text.end(), regex), end; at != end; ++at)
		counts[at->str()]++;
	return counts;
}
EOF
record -F 8000 g++ -O2 -c -o /dev/null search.cc
two_cores_against_one "a g++ run"
beside_samply "a g++ run"

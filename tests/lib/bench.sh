# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the benchmarks share. Each file in tests/bench/ sources this, works in a
# scratch directory, and prints rows of one Markdown table.

# shellcheck source=tests/lib/shell.sh
. "$(dirname "${BASH_SOURCE[0]}")/shell.sh"

set -eu
TEST_DIR=$(mktemp -d "${TMPDIR:-/tmp}/xtop-bench.XXXXXX")
cd "$TEST_DIR"
trap 'end_test; rm -rf "$TEST_DIR"' EXIT

calc() {
	awk "BEGIN { OFMT = \"%.3g\"; x = ($*); print (x < 999.5 ? x : int(x + 0.5)) }"
}

least() {
	printf '%s\n' "$@" | sort -g | sed -n 1p
}

# measure COMMAND...: sets CPU and WALL (seconds) and MIB (peak resident), and leaves the output in ./out.
# shellcheck disable=SC2034
measure() {
	local kib

	"$TOOLS/measure" figures "$@" >out 2>err || fail "failed: $*"$'\n'"$(tail err)"
	read -r CPU kib WALL <figures
	MIB=$(((kib + 512) / 1024))
}

# measure_best RUNS COMMAND...: as measure, keeping the run with the least CPU time.
# shellcheck disable=SC2034
measure_best() {
	local runs=$1 i

	shift
	read -r CPU MIB WALL < <(for ((i = 0; i < runs; i++)); do
		measure "$@"
		echo "$CPU $MIB $WALL"
	done | sort -g | awk -v runs="$runs" 'NR == 1 { best = $0 } END { if (NR == runs) print best }')
}

# median_mib FIRST LAST: of the lines of ./resident between those fractions.
median_mib() {
	awk -v nr="$(wc -l <resident)" "NR > nr * $1 && NR <= nr * $2" resident | sort -n |
		awk '{ kib[NR] = $1 } END { printf "%.1f", kib[int((NR + 1) / 2)] / 1024 }'
}

# row WORK XTOP PEER RESULT TARGET CONDITION: the condition, in awk, says whether the target is met.
row() {
	echo "| $1 | $2 | $3 | $4 | $5 | $([ "$(calc "$6")" = 1 ] && echo met || echo MISSED) |"
}

# ratio_row WORK XTOP_FIGURE PEER_NAME PEER_FIGURE UNIT TARGET: where xtop's figure should be TARGET times smaller.
ratio_row() {
	row "$1" "$(calc "$2") $5" "$3: $(calc "$4") $5" "$(calc "$4 / $2")x" "${6}x" "$4 / $2 >= $6"
}

# skip_row WORK REASON
skip_row() {
	echo "| $1 | | | $2 | | skipped |"
}

RELEASED_COMMIT=1373ee5

# Sets RELEASED to the program of that commit, which is built at the first call and kept.
# XTOP_RELEASED may name one that is built already. Where there is none, it fails and sets WHY_NOT.
find_released() {
	local dir=$BUILD/released

	RELEASED=${XTOP_RELEASED:-$dir/build/perf-xtop}
	[ ! -x "$RELEASED" ] || return 0
	WHY_NOT="git does not have commit $RELEASED_COMMIT"
	git -C "$ROOT" cat-file -e "$RELEASED_COMMIT^{commit}" 2>/dev/null || return 1
	WHY_NOT="commit $RELEASED_COMMIT does not build: see $dir/log"
	mkdir -p "$dir"
	git -C "$ROOT" archive $RELEASED_COMMIT | tar -xC "$dir" &&
		env -u MAKEFLAGS -u MAKELEVEL make -C "$dir" O=build SANITIZE= >"$dir/log" 2>&1
}

measure_xtop() {
	measure "$XTOP" "$@"
}

# take_turns RUNS VARIABLE COMMAND...: the command measures $XTOP, which is this build and the
# released one in turn. It sets OURS and THEIRS to the least that it left in the variable.
take_turns() {
	local runs=$1 variable=$2 build=$XTOP XTOP of_build=() of_release=() turn

	shift 2
	for ((turn = 0; turn < runs; turn++)); do
		XTOP=$RELEASED
		"$@"
		of_release+=("${!variable}")
		XTOP=$build
		"$@"
		of_build+=("${!variable}")
	done
	OURS=$(least "${of_build[@]}") THEIRS=$(least "${of_release[@]}")
}

# beside_released WORK RUNS COMMAND...: a row for the CPU that take_turns finds.
beside_released() {
	if ! find_released; then
		skip_row "$1, beside $RELEASED_COMMIT" "$WHY_NOT"
		return
	fi
	take_turns "$2" CPU "${@:3}"
	row "$1: CPU" "$(calc "$OURS") s" "$RELEASED_COMMIT: $(calc "$THEIRS") s" "$(calc "$OURS / $THEIRS")x as much" \
		"at most 1.05x" "$OURS <= 1.05 * $THEIRS"
}

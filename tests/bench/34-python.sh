#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Python frames: whether they are right, how many are confirmed, and what they cost.

# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"
# shellcheck source=tests/lib/python.sh
. "$ROOT/tests/lib/python.sh"

OPTIONS=(-g -e cpu-clock -F 1000 --format folded)

# shares CALL_SECONDS NAME
shares() {
	local worst wrong

	"$XTOP" "${OPTIONS[@]}" -o out -- /usr/bin/python3 "$PROGRAMS/shares.py" "$1" 5 >truth 2>err
	worst=$(worst_share truth) wrong=$(impossible_shares | awk '{ n += $NF } END { print n + 0 }')
	row "shares of Python functions, calls of $2" "$(calc "$worst") points off; $wrong impossible samples" \
		"its own timers" "$(calc "$worst") points" "within 3; none" "$worst <= 3 && $wrong == 0"
}

shares 0.1 "100 ms"
shares 0.0001 "100 µs"

"$XTOP" "${OPTIONS[@]}" -o out -- /usr/bin/python3 "$PROGRAMS/callers.py" native 0.0001 5 2>err
read -r rare wrong < <(awk '/py::helper:.*adler32/ { all += $NF; wrong += /py::usual:/ * $NF } END { print all + 0, wrong + 0 }' out)
row "a Python helper's rare caller, with 1 call in 100" "$wrong samples counted for the usual caller" \
	"its own: $rare samples" "$wrong samples" "under 5" "$wrong < 5"

for python in "${PYTHONS[@]}"; do
	watch_library "$python" 800
	read -r marked leafless wrong < <(jq -r '[100 * (.unconfirmed, .no_leaf) / .samples, .impossible] | @tsv' verdict)
	row "short calls in the standard library of $("$python" -V)" \
		"$(calc "$marked")% have a mark, $(calc "$leafless")% for the leaf" "a trace of every call" \
		"$wrong impossible samples" none "$wrong == 0"
done

SPY=${XTOP_PYTHONS:-}/py-spy/bin/py-spy
[ -x "$SPY" ] || SPY=$(command -v py-spy) || SPY=
if [ -n "$SPY" ]; then
	spawn /usr/bin/python3 "$PROGRAMS/shares.py" 0.0001 30
	sleep 0.5
	measure "$XTOP" "${OPTIONS[@]}" -p $! --duration 5
	ours=$CPU
	measure "$SPY" record --native --rate 1000 --format raw -o spy.folded --pid $! --duration 5
	kill $!
	ratio_row "Python at 1 kHz for 5 s: CPU" "$ours" "py-spy record --native" "$CPU" s 10
else
	skip_row "Python at 1 kHz, beside py-spy" "it is neither on PATH nor in XTOP_PYTHONS"
fi

# timed [PREFIX...]: the wall time that Python reports for a fixed piece of work.
timed() {
	"$@" /usr/bin/python3 -c 'import time
def add(n): return sum(range(n))
start = time.perf_counter()
for _ in range(300000): add(200)
print("%.4f" % (time.perf_counter() - start))' 2>&1 | grep '^[0-9]'
}

alone=() watched=()
for _ in 1 2 3 4 5 6 7; do
	alone+=("$(timed)") watched+=("$(timed "$XTOP" "${OPTIONS[@]}" -o /dev/null --)")
done
plain=$(least "${alone[@]}") ours=$(least "${watched[@]}")
row "Python at 1 kHz: the target's wall time" "$ours s" "unwatched: $plain s" "$(calc "$ours / $plain")x" \
	"under 1.02x" "$ours < 1.02 * $plain"

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A 100 MB Go execution trace, beside go tool trace. It takes Go 1.26 or later on PATH, and the peer 9 GiB.
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"
# shellcheck source=tests/lib/go-trace.sh
. "$ROOT/tests/lib/go-trace.sh"

go_long 10 | "$TOOLS/gen-go-trace" 26 >short.trace
go_long 100 | "$TOOLS/gen-go-trace" 26 >long.trace
measure "$XTOP" summary -i short.trace
short=$MIB
measure "$XTOP" summary -i long.trace
row "Go trace ten times as long, memory" "$MIB MiB" "short trace: $short MiB" "$(calc "$MIB / $short")x" "flat" "$MIB <= $short + 2"
beside_released "generated Go trace, summary" 5 measure_xtop summary -i long.trace

work="100 MB Go trace"
minor=$(go version 2>/dev/null | sed -n 's/^go version go1\.\([0-9]*\).*/\1/p')
if [ "${minor:-0}" -lt 26 ]; then
	skip_row "$work" "needs Go 1.26 or later"
	exit
fi
export CGO_ENABLED=0
go build -trimpath -o workload "$ROOT"/tests/workloads/go/*.go
go build -o go-tool-trace cmd/trace
./workload -o big.trace -mb 100 -seconds 0 -workers 32

# total FILE TYPE: of a pprof profile.
total() {
	go tool pprof -top -unit=ns -sample_index="$2" "$1" 2>/dev/null | sed -n 's/.* of \([0-9]*\).* total$/\1/p'
}

measure ./go-tool-trace -pprof=sched big.trace
peer_cpu=$CPU peer_mib=$MIB peer_total=$(total out delay)
measure_best 3 "$XTOP" summary -i big.trace --profile sched --format pprof
ratio_row "$work, sched profile, CPU" "$CPU" "go tool trace" "$peer_cpu" s 20
row "$work, sched profile, memory" "$MIB MiB" "go tool trace: $peer_mib MiB" "" "256 MiB" "$MIB <= 256"
ours=$(total out delay)
row "$work, sched profile, total" "$ours ns" "go tool trace: $peer_total ns" "" "equal" "$ours == $peer_total"

measure_best 3 "$XTOP" summary -i big.trace
ratio_row "$work, summary, CPU" "$CPU" "go tool trace" "$peer_cpu" s 20
row "$work, summary, memory" "$MIB MiB" "" "" "256 MiB" "$MIB <= 256"
beside_released "$work, sched profile" 3 measure_xtop summary -i big.trace --profile sched --format pprof
beside_released "$work, summary" 3 measure_xtop summary -i big.trace

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# -g: how many stacks are whole, and what that costs xtop and its target.

# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"

export PERF_BUILDID_DIR=$PWD/cache
# A stripped program's _start has no name, and perf's unwinder may stop just above main().
ENTRIES='_start|__libc_start_call_main|start_thread|__libc_start_main[@A-Z_.0-9]*|_dl_start_user|_*clone3?|runtime[.](goexit|mstart|mcall|morestack|rt0_go)[.a-z0-9]*'

# whole NAME COMMAND...
whole() {
	local work="whole stacks with -g, $1" ours theirs

	shift
	if ! command -v "$1" >/dev/null; then
		skip_row "$work" "$1 is not on PATH"
		return
	fi
	"$XTOP" -g -e cpu-clock:u -F 1000 --format folded -o stacks -- "$@" >/dev/null 2>&1
	ours=$(awk '{ all += $NF } !/^\[truncated\]/ { hit += $NF } END { printf "%.2f", 100 * hit / all }' stacks)
	perf record -q -N -e cpu-clock:u -F 200 --call-graph dwarf,65528 -m 4096 -o perf.data -- "$@" >/dev/null
	theirs=$(perf script -i perf.data --no-inline --max-stack 1000 -F period,ip,sym 2>/dev/null |
		awk -v RS= -v frame=" ($ENTRIES)(\n|$)" '$0 ~ frame { hit++ } END { printf "%.2f", 100 * hit / NR }')
	row "$work" "$ours%" "perf: $theirs%" "$ours%" "99%, and no fewer" "$ours >= 99 && $ours >= $theirs - 0.5"
}

echo '#include <regex>
bool f(const char *s) { return std::regex_match(s, std::regex("a+")); }' >regex.cc
whole g++ g++ -O1 -c -o /dev/null regex.cc
whole "Debian's python3" /usr/bin/python3 -c 'import json, re
for i in range(150000): re.sub("[0-9]+", "n", json.dumps(sorted(json.loads("[3, 1, %d]" % i))))'
whole node node -e 'for (let i = 0; i < 1e6; i++) JSON.stringify(JSON.parse("[3, 1, " + i + "]").sort())'
if command -v rustc >/dev/null; then
	echo 'fn main() { let mut m = std::collections::BTreeMap::new();
	for i in 0..3000000u64 { m.insert(i.wrapping_mul(2654435761) % 100000, i.to_string()); } }' >map.rs
	rustc -O map.rs
fi
whole "a Rust release build" ./map
if command -v go >/dev/null; then
	echo 'package main
import "fmt"
func main() { m := map[int]string{}; for i := 0; i < 5000000; i++ { m[i%100000] = fmt.Sprint(i) } }' >format.go
	go build -ldflags='-s -w' format.go
fi
whole "stripped Go" ./format

if command -v redis-server >/dev/null; then
	cat >redis <<-'EOF'
		#!/bin/sh
		redis-server --port 0 --unixsocket redis.sock --save '' &
		timeout 10 sh -c 'until redis-cli -s redis.sock ping 2>/dev/null; do sleep 0.1; done'
		redis-benchmark -s redis.sock -q -n 300000 -P 32 -t set,get,lpush,zadd
		kill $!
		wait
	EOF
	chmod +x redis
fi
whole "redis and its load" ./redis

# In single-user mode, which is a backend with no socket. It refuses to run as root.
pg=$(find /usr/lib/postgresql -maxdepth 2 -name bin 2>/dev/null | tail -1) || true
if [ -x "$pg/postgres" ]; then
	as=()
	((EUID)) || as=(setpriv --reuid nobody --regid nogroup --clear-groups)
	chmod 755 .
	mkdir -m 777 pg
	"${as[@]}" "$pg/initdb" --no-sync -A trust pg/data >/dev/null
	cat >postgres <<-EOF
		#!/bin/sh
		echo 'select count(distinct md5(a::text)) from generate_series(1, 500000) a join generate_series(1, 500000) b on a = b' |
			${as[*]} $pg/postgres --single -F -c jit=off -c log_checkpoints=off -D "$PWD/pg/data" postgres
	EOF
	chmod +x postgres
fi
whole PostgreSQL ./postgres

# watch WORKLOAD OPTION...
watch() {
	spawn "$WORKLOADS/$1" 1 12
	sleep 0.2
	measure "$XTOP" top -p $! -e cpu-clock "${@:2}" --duration 10 --format json
	wait
}

watch stacks -F 20000 --call-graph fp
plain=$CPU
watch stacks -F 20000 -g
row "-g on code with frame pointers, 20 kHz: CPU" "$CPU s" "fp: $plain s" "$(calc "$CPU / $plain")x" "at most 2x" "$CPU <= 2 * $plain"

mkfifo keys
spawn "$WORKLOADS/stacks-nofp" 1 12
sleep 0.2
measure timeout --preserve-status -s INT 10 perf top --stdio -e cpu-clock --call-graph dwarf -p $! <>keys
wait
peer=$CPU
watch stacks-nofp -g
ratio_row "-g on code without: CPU" "$CPU" "perf top" "$peer" s 20
lost=$(jq '.health.lost + .health.dropped' out)
row "-g on code without: lost or dropped" "$lost" "" "$lost" 0 "$lost == 0"

# The least CPU time that Python reports for a fixed piece of work under these options.
target_cpu() {
	for _ in 1 2 3 4 5; do
		"$XTOP" -e cpu-clock "$@" -o /dev/null -- /usr/bin/python3 -c 'import time
sum(i * i for i in range(20000000)); print("%.4f" % time.process_time())' 2>&1 | grep '^[0-9]'
	done | sort -g | sed -n 1p
}

plain=$(target_cpu --call-graph fp) ours=$(target_cpu -g)
row "the target's CPU time under -g" "$ours s" "fp: $plain s" "$(calc "$ours / $plain")x" "at most 1.02x" "$ours <= 1.02 * $plain"

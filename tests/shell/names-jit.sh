#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Names of JIT code as it changes: perf maps, jitdump files and JVMs.

# shellcheck source=tests/lib/symbols.sh
. "$(dirname "$0")/../lib/symbols.sh"

TOP=("$XTOP" top -e cpu-clock:u -F 2000 --format json --sort 'dso,sym')
NODE=(node --expose-gc --no-flush-bytecode --no-compilation-cache)

# assert_share PATTERN LOW HIGH: the percentage of the samples in JIT code that such symbols have.
assert_share() {
	assert_json out "[.events[0].rows[] | select(.dso | startswith(\"[JIT]\"))] |
		100 * (map(select(.sym | test(\"$1\")).samples) | add // 0) / (map(.samples) | add) |
		. >= $2 and . <= $3"
}

assert_turns() {
	for name in turnA turnB turnC turnD; do
		assert_share $name 15 35
	done
}

replay() {
	run 0 "$XTOP" report -i perf.data --format json --sort "${1:-dso,sym}"
}

test_a_reused_address_has_the_name_of_its_time() {
	gcc -O1 -o jit "$SOURCES/jit-reuse.c"
	run 0 "${TOP[@]}" -- ./jit
	assert_share old_function 82 92
	assert_share new_function 8 18
}

test_code_in_a_shared_memfd_is_named() {
	gcc -O1 -o jit "$SOURCES/jit-reuse.c"
	run 0 "${TOP[@]}" -- ./jit code
	assert_share _function 100 100
}

test_a_replay_says_when_a_map_has_two_names_for_an_address() {
	mkdir -p root/tmp
	printf '1000 100 old\n1000 100 new\n' >root/tmp/perf-100.map
	generate 'map 1000 2000 0 - //anon' 'sample 1000'
	assert_rows "[JIT] tid 100 new" --symfs root
	assert_match err "reused addresses"
}

test_the_advice_is_for_the_runtime() {
	local file

	for file in libcoreclr.so:DOTNET_PerfMapEnabled libjvm.so:Compiler.perfmap \
		node:--perf-basic-prof python3.12:PYTHONPERFSUPPORT other:'a jitdump file'; do
		generate 'map 1000 2000 0 - //anon' "map 5000 1000 0 - /opt/${file%:*}" 'sample 1000'
		assert_rows "[JIT] tid 100 [unknown]" --symfs .
		assert_match err "No names.*${file#*:}"
	done
}

test_collected_node_functions_keep_their_samples_live() {
	need_command node
	run 0 "${TOP[@]}" -- "${NODE[@]}" --perf-prof "$SOURCES/collected.js"
	assert_turns
	run 0 "${TOP[@]}" -- sh -c 'echo $$ >pid; exec "$@"' - "${NODE[@]}" --perf-basic-prof "$SOURCES/collected.js"
	rm "/tmp/perf-$(cat pid).map"
	assert_turns
}

test_a_jitdump_is_replayed_on_any_clock() {
	need_command node
	for clock in --clockid=mono --no-buildid; do
		perf record -q -N $clock -e cpu-clock:u -- "${NODE[@]}" --perf-prof "$SOURCES/collected.js"
		replay
		assert_turns
	done
}

test_a_jitdump_gives_lines_unless_it_is_damaged_or_not_trusted() {
	local dump

	need_command node
	printf '%s\n' 'function hot() {' 'let s = 0;' 'for (let i = 0; i < 1e5; i++) s += i % 7;' 'return s }' \
		'for (let i = 0; i < 700; i++) hot()' >lines.js
	perf record -q -N -k mono -e cpu-clock:u -- node --perf-prof lines.js
	replay srcline
	assert_json out '.events[0].rows[0].srcline == "lines.js:3"'

	dump=$(echo jit-*.dump)
	chmod o+w "$dump"
	replay
	assert_share unknown 100 100
	assert_match err "$dump can be written by other users"

	chmod o-w "$dump"
	head -c 16 /dev/zero >>"$dump"
	replay
	assert_share unknown 100 100
	assert_match err "$dump is damaged"
	assert_json out 'any(.events[0].rows[]; .sym != "[unknown]")'
}

build_java() {
	need_command javac
	javac -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -proc:none -d . "$SOURCES/Phases.java"
}

# start_java COMMAND...: one that ends in java and its options. Sets PID.
start_java() {
	rm -f ready go
	spawn "$@" -cp . Phases 60000 >java.out
	PID=$!
	defer rm -f "/tmp/perf-$PID.map" "/tmp/.java_pid$PID"
	wait_until test -e ready
}

watch_java() {
	run 0 "${TOP[@]}" -p "$PID" --duration 0.5 "$@"
}

test_a_short_java_command_is_named() {
	build_java
	touch go
	run 0 "${TOP[@]}" -- sh -c 'echo $$ >pid; exec java -cp . Phases 700'
	rm "/tmp/perf-$(cat pid).map"
	assert_share 'Phases.late' 50 100
	assert_no_match err 'Full thread dump'
}

test_another_users_jvm_is_named_from_a_fresh_map() {
	need_root "to be several users"
	build_java
	chmod 777 .
	start_java "${AS_NOBODY[@]}" java
	watch_java
	assert_share 'Phases.(early|main)' 90 100
	echo '1000 7fffffff0000 stale' >stale
	"${AS_NOBODY[@]}" cp stale "/tmp/perf-$PID.map"
	touch go
	watch_java
	assert_share 'Phases.late' 50 100
	assert_share stale 0 0
	assert_eq "$(cat java.out)" "" "what the JVM printed"
}

# assert_left_alone NOTE [XTOP_OPTION]
assert_left_alone() {
	watch_java "${@:2}"
	assert_share unknown 100 100
	assert_match err "$1"
	test ! -e "/tmp/.java_pid$PID"
	assert_eq "$(cat java.out)" "" "what the JVM printed"
	kill "$PID"
}

test_a_jvm_is_left_alone_unless_asking_is_allowed() {
	build_java
	start_java java -XX:+DisableAttachMechanism
	assert_left_alone "has disabled attaching. Start java without -XX:.DisableAttachMechanism"
	start_java java -XX:-UsePerfData
	assert_left_alone "no hsperfdata"
	start_java java
	assert_left_alone "no-jcmd forbids" --no-jcmd
}

test_a_program_that_embeds_a_jvm_is_not_signalled() {
	local home

	build_java
	home=$(dirname "$(realpath "$(command -v javac)")")/..
	g++ -o server -I"$home"/include{,/linux} "$SOURCES/embedded-jvm.cc" \
		-L"$home/lib/server" -Wl,-rpath="$home/lib/server" -ljvm
	start_java ./server
	defer rm -f "/tmp/hsperfdata_$(id -un)/$PID"
	assert_left_alone "part of another program"
}

test_a_process_that_only_looks_like_a_jvm_is_not_signalled() {
	gcc -O1 -o libjvm.so "$SOURCES/jit-reuse.c"
	run 0 "${TOP[@]}" -- env --default-signal=QUIT ./libjvm.so
}

run_tests "$@"

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Which perf maps and debug links give names, and what xtop leaves for other tools.

# shellcheck source=tests/lib/symbols.sh
. "$(dirname "$0")/../lib/symbols.sh"

STRANGER=54321
TOP=("$XTOP" top -e cpu-clock:u -F 2000 --format json --sort 'dso,sym')

# start_jit [WRAPPER...]: a JIT that spins. Sets PID and MAP, and keeps a copy of that in ./genuine.
start_jit() {
	need_root "to be several users"
	gcc -O1 -o jit "$SOURCES/jit.c"
	chmod 777 .
	touch go
	spawn "$@" ./jit 60000
	PID=$!
	MAP=/tmp/perf-$PID.map
	defer rm -f "$MAP"
	wait_until test -e ready
	cp "$MAP" genuine
}

watch_it() {
	run 0 "${TOP[@]}" -p "$PID" --duration 0.2
}

replay_it() {
	run 0 "$XTOP" report -i perf.data --format json --sort dso,sym
}

assert_named() {
	assert_hottest "[JIT] tid $PID" jitted
}

# assert_refused REASON: and puts a good map back.
assert_refused() {
	assert_hottest "[JIT] tid $PID" '[unknown]'
	assert_match err "$MAP $1"
	rm "$MAP"
	cp genuine "$MAP"
}

# try_bad_maps COMMAND
try_bad_maps() {
	ln -sf "$PWD/genuine" "$MAP"
	"$1"
	assert_refused 'is a link'
	ln "$MAP" "$MAP.other"
	defer rm -f "$MAP.other"
	"$1"
	assert_refused 'is a link'
	chown $STRANGER "$MAP"
	"$1"
	assert_refused 'belongs to another user'
	chmod g+w "$MAP"
	"$1"
	assert_refused 'can be written by other users'
	touch -d "@$((BEGAN - 5))" "$MAP"
	"$1"
	assert_refused 'is older than the process'
	"$1"
	assert_named
}

test_a_live_session_uses_only_the_processs_own_map() {
	BEGAN=$EPOCHSECONDS
	start_jit "${AS_NOBODY[@]}"
	watch_it
	assert_named
	try_bad_maps watch_it
}

test_another_users_map_is_used_after_the_process_has_gone() {
	need_root "to be several users"
	gcc -O1 -o jit "$SOURCES/jit.c"
	chmod 777 .
	touch go
	# shellcheck disable=SC2016
	run 0 "${TOP[@]}" -- sh -c 'echo $$ >pid; exec "$@"' - "${AS_NOBODY[@]}" ./jit
	PID=$(cat pid)
	rm "/tmp/perf-$PID.map"
	assert_named
}

test_a_replay_uses_only_the_processs_own_map() {
	need_command perf
	need_root "to be several users"
	gcc -O1 -o jit "$SOURCES/jit.c"
	touch go
	BEGAN=$EPOCHSECONDS
	# shellcheck disable=SC2016
	perf record -q -N -e cpu-clock:u -- sh -c 'echo $$ >pid; exec ./jit'
	PID=$(cat pid)
	MAP=/tmp/perf-$PID.map
	defer rm -f "$MAP"
	cp "$MAP" genuine
	# As a copy that was made later.
	touch -d '1 hour' perf.data
	replay_it
	assert_named
	try_bad_maps replay_it
}

test_a_replay_knows_the_user_of_a_process_that_still_runs() {
	need_command perf
	start_jit "${AS_NOBODY[@]}"
	perf record -q -N -e cpu-clock:u -p "$PID" -- sleep 0.2
	replay_it
	assert_named
}

test_a_replay_refuses_the_map_of_a_later_process_with_that_pid() {
	need_command perf
	BEGAN=$EPOCHSECONDS
	start_jit
	perf record -q -N -e cpu-clock:u -p "$PID" -- sleep 0.2
	# As if the recorded process had gone before this one started.
	touch -d "@$((BEGAN - 5))" perf.data
	replay_it
	assert_refused 'was written after another process took its pid'
	touch -d "@$((BEGAN - 4))" "$MAP"
	replay_it
	assert_named
}

test_a_piped_recording_gets_its_map_on_any_clock() {
	need_command perf
	gcc -O1 -o jit "$SOURCES/jit.c"
	touch go
	for clock in monotonic realtime; do
		# shellcheck disable=SC2016
		perf record -q -N -k $clock -e cpu-clock:u -o - -- sh -c 'echo $$ >pid; exec ./jit' |
			run 0 "$XTOP" report -i - --format json --sort dso,sym
		PID=$(cat pid)
		rm "/tmp/perf-$PID.map"
		assert_named
	done
}

test_no_event_asks_the_kernel_for_build_ids() {
	need_command strace
	ASAN_OPTIONS=detect_leaks=0 run 0 strace -f -v -e trace=perf_event_open -o calls "${TOP[@]}" -- true
	assert_match calls 'mmap2=1.*build_id=0'
	assert_no_match calls 'build_id=1'
}

test_a_program_overwritten_before_it_is_opened_never_lends_its_names() {
	build_spin app one
	build_spin second two
	# shellcheck disable=SC2016
	spawn "${TOP[@]}" -F 500 -- sh -c ': >started; until [ -e go ]; do sleep 0.05; done
		./app 200; cp second app; ./app 100; : >ended' >out 2>err
	wait_until test -e started
	kill -STOP $!
	touch go
	wait_until test -e ended
	kill -CONT $!
	wait $!
	assert_json out '[.events[0].rows[] | select(.dso == "app" and .samples > 10)] | sort_by(.samples) | map(.sym) == ["two", "[unknown]"]'
}

test_a_debug_link_that_is_a_path_is_not_followed() {
	build_spin app hot
	generate_hit app hot
	mkdir sub
	objcopy --only-keep-debug app sub/dbg
	printf 'sub/dbg\0\0\0\0\0' >section
	objcopy --strip-all --add-section .gnu_debuglink=section app
	assert_rows "app [unknown]"
}

test_a_strangers_debug_file_beside_a_program_is_not_used() {
	need_root "to be several users"
	build_spin app hot
	generate_hit app hot
	objcopy --only-keep-debug app app.debug
	objcopy --strip-all --add-gnu-debuglink=app.debug app
	chown $STRANGER app.debug
	assert_rows "app [unknown]"
	assert_match err 'debug file beside .*app is not used: it belongs to another user'
	assert_rows "app hot" --symfs /
	chown $STRANGER app
	assert_rows "app hot"
}

serve_stripped() {
	build_spin app hot
	generate_hit app hot
	SERVED=served/buildid/$(build_id app)/debuginfo
	install -D app "$SERVED"
	strip app
	start_debuginfod served
}

test_a_cancelled_download_leaves_no_trace_in_the_cache() {
	serve_stripped
	touch served/hold
	spawn ./app 60000
	wait_until test -e ready
	unset DEBUGINFOD_CACHE_PATH XDG_CACHE_HOME
	export HOME=$PWD
	spawn "${TOP[@]}" -p $! -d 0.2 --iterations 1000 >out 2>err
	wait_until test -e served/asked
	kill -TERM $!
	wait $! || true
	assert_eq "$(find .cache/debuginfod_client -mindepth 1 -not -name 'cache_*' -not -name 'max_*')" "" "what is cached"
	rm served/hold
	assert_rows "app hot"
}

test_a_steady_download_of_unknown_length_completes() {
	serve_stripped
	truncate -s 8M "$SERVED"
	touch served/drip
	DEBUGINFOD_TIMEOUT=2 assert_rows "app hot"
}

run_tests "$@"

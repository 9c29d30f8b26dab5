#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The recent past as a file: from record --last, from serve and from the browser.
# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=tests/lib/own-mounts.sh
. "$(dirname "$0")/../lib/own-mounts.sh"
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/record.sh
. "$ROOT/tests/lib/record.sh"
# shellcheck source=tests/lib/serve.sh
. "$ROOT/tests/lib/serve.sh"
# shellcheck source=tests/lib/tmux.sh
. "$ROOT/tests/lib/tmux.sh"

start_chains() {
	spawn "$@" "$WORKLOADS/chains" 60 /dev/null
	TARGET=$!
	wait_until chains_has_begun $TARGET
}

# save_answers FOLDER VIEW...: command lines stay out of a file.
save_answers() {
	local view

	mkdir "$1"
	fetch '/threads?format=json' | jq -S 'del(.threads[].cmdline) | .threads |= sort_by(.tid)' >"$1/threads"
	for view in "${@:2}"; do
		fetch "/$view?format=folded" | sort >"$1/$view"
	done
	assert_match "$1/threads" thumbnailer
	assert_match "$1/cpu" render_thumbnails
}

# assert_same_answers VIEW...: of a server whose run is ending, and of one that serves its file.
assert_same_answers() {
	wait_until grep -q 'has exited' server.err
	save_answers live "$@"
	get 200 /perf.data
	assert_match headers 'filename="perf.data"'
	mv out perf.data
	stop_server
	SERVER_PREFIX=()
	serve -i perf.data
	save_answers replayed "$@"
	get 404 /perf.data
	diff -r live replayed
}

test_a_file_gives_the_answers_of_its_live_run() {
	start_chains
	serve_live -p $TARGET -F 500 --overhead none --keep-serving
	wait_until shows '/wall?format=folded' wait_for_replica
	kill $TARGET
	assert_same_answers cpu wall io block syscall sched why
	# These threads have been waiting since before the run.
	assert_match replayed/block 'idle;.*futex'
}

test_so_does_one_made_without_privileges() {
	need_root "to drop privileges"
	[ "$(cat /proc/sys/kernel/perf_event_paranoid)" -le 2 ] || skip "only root may profile here"
	cp "$XTOP" "$WORKLOADS/chains" .
	XTOP=./perf-xtop WORKLOADS=. SERVER_PREFIX=("${AS_NOBODY[@]}")
	start_chains "${AS_NOBODY[@]}"
	serve -p $TARGET -F 500 --keep-serving
	wait_until shows '/cpu?format=folded' parse_request
	kill $TARGET
	assert_same_answers cpu
	assert_json replayed/threads '.threads[] | select(.name == "client") | .sched_wait_ns > 0 and (.block_ns | add) > 0'
	run 0 "$XTOP" why -i perf.data
	assert_match err 'has no wake-ups, so no wait is followed'
}

# Whether a new file begins after the time in $1.
next_file_is_after() {
	ask_for_file
	"$XTOP" report -i "$FILE" --format json | jq -e --argjson time "$1" '.start_ns > $time' >/dev/null
}

test_a_file_has_the_maps_and_the_waits_that_are_older_than_it() {
	need_root "to trace wake-ups"
	cp "$WORKLOADS/chains" chains
	start_flight --last 0.5 -m 16M --max-files 1000 --overhead none -- sh -c './chains 60 truth & echo $! >pid; wait'
	assert_eq "$(echo perf.data*)" "perf.data*" "the list of files"
	wait_until test -s truth
	wait_until next_file_is_after "$(jq -s '.[0].start_ns' truth)"
	[[ $FILE =~ ^perf\.data\.[0-9]{16}$ ]] || fail "the file is $FILE"
	stop_recorder
	rm chains
	assert_eq "$(tail -n 1 paths)" perf.data "the last path"
	run 0 "$XTOP" summary -i "$FILE" --format json
	assert_json out --argjson pid "$(cat pid)" '(.end_ns - .start_ns) as $ns | $ns >= 5e8 and .health.lost == 0 and
		(.threads | (map(select(.name == "idle")) | length == 32 and all(.pid == $pid and .block_ns.lock == $ns)) and
			(.[] | select(.name == "sh") | (.block_ns | add) == $ns) and all(.unknown_ns == 0))'
	run 0 "$XTOP" summary -i "$FILE" --profile block --format folded
	assert_match out 'start_thread;idle;'
	has_stack "$FILE" 'thumbnailer;render_thumbnails'
	need_command perf
	run 0 perf report -i "$FILE" --stdio --no-children -g none --sort comm,dso
	assert_match out 'thumbnailer +chains'
}

test_a_stall_writes_a_file_that_explains_it() {
	need_root "to trace wake-ups"
	start_flight --last 3 --trigger stall=100ms --max-files 100 --overhead none -- "$WORKLOADS/chains" 60 truth
	wait_until test -s truth
	# On a busy machine, others stall too.
	wait_until last_file_explains_the_stall
	assert_match said '\(tid [0-9]+\) (has been )?stalled for .*: recorded'
}

last_file_explains_the_stall() {
	has_files 1 && "$XTOP" why -i "$(tail -n 1 paths)" --format json | jq -e 'any(.stalls[]; .name == "client" and
		any(.causes[]; .name == "compactor" and (.stack | index("wait_for_replica")) and .ns > 39e6))' >/dev/null
}

test_a_rise_in_cpu_use_writes_a_file() {
	mkfifo go
	start_flight --last 1 --trigger cpu=2 --no-waits -- sh -c 'read -r _ <go; exec "$WORKLOADS/stacks" 1 60'
	sleep 1.2
	assert_no_match paths .
	echo >go
	wait_until has_files 1
	assert_match said 'the target used [0-9]+% of a CPU'
}

test_a_storm_of_triggers_stops_at_the_limit() {
	start_flight --last 1 --max-files 2 --no-waits -- sleep 60
	ask_for_file
	ask_for_file
	kill -USR2 "$RECORDER"
	wait_until grep -q 'further triggers are only counted' said
	stop_recorder
	assert_match said 'skipped at the limit of --max-files 2: 1$'
	assert_eq "$(echo perf.data*)" "perf.data $(head -n 2 paths | xargs)" "the list of files"
}

test_a_crash_writes_the_file() {
	run 139 "$XTOP" record --last 5 -- bash -c 'ulimit -c 0; for i in {1..50000}; do :; done; kill -SEGV $$'
	assert_eq "$(cat out)" perf.data "the path that is printed"
	has_stack perf.data execute_command
}

test_the_memory_bounds_what_is_kept() {
	start_flight --last 600 --memory 100K --max-files 1000 --no-waits -F 4000 -- "$WORKLOADS/stacks" 1 60
	wait_until eval 'ask_for_file; grep -q "all that fits in --memory" said'
	has_stack "$FILE" ';worker;'
}

test_the_browser_saves_with_a_key() {
	start_chains
	term_start "perf-xtop -e cpu-clock:u -g -d 0.1 -p $TARGET"
	see thumbnailer
	press R
	see 'Saved the last .* to perf\.data\.[0-9]+'
	has_stack perf.data.* 'thumbnailer;render_thumbnails'
	rm perf.data.*
	[ "$(id -u)" = 0 ] || return 0
	# Waits that were watched, then not, and then again.
	press w
	see 'idle'
	press x w
	see 'idle'
	press R
	see 'Saved the last'
	run 0 "$XTOP" summary -i perf.data.* --format json
	assert_json out '.threads | map(select(.name == "idle")) | length == 32 and all(.block_ns.lock == .total_ns)'
	press C-c
	see '^status=0$'
}

run_tests "$@"

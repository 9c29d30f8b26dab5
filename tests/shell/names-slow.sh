#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# builds: release asan tsan
#
# Files that hang, on a FUSE mount. Views go on without them, and get their names later.

# shellcheck source=tests/lib/own-mounts.sh
. "$(dirname "$0")/../lib/own-mounts.sh"
# shellcheck source=tests/lib/symbols.sh
. "$(dirname "$0")/../lib/symbols.sh"
# shellcheck source=tests/lib/serve.sh
. "$ROOT/tests/lib/serve.sh"
# shellcheck source=tests/lib/tmux.sh
. "$ROOT/tests/lib/tmux.sh"

# The ring holds two seconds, as other tests run beside these.
EVENT=(-e cpu-clock:u -F 500 --call-graph dwarf -m 16M)

# Leaves mnt/app, which spins in late(), and ./other, which spins in prompt().
prepare() {
	need_root "to mount"
	[ -w /dev/fuse ] || skip "this kernel has no FUSE"
	mkdir image mnt
	gcc -D_GNU_SOURCE -o slow-fs "$SOURCES/slow-fs.c" -lfuse3
	build_spin image/app late
	build_spin other prompt
	spawn ./slow-fs image mnt "$XTOP"
	defer umount -l mnt
	wait_until test -e mnt/app
}

start_both() {
	spawn mnt/app 100000
	SLOW=$!
	spawn ./other 100000
	PIDS=$SLOW,$!
	wait_until grep -q mnt/app "/proc/$SLOW/maps"
}

# A process cannot end while the file system keeps one of its calls.
let_go() {
	rm -f image/*.{stat,open,read}
}

# The programs read the clock all the time, and tracing those syscalls would fill the ring.
serve_both() {
	serve "${EVENT[@]}" --waits wall,sched -p "$PIDS"
	defer let_go
}

split_debug_file() {
	objcopy --only-keep-debug image/app image/app.debug
	objcopy --strip-all --add-gnu-debuglink=image/app.debug image/app
}

# samples REGEX: of the stacks in ./out that match.
samples() {
	awk -v stack="$1" '$0 ~ stack { sum += $NF } END { print sum + 0 }' out
}

# has_more_samples REGEX COUNT
has_more_samples() {
	get 200 '/cpu?format=folded' --max-time 10
	(($(samples "$1") > $2))
}

# The file hangs until it is let go, so any reply shows that it was not waited for.
assert_server_goes_on() {
	wait_until has_more_samples ';main;run;prompt ' 0
	for route in /metrics / /cpu /threads /wall /sched /debug/pprof/profile?seconds=1; do
		get 200 "$route" --max-time 10
	done
	# Many more cuts than the namer's backlog holds.
	for _ in {1..12}; do
		wait_until has_more_samples ';prompt ' "$(samples ';prompt ')"
	done
	assert_no_match out ';late '
	get 200 '/cpu?format=json'
	assert_json out '.health.lost + .health.dropped == 0'
	wait_until grep -q 'mnt/app or its debug file is slow to read' server.err
	assert_eq "$(grep -c 'slow to read' server.err)" 1
}

assert_names_arrive() {
	local unnamed

	kill -STOP "$SLOW"
	get 200 '/cpu?format=folded'
	unnamed=$(samples 'unknown. ')
	((unnamed > 0))
	assert_eq "$(sed 's/ [0-9]*$//' out | sort | uniq -d)" "" "stacks that are listed twice"
	let_go
	wait_until has_more_samples ';late ' $((unnamed * 8 / 10))
}

test_program_that_hangs_holds_up_no_route_and_is_named_later() {
	prepare
	start_both
	touch image/app.open
	serve_both
	assert_server_goes_on
	assert_names_arrive
	assert_match out '^\[truncated\];late '
	kill -CONT "$SLOW"
	wait_until has_more_samples '^_start;.*main;run;late ' 0
}

test_debug_file_that_hangs_leaves_stacks_whole() {
	prepare
	split_debug_file
	start_both
	touch image/app.debug.read
	serve_both
	assert_server_goes_on
	assert_names_arrive
	assert_match out '^_start;.*main;run;late '
	assert_no_match out '^\[truncated\];late '
}

test_file_that_hangs_once_it_is_open_holds_up_no_new_process() {
	prepare
	serve "${EVENT[@]}" -- sh -c 'while mnt/app 50; do ./other 50; done'
	wait_until has_more_samples ';late ' 0
	touch image/app.{stat,open,read}
	defer let_go
	for _ in {1..5}; do
		wait_until has_more_samples ';late ' $(($(samples ';late ') + 25))
	done
}

test_interrupt_ends_a_server_whose_file_hangs() {
	prepare
	split_debug_file
	start_both
	touch image/app.debug.read
	# The leak check would stop every thread first, which the one that hangs does not allow.
	SERVER_PREFIX=(env --default-signal=INT LSAN_OPTIONS=detect_leaks=0)
	serve_both
	wait_until has_more_samples 'unknown. ' 0
	kill -INT "$SERVER"
	wait_until test ! -e "/proc/$SERVER"
	server_ends 0
}

test_browser_goes_on_and_then_shows_the_names() {
	prepare
	start_both
	touch image/app.open
	term_start "$XTOP top -e cpu-clock:u -d 1 -p $PIDS"
	defer let_go
	see prompt
	see unknown
	see_no '] late'
	let_go
	see '] late'
	# Left to decay, the row would last for a minute.
	see_no unknown
}

test_batch_run_waits_for_its_names() {
	prepare
	start_both
	touch image/app.open
	spawn sh -c 'sleep 2; rm image/app.open'
	run 0 "$XTOP" top "${EVENT[@]}" -p "$PIDS" --duration 0.5 --format folded
	assert_match out '^_start;.*main;run;late '
	assert_no_match err 'slow to read'
}

run_tests "$@"

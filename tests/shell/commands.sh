#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016 # inner shells expand their own variables
#
# A command that xtop starts: where its output goes, and how it is ended.

# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/own-mounts.sh
. "$ROOT/tests/lib/own-mounts.sh"
# shellcheck source=tests/lib/tmux.sh
. "$ROOT/tests/lib/tmux.sh"

# On SIGTERM it saves its work, which takes until ./go exists.
SAVER='trap "until [ -e go ] || [ ! -e pid ]; do sleep 0.05; done; echo whole >saved; exit" TERM
	echo $$ >pid; for i in $(seq 600); do sleep 0.05; done'

# interrupt ARGUMENT...: starts xtop, ends its run, and returns once it waits. Its id is in $xtop.
interrupt() {
	rm -f pid go saved result err
	spawn "$XTOP" "$@" >out 2>err
	xtop=$!
	wait_until test -s pid
	kill -TERM "$xtop"
	wait_until grep -q "waiting for 'sh'" err
}

let_it_save() {
	touch go
	wait "$xtop"
	assert_eq "$(cat saved)" whole
}

test_the_result_comes_first_and_the_command_has_its_time() {
	need_root "to trace"
	for command in top summary 'trace -e sched:sched_process_exec'; do
		# shellcheck disable=SC2086
		interrupt $command --format json -o result -- sh -c "$SAVER"
		assert_json result -s 'length > 0'
		let_it_save
	done
	interrupt serve --listen 127.0.0.1:0 -- sh -c "$SAVER"
	let_it_save
}

test_after_the_duration_a_command_may_save_for_seconds() {
	run 0 "$XTOP" --format json --duration 1 -- \
		sh -c 'trap "sleep 2.5; echo whole >saved; exit" TERM; while :; do sleep 0.05; done'
	assert_eq "$(cat saved)" whole
	assert_match err 'waiting for'
}

test_the_child_of_a_shell_has_its_time_too() {
	interrupt -- sh -c 'sh -c "$0"; true' "$SAVER"
	kill -HUP "$xtop"
	sleep 0.2
	let_it_save
}

test_a_failed_run_waits_too() {
	local status=0

	interrupt -o /dev/full -- sh -c "$SAVER"
	assert_match err 'No space left'
	touch go
	wait "$xtop" || status=$?
	assert_eq "$status $(cat saved)" '1 whole'
}

test_leaving_the_browser_waits_too() {
	echo "$SAVER" >job
	term_start 'perf-xtop -- sh job'
	wait_until test -s pid
	see Overhead
	press q
	see "waiting for 'sh'.* Ctrl-C or"
	touch go
	see status=0
	assert_eq "$(cat saved)" whole
}

test_a_further_signal_kills() {
	local status=0

	interrupt --format json -- sh -c "$SAVER"
	assert_json out '.events | length == 1'
	kill -TERM "$xtop"
	wait "$xtop" || status=$?
	assert_eq $status 137
	[ ! -e "/proc/$(cat pid)" ] || fail "the command still runs"
}

test_a_hangup_that_ends_stock_perf_kills_nothing() {
	need_command perf
	spawn env --default-signal=HUP perf xtop --duration 0.5 -o result -- sh -c "$SAVER" 2>err
	wait_until grep -q "waiting for 'sh'" err
	kill -HUP $!
	wait $! || true
	sleep 0.3
	touch go
	wait_until test -s saved
}

test_under_nohup_the_run_still_ends_with_stock_perf() {
	need_command perf
	spawn env --ignore-signal=HUP perf xtop -o result -- sh -c 'touch started; exec sleep 60'
	wait_until test -e started
	kill -TERM $!
	wait_until test -e result
}

test_one_ctrl_c_through_stock_perf_kills_nothing() {
	need_command perf
	echo "${SAVER/TERM/INT}" >job
	term_start 'perf xtop -o result -- sh job'
	wait_until test -s pid
	press C-c
	see "to end; 'kill [0-9]+' kills it"
	sleep 0.3
	touch go
	wait_until test -s saved
}

test_a_suspended_command_is_woken_to_end() {
	run 0 timeout -s KILL 20 "$XTOP" --duration 0.3 -- sh -c 'trap "echo whole >saved" TERM; kill -STOP $$'
	assert_eq "$(cat saved)" whole
}

test_ctrl_c_is_not_followed_by_sigterm() {
	echo 'trap "sleep 1; echo whole >saved; exit 0" INT; touch ready; while :; do sleep 0.05; done' >job
	{
		wait_until test -e ready
		printf '\3'
		wait_until test -e result
	} | SHELL=/bin/sh run 0 env --default-signal=INT script -qec "exec $XTOP -o result -- sh job" /dev/null
	assert_eq "$(cat saved)" whole
}

test_the_result_is_alone_on_standard_output() {
	local hello=(-- sh -c 'echo "hel""lo"') options

	need_root "to trace"
	for options in top summary 'top -o -' 'top -o /dev/stdout' 'top -o /dev/fd/1' 'trace -e sched:sched_process_exec'; do
		# shellcheck disable=SC2086
		run 0 "$XTOP" $options --format json "${hello[@]}"
		assert_json out -s 'length == 1'
		assert_match err '^hello$'
	done
	run 0 "$XTOP" --format pprof "${hello[@]}"
	gzip -t out
	assert_match err '^hello$'
	for options in '--format text' '--format json -o result'; do
		# shellcheck disable=SC2086
		run 0 "$XTOP" $options "${hello[@]}"
		assert_match out '^hello$'
	done
}

run_tests "$@"

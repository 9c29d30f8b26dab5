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
	see "to end; Ctrl-C or"
	sleep 0.3
	touch go
	see status=
	assert_eq "$(cat saved)" whole
}

# start_reader PREFIX: runs a command that copies a line from the terminal, and ends with 7 on Ctrl-C.
start_reader() {
	need_command perf
	rm -f pid line
	echo 'trap "exit 7" INT; echo $$ >pid; head -n 1 >line; while :; do sleep 0.05; done' >job
	term_start "$1 perf xtop --format json -- sh job"
	wait_until test -s pid
}

is_suspended() {
	grep -q '^State:.T' "/proc/$(cat pid)/status"
}

is_awake() {
	! is_suspended
}

has_terminal() {
	awk '{ exit $5 != $8 }' "/proc/$(cat pid)/stat"
}

# Fails unless the window has the result, and then STATUS.
see_result_and() {
	see "status=$1"
	grep -B 24 "status=$1" screen >before
	assert_match before '}$'
}

test_after_ctrl_c_the_result_comes_before_the_prompt() {
	need_root "for sudo"
	need_command sudo
	for prefix in '' 'sudo env "PATH=$PATH"'; do
		start_reader "$prefix"
		press C-c
		see_result_and 7
	done
}

test_job_control_works_through_stock_perf() {
	need_root "for sudo"
	need_command sudo
	for prefix in '' 'sudo env "PATH=$PATH"'; do
		start_reader "$prefix"
		press C-z
		see Stopped
		wait_until is_suspended
		term_start fg
		wait_until is_awake
		press typed Enter
		wait_until grep -q typed line
		press C-c
		see_result_and 7
	done
}

test_a_job_back_from_the_background_hears_ctrl_c() {
	start_reader ''
	press typed Enter
	wait_until grep -q typed line
	press C-z
	see Stopped
	term_start bg
	see status=0
	wait_until is_awake
	term_start fg
	wait_until has_terminal
	press C-c
	see_result_and 7
}

test_ctrl_c_ends_a_script_after_the_result() {
	echo 'for i in 1 2; do "$@"; done' >loop
	start_reader 'bash loop'
	press C-c
	see '^shell>'
	grep -B 24 '^shell>' screen >before
	assert_match before '}$'
}

test_killing_the_job_or_its_terminal_ends_the_command() {
	start_reader ''
	press C-z
	see Stopped
	term_start 'kill %1'
	wait_until test ! -e "/proc/$(cat pid)"
	start_reader ''
	term respawn-pane -k sleep 60
	wait_until test ! -e "/proc/$(cat pid)"
}

test_a_pager_keeps_the_keyboard() {
	need_command perf
	echo 'until [ -e pid ]; do sleep 0.05; done; head -n 1 </dev/tty >typed; mv typed line; cat' >pager
	term_start 'perf xtop -- sh -c "touch pid; until [ -e line ]; do sleep 0.05; done" | sh pager'
	wait_until test -e pid
	press typed Enter
	see status=0
	assert_eq "$(cat line)" typed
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

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# builds: release asan
#
# --stdio on a terminal: its keys, and the terminal's modes on each way out.
# Also a reader that has stopped, for which the user signals twice.

# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/tmux.sh
. "$ROOT/tests/lib/tmux.sh"

# start_stdio PROGRAM: leaves its id in $pid. The shell between keeps bash from mending the modes.
start_stdio() {
	spawn sleep 100
	term_start "sh -c 'stty -g >before; $1 --stdio -d 0.1 -p $!; ended=\$?; stty -g >after; exit \$ended'"
	see 'lost 0, dropped 0'
	pid=$(pgrep -P "$(pgrep -P "$(term display -p '#{pane_pid}')")")
}

# wait_for_modes REGEX: of what stty says about the window.
wait_for_modes() {
	wait_until sh -c "stty -F $(term display -p '#{pane_tty}') | grep -qE -- '$1'"
}

signal_until_gone() {
	! kill -TERM "$1" 2>/dev/null
}

test_ctrl_c_ends_it_before_stock_perf() {
	need_command perf
	start_stdio 'perf xtop'
	press C-c
	see status=0
	cmp before after
}

test_a_fatal_signal_restores_the_modes() {
	start_stdio perf-xtop
	kill -USR1 "$pid"
	see status=138
	cmp before after
}

test_q_works_after_ctrl_z() {
	start_stdio perf-xtop
	press C-z
	see Stopped
	wait_until grep -q '^State:.T' "/proc/$pid/status"
	term_start fg
	wait_for_modes 'intr = <undef>'
	press q
	see status=0
	cmp before after
}

# Not for TSan, which holds a signal back while its thread is blocked inside stdio.
test_a_second_signal_gives_up_on_a_reader_that_has_stopped() {
	local status=0

	mkfifo pipe
	exec 3<>pipe
	dd if=/dev/zero of=pipe bs=4096 oflag=nonblock 2>/dev/null || true
	spawn "$XTOP" -- sh -c 'touch started; exec sleep 60' >pipe 2>err
	wait_until test -e started
	wait_until signal_until_gone $!
	wait $! || status=$?
	assert_eq "$status" 1
	assert_match err 'cannot write standard output'
}

run_tests "$@"

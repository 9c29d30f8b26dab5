#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# builds: release asan
# shellcheck disable=SC2016
#
# The processes behind the rows of perf xtop summary: parents, command lines and trees.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/serve.sh
. "$ROOT/tests/lib/serve.sh"

summary() {
	need_root
	run 0 unshare -m "$XTOP" summary "$@"
}

threads_show() {
	fetch '/threads?format=json' | grep -q "$1"
}

has_sleeping_child() {
	pgrep -P "$1" -x sleep >/dev/null
}

test_rows_have_the_parent_and_the_line_of_the_last_exec() {
	summary --format json -- sh -c 'sleep 0.51 & sh -c "sleep 0.1; exec sleep 0.52"; wait'
	assert_json out '.threads | INDEX(.cmdline) as $by | map(select(.name == "sh")) as [$top] |
		($top.cmdline | startswith("sh -c sleep 0.51 &")) and $top.ppid > 0 and
		$by["sleep 0.51"].ppid == $top.pid and $by["sleep 0.52"].ppid == $top.pid'
}

test_a_short_command_has_its_own_line_or_none() {
	summary --format json -- sh -c 'for i in $(seq 100); do sh -c "exec /bin/echo \$\$"; done >/dev/null'
	assert_json out '[.threads[] | select(.name == "echo")] | length == 100 and
		all(.cmdline == null or .cmdline == "/bin/echo \(.pid)")'
}

test_a_title_that_is_rewritten_after_fork_is_read_and_stays_text() {
	need_command perl
	summary --show-idle -- perl -e 'if (!fork) { select undef, undef, undef, 0.05; $0 = "worker: \e[31m"; sleep 1 } wait'
	assert_match out ' [0-9]+ worker: \\x1b\[31m$'
}

test_tree_merges_commands_and_includes_their_time() {
	local script='for i in $(seq 50); do sh -c "/bin/true; /bin/true; :"; done'

	summary --group-by tree --format json -- sh -c "$script"
	assert_json out '[.threads[] | [.depth, .name, .processes]] ==
		[[0, "sh", 1], [1, "sh", 50], [2, "true", 100], [1, "seq", 1]]'
	assert_json out '.threads | .[0].total_ns == (map(.self.total_ns) | add) and
		.[1].exec_ns == .[1].self.exec_ns + .[2].exec_ns'
}

test_tree_of_many_programs_fits_on_a_screen() {
	for i in {1..60}; do
		ln -s /bin/true "step$i"
	done
	summary --group-by tree -- sh -c 'for step in ./step*; do $step; done'
	assert_eq "$(wc -l <out)" 35
	assert_match out 'and 31 lighter rows'
}

test_tree_of_a_recording() {
	need_samples
	run 0 "$XTOP" summary -i "$XTOP_SAMPLES/perf-data/guest/sched-syscalls-g.data" --group-by tree --format json
	assert_json out '[.threads[:4][] | [.depth, .name, .processes]] ==
		[[0, "perf", 1], [1, "load", 1], [2, "load", 4], [3, "load", 4]]'
	assert_json out '.threads[1] | .ppid == 200 and .cmdline == null'
}

test_existing_descendants_are_watched_on_request() {
	spawn sh -c 'sleep 20 & wait'
	local pid=$!
	wait_until has_sleeping_child $pid
	defer pkill -P $pid
	summary -p $pid --duration 0.1 --format json
	assert_json out '[.threads[].name] == ["sh"]'
	summary -p $pid --tree --duration 0.5 --format json
	assert_json out --argjson pid $pid '.threads | length == 2 and any(.cmdline == "sleep 20" and .ppid == $pid)'
	run 129 "$XTOP" summary --tree -- true
}

test_arguments_reach_the_table_of_serve_and_no_export() {
	local route

	spawn bash -c 'exec -a hunter2 sleep 20'
	local pid=$!
	wait_until grep -qx sleep /proc/$pid/comm
	serve_live --overhead none -p $pid
	wait_until threads_show '"hunter2 20"'
	for route in metrics 'wall?format=pprof' 'wall?format=html' 'syscall?format=pprof' threads; do
		get 200 "/$route"
		zcat -f out >plain
		assert_no_match plain hunter2
	done
	for format in pprof html; do
		summary -p $pid --duration 0.1 --profile wall --format $format -o saved
		zcat -f saved >plain
		grep -aq sleep plain
		assert_no_match plain hunter2
	done
}

run_tests "$@"

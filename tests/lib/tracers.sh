# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Guest tests of function_graph that hold for each kernel, whether it runs that tracer in an
# instance or only at the top level. Emulated CPUs crawl unless few functions are traced.

TRACING=/sys/kernel/tracing
FEW_FUNCTIONS=ksys_write,vfs_write,rw_verify_area,write_null

# Prints all that a function tracer might leave changed.
tracing_state() {
	(
		cd $TRACING || exit
		ls instances
		grep '' current_tracer tracing_on trace_clock tracing_cpumask tracing_thresh max_graph_depth \
			set_* options/* enabled_functions
	)
}

test_function_graph_nests_the_calls_of_a_command_and_leaves_nothing_on() {
	tracing_state >before
	spawn sh -c 'while sleep 0.1; do echo >/dev/null; done'
	run 0 perf-xtop trace -l $FEW_FUNCTIONS -g vfs_write --max-graph-depth 2 --buffer-size 256 --settle 2 \
		-e syscalls:sys_enter_write --filter 'count == 3' -- bash -c '/bin/echo ab >/dev/null; echo abc >/dev/null'
	# An interrupt makes no difference, since its functions are not traced.
	assert_eq "$(sed -E 's/.*\|  //; s/.*(sys_enter_write).*/\1/' out | xargs)" \
		'sys_enter_write vfs_write() { rw_verify_area(); write_null(); } vfs_write() { rw_verify_area(); write_null(); }'
	tracing_state | diff before -
}

test_a_killed_function_graph_is_undone_and_keeps_others_out_until_then() {
	local pid

	tracing_state >before
	spawn perf-xtop trace -a -l do_nanosleep --graph-opts thresh=150ms,noirqs --buffer-size 256 >out
	pid=$!
	wait_until eval 'sleep 0.01; sleep 0.2; grep -q "us .*} /. do_nanosleep ./" out'
	awk '{ for (i = 2; i <= NF; i++) if ($i == "us" && $(i - 1) < 150000) exit 1 }' out
	run 1 perf-xtop trace -l vfs_write --max-graph-depth 1 --buffer-size 64 -- true
	assert_match err 'function_graph tracer is running'
	kill -KILL $pid
	wait_until eval 'tracing_state | cmp -s before -'
}

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# builds: release asan
# shellcheck disable=SC2016
#
# The time that perf xtop summary gives to interrupts. Times here are microseconds.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"

HANDLERS='[.interrupts[] | "\(.name)=\(.ns / 1000)"] | join(" ")'

# Makes t.dat of the lines "MICROSECONDS CPU PID EVENT VALUE..." on standard input.
record() {
	awk '{ $1 = sprintf("%.0f", 1e9 + $1 * 1000) } 1' | "$TOOLS/gen-ftrace" --script t.dat
}

# Two threads of one name share CPU 0, and CPU 1 is idle.
record_a_packet() {
	record <<-END
		0 0 0 sched_switch swapper 0 0 work 100
		10 0 100 irq_handler_entry 24 eth0
		12 1 0 local_timer_entry 236
		14 0 100 irq_handler_exit 24
		15 0 100 softirq_entry 3
		19 1 0 local_timer_exit 236
		20 0 100 local_timer_entry 236
		21 0 100 irq_handler_entry 9 clock
		23 0 100 irq_handler_exit 9
		25 0 100 local_timer_exit 236
		45 0 100 softirq_exit 3
		50 0 100 sched_switch work 100 1 work 101
		60 0 101 irq_handler_entry 24 eth0
		66 0 101 irq_handler_exit 24
		100 0 101 sched_switch work 101 1 swapper 0
	END
}

summary() {
	run 0 "$XTOP" summary -i t.dat --format json "$@"
}

# assert_handlers threads|cpus WANT
assert_handlers() {
	assert_json out ".$1"' | all((.irq_ns // 0) + (.softirq_ns // 0) == ([.interrupts[].ns] | add // 0))'
	assert_eq "$(jq -r "[.$1[] | $HANDLERS] | join(\" | \")" out)" "$2" "$1"
}

test_each_moment_goes_to_the_innermost_handler_of_its_thread_and_cpu() {
	record_a_packet
	summary
	assert_handlers threads 'NET_RX=25 eth0=4 local_timer=3 clock=2 | eth0=6'
	assert_handlers cpus 'NET_RX=25 eth0=10 local_timer=3 clock=2 | local_timer=7'
	assert_json out '.threads[0] | .exec_ns == 50000 and .total_ns == 100000 and .irq_ns == 9000 and .softirq_ns == 25000'
	assert_json out '.unpaired_interrupts == 0 and .cpus[1].cpu == 1 and .cpus[1].interrupts[0].number == null and
		.cpus[0].interrupts[1] == {kind: "irq", number: 24, name: "eth0", count: 2, ns: 10000, max_ns: 6000}'
	run 0 "$XTOP" summary -i t.dat
	assert_match out 'syscall +irq +softirq$'
	assert_match out '^ +100 +100 work .* 9.00 us +25.00 us$'
	assert_match out '^ +0 +40.00% +15.00 us +25.00 us$'
	assert_match out '^ +0 +10.00 us +2 +6.00 us  irq 24 eth0$'
	assert_match out '^ +100 work +25.00 us +1 +25.00 us  softirq NET_RX$'
}

test_a_perf_data_gives_the_same_kinds_of_time() {
	printf '%s\n' '0 0 0 switch 0 100' '10 0 100 softirq 3' '12 0 100 irq 24' '15 0 100 irq-end 24' \
		'16 1 0 timer 236' '18 1 0 timer-end 236' '20 0 100 softirq-end 3' '30 0 100 switch 1 0' |
		"$TOOLS/gen-sched-data" perf.data cpus vendor
	run 0 "$XTOP" summary -i perf.data --format json
	assert_handlers threads 'NET_RX=7 eth0=3'
	assert_handlers cpus 'NET_RX=7 eth0=3 | local_timer=2'
}

test_groups_add_up_and_filters_pick() {
	record_a_packet
	for grouping in name tree; do
		summary --group-by $grouping
		assert_handlers threads 'NET_RX=25 eth0=10 local_timer=3 clock=2'
		assert_handlers cpus 'NET_RX=25 eth0=10 local_timer=3 clock=2 | local_timer=7'
	done
	assert_json out '.threads[0].self.irq_ns == 15000'
	summary --time 1.000022,1.000062 --sort irq
	assert_handlers threads 'NET_RX=20 local_timer=2 clock=1 | eth0=2'
	summary --time 1.000030,1.000100 --sort irq
	assert_handlers threads 'eth0=6 | NET_RX=15'
	summary --tid 101
	assert_handlers cpus 'eth0=6'
	summary -C 1
	assert_handlers cpus 'local_timer=7'
}

test_what_is_not_seen_from_end_to_end_is_counted_and_not_timed() {
	record <<-END
		0 0 0 sched_switch swapper 0 0 work 100
		1 0 100 softirq_exit 1
		10 0 100 softirq_entry 1
		0 0 0 lost
		20 0 100 softirq_exit 1
		30 0 100 softirq_entry 1
		31 0 100 sched_switch work 100 0 urgent 101
		40 0 101 sched_switch urgent 101 1 work 100
		41 0 100 softirq_exit 1
		50 0 100 softirq_entry 1
		60 0 100 softirq_entry 99
		62 0 100 softirq_exit 99
		70 0 100 softirq_entry 1
		72 0 100 softirq_exit 9
	END
	summary
	assert_handlers cpus '[unknown]=2'
	assert_json out '.unpaired_interrupts == 5 and (.threads | all(has("irq_ns") | not))'
	run 0 "$XTOP" summary -i t.dat
	assert_match out 'not seen from end to end: 5$'
}

test_without_such_events_nothing_is_said_of_them() {
	printf '0 0 0 sched_switch swapper 0 0 work 100\n9 0 100 sched_switch work 100 1 swapper 0\n' | record
	for format in json text; do
		run 0 "$XTOP" summary -i t.dat --format $format
		assert_no_match out 'irq|nterrupt'
	done
	run 129 "$XTOP" summary -i t.dat --interrupts
	assert_match err 'leave it out, and those that the recording has are timed'
}

test_names_stay_text_and_totals_exact_past_the_limit_of_handlers() {
	awk 'BEGIN {
		print "0 0 0 sched_switch swapper 0 0 work 100"
		for (i = 1; i <= 8200; i++)
			printf "%d 0 100 irq_handler_entry %d a\033[1m\n%d 0 100 irq_handler_exit %d\n", 2 * i, i, 2 * i + 1, i
	}' | record
	summary
	assert_json out '.threads[0] | .irq_ns == 8200000 and (.interrupts[0] | .name == "[other]" and .count == 8)'
	run 0 "$XTOP" summary -i t.dat
	assert_match out 'irq 1 a\\x1b\[1m$'
	assert_match out 'and 8173 more'
}

# A packet on the loopback device is received in a softirq, on its sender's time.
test_a_live_run_finds_the_softirqs_of_a_sender() {
	need_root "for tracepoints"
	run 0 "$XTOP" summary --interrupts --format json -- python3 -c 'if True:
		import socket
		own = socket.socket(type=socket.SOCK_DGRAM)
		own.bind(("127.0.0.1", 0))
		for _ in range(200):
			own.sendto(b"x", own.getsockname())
			own.recv(1)'
	assert_json out '.threads[0] | .irq_ns + .softirq_ns < .exec_ns and any(.interrupts[]; .name == "NET_RX" and .count >= 200 and .ns > 0)'
	assert_json out '([.cpus[].softirq_ns] | add) == ([.threads[].softirq_ns] | add)'
	run 129 "$XTOP" summary --interrupts --profile wall -- true
	assert_match err 'adds to the table'
}

run_tests "$@"

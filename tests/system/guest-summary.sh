#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# builds: release
# shellcheck disable=SC2016
#
# perf xtop summary on a whole machine, beside perf sched.
# shellcheck source=tests/lib/guest.sh
. "$(dirname "$0")/../lib/guest.sh"
# shellcheck source=tests/lib/waits.sh
. "$ROOT/tests/lib/waits.sh"

guest_needs --program perf --program taskset --program trace-cmd --cpus 2

# An exiting thread is sampled with the tid -1, so timehist puts its last turns on a CPU
# in a row called ":-1". This gives them as {"TID": RUN_NS}, by the tid in the payload.
last_turns_as_json() {
	perf script -F tid,cpu,time,trace --ns -i perf.data 2>/dev/null | awk '
		match($0, / prev_pid=[0-9]+/) {
			if ($1 == -1)
				turns[substr($0, RSTART + 10, RLENGTH - 10)] += $3 - since[$2]
			since[$2] = $3 + 0
		}
		END { for (tid in turns) printf "{\"%s\": %.0f}\n", tid, turns[tid] * 1e9 }'
}

# assert_agrees SHARE: the run times in ./out are perf's, within that share of each thread's wall time.
assert_agrees() {
	assert_json out --slurpfile peer peer.json --slurpfile truth truth --argjson share "$1" '
		[.threads[] | select(.tid | IN($truth[].tid)) | (.tid | tostring) as $tid |
			(.exec_ns - ($peer | map(.[$tid]) | add) | fabs) <= $share * .total_ns] | length == 7 and all'
}

test_whole_system_agrees_with_timehist_live_and_replayed() {
	run 0 "$XTOP" summary -a --format json -- perf sched record -q -N -o perf.data -m 4M -- "$WORKLOADS/waits" 3 truth
	perf sched timehist -s -i perf.data 2>/dev/null | timehist_as_json >peer.json
	last_turns_as_json >>peer.json
	assert_json out '.health.lost == 0 and (.threads[] | select(.name == "kthreadd") | .total_ns > 3e9 and .unknown_ns == 0)'
	jq '.threads[] | select(.name == "waiter")' out >waiter.json
	assert_json waiter.json 'any(.wakers[]; .name == "holder" and .reason == "lock" and .blocked_ns > 0)'
	# Each tool stamps a switch for itself, and an emulated CPU may stand still between the two.
	assert_agrees 0.03
	run 0 "$XTOP" summary -i perf.data --format json
	assert_agrees 0.0001
	# "NAME:TID | ... | max: 1.234 ms | max start: 5.678901 s | ..."
	perf sched latency -p -i perf.data 2>/dev/null |
		sed -nE 's/^.*:([0-9]+) +\|.*max: *([0-9.]+) ms \| max start: *([0-9.]+) s.*/{"tid": \1, "ms": \2, "start": \3}/p' >latency.json
	# perf 6.1 leaves some waits out, so its maximum is ours or a smaller one.
	assert_json out --slurpfile peer latency.json --slurpfile truth truth '
		[.sched_latency.worst[] | . as $own | $peer[] | select(.tid == $own.tid) |
			{tid, longer: ($own.ns - .ms * 1e6), later: ($own.start_ns - .start * 1e9)}] |
		all(.[] | select(.tid | IN($truth[].tid)); .longer > -2000) and
		any((.longer | fabs) < 2000 and (.later | fabs) < 2000)'
}

# Adds up perf script's entries and exits as "CPU KIND COUNT NANOSECONDS". Hard interrupts do not nest.
interrupts_of_perf_script() {
	perf script -F cpu,time,event --ns -i perf.data 2>/dev/null | tr -d '[].:' | awk '
		{ cpu = $1 + 0; kind = $3 ~ /softirq/ ? "softirq" : "irq"; key = cpu " " kind }
		$3 ~ /_entry$/ { start[key] = $2 }
		$3 ~ /_exit$/ && start[key] {
			count[key]++; ns[key] += $2 - start[key]
			if (kind == "irq" && start[cpu " softirq"])
				start[cpu " softirq"] += $2 - start[key]
			start[key] = 0
		}
		END { for (key in count) printf "%s %d %.0f\n", key, count[key], ns[key] }' | sort
}

test_interrupts_add_up_to_what_perf_script_prints() {
	run 0 "$XTOP" summary -a --interrupts --format json -- perf record -q -N -B -a -o perf.data -m 4M \
		-e 'sched:sched_switch,irq:irq_handler_*,irq:softirq_e*,irq_vectors:local_timer_*' -- sleep 0.3
	assert_json out '(.cpus | length == 2 and all(any(.interrupts[]; .name == "local_timer" and .ns > 0))) and
		([.cpus[].irq_ns] | add) > ([.threads[].irq_ns] | add) and (.threads | all(.irq_ns + .softirq_ns <= .exec_ns))'
	run 0 "$XTOP" summary -i perf.data --format json
	assert_eq "$(jq -r '.cpus[] | .cpu as $cpu | .interrupts | group_by(.kind)[] |
		"\($cpu) \(.[0].kind) \(map(.count) | add) \(map(.ns) | add)"' out)" "$(interrupts_of_perf_script)"
}

test_a_whole_machine_is_recorded_and_kept_in_flight() {
	local options

	for options in "" "--last 2 --overhead none"; do
		# shellcheck disable=SC2086
		run 0 "$XTOP" record -a -F 250 --call-graph fp -m 4M --no-syscalls $options -- "$WORKLOADS/waits" 3 truth
		run 0 "$XTOP" summary -i perf.data --format json
		assert_json out '.health.lost == 0 and
			(.threads[] | select(.name == "kthreadd") | .total_ns >= 2e9 and .unknown_ns == 0) and
			any(.threads[] | select(.name == "waiter").wakers[]; .name == "holder" and .reason == "lock")'
		run 0 "$XTOP" report --no-children --sort comm,dso --format json
		assert_json out '.events[0].rows | any(.dso == "waits") and any(.dso == "[kernel.kallsyms]")'
		run 0 perf report --stdio --no-children -g none --sort dso
		assert_match out '% +waits'
	done
}

test_kernel_stacks_of_a_trace_dat_give_reasons_and_profiles() {
	trace-cmd record -o trace.dat -e sched:sched_switch -e sched:sched_waking -T "$WORKLOADS/waits" 1 truth >/dev/null 2>&1
	run 0 "$XTOP" summary -i trace.dat --format json
	assert_json out '.threads | map({(.name): .block_ns}) | add |
		.napper.sleep > 0 and .napper.net == 0 and .receiver.net > 0 and .receiver.sleep == 0'
	run 0 "$XTOP" summary -i trace.dat --profile io --format folded
	assert_match out 'do_syscall_64;.*vfs_read;.*unix_stream_read_generic;.*schedule.* [0-9]+$'
}

test_the_stacks_of_wakers_in_a_trace_dat_tell_what_a_poll_was_for() {
	trace-cmd record -o trace.dat -e sched:sched_switch -e sched:sched_waking -T taskset 1 "$WORKLOADS/reasons" >/dev/null 2>&1
	run 0 "$XTOP" summary -i trace.dat --format json
	assert_json out '.threads | map({(.name): .detail_ns}) | add |
		.["poll-pipe"].pipe > 1e8 and .["poll-tcp"].socket > 1e8 and .["poll-eventfd"].eventfd > 1e8'
}

test_why_follows_the_wake_ups_of_a_trace_dat() {
	trace-cmd record -o trace.dat -e sched:sched_switch -e sched:sched_waking "$WORKLOADS/waits" 1 truth >/dev/null 2>&1
	run 0 "$XTOP" why -i trace.dat --thread waiter --format json
	assert_json out '.total_ns == (.causes | map(.ns) | add) and
		(.causes | map(select(.name == "holder" and .via == ["waiter"]).ns) | add) > .total_ns / 3'
}

test_cgroup_has_its_own_threads_alone() {
	mkdir groups && mount -t cgroup2 none groups
	defer umount groups
	echo +pids >groups/cgroup.subtree_control
	mkdir groups/napping
	spawn sh -c 'echo $$ >groups/napping/cgroup.procs; while :; do sleep 0.05; done'
	wait_until grep -q . groups/napping/cgroup.procs
	run 0 "$XTOP" summary -G napping --duration 0.7 --format json
	assert_json out '.threads | all(.name == "sh" or .name == "sleep") and (map(.block_ns.sleep) | add > 5e7)'
}

test_why_tells_a_rival_for_the_cpu_from_throttling() {
	local limited=/sys/fs/cgroup/limited rival busy

	echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
	mkdir $limited
	defer rmdir $limited
	echo '20000 100000' >$limited/cpu.max
	spawn taskset 2 sh -c 'while :; do :; done'
	busy=$!
	defer wait $busy
	defer kill $busy
	spawn taskset 2 sh -c 'printf rival >/proc/$$/comm; while :; do :; done'
	rival=$!
	run 0 taskset 1 "$XTOP" why -p $busy --thread $busy -F 250 --duration 1 --format json
	kill $rival
	assert_json out --argjson rival $rival '.warnings == [] and (.causes | any(.throttled) | not) and
		(.causes | map(select(.preempted_by | .tid == $rival and .name == "rival") | .ns) | add) > 0.25 * .total_ns'
	echo $busy >$limited/cgroup.procs
	run 0 taskset 1 "$XTOP" why -p $busy --thread $busy -F 250 --duration 2 --format json
	assert_json out '(.causes | map(select(.throttled) | .ns) | add) > 0.4 * .total_ns'
	assert_match out 'The cgroup /limited hit its cpu.max in [1-9][0-9]* periods'
	run 0 taskset 1 "$XTOP" why -G limited -F 250 --duration 0.5
	assert_match out '^The cgroup /limited hit'
}

test_one_cpu_has_only_the_threads_that_ran_there() {
	spawn taskset 1 "$WORKLOADS/ping-pong" 1000000 500
	run 0 "$XTOP" summary -C 0 --duration 0.5 --format json
	assert_json out 'any(.threads[]; .name == "pong" and .exec_ns > 0)'
	run 0 "$XTOP" summary -C 1 --duration 0.3 --format json
	assert_json out 'any(.threads[]; .name == "pong") | not'
}

test_kernel_locks_agree_with_perf_lock_and_are_seen_live() {
	# All write to one file. A writer waits for its inode only if the owner is off its CPU, hence two on each.
	local load='for cpu in 1 2 1 2; do taskset $cpu dd if=/dev/zero of=shared bs=4M count=10 conv=notrunc 2>/dev/null & done; wait'

	run 0 "$XTOP" summary -a --locks --format json -- sh -c "$load"
	assert_json out 'any(.locks[]; .kind == "kernel" and .address and (.waiters[0].stack | any(test("down_write"))))'
	perf lock record -q -N -o lock.data -a -- sh -c "$load"
	run 0 "$XTOP" summary -i lock.data --locks --format json
	jq -r '.locks[0] | "\(.address) \(.waits)"' out >heaviest
	read -r address waits <heaviest
	assert_eq "$waits" "$(perf script -F event,trace -i lock.data | grep -c "contention_end: $address ")"
}

run_tests "$@"

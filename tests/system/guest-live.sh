#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# builds: release
#
# Live sampling that needs a machine of its own: system-wide targets, hotplug,
# modules, and the limits on a user without privileges.
# shellcheck disable=SC2016 # jq and the inner shells expand their own variables

# shellcheck source=tests/lib/guest.sh
. "$(dirname "$0")/../lib/guest.sh"
# shellcheck source=tests/lib/live.sh
. "$ROOT/tests/lib/live.sh"

guest_needs --cpus 8 --module loop --program prlimit

CPUS=/sys/devices/system/cpu
ON_EACH_CPU=(sh -c 'for cpu in 0 1 2 3 4 5 6 7; do taskset -c $cpu "$FAULTS" now 100 & done; wait')

set_for_this_test() {
	defer sh -c "echo $(cat "$1") >$1"
	echo "$2" >"$1"
}

paranoid() {
	set_for_this_test /proc/sys/kernel/perf_event_paranoid "$1"
}

touches_by_cpu() {
	jq -r '[.events[0].rows[] | select(.sym == "touch_pages") | "\(.cpu | tonumber):\(.samples)"] | sort | join(" ")' out
}

test_the_default_target_is_every_cpu() {
	run 0 "$XTOP" --format json -F 250 --sort cpu --duration 0.5
	assert_json out '.events[0] | .name == "cpu-clock" and .samples > 0'
	run 0 "$XTOP" "${EACH_FAULT[@]}" -a --sort cpu,sym -- "${ON_EACH_CPU[@]}"
	assert_eq "$(touches_by_cpu)" '0:100 1:100 2:100 3:100 4:100 5:100 6:100 7:100'
	assert_healthy
}

test_processes_that_were_running_before_have_names() {
	start_faults crowd 2
	run 0 "$XTOP" "${EACH_FAULT[@]}" -a -- sh -c "kill -USR1 $pid; while [ -e /proc/$pid/exe ]; do sleep 0.1; done"
	assert_eq "$(touches '.comm == "crowd" and .dso == "faults"')" 400
}

test_in_a_pid_namespace_it_says_what_outsiders_are_called() {
	run 0 unshare -pf --mount-proc "$XTOP" "${EACH_FAULT[@]}" -a -- "$FAULTS" now 100
	assert_match err 'outside this pid namespace'
	assert_eq "$(touches '.comm == "faults"')" 100

	spawn taskset -c 1 sh -c 'while :; do dd if=/dev/zero of=/dev/null bs=1M count=50 status=none; done'
	run 0 unshare -pf --mount-proc "$XTOP" --format json -F 100 -C 1,2 --sort cpu,comm --duration 1
	assert_json out '.events[0].rows | def on($cpu; $comm): map(select((.cpu | tonumber) == $cpu and .comm == $comm).samples) | add // 0;
		on(1; "[outside]") > 4 * on(1; "swapper") and on(2; "swapper") > on(2; "[outside]") and all(.comm != "dd")'
}

test_past_the_descriptor_limit_root_picks_the_target_out_of_whole_cpus() {
	local tasks

	start_faults crowd 2
	run 0 prlimit --nofile=300 "$XTOP" "${EACH_FAULT[@]}" -p "$pid" -- sh -c "$FAULTS now 50; kill -USR1 $pid; exec sleep 100"
	assert_match err 'whole CPUs are watched'
	assert_json out '.events[0].rows | all(.comm == "crowd" or .comm == "faults")'
	assert_eq "$(touches)" 400

	start_faults crowd 2
	tasks=("/proc/$pid/task"/*)
	run 0 prlimit --nofile=300 "$XTOP" "${EACH_FAULT[@]}" -t "${tasks[100]##*/}" -- "${RELEASE[@]}"
	assert_eq "$(touches '.dso == "faults"')" 2

	start_faults crowd 1
	crowd=$pid
	start_faults later 30
	run 0 prlimit --nofile=300 "$XTOP" "${EACH_FAULT[@]}" -p "$crowd,$pid" -- sh -c "kill -USR1 $pid $crowd; exec sleep 100"
	assert_eq "$(touches '.comm | startswith("late-")')" 60

	start_faults crowd 1
	run 0 prlimit --nofile=300 "$XTOP" summary --format json -p "$pid" -- "${RELEASE[@]}"
	assert_json out --argjson pid "$pid" '.threads | length == 201 and all(.pid == $pid and .exec_ns > 0)'
}

test_some_cpus() {
	run 0 "$XTOP" "${EACH_FAULT[@]}" -C 1,5-6 --sort cpu,sym -- "${ON_EACH_CPU[@]}"
	assert_eq "$(touches_by_cpu)" '1:100 5:100 6:100'
	refused 1 'there is no CPU 8' '0 to 7' "$XTOP" -C 8
}

# For a command of xtop: `await N` returns once xtop has N more counters than at its start.
AWAIT_COUNTERS='counters() { ls -l /proc/$PPID/fd 2>&1 | grep -c perf_event; }; before=$(counters)
await() { until [ "$(counters)" -ge $((before + $1)) ]; do sleep 0.05; done; sleep 0.2; }'

test_a_user_with_old_and_new_processes() {
	local become=(setpriv --reuid "$(id -u tester)" --regid "$(id -g tester)" --clear-groups)

	start_faults later 30 "${become[@]}"
	run 0 timeout 60 "$XTOP" "${EACH_FAULT[@]}" -u tester -- bash -c "$AWAIT_COUNTERS
		${become[*]} $FAULTS later 4 >ready2 &
		await 16; $FAULTS now 1000; kill -USR1 $pid \$!; wait
		while [ -e /proc/$pid/exe ]; do sleep 0.1; done"
	assert_eq "$(touches)" 68
	refused 1 "no user 'nobody-at-all'" 'login name' "$XTOP" -u nobody-at-all
}

test_a_cgroup_and_the_cgroups_of_samples() {
	local load=(sh -c 'cd /sys/fs/cgroup; "$FAULTS" now 1; echo $$ >old/cgroup.procs; "$FAULTS" now 20
		mkdir -p old/new; echo $$ >old/new/cgroup.procs; "$FAULTS" now 300')

	mkdir /sys/fs/cgroup/old
	defer rmdir /sys/fs/cgroup/old/new /sys/fs/cgroup/old
	# Until some controller is first enabled, new cgroups lack even the implicit ones.
	refused 1 'no perf_event controller' subtree_control "$XTOP" -G old -- true
	echo +pids >/sys/fs/cgroup/cgroup.subtree_control
	run 0 "$XTOP" "${EACH_FAULT[@]}" -G old --sort cgroup,sym -- "${load[@]}"
	assert_eq "$(touches '.cgroup == "/old"') $(touches '.cgroup == "/old/new"') $(touches)" '20 300 320'
	refused 1 "cannot open cgroup 'none'" '/sys/fs/cgroup' "$XTOP" -G none
}

test_a_cpu_that_goes_offline_and_returns_is_sampled_again() {
	local script="taskset -c 3 $FAULTS now 100; echo 0 >$CPUS/cpu3/online; echo 1 >$CPUS/cpu3/online
		sleep 2; taskset -c 3 $FAULTS now 11"

	run 0 "$XTOP" "${EACH_FAULT[@]}" -a --sort cpu,sym -- sh -c "$script"
	assert_eq "$(touches_by_cpu)" 3:111
}

test_a_cpu_that_comes_online_later_is_sampled() {
	set_for_this_test $CPUS/cpu7/online 0
	run 0 timeout 60 "$XTOP" "${EACH_FAULT[@]}" -a --sort cpu,sym -- sh -c "$AWAIT_COUNTERS
		echo 1 >$CPUS/cpu7/online; await 2; taskset -c 7 $FAULTS now 100"
	assert_eq "$(touches_by_cpu)" 7:100

	echo 0 >$CPUS/cpu7/online
	run 0 "$XTOP" "${EACH_FAULT[@]}" --sort cpu,sym -- sh -c "echo 1 >$CPUS/cpu7/online; taskset -c 7 $FAULTS now 50"
	assert_eq "$(touches_by_cpu)" 7:50
}

test_modules_have_symbols() {
	dd if=/dev/zero of=disk bs=1M count=1 2>/dev/null
	losetup /dev/loop0 disk
	defer losetup -d /dev/loop0
	run 0 "$XTOP" --format json -a -g -e block:block_rq_issue -- dd if=/dev/loop0 of=/dev/null count=8
	assert_json out '.events[0].rows | any(.dso == "[loop]" and .sym == "loop_queue_rq")'
	assert_json out '.events[0].rows | any(.dso == "[kernel.kallsyms]" and .sym == "blk_mq_start_request")'
}

test_a_module_loaded_during_the_run_has_symbols() {
	dd if=/dev/zero of=disk bs=1M count=1 2>/dev/null
	rmmod loop
	defer losetup -d /dev/loop0
	# The first result with a sample has made xtop read kallsyms.
	run 0 "$XTOP" --format json -a -g -e block:block_rq_issue -e sched:sched_process_exec --iterations 1000 -d 0.2 -- sh -c '
		until grep -qs kernel.kallsyms out; do sleep 0.1; done
		modprobe loop && losetup /dev/loop0 disk && dd if=/dev/loop0 of=/dev/null count=8'
	assert_json out -s 'any(.[].events[0].rows[]; .dso == "[loop]" and .sym == "loop_queue_rq")'
}

test_throttling_is_reported() {
	set_for_this_test /proc/sys/kernel/perf_event_max_sample_rate 250
	run 0 "$XTOP" --format json -e cpu-clock -c 200000 -- "$FAULTS" now 20000
	assert_match err 'the kernel throttled sampling'
}

test_at_paranoid_2_a_user_samples_user_space_only() {
	paranoid 2
	run 0 as_user "$XTOP" --format json -g -F 250 -- "$STACKS" 1 1
	assert_match err 'sampling user space only, as kernel.perf_event_paranoid is 2'
	assert_json out '.events[0] | .name == "cpu-clock:u" and (.rows | any(.sym | startswith("step_")))'
	refused 1 'paranoid is 2' '-p PID.*paranoid=0' as_user "$XTOP" -a
	refused 1 'paranoid is 2' 'paranoid=1' as_user "$XTOP" -e cpu-clock:k -- true
	refused 1 "pid 1: .*another user's" 'root' as_user "$XTOP" -p 1
	refused 1 "user root: .*another user's" 'root' as_user "$XTOP" -u root
	refused 1 'sched:sched_switch.*Permission denied' 'root' as_user "$XTOP" -e sched:sched_switch -- true
	refused 1 'real-time priority' 'ulimit -r' as_user "$XTOP" -e cpu-clock:u -r 5 -- true
}

test_at_paranoid_3_a_user_is_told_how_to_allow_it() {
	paranoid 3
	refused 1 'permission denied \(kernel.perf_event_paranoid is 3\)' 'sysctl kernel.perf_event_paranoid=2' \
		as_user "$XTOP" -- true
}

test_rings_shrink_to_the_limit_on_locked_memory_unless_their_size_was_given() {
	paranoid 2
	run 0 as_user prlimit --memlock=0 "$XTOP" "${EACH_FAULT[@]}" -- "$FAULTS" now 100
	assert_eq "$(touches)" 100
	refused 1 'perf_event_mlock_kb is 516, and ulimit -l is 0' '-m' \
		as_user prlimit --memlock=0 "$XTOP" -m 4M -- true
}

run_tests "$@"

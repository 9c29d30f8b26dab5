#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# summary --locks, and the deadlocks of why.
# shellcheck disable=SC2016 # jq has variables too
# shellcheck source=tests/lib/own-mounts.sh
. "$(dirname "$0")/../lib/own-mounts.sh"
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"

CYCLE='def cycle: .deadlocks | select(length == 1)[0].threads;
	def thread($name): cycle[] | select(.name == $name);'

# start_deadlock KIND [WRAPPER...]
start_deadlock() {
	spawn "${@:2}" "$WORKLOADS/deadlock" "$1" >"$1.ready"
	wait_until test -s "$1.ready"
}

test_a_deadlock_that_began_before_the_attach_has_its_locks_and_stacks() {
	need_root "to trace wake-ups"
	for kind in mutex robust inherit rwlock join; do
		start_deadlock "$kind"
		run 0 "$XTOP" why -p $! --duration 0.2 --format json
		assert_json out --arg kind "$kind" "$CYCLE"'
			(cycle | length == 2 and .[0].waits_for == .[1].tid and .[1].waits_for == .[0].tid) and
			(thread("left") | (.stack | index("transfer")) and
				[.detail, .lock] == if $kind == "join" then ["join", null] else ["mutex", "ledger_lock"] end) and
			(thread("right") | (.stack | index("audit")) and
				.lock == if $kind == "rwlock" then "table_lock" else "accounts_lock" end)'
	done
}

test_a_cycle_with_a_timeout_is_no_deadlock() {
	for kind in timed passing; do
		start_deadlock "$kind"
		run 0 "$XTOP" why -p $! --duration 0.1 --format json
		assert_json out '.deadlocks == []'
	done
}

test_a_deadlock_in_a_pid_namespace_has_our_ids() {
	need_root "to make a pid namespace"
	start_deadlock mutex unshare --pid --kill-child
	defer kill -KILL $!
	run 0 "$XTOP" why -p $! --tree --duration 0.2 --format json
	assert_json out "$CYCLE"'thread("left").waits_for == thread("right").tid and thread("right").tid > 3'
}

test_the_deadlock_of_a_command_comes_first() {
	need_root "to trace wake-ups"
	"$XTOP" why --duration 0.7 -- "$WORKLOADS/deadlock" >out 2>err || true
	grep -v '^ready$' out | head -3 >top
	assert_match top '^Deadlock of 2 threads, since [0-9]'
	assert_match out 'left \(tid [0-9]+\) waits for the mutex ledger_lock, held by right'
	assert_match out '^ +audit deadlock.c:[0-9]+'
}

test_a_deadlock_is_reported_though_ctrl_c_has_killed_the_command() {
	need_root "to trace wake-ups"
	spawn setsid env --default-signal=INT "$XTOP" why --format json -o out -- "$WORKLOADS/deadlock" >ready 2>&1
	wait_until grep -q ready ready
	sleep 3
	kill -INT -- -$!
	wait $! || true
	assert_json out "$CYCLE"'thread("left").stack | index("transfer")'
}

test_a_deadlock_of_file_locks_leads_through_the_children() {
	need_root "to trace wake-ups"
	echo ': >"$1.held"; until [ -e "$2.held" ]; do sleep 0.01; done; exec flock "$2" true' >second
	"$XTOP" why --duration 1.5 --format json -o out -- sh -c 'flock a sh second a b & flock b sh second b a & wait' 2>err || true
	assert_json out "$CYCLE"'cycle | map(.detail) | sort == ["child", "child", "file_lock", "file_lock"]'
}

test_a_mutex_has_its_name_its_waiters_and_its_releasers() {
	need_root "to trace wake-ups"
	run 0 "$XTOP" summary --locks --format json -- "$WORKLOADS/chains" 2 truth
	assert_json out '.locks[0] | .name == "index_lock" and .kind == "futex" and (.address | test("^0x")) and
		.max_ns > 60e6 and .wait_ns >= .max_ns and .wait_ns == (.waiters | map(.ns) | add) and
		(.waiters[0].stack | index("frontend")) and
		(.releasers[0] | .ns > 60e6 and (.stack | index("compact")))'
	# The idle pool waits all the time, on a condition variable.
	assert_json out '[.locks[].waiters[].stack[] | select(test("futex_abstimed_wait"))] == []'
}

test_an_rwlock_has_the_address_of_its_variable() {
	need_root "to trace wake-ups"
	start_deadlock rwlock
	run 0 "$XTOP" summary --locks -p $! --duration 0.2
	assert_match out '^table_lock, rwlock at 0x[0-9a-f]+ in pid [0-9]+: .* in 1 wait'
	assert_match out 'waited +in .*rdlock.* < audit deadlock.c:[0-9]+'
}

test_a_lock_that_is_given_up_on_counts() {
	need_root "to trace wake-ups"
	start_deadlock passing
	run 0 "$XTOP" summary --locks -p $! --duration 0.5 --format json
	assert_json out '.locks[] | select(.name == "ledger_lock") | .waits > 2 and .releasers == []'
}

test_a_file_lock_is_one_for_all_processes() {
	need_root "to trace wake-ups"
	run 0 "$XTOP" summary --locks --format json -- sh -c '
		(flock 9; : >held; sleep 0.5; flock -u 9) 9>file &
		until [ -e held ]; do sleep 0.01; done
		flock file true & flock file true & wait'
	assert_json out --arg inode "$(printf '%#x' "$(stat -c %i file)")" '.locks | map(select(.kind == "file")) |
		length == 1 and (.[0] | .address == $inode and .waits >= 2 and any(.releasers[].stack[]; test("sys_flock")) and
		(.name | endswith("/file")))'
}

test_a_convoy_is_followed_from_holder_to_holder() {
	need_root "to trace wake-ups"
	run 0 "$XTOP" why --thread last --format json -- "$WORKLOADS/convoy"
	assert_json out '.causes | map(select(.name == "holder" and .state == "sleep")) |
		(map(.tid) | unique | length > 1) and all(.via == ["last"])'
}

# Python's threads also wait for its own lock, on a condition variable, and for each other's end.
test_the_threads_of_python_contend_for_one_sqlite_connection() {
	need_root "to trace wake-ups"
	cat >queries.py <<-'EOF'
		import sqlite3, threading
		db = sqlite3.connect(":memory:", check_same_thread=False)
		query = "with recursive n(i) as (select 1 union all select i + 1 from n where i < %d) select sum(i) from n"
		for i in range(3):
		    threading.Thread(target=db.execute, args=(query % (400000 + i),)).start()
	EOF
	run 0 "$XTOP" summary --locks --format json -- /usr/bin/python3 queries.py
	assert_json out '.locks | map(select(.kind == "futex"))[0] | .detail == "mutex" and .name == null and
		any(.waiters[0].stack[]; test("sqlite3")) and any(.releasers[0].stack[]; test("sqlite3"))'
}

test_a_recording_gives_the_same_lock() {
	need_root "to trace wake-ups"
	need_command perf
	perf record -q -N --call-graph dwarf,4096 --switch-events -o perf.data \
		-e sched:sched_switch,sched:sched_waking,raw_syscalls:sys_enter,raw_syscalls:sys_exit -- "$WORKLOADS/convoy"
	run 0 "$XTOP" summary -i perf.data --locks --format json
	assert_json out '.locks[0] | .name == "queue_lock" and .waits > 1 and (.releasers[0].stack | index("hold"))'
}

test_locks_replace_the_table_and_its_options() {
	run 129 "$XTOP" summary --locks --profile block -- true
	run 129 "$XTOP" summary --locks --format folded -- true
}

run_tests "$@"

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# builds: release asan
# shellcheck disable=SC2016,SC2119
#
# The reasons of waits, and the stacks that they get, in real programs.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"

# assert_reason THREAD 'REASON DETAIL [WAKER]': where most of its blocked time went.
assert_reason() {
	assert_json out '.threads | all((.block_ns | add) == (.detail_ns | add // 0))'
	assert_match <(jq -r --arg name "$1" 'def top: to_entries | max_by(.value).key;
		[.threads[] | select(.name == $name)] | max_by(.block_ns | add) |
		"\($name): \(.block_ns | top) \(.detail_ns | top) \(.wakers[0].name)"' out) "^$1: $2"
}

# Of the waits that the workload ends itself: a recording of it alone may lack a timer's wake-up.
assert_reasons_of_workload() {
	assert_reason mutex 'lock mutex reasons'
	assert_reason cond 'lock cond reasons'
	assert_reason poll-pipe 'other pipe reasons'
	assert_reason poll-tcp 'net socket reasons'
	assert_reason poll-eventfd 'other eventfd reasons'
	assert_reason uring-socket 'net socket reasons'
}

is_in() {
	grep -qs "$2" "/proc/$1/stack"
}

test_a_wait_has_the_reason_that_ended_it() {
	need_root
	run 0 "$XTOP" summary --format json -- "$WORKLOADS/reasons"
	assert_reasons_of_workload
	[ "$(uname -m)" != x86_64 ] || assert_reason foreign 'sleep sleep'
	assert_reason join 'lock join napper'
	assert_reason child 'other child napper'
	assert_reason timed-cond 'sleep timeout .interrupt'
	assert_reason poll-timeout 'sleep timeout .interrupt'
	assert_reason uring-timer 'sleep timeout .interrupt'
	assert_json out '.health.late == 0'
}

test_a_recording_with_the_stacks_of_wakers_gives_the_same_reasons() {
	need_root
	run 0 perf record -g --switch-events -e sched:sched_switch,sched:sched_waking,raw_syscalls:sys_enter,raw_syscalls:sys_exit -- "$WORKLOADS/reasons"
	run 0 "$XTOP" summary -i perf.data --format json
	assert_reasons_of_workload
	run 0 "$XTOP" summary -i perf.data --profile syscall --format json
	assert_json out '[.samples[].stack[0]] | index("io_uring_enter") and index("mprotect")'
	assert_no_match out 'syscall_trace_enter'
	run 0 "$XTOP" summary -i perf.data --profile block --format folded
	assert_no_match out 'traceiter|perf_trace'
}

test_profiles_follow_the_reasons() {
	need_root
	run 0 "$XTOP" summary --profile block --format folded -- "$WORKLOADS/reasons"
	assert_match out 'pthread_rwlock_rdlock.* [0-9]{9}$'
	assert_no_match out '(on_timed_cond|cond_timedwait).* [0-9]{9}$|traceiter|perf_trace'
	run 0 "$XTOP" summary --profile io --format json -- "$WORKLOADS/reasons"
	assert_json out '[.samples[] | select(.delay_ns > 2e8)] | length == 2 and all(.count == 1 and .max_ns == .delay_ns)'
}

test_make_waits_for_its_children_and_a_pipeline_for_its_pipe() {
	need_root
	printf 'all: a b c\na b c:\n\t@sleep 0.3 | cat\n' >Makefile
	run 0 env -u MAKEFLAGS "$XTOP" summary --format json -- make -j2
	assert_reason make 'other child'
	assert_reason sh 'other child'
	assert_reason cat 'other pipe'
	assert_json out '.threads | all(.block_ns.net == 0)'
}

test_a_32_bit_program_has_its_own_syscall_numbers() {
	need_root
	[ "$(uname -m)" = x86_64 ] || skip "it is written for x86-64"
	cat >nap.s <<-'EOF'
		.globl _start
		_start: mov $162, %eax; mov $time, %ebx; xor %ecx, %ecx; int $0x80
		mov $1, %eax; xor %ebx, %ebx; int $0x80
		time: .long 0, 200000000
	EOF
	as --32 nap.s -o nap.o && ld -m elf_i386 nap.o -o nap
	run 0 perf record --switch-events -e sched:sched_switch,raw_syscalls:sys_enter,raw_syscalls:sys_exit --user-callchains -g -- ./nap
	run 0 "$XTOP" summary -i perf.data --profile syscall --format json
	assert_json out '.samples[0].stack[0] == "nanosleep"'
}

test_java_sleeps_in_thread_sleep() {
	need_root
	need_command java
	cat >Nap.java <<-EOF
		class Nap {
			public static void main(String[] args) {
				new Thread(() -> { try { Thread.sleep(1000); } catch (Exception e) {} }, "napper").start();
			}
		}
	EOF
	run 0 "$XTOP" summary --format json -- java -XX:TieredStopAtLevel=1 -XX:-UsePerfData Nap.java
	assert_reason napper 'sleep timeout'
}

as_postgres() {
	setpriv --reuid nobody --regid nogroup --clear-groups "$@"
}

sql() {
	"$PG/psql" -h "$PG_HOME" -U nobody -d postgres -qAt "$@"
}

has_backend() {
	sql -c "select pid from pg_stat_activity where $1" | grep . >backend
}

# row_lock XTOP_OPTION...: watches a backend that waits for another's row.
row_lock() {
	local watcher

	rm -f holder.in waiter.in
	mkfifo holder.in waiter.in
	sql <holder.in &
	exec 3>holder.in
	sql <waiter.in 3>&- &
	exec 4>waiter.in
	echo 'begin; update t set n = n + 1;' >&3
	wait_until has_backend "state = 'idle in transaction'"
	HOLDER=$(cat backend)
	echo 'update t set n = n + 2;' >&4
	wait_until has_backend "wait_event = 'transactionid'"
	"$XTOP" summary -p "$(cat backend)" --format json "$@" >out 2>err 3>&- 4>&- &
	watcher=$!
	exec 4>&-
	wait_until eval "ls -l /proc/$watcher/fd | grep -q trace_pipe_raw"
	echo 'select pg_sleep(2.5); commit;' >&3
	exec 3>&-
	wait $watcher || fail "$(cat err)"
}

test_a_row_lock_of_postgresql_is_a_lock_that_its_holder_ends() {
	need_root
	PG=$(find /usr/lib/postgresql -maxdepth 2 -name bin 2>/dev/null | tail -1)
	[ -x "$PG/postgres" ] || skip "PostgreSQL is not installed"
	PG_HOME=$(mktemp -d /tmp/xtop-pg.XXXXXX)
	defer rm -rf "$PG_HOME"
	chown nobody "$PG_HOME"
	(cd / && as_postgres "$PG/initdb" --no-sync -A trust "$PG_HOME/data" >/dev/null)
	(cd / && as_postgres "$PG/pg_ctl" -s -D "$PG_HOME/data" -l "$PG_HOME/log" start \
		-o "-k $PG_HOME -c listen_addresses= -c fsync=off")
	defer as_postgres "$PG/pg_ctl" -s -D "$PG_HOME/data" -m immediate stop
	sql -c 'create table t as select 1 as n'

	row_lock
	assert_reason postgres 'lock signal'
	assert_json out --argjson holder "$HOLDER" '.threads[0] | .block_ns.net < .total_ns / 10 and .wakers[0].tid == $holder'
	row_lock --profile block
	# After a second the timer of the deadlock check cuts the wait in two. Both parts count.
	assert_json out '[.samples[] | select(.stack | index("ProcSleep")).delay_ns] | add > 2.2e9'
}

test_a_wait_that_began_before_the_run_has_the_stack_of_those_after_it() {
	need_root
	mkfifo in
	spawn sh -c 'exec cat <>in >/dev/null'
	local pid=$!
	wait_until is_in $pid pipe_read
	spawn sh -c 'for _ in $(seq 100); do sleep 0.3; echo 1<>in; done'
	run 0 "$XTOP" summary -p $pid --duration 1 --profile wall --format json
	assert_json out '[.samples[] | select(.state == "other")] | length == 1 and .[0].count >= 2 and (.[0].stack[0] | test("pipe_read"))'
}

test_a_thread_that_stays_blocked_through_a_loss_is_read_again() {
	need_root
	mkfifo go
	"$XTOP" summary --format json -m 8 -- sh -c 'flock . sh -c "flock -w 60 . true & echo \$! >waiter; read -r _ <go; $0 20000; : >done; read -r _ <go; kill \$!"' \
		"$WORKLOADS/ping-pong" >out 2>err &
	local watcher=$!
	defer kill -CONT $watcher
	wait_until test -s waiter
	wait_until is_in "$(cat waiter)" locks_lock
	kill -STOP $watcher
	echo >go
	wait_until test -e "done"
	kill -CONT $watcher
	sleep 1.5
	echo >go
	wait $watcher || fail "$(cat err)"
	assert_json out --argjson tid "$(cat waiter)" '.health.lost > 0 and
		(.threads[] | select(.tid == $tid) | .unknown_ns > 0 and .detail_ns.file_lock > 1.2e9)'
}

run_tests "$@"

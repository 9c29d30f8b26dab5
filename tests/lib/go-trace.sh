# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Scripts for gen-go-trace. A goroutine's status is 1 runnable, 2 running, 3 in a
# syscall or 4 waiting, and a proc's is 1 running or 2 idle.

# Goroutine 1 is running on thread 1 and proc 0 when the trace begins, at 1000.
go_opening() {
	cat <<-EOF
		generation 1000
		string 1 chan receive
		string 2 network
		stack 1 runtime.chanrecv:5 main.main:10
		stack 2 main.worker:20
		stack 3 net.Read:30 main.worker:21
		stack 4 syscall.Write:40 main.worker:22
		stack 5 runtime.chansend:6 main.worker:23
		thread 1
		1010 proc-status 0 1
		1020 status 1 1 2
	EOF
}

# Goroutine 1 starts a worker and waits for it, through one wait of every kind.
go_first_generation() {
	go_opening
	cat <<-EOF
		string 3 job
		string 4 step
		string 5 GC sweep termination
		1100 task-begin 7 0 3 0
		1110 region-begin 7 4 0
		1120 log 7 3 4 0
		1200 create 2 2 1
		1300 block 1 1
		1400 start 2 1
		1500 block 2 3
		1800 unblock 2 2 0
		1850 start 2 3
		1900 syscall-begin 1 4
		2400 proc-start 0 3
		2410 syscall-end-blocked
		2500 start 2 4
		2600 unblock 1 1 5
		2700 destroy
		2800 start 1 2
		2810 stw-begin 5 0
		2840 stw-end
		2900 region-end 7 4 0
		2950 task-end 7 0
		2960 assist-begin 0
		thread 2
		2000 proc-steal 0 2 1
	EOF
}

# What may follow it: goroutine 1 finishes its assist, and runs a coroutine.
go_second_generation() {
	cat <<-EOF
		generation 3000
		stack 1 iter.Pull:1
		sample 3050
		thread 1
		3010 proc-status 0 1
		3020 status 1 1 2
		3030 assist-active 1
		3100 assist-end
		3200 create-blocked 3 1 0
		3300 switch 3 1
		3400 switch-destroy 1 1
		3500 sweep-begin 0
		3599 sweep-end 0 0
	EOF
}

# go_long GENERATIONS: each has 20,000 tasks, regions, logs and syscalls, all of goroutine 1.
go_long() {
	awk -v generations="$1" 'BEGIN {
		for (g = 0; g < generations; g++) {
			printf "generation %d\nstack 1 syscall.Read:1 main.main:2\nstring 1 job\nthread 1\n", t += 10
			printf "%d proc-status 0 1\n%d status 1 1 2\n", t + 2, t + 4
			for (i = 1; i <= 20000; i++) {
				t += 10
				printf "string %d message %d\n", 2000 + i, ++id
				printf "%d task-begin %d 0 1 1\n%d region-begin %d 1 1\n", t, id, t + 1, id
				printf "%d syscall-begin %d 1\n%d syscall-end\n", t + 2, i, t + 5
				printf "%d log %d 1 %d 1\n", t + 6, id, 2000 + i
				printf "%d region-end %d 1 1\n%d task-end %d 1\n", t + 7, id, t + 8, id
			}
		}
	}'
}

HANDLER_ID=5000000000
MARKUP='main.<script>alert(1)</script>'

# stall_script START_FUNCTION: in microseconds, on one proc. That goroutine takes 10 us for
# each of ten jobs, and sleeps between them. Then it waits for a mutex from 21,010 to 141,000.
# The holder runs until it is preempted at 91,010, runs 10 ms more, and sleeps for 40 ms.
stall_script() {
	awk -v id=$HANDLER_ID -v start="$1" -v markup="$MARKUP" '
		function emit(time, text) { print time, text }
		function wake(time, who) { emit(time, "unblock " who " " ++seq[who] " 0") }
		function run(time, who) { emit(time, "start " who " " ++seq[who]) }
		BEGIN {
			print "generation 1000 1000000\nstring 1 sleep\nstring 2 sync\nstring 3 preempted"
			print "stack 1 " start ":1\nstack 2 main.compactor:1\nstack 3 time.Sleep:1 " start ":2"
			print "stack 4 sync.(*Mutex).Lock:1 " start ":3\nstack 5 main.rebuild:7 main.compactor:2"
			print "stack 6 time.Sleep:1 " markup ":9 main.compactor:3\nstack 7 main.hash:4 main.compactor:2"
			print "thread 1\n1001 proc-status 0 1\n1002 create " id " 1 0\n1003 create 2 2 0"
			run(1004, 2); emit(1005, "block 1 6"); run(1006, id); emit(1007, "block 1 3")
			for (t = 2000; t <= 20000; t += 2000) {
				wake(t, id); run(t + 1, id); emit(t + 10, "block 1 3")
			}
			wake(21000, id); wake(21001, 2); run(21002, id); emit(21010, "block 2 4")
			run(21010, 2); emit(91010, "stop 3 5"); run(91010, 2); emit(101010, "block 1 6")
			wake(140990, 2); run(140990, 2); wake(141000, id); emit(141000, "destroy")
			run(141000, id); emit(141010, "block 1 3")
		}'
}

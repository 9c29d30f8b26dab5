#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# builds: asan tsan
#
# The browser's wall-time view, live and on a recording.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/tmux.sh
. "$ROOT/tests/lib/tmux.sh"

HINT='off CPU [0-9]+% of the time\. Press w'

quit() {
	press C-c
	see '^status=0$'
}

# The perf events that the program in the window has open.
nr_events() {
	local pid

	pid=$(pgrep -P "$(term display -p '#{pane_pid}')")
	find "/proc/$pid/fd" -lname '*perf_event*' 2>/dev/null | wc -l
}

has_events() {
	test "$(nr_events)" "$@"
}

# open_lock: from the bars to the waits of "waiter" for its lock.
open_lock() {
	press / waiter Enter
	see_no holder
	press Enter
	see '^ +lock +[0-9.]+ m?s +[0-9.]+% +L+$'
	see '^ +running '
	see '^ +runnable '
	press Down Down Down
	see_selected ' lock '
	press Enter
	see '^waiter \([0-9]+\), lock: '
	see '^ +[0-9.]+% holder \([0-9]+\), [0-9]+ times'
}

test_a_running_command_is_traced_from_w_until_x() {
	local sampling

	need_root "for tracepoints"
	term_start "NO_COLOR=1 unshare -m perf-xtop -d 0.2 -- $WORKLOADS/waits 120 truth"
	see "$HINT"
	sampling=$(nr_events)
	press w
	see '^Wall time of 8 threads'
	see '# running +\+ runnable +L lock +D disk +N net +\. sleep +o other +\? unknown'
	see ' burner .*% +[#+]{34}$'
	see ' receiver .*N{10}'
	has_events -gt "$sampling" || fail "the events were open before w was pressed"
	open_lock
	see wait_for_lock
	press P
	see 'Saved to perf.hist.0'
	assert_match perf.hist.0 'futex.* \[k\]'
	press g
	see '% all, [0-9.]+ m?s'
	press w
	see 'tracing waits'
	see burn_cpu
	press w
	see_selected ' lock '
	press x
	eventually has_events -eq "$sampling"
	see_no 'tracing waits'
	quit
}

test_the_bars_stay_when_the_target_exits() {
	local target

	need_root "for tracepoints"
	spawn sleep 120
	target=$!
	term_start "unshare -m perf-xtop -d 0.1 -p $target"
	see 'off CPU 100% of the time'
	press w
	# After a second asleep, the wait for a CPU to die on takes no more than a few cells.
	see " $target sleep +[0-9.]+ s .* \.{34}$"
	kill "$target"
	see 'target exited: final result'
	press t P
	see 'Saved to perf.hist.0'
	assert_match perf.hist.0 '^\+ +1 sleep .* [#+]*\.{45}'
	press x w
	see 'its waits were not traced'
	quit
}

test_a_piped_recording_has_the_times_of_summary() {
	local lock

	need_root "for tracepoints"
	need_command perf
	unshare -m perf record -qN -g --switch-events -e sched:sched_switch,sched:sched_waking \
		-- "$WORKLOADS/waits" 1 truth
	lock=$(perf-xtop summary -i perf.data --format json |
		jq '.threads[] | select(.name == "waiter") | 100 * .block_ns.lock / .total_ns')
	term_start "cat perf.data | perf-xtop report -i -"
	see Overhead\|Children
	press w
	see '^Wall time of 8 threads'
	press s s
	see_selected " waiter .* $(printf %.1f "$lock")% "
	open_lock
	quit
}

# One thread runs for 2 s, sleeps for 3 s, and waits 1 s for the CPU.
test_the_strip_and_the_bars_follow_a_range() {
	"$TOOLS/gen-sched-data" perf.data <<-END
		1000000 0 0 switch 0 7
		3000000 0 7 switch 1 0
		6000000 0 0 wake 7
		7000000 0 0 switch 0 7
	END
	term_start "LC_ALL=C NO_COLOR=1 perf-xtop report"
	see '^running  #{20} {40} max 1\.0$'
	see '^runnable  {50}#{10} max 1\.0$'
	see '^ +0\.0s -{60} 6\.0s$'
	press w
	see ' t7 +6\.00 s +33\.3% '
	press T 1.5,2.5 Enter
	see ' t7 +1\.00 s +50\.0% '
	see '^ +0\.0s -{15}\^{10}-{35} '
	press ']' ']'
	see '^Range: 1\.70s to 2\.70s'
	see ' t7 +1\.00 s +30\.0% '
	press '{' '{'
	see ' t7 +1\.20 s +41\.7% '
	press + Down Down
	for key in + E; do
		see_selected '^ +other '
		press $key
		see '^t7 \(7\), other: '
		press q
	done
	quit
}

test_a_recording_without_switches_says_what_to_record() {
	need_command perf
	perf record -qN -e cpu-clock:u -- "$WORKLOADS/server" 0
	term_start "perf-xtop report"
	see '^running +[^ ].* max'
	assert_no_match screen '^(unknown|runnable) |[Ss]witch|wake-ups'
	press w
	see 'perf.data has no scheduler events'
	see 'sched:sched_switch'
	press w
	see 'w wall'
	quit
	term_start "cat perf.data | perf-xtop report -i -"
	see '^Samples'
	press w
	see 'has no scheduler events'
	quit
}

run_tests "$@"

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016
#
# perf xtop stop, with real recorders.

# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/instances.sh
. "$ROOT/tests/lib/instances.sh"
isolate "$@"

test_every_instance_ends_and_no_look_alike() {
	check_stop_spares_look_alikes
}

test_a_recycled_pid_is_never_hit() {
	check_recycled_pid_is_spared
}

test_three_recorders_leave_three_files_that_perf_reads() {
	local file pids=()

	for file in one.data two.data 'third file'; do
		recorder "$file"
		pids+=($!)
	done
	kill -STOP $!
	run 0 perf xtop stop perf
	assert_eq "$(cat out)" "$(printf "%s perf: stopped; $(pwd -P)/%s is whole\n" \
		"${pids[0]}" one.data "${pids[1]}" two.data "${pids[2]}" 'third file')"
	for file in one.data two.data 'third file'; do
		assert_perf_reads "$file"
	done
}

test_a_file_on_android_7_is_found_whole() {
	fake_device
	recorder one.data
	run 0 env PATH="$PWD/host" "$XTOP" stop --adb perf
	assert_match out 'one.data is whole'
}

test_a_suspended_workload_ends_with_its_recorder() {
	local first workloads

	instance bystander
	kill -STOP $!
	recorder both.data
	first=$!
	recorder workload.data
	mapfile -t workloads < <(pgrep -P $first,$!)
	kill -STOP $first "${workloads[@]}"
	wait_until is_in_state $first T
	wait_until is_in_state "${workloads[0]}" T
	wait_until is_in_state "${workloads[1]}" T
	xtop 0 stop --format json perf
	assert_json out '[.processes[].whole] == [true, true]'
	is_in_state "$(pgrep -x bystander)" T
}

test_a_suspended_job_is_continued_but_not_the_jobs_that_it_started() {
	local child job

	cp "$WORKLOADS/idler" .
	printf '#!/bin/bash\n./idler & echo $! >child\nsetsid ./idler & echo $! >job\n: >ready.$$\nwait\n' >harness
	chmod +x harness
	launch ./harness
	child=$(<child) job=$(<job)
	defer kill -KILL "$child" "$job"
	wait_until test -e "ready.$job"
	kill -STOP $! "$child" "$job"
	wait_until is_in_state $! T
	wait_until is_in_state "$child" T
	wait_until is_in_state "$job" T
	xtop 0 stop --signal TERM harness
	is_in_state "$child" '[RS]'
	is_in_state "$job" T
}

test_a_killed_recorders_file_is_not_whole() {
	recorder cut.data
	xtop 0 stop --dry-run --format json perf
	assert_json out '.processes[0] | .file_state == "open" and (.file | endswith("/cut.data"))'
	xtop 0 stop --signal KILL --format json perf
	assert_json out '.processes[0] | .whole == false and .file_state == "unfinished"'
	assert_match err 'warning: .*/cut.data is incomplete'
}

test_recorders_that_share_a_path_are_told_apart() {
	recorder perf.data
	recorder perf.data
	recorder perf.data
	xtop 0 stop --format json perf
	assert_json out '[.processes[] | [(.file | sub(".*/"; "")), .file_state]] ==
		[["perf.data.old", "deleted"], ["perf.data.old", "whole"], ["perf.data", "whole"]]'
}

test_renamed_directory_and_stream_outputs_are_followed() {
	recorder stamped --timestamp-filename
	recorder directory --threads
	recorder - >stream
	mkfifo pipe
	spawn cp pipe piped
	recorder - >pipe
	xtop 0 stop --format json perf
	assert_json out --arg stamped "$(echo stamped.*)" '[.processes[] | [(.file // "" | sub(".*/"; "")), .file_state]] ==
		[[$stamped, "whole"], ["directory", "whole"], ["stream", "stream"], ["", null]]'
}

# profiler [WRAPPER...]: starts perf xtop on a command that takes a while to end. perf is $!.
profiler() {
	rm -f started saved result
	spawn "$@" perf xtop --format json -o result -- \
		bash -c 'trap "sleep 0.3; : >saved; exit" TERM; : >started; while :; do sleep 0.05; done' 2>profiler.err
	wait_until test -e started
}

test_perf_xtop_has_its_result_when_stop_returns() {
	local how

	for how in perf perf-xtop 'perf perf-xtop' '--signal TERM perf' '--signal HUP perf'; do
		profiler env --default-signal=INT
		# shellcheck disable=SC2086
		xtop 0 stop $how
		run 1 pgrep -x -r R,S,D perf-xtop
		[ -e saved ] || fail "stop $how: the command did not finish"
		assert_json result 'type == "object"'
	done
}

test_a_suspended_perf_xtop_ends_with_its_own_status() {
	local perf

	profiler env --default-signal=INT
	perf=$!
	kill -STOP $perf "$(pgrep -P $perf)"
	wait_until is_in_state $perf T
	xtop 0 stop perf
	assert_eq "$(cat out)" "$perf perf: stopped"
	assert_json result 'type == "object"'
	wait $perf || assert_eq $? 143
}

test_a_script_is_not_stopped_until_its_recorder_is() {
	local recorder

	printf '#!/bin/bash\n"$@" &\ntrap "(sleep 0.5; kill $!) & exit" TERM\nwait\n' >wrapper
	chmod +x wrapper
	spawn ./wrapper perf record -q -N -B --no-bpf-event -e cpu-clock -o late.data -- \
		bash -c 'for ((i = 0; i < 20000; i++)); do :; done; : >recording; exec sleep 300'
	wait_until test -e recording
	recorder=$(pgrep -P $!)
	xtop 0 stop --signal TERM wrapper
	assert_gone "$recorder"
	assert_perf_reads late.data

	profiler ./wrapper
	xtop 1 stop --signal KILL --kill-after 0.1 --timeout 0.1 wrapper
	assert_match err 'still running: [0-9]+ \(perf\)'
	assert_match err 'stop it too'
	xtop 0 stop --signal TERM perf
	assert_json result 'type == "object"'
}

test_timeout_names_the_survivors_and_does_not_escalate() {
	local willing

	instance prof
	willing=$!
	instance prof -i
	xtop 1 stop --timeout 1 prof
	assert_match err "timed out after .*; still running: $! \\(prof\\)\$"
	assert_match err 'The signal is ignored'
	assert_match out "^$! prof: still running"
	assert_running $!
	assert_gone $willing
}

test_kill_after_ends_those_that_are_left() {
	instance prof
	instance prof -i
	xtop 0 stop --kill-after 1 --format json prof
	assert_json out '[.processes[].outcome] == ["stopped", "killed"]'
	assert_gone $!
}

test_an_interrupt_ends_the_wait_without_escalating() {
	local stubborn willing status=0

	instance prof -i
	stubborn=$!
	instance prof
	willing=$!
	spawn "$XTOP" stop --kill-after 100 prof 2>err
	wait $willing || true
	kill -TERM $!
	wait $! || status=$?
	assert_eq $status 1 status
	assert_match err "interrupted while waiting for $stubborn "
	assert_running $stubborn
}

test_signal_picks_the_signal() {
	local status=0

	instance prof -i
	xtop 0 stop --signal sigusr1 prof
	wait $! || status=$?
	assert_eq "$(kill -l $status)" USR1
}

test_quiet_forgives_no_match_but_not_a_survivor() {
	xtop 1 stop prof
	assert_match err "no process is named 'prof'"
	xtop 0 stop --quiet prof
	assert_eq "$(cat out err)" ''
	instance prof -i
	xtop 1 stop --quiet --timeout 0.1 prof
	assert_match err "still running: $!"
}

test_dry_run_lists_and_signals_nothing() {
	instance prof
	xtop 0 stop --dry-run prof
	assert_eq "$(cat out)" "$! prof: would be signalled"
	assert_running $!
}

test_a_permission_failure_does_not_spare_the_others() {
	local roots

	cp "$XTOP" .
	chmod 777 .
	instance prof
	roots=$!
	launch "${AS_NOBODY[@]}" ./prof
	run 1 "${AS_NOBODY[@]}" ./perf-xtop stop prof
	assert_match err "cannot signal $roots \\(prof: permission denied\\)"
	assert_running $roots
	assert_gone $!
}

test_more_instances_than_descriptors() {
	instance prof -c 100 -l 100
	ulimit -n 32
	xtop 0 stop prof
	assert_eq "$(grep -c stopped out) $(wc -l <exits)" '100 100'

	instance prof -c 100 -i
	xtop 1 stop --timeout 0.1 prof
	assert_match err 'still running: .* and [0-9]+ more$'
	assert_eq "$(grep -c 'still running' out)" 100
	xtop 0 stop --signal TERM prof
}

test_wrong_usage_signals_nothing() {
	instance prof
	xtop 129 stop --signal NOPE prof
	assert_match err "unknown signal 'NOPE'"
	xtop 129 stop prof ''
	xtop 129 stop --substring ''
	xtop 129 stop --user root
	xtop 129 stop --timeout soon prof
	xtop 1 stop -o missing/result prof
	assert_running $!
}

test_a_relative_path_is_wrong_usage_and_no_quiet_success() {
	instance prof
	xtop 129 stop --quiet ./prof
	assert_match err 'relative path'
	assert_running $!
}

test_a_name_that_ends_in_deleted_is_not_taken_for_a_deleted_program() {
	for name in prof recorder past-fifteen-characters; do
		instance "$name (deleted)"
		bystander=$!
		instance $name
		rm $name
		xtop 0 stop $name
		assert_gone $!
		assert_running $bystander
		xtop 0 stop "$name (deleted)"
		assert_gone $bystander
	done
}

run_tests "$@"

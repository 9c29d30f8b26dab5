#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# perf xtop pids, and --name in the live commands.

# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/instances.sh
. "$ROOT/tests/lib/instances.sh"
isolate "$@"

test_each_name_maps_to_exactly_its_instances() {
	check_names
}

test_text_is_one_pid_a_line_in_order() {
	local first

	instance zeta
	first=$!
	instance $'al\033pha'
	xtop 0 pids $'al\033pha' zeta zeta
	assert_eq "$(cat out)" "$first"$'\n'"$!"
	xtop 0 pids -l $'al\033pha'
	assert_eq "$(cat out)" "$! al\\x1bpha"
}

test_no_match_is_status_1_and_a_partial_match_a_warning() {
	xtop 1 pids --format json prof
	assert_json out '. == {prof: []}'
	assert_match err "no process is named 'prof'"
	instance prof
	xtop 0 pids prof other
	assert_match err "warning: no process is named 'other'"
}

test_an_absolute_path_tells_programs_of_one_name_apart() {
	mkdir a b
	instance a/prof
	instance b/prof
	xtop 0 pids "$(pwd -P)/b/prof"
	assert_eq "$(cat out)" $!
}

test_substring_looks_at_whole_names_but_not_at_arguments() {
	local first

	instance bystander prof
	instance myprof2
	first=$!
	instance past-the-fifteenth-prof
	xtop 0 pids --substring prof
	assert_eq "$(xargs <out)" "$first $!"
}

test_user_and_parent_narrow_the_search() {
	local mine=$BASHPID first

	chmod 777 .
	instance prof -c 2
	first=$!
	launch "${AS_NOBODY[@]}" ./prof
	xtop 0 pids --user nobody prof
	assert_eq "$(cat out)" $!
	xtop 0 pids --user 0 --parent "$mine" prof
	assert_eq "$(cat out)" $first
	xtop 0 pids --parent $first prof
	defer kill "$(cat out)"
	assert_eq "$(cat out)" "$(pgrep -P $first)"
	xtop 1 pids --user no-such-user prof
	assert_match err "there is no user 'no-such-user'"
}

test_long_names_of_other_users_are_exact_too() {
	cp "$XTOP" .
	instance fifteen-letters-a
	instance fifteen-letters-b
	run 0 "${AS_NOBODY[@]}" ./perf-xtop pids fifteen-letters-b fifteen-letters
	assert_eq "$(cat out)" $!
}

test_itself_and_its_ancestors_never_match() {
	printf '#!/bin/bash\n(perf xtop pids harness perf perf-xtop; exit)\nexit\n' >harness
	chmod +x harness
	run 1 ./harness
	assert_eq "$(cat out)" ''
	assert_match err 'no process is named'
}

test_one_fails_with_the_list_of_pids() {
	local first

	instance prof
	first=$!
	xtop 0 pids --one prof
	assert_eq "$(cat out)" $first
	instance prof
	xtop 1 pids --one prof
	assert_eq "$(cat out)" ''
	assert_match err "expected one instance of 'prof', but there are 2: $first, $!\$"
}

test_processes_that_vanish_during_the_scan_are_no_error() {
	cp /bin/true brief
	instance prof
	spawn bash -c 'while :; do ./brief & ./brief; wait; done'
	for _ in {1..30}; do
		xtop 0 pids prof brief
	done
}

test_proc_of_another_namespace_is_refused() {
	run 1 env ASAN_OPTIONS=detect_leaks=0 unshare --pid --fork "$XTOP" pids prof
	assert_match err '/proc does not show the processes of this pid namespace'
}

test_wrong_usage() {
	xtop 129 pids
	xtop 129 pids ''
	xtop 129 pids --parent x prof
	xtop 129 pids --adb= prof
	xtop 129 pids --format folded prof
}

test_a_full_disk_is_an_error() {
	instance prof
	xtop 1 pids -o /dev/full prof
	assert_match err 'No space left'
}

test_a_missing_adb_is_named() {
	run 1 env PATH="$PWD" "$XTOP" pids --adb prof
	assert_match err 'cannot run adb'
}

test_name_attaches_to_all_instances() {
	local pids=()

	cp /bin/bash spinner
	cp /bin/bash spinner2
	for name in spinner spinner2 spinner; do
		launch ./$name -c ': >ready.$$; while :; do :; done'
		[ $name != spinner ] || pids+=($!)
	done
	run 0 "$XTOP" top --name spinner --duration 0.5 --sort pid --format json
	assert_eq "$(jq -r '.events[0].rows[].pid' out | cut -d: -f1 | sort -n | xargs)" "${pids[*]}"
	assert_running "${pids[@]}"
}

test_every_live_command_takes_name() {
	local command

	for command in top summary serve 'trace -e sched:sched_switch'; do
		# shellcheck disable=SC2086
		run 1 "$XTOP" $command --name absent --duration 1
		assert_match err "no process is named 'absent'"
	done
	instance prof
	run 1 "$XTOP" top --name prof -u nobody
	assert_match err 'no process of that user'
	run 129 "$XTOP" top --name prof -p $!
	run 129 "$XTOP" top --name ''
}

fake_adb() {
	fake_device
	cp "$(command -v sleep)" "nap$$"
	spawn "./nap$$" 60
	wait_until "$XTOP" pids "nap$$" >pid
}

test_a_serial_is_whatever_adb_takes() {
	fake_adb
	for serial in phone:5555 phone model:Pixel; do
		run 0 env PATH="$PWD/host" "$XTOP" pids --adb=$serial "nap$$"
		assert_eq "$(cat out)" "$(cat pid)"
	done
	run 1 env PATH="$PWD/host" "$XTOP" pids --adb=tablet "nap$$"
	assert_match err "'tablet' is not connected, only: phone:5555"
}

test_each_state_without_a_shell_has_its_own_way_out() {
	local state fix

	while IFS='|' read -r state fix; do
		printf '#!/bin/sh\nprintf "List of devices attached\\nphone\\t%s\\n"\n' "$state" | install /dev/stdin adb
		run 1 env PATH="$PWD" "$XTOP" pids --adb prof
		assert_match err "$fix"
	done <<-END
		offline|adb reconnect offline
		no permissions (user in plugdev group; are your udev rules wrong?)|^Install Android's udev rules
		sideload|Boot it into Android
	END
}

test_a_failed_device_command_is_no_ended_process() {
	fake_adb
	ln -sf /bin/false device/dd
	run 1 env PATH="$PWD/host" "$XTOP" pids --adb "nap$$"
	assert_match err "'dd' failed on device"
}

test_a_program_is_found_behind_the_loader() {
	cp "$(command -v sleep)" "nap$$"
	spawn "$(ldd "nap$$" | grep -o '/[^ ]*/ld[^ ]*' | tail -n 1)" --library-path . "./nap$$" 60
	wait_until "$XTOP" pids "nap$$" >pid
	assert_match "/proc/$(cat pid)/comm" '^ld'
}

run_tests "$@"

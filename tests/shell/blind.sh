#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs and recordings that cannot see all of their target, and must say so.
# shellcheck disable=SC2016 # jq and the inner shells expand their own variables

# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/live.sh
. "$ROOT/tests/lib/live.sh"
# shellcheck source=tests/lib/serve.sh
. "$ROOT/tests/lib/serve.sh"

# The kernel counts locked memory by user, so this one is no other test's.
AS_STRANGER=(setpriv --reuid $((1900000000 + $$)) --regid 65534 --clear-groups)

is_stopped() {
	[ "$(awk '{ print $3 }' "/proc/$1/stat")" = T ]
}

test_loss_during_a_suspension_is_counted_at_once_and_only_once() {
	local lost

	spawn bash -c 'trap "$FAULTS now 20000; echo >>done" USR1; echo ready; while sleep 0.05; do :; done' >ready
	pid=$!
	wait_until grep -q ready ready
	spawn "$XTOP" "${EACH_FAULT[@]}" -m 16 -d 0.1 --iterations 1000 -p $pid >out 2>err
	xtop=$!
	wait_until test -s out
	kill -STOP $xtop
	wait_until is_stopped $xtop
	kill -USR1 $pid
	wait_until test -s ./done
	kill -STOP $pid
	sleep 0.1
	kill -CONT $xtop
	wait_until grep -qE '"lost": ?[0-9]{5}' out
	lost=$(jq -n 'first(inputs.health.lost | select(. > 0))' out)
	# The kernel's own record of that loss comes with the next sample.
	kill -CONT $pid
	sleep 0.5
	kill -TERM $xtop
	wait $xtop
	assert_json out -s --argjson lost "$lost" 'map(.health.lost) | $lost > 12000 and add < $lost + 2000'
}

setgid_copy() {
	need_root "to make a setgid program"
	cp "$(command -v "$1")" "$2"
	chgrp 65533 "$2"
	chmod g+s "$2"
}

test_a_program_with_privileges_is_attached_again() {
	setgid_copy bash mighty
	run 0 "$XTOP" "${EACH_FAULT[@]}" -- sh -c 'exec ./mighty -c "sleep 1; $FAULTS now 300; :"'
	assert_match err "events of 'mighty', which has privileges; it was attached again"
	assert_eq "$(touches true)" 300
	run 0 unshare -m "$XTOP" summary --format json -- sh -c 'exec ./mighty -c "sleep 1; sleep 0.5; :"'
	assert_json out '[.threads[] | select(.name == "mighty")] | length == 1 and
		(.[0] | .total_ns > 1.5e9 and .unknown_ns > 0 and .total_ns - .unknown_ns > 0.49e9)'
}

test_where_that_is_forbidden_its_time_is_unknown() {
	setgid_copy sleep mighty
	run 0 "${AS_STRANGER[@]}" "$XTOP" summary --format json -- sh -c './mighty 1; sleep 1'
	assert_match err "events of 'mighty', .* its time is unknown.*Run as root"
	assert_json out '.duration_ns as $all | [.threads[] | select(.name == "mighty")] | length == 1 and
		(.[0] | .unknown_ns > 0.99e9 and .total_ns < $all - 0.5e9)'
}

test_a_profile_that_needs_privileges_fails_before_the_command_starts() {
	need_root "to become another user"
	for kind in block io syscall; do
		run 1 "${AS_STRANGER[@]}" "$XTOP" summary --profile $kind -- echo started
		assert_match err '^Run as root, or leave --profile out'
		assert_no_match out .
	done
}

test_children_that_are_not_watched_are_named() {
	spawn sh -c 'sleep 30 & echo $!; wait' >child
	pid=$!
	wait_until test -s child
	defer kill "$(cat child)"
	wait_until grep -qx sleep "/proc/$(cat child)/comm"
	run 0 "$XTOP" -p $pid --duration 0.05
	assert_match err "1 descendant that is not watched: sleep \($(cat child)\); add --tree"
	run 0 "$XTOP" -p $pid --tree --duration 0.05
	assert_no_match err descendant
}

# xtop has looked its target up by the time that it opens its output, which waits for a reader.
test_a_process_that_ends_during_set_up() {
	spawn sleep 30
	pid=$!
	mkfifo result
	spawn unshare -m "$XTOP" summary -p $pid -o result 2>err
	xtop=$!
	wait_until sh -c "ls -l /proc/$xtop/fd | grep -q pidfd"
	kill $pid
	wait $pid || :
	cat result >out
	! wait $xtop || fail "it did not fail"
	assert_match err "pid $pid ended before xtop could watch it"
}

# Each CPU gets as much as one of 32 has under the usual one.
test_serve_without_privileges_shares_its_locked_memory_and_times_its_own_run() {
	need_root "to become another user"
	SERVER_PREFIX=(prlimit --memlock=$(($(nproc --all) * 256 * 1024)) "${AS_STRANGER[@]}")
	serve -- sleep 60
	assert_no_match server.err 'only the CPU profile'
	sleep 0.3
	fetch '/threads?format=json' >out
	assert_json out '(.threads | length) == 1 and .duration_ns > 0.2e9 and .duration_ns < 60e9'
}

test_a_recording_without_maps() {
	need_command perf
	need_root "to record"
	spawn sh -c 'while :; do :; done'
	unshare -m perf record -q -e cpu-clock:u --synth=no --switch-events -p $! -o bare.data -- sleep 0.2
	unshare -m perf record -q -e cpu-clock:u --switch-events -p $! -o whole.data -- sleep 0.2
	kill $!
	run 0 "$XTOP" report -i bare.data
	assert_match err 'lacks the maps .* --synth=no'
	run 0 "$XTOP" report -i whole.data
	assert_no_match err maps
}

test_a_recording_of_an_idle_process_has_its_length_or_no_shares() {
	need_command perf
	need_root "to record"
	mkfifo go
	spawn sh -c 'read -r _ <go; exec sleep 30'
	pid=$!
	# This one wakes the process once.
	printf '#!/bin/sh\nsleep 0.2; echo >go; sleep $1\n' >./sleep
	chmod +x ./sleep
	unshare -m perf record -q -N -e cpu-clock:u --switch-events -p $pid -- ./sleep 1.5
	[ "$(stat -c %W perf.data)" != 0 ] || skip "the file system keeps no time of birth"
	run 0 "$XTOP" summary -i perf.data --format json
	assert_json out '.duration_ns == 1.5e9 and (.threads[0] | .total_ns == 1.5e9 and .unknown_ns > 1e9)'
	assert_no_match err 'how long'

	# So the file of an interrupted sleep looks.
	touch -d "@$(($(stat -c %W perf.data) + 1))" perf.data
	run 0 "$XTOP" summary -i perf.data
	assert_match out 'over at least '
	assert_match err 'does not tell how long it ran'
	run 0 "$XTOP" summary -i perf.data --profile wall
	assert_match out ' running$'
	assert_no_match out '%'

	unshare -m perf record -q -N -e cpu-clock:u --switch-events -p $pid -o none.data -- /bin/sleep 0.2
	run 0 "$XTOP" summary -i none.data --format json
	assert_json out '.duration_ns == 2e8 and (.threads | map(.unknown_ns)) == [2e8]'
}

test_a_program_with_privileges_that_ends_at_once_is_named() {
	setgid_copy /bin/true mighty
	run 0 unshare -m "$XTOP" summary -- sh -c './mighty; /bin/true; :'
	assert_match err "events of 'mighty', which has privileges"
	assert_no_match err "events of 'true'"
}

run_tests "$@"

# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016
# shellcheck shell=bash
#
# Processes to find and to stop, and the checks that this machine and a device
# behind adb must both pass. Source it after shell.sh or guest.sh.

# Options for every `pids` and `stop`, such as --adb.
WHERE=()

# isolate "$@": runs the calling file again as process 1 of a new pid namespace,
# where no name can match a stranger and nothing outlives the file.
isolate() {
	[ $$ != 1 ] || return 0
	if [ "$(id -u)" != 0 ]; then
		printf 'TAP version 13\n1..1\nok 1 all # SKIP needs root, for a pid namespace\n'
		exit
	fi
	XTOP_BUILD=$BUILD exec unshare --pid --fork --kill-child --mount-proc bash "$0" "$@"
}

# xtop STATUS SUBCOMMAND ARGS...
xtop() {
	run "$1" "$XTOP" "$2" "${WHERE[@]}" "${@:3}"
}

# launch COMMAND...: starts what will create ready.PID, waits for that, and leaves the pid in $!.
launch() {
	spawn "$@"
	wait_until test -e "ready.$!"
}

# instance NAME [OPTION...]: launches tests/workloads/idler.c under that name.
instance() {
	[ -e "$1" ] || cp "$WORKLOADS/idler" "./$1"
	launch "./$1" "${@:2}"
}

# script NAME INTERPRETER: writes a bash script that waits without starting anything.
script() {
	[ -p never ] || mkfifo never
	printf '#!%s\n: >ready.$$\nread -r <>never\n' "$2" >"$1"
	chmod +x "$1"
}

is_running() {
	grep -qsE '^State:.[^ZX]' /proc/"$1"/task/*/status
}

is_in_state() {
	grep -q "^State:.$2" "/proc/$1/status"
}

assert_running() {
	local pid

	for pid in "$@"; do
		is_running "$pid" || fail "$pid has gone"
	done
}

assert_gone() {
	local pid

	for pid in "$@"; do
		! is_running "$pid" || fail "$pid still runs"
	done
}

# recorder FILE [OPTION...]: starts a perf record that is sampling on return, and leaves its pid in $!.
recorder() {
	rm -f recording
	spawn perf record -q -N -B --no-bpf-event -e cpu-clock -F 250 -o "$1" "${@:2}" -- \
		bash -c 'for ((i = 0; i < 20000; i++)); do :; done; : >recording; exec sleep 300'
	wait_until test -e recording
}

assert_perf_reads() {
	perf script -i "$1" -F event >samples || fail "perf cannot read $1"
	assert_match samples cpu-clock
}

# expect NAME [PID]: notes, for check_names, that NAME has that instance, or just asks after NAME.
expect() {
	NAMES+=("$1")
	EXPECTED+=("${2:-null}")
}

# One of every kind of name, and of every look-alike, in a single lookup.
check_names() {
	local name NAMES=() EXPECTED=()

	for name in prof prof prof2 myprof fifteen-letters fifteen-letters-a fifteen-letters-b \
		'a) S 1 (b' $'two\nlines' "\$(touch pwned); 'x\"" '*'; do
		instance "$name"
		expect "$name" $!
	done
	expect pro
	expect fifteen-letters-

	instance deleted-while-it-runs
	expect deleted-while-it-runs $!
	rm deleted-while-it-runs
	instance renames-itself -n worker
	expect renames-itself $!
	expect worker $!
	instance first-thread-has-exited -t
	expect first-thread-has-exited $!
	wait_until is_in_state $! Z
	instance zombie-parent -z
	expect zombie-parent $!
	ln -s "$WORKLOADS/idler" long-name-of-a-symlink
	launch ./long-name-of-a-symlink
	expect long-name-of-a-symlink $!

	script short.sh /bin/bash
	script a-script-with-a-long-name.sh '/bin/bash -e'
	script through-env.sh '/usr/bin/env bash'
	for name in short.sh a-script-with-a-long-name.sh through-env.sh; do
		launch "./$name" prof
		expect "$name" $!
	done
	launch bash -eo pipefail short.sh prof2
	expect short.sh $!

	instance bystander prof short.sh
	launch bash -c 'exec -a prof ./bystander'

	xtop 0 pids --format json "${NAMES[@]}"
	assert_eq "$(jq -Sc . out)" "$(jq -nSc --argjson pids "[$(IFS=, && echo "${EXPECTED[*]}")]" \
		'reduce ($ARGS.positional | to_entries[]) as $name ({}; .[$name.value] += [$pids[$name.key] // empty])' \
		--args "${NAMES[@]}")"
	[ ! -e pwned ] || fail "a name was run as a command"
}

check_stop_spares_look_alikes() {
	local name targets=() others=()

	for name in prof2 myprof fifteen-letters-b fifteen-letters; do
		instance $name
		others+=($!)
	done
	instance prof -l 300
	targets+=($!)
	instance fifteen-letters-a -t
	targets+=($!)
	instance prof
	targets+=($!)
	kill -STOP $!
	wait_until is_in_state $! T

	xtop 0 stop prof fifteen-letters-a --format json
	assert_gone "${targets[@]}"
	assert_running "${others[@]}"
	assert_json out --argjson pids "[$(IFS=, && echo "${targets[*]}")]" \
		'[.processes[] | select(.outcome == "stopped").pid] == $pids'
}

# Opening its output holds stop up between the lookup and the signal.
check_recycled_pid_is_spared() {
	local pid stopper

	instance prof
	pid=$!
	mkfifo result
	spawn "$XTOP" stop "${WHERE[@]}" -o result prof
	stopper=$!
	wait_until grep -qE 'wait_for_partner|fifo_open' /proc/$stopper/wchan
	kill -KILL $pid
	wait $pid || true
	rm ready.$pid
	echo $((pid - 1)) >/proc/sys/kernel/ns_last_pid
	instance prof
	assert_eq $! $pid "the newcomer's pid"
	echo $((stopper + 1000)) >/proc/sys/kernel/ns_last_pid

	cat result >out
	wait $stopper
	assert_match out "^$pid prof: stopped"
	assert_running $pid
}

# An adb with one device, whose shell is this machine's with only the tools in ./device.
# As on Android 7, there is no head -c and no stat -L.
fake_device() {
	local tool

	mkdir host device
	for tool in dd grep id ls readlink wc; do
		ln -s "$(command -v $tool)" device/
	done
	ln -s /bin/false device/stat
	cat >host/adb <<-EOF
		#!/bin/sh
		case \$* in
		devices) printf 'List of devices attached\nphone:5555\tdevice\n' ;;
		'-s phone get-serialno' | '-s model:Pixel get-serialno') echo phone:5555 ;;
		'-s phone:5555 shell'*) PATH='$PWD/device' exec /bin/sh ;;
		*) echo "error: device '\$2' not found" >&2 && exit 1 ;;
		esac
	EOF
	chmod +x host/adb
}

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the tests of perf xtop record share. Source it after shell.sh.

# start_recorder OPTION...: sets RECORDER. Its paths go to ./paths, and its messages to ./said.
start_recorder() {
	: >paths
	spawn "$XTOP" record "$@" >paths 2>said
	RECORDER=$!
	# One that is killed outright takes a moment to have its ftrace instance removed.
	defer wait $RECORDER
	defer kill -TERM $RECORDER
}

# recorder_ends STATUS
recorder_ends() {
	local status=0

	wait "$RECORDER" || status=$?
	[ $status = "$1" ] || fail "the recorder's status is $status, not $1:"$'\n'"$(cat said)"
	DEFERRED=${DEFERRED/"kill -TERM $RECORDER "/: }
}

stop_recorder() {
	kill -TERM "$RECORDER"
	recorder_ends 0
}

# start_flight OPTION...: returns once it is ready for SIGUSR2.
start_flight() {
	start_recorder "$@"
	wait_until grep -qs "kill -USR2 $RECORDER" said
}

has_files() {
	[ "$(wc -l <paths)" -ge "$1" ]
}

# ask_for_file: sets FILE.
# shellcheck disable=SC2034
ask_for_file() {
	local before

	before=$(wc -l <paths)
	kill -USR2 "$RECORDER"
	wait_until has_files $((before + 1))
	FILE=$(tail -n 1 paths)
}

# folded FILE [OPTION...]: its stacks, sorted.
folded() {
	"$XTOP" report -i "$1" --format folded "${@:2}" | sort
}

# has_stack FILE REGEX: also of a file that is being written.
has_stack() {
	folded "$1" 2>/dev/null | grep -qE "$2"
}

# The threads of the chains workload are all there and asleep at least once.
chains_has_begun() {
	grep -qsx client /proc/"$1"/task/*/comm
}

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The harness of the shell tests. A test file sources this, defines functions
# named test_*, and ends with `run_tests "$@"`. Each test runs under `set -e` in
# a subshell and an empty directory of its own, and the results come out as TAP.
# Arguments pick tests by a part of their name; after --except, they leave those out.
#
# A test that needs the CPUs to itself has the comment "# alone: WHY" on the line above it.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
BUILD=$(realpath "${XTOP_BUILD:-$ROOT/build}")
export ROOT BUILD XTOP=$BUILD/perf-xtop WORKLOADS=$BUILD/tests/workloads TOOLS=$BUILD/tests/tools
export PATH=$BUILD:$PATH LC_ALL=C.UTF-8
# A sanitizer's report must not look like one of our own exit statuses.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 TSAN_OPTIONS=exitcode=99
unset DEBUGINFOD_URLS
export PERF_CONFIG=/dev/null

KSFT_SKIP=4

# Put before a command, this runs it without privileges. It is no function, so that $! is the command's.
# shellcheck disable=SC2034
AS_NOBODY=(setpriv --reuid 65534 --regid 65534 --clear-groups)

# The mark fails the test even if a pipeline or a $(...) loses the status.
fail() {
	echo "$*" >&2
	[ -z "${TEST_NOTES-}" ] || : >"$TEST_NOTES/failed"
	exit 1
}

skip() {
	echo "$*" >"$TEST_DIR/.skip"
	exit $KSFT_SKIP
}

need_root() {
	[ "$(id -u)" = 0 ] || skip "needs root${1:+ $1}"
}

need_command() {
	command -v "$1" >/dev/null || skip "needs $1"
}

need_samples() {
	[ -d "${XTOP_SAMPLES-}" ] || skip "XTOP_SAMPLES does not name the sample recordings"
}

# run STATUS COMMAND...: leaves the output in ./out and ./err, and fails on any other status.
run() {
	local want=$1 got=0

	shift
	"$@" >out 2>err || got=$?
	[ "$got" = "$want" ] || fail "status $got, not $want, from: $*"$'\n'"$(head -c 4000 err)"
}

# assert_eq GOT WANT [WHAT]
assert_eq() {
	[ "$1" = "$2" ] || fail "${3:-value} is '$1', not '$2'"
}

# assert_match FILE REGEX
assert_match() {
	grep -aqE -- "$2" "$1" || fail "no '$2' in $1:"$'\n'"$(head -c 4000 "$1")"
}

assert_no_match() {
	local status=0

	grep -aE -- "$2" "$1" >&2 || status=$?
	[ $status != 0 ] || fail "unwanted '$2' in $1"
	[ $status = 1 ] || fail "cannot search $1 for '$2'"
}

# jq's own `all` is true of nothing. Where nothing is a right answer, write `any(...) | not`.
JQ_STRICT_ALL='def all(items; holds): [items | holds] | if . == [] then error("all of nothing") else any(not) | not end;
	def all(holds): all(.[]; holds); def all: all(.);'

# assert_json FILE [JQ_OPTION...] CONDITION: it gives a result, and each that it gives is true.
assert_json() {
	local file=$1 results

	shift
	{
		[ -s "$file" ] &&
			results=$(jq "${@:1:$#-1}" "$JQ_STRICT_ALL (${!#}) | not | not" "$file" 2>&1) &&
			[[ $results =~ ^(true[[:space:]]?)+$ ]]
	} || fail "not true: $*"$'\n'"but ${results:-nothing}, of $(head -c 3000 "$file")"
}

# wait_until COMMAND...: polls for up to 30 s.
wait_until() {
	local deadline=$((SECONDS + 30))

	until "$@"; do
		[ $SECONDS -lt $deadline ] || fail "gave up waiting for: $*"
		sleep 0.05
	done
}

# defer COMMAND...: runs it when the test ends, the latest first.
defer() {
	DEFERRED="$(printf '%q ' "$@"); ${DEFERRED-}"
}

# spawn COMMAND...: starts it in the background, leaves its id in $!, and kills it when the test ends.
spawn() {
	"$@" <&0 &
}

end_test() {
	set +e
	eval "${DEFERRED-}" 2>/dev/null
	jobs -pr | xargs -r kill -KILL 2>/dev/null
	wait 2>/dev/null
}

run_one_test() (
	set -eE
	trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR
	trap end_test EXIT
	cd "$TEST_DIR"
	# A sanitizer's report fails the test, also from a process whose status is not looked at.
	ASAN_OPTIONS+=:log_path=$TEST_NOTES/sanitizer
	TSAN_OPTIONS+=:log_path=$TEST_NOTES/sanitizer
	UBSAN_OPTIONS+=:log_path=$TEST_NOTES/sanitizer
	"$1"
	[ ! -e "$TEST_NOTES/failed" ] || fail "a check failed in a subshell"
	! grep -qsE '^SUMMARY: |runtime error: ' "$TEST_NOTES"/sanitizer.* || fail "a sanitizer found a fault"
)

run_tests() {
	local name names log start pick=-E nr=0 failed=0

	if [ "${1-}" = --except ]; then
		pick=-vE
		shift
	fi
	mapfile -t names < <(compgen -A function test_ | grep $pick "$(IFS='|' && echo "$*")")
	[ ${#names[@]} -gt 0 ] || fail "no test is picked"
	printf 'TAP version 13\n1..%d\n' ${#names[@]}
	for name in "${names[@]}"; do
		nr=$((nr + 1))
		TEST_DIR=$(mktemp -d "${TMPDIR:-/tmp}/xtop-test.XXXXXX")
		TEST_NOTES=$TEST_DIR.notes
		log=$TEST_NOTES/log
		start=$SECONDS
		mkdir -m 1777 "$TEST_NOTES"
		chmod 755 "$TEST_DIR"
		run_one_test "$name" >"$log" 2>&1 </dev/null
		case $? in
		0) echo "ok $nr ${name#test_}" ;;
		*)
			if [ -e "$TEST_DIR/.skip" ]; then
				echo "ok $nr ${name#test_} # SKIP $(cat "$TEST_DIR/.skip")"
			else
				sed 's/^/# /' "$TEST_NOTES"/*
				echo "not ok $nr ${name#test_}"
				failed=1
			fi
			;;
		esac
		echo "# took $((SECONDS - start)) s: ${name#test_}"
		rm -rf "$TEST_DIR" "$TEST_NOTES"
	done
	return $failed
}

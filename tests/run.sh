#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs the test programs and adds up their TAP output.
#
# usage: run.sh [--only REGEX] KIND=BUILD_DIR...
#
# KIND is release, asan or tsan. A test file names the builds that it runs on in
# a comment near its top, such as "builds: asan tsan"; the default is asan. The
# kind "any" runs every file. With CI set, a skipped test counts as failed.
#
# JOBS files run at once, the long ones first. Then come, one at a time, the tests that
# have an "alone:" comment on the line above them; one such comment stands for a whole C file.
#
# Many tests measure the real scheduler, and a busy host can upset them. So a file that fails
# runs once more at the end, with nothing beside it, and that result counts. Both are printed.
# A skip or a sanitizer's report gets no second run, nor does anything if many files failed.
set -uo pipefail
# shellcheck source=tests/lib/own-mounts.sh
. "$(dirname "$0")/lib/own-mounts.sh"
cd "$(dirname "$0")/.." || exit

only=
if [ "${1-}" = --only ]; then
	only=$2
	shift 2
fi
[ -z "${XTOP_SAMPLES-}" ] || XTOP_SAMPLES=$(realpath "$XTOP_SAMPLES")
logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
SECOND_RUNS_MAX=6

# Prints "passed failed skipped" for one program's output and exit status.
count() {
	awk -v status="$2" -v strict="${CI-}" '
		/^1\.\.[0-9]+/ { planned = substr($1, 4) + 0 }
		/^not ok / { failed++; next }
		/^ok .*# SKIP/ { if (strict) failed++; else skipped++; next }
		/^ok / { passed++ }
		END {
			if (!failed && (status || !planned || planned != passed + skipped))
				failed = 1
			print passed + 0, failed + 0, skipped + 0
		}' "$1"
}

# run_file shared|alone KIND BUILD FILE [ARGUMENT...]
run_file() {
	local phase=$1 kind=$2 build=$3 file=$4 log=$logs/$1-$2-${4//\//-} program=$4 start=$SECONDS passed failed skipped

	[[ $file != *.c ]] || program=$build/${file%.c}
	XTOP_BUILD=$(realpath "$build") timeout -k 10 900 "$program" "${@:5}" >"$log" 2>&1 </dev/null
	count "$log" $? >"$log.count"
	sed -n "s|^# took \([0-9]*\) s: |\1 $kind $file |p" "$log" >"$log.times"
	read -r passed failed skipped <"$log.count"
	[ "$failed" = 0 ] || printf '%s\n' "$@" >"$log.failed"
	{
		printf '%-4s %-7s %-44s %3d ok %4d s %s\n' "$([ "$failed" = 0 ] && echo ok || echo FAIL)" "$kind" "$file" \
			"$passed" $((SECONDS - start)) "${phase#shared}"
		if [ "$failed" != 0 ]; then
			grep -avE '^(# +(RUN|OK|took) |ok [^#]*$)' "$log" | tail -n 150
		elif [ "$skipped" != 0 ]; then
			grep -a '# SKIP' "$log"
		fi
	} >"$log.report"
	cat "$log.report"
}

# Prints a pattern for each test of a shell file that runs alone.
lone_tests() {
	sed -n '/^# alone: /{n;s/^\(test_[[:alnum:]_]*\)().*/^\1$/p}' "$1"
}

# start_file shared|alone KIND BUILD FILE: starts the tests of the file that belong to that phase.
start_file() {
	local phase=$1 file=$4 lone

	mapfile -t lone < <(lone_tests "$file")
	if [[ $file = *.c ]] && grep -q '^[ */]*alone: ' "$file"; then
		[ "$phase" = shared ] || run_file "$@"
	elif [ "$phase" = alone ]; then
		[ ${#lone[@]} = 0 ] || run_file "$@" "${lone[@]}"
	elif [ ${#lone[@]} = 0 ] || [ ${#lone[@]} -lt "$(grep -c '^test_' "$file")" ]; then
		while [ "$(jobs -pr | wc -l)" -ge "${JOBS:-$(nproc)}" ]; do
			wait -n
		done
		run_file "$@" ${lone[0]+--except} "${lone[@]}" &
	fi
}

run_failed_again() {
	local failures failure log arguments

	mapfile -t failures < <(find "$logs" -name '*.failed' | sort)
	[ ${#failures[@]} -le $SECOND_RUNS_MAX ] || return 0
	for failure in "${failures[@]}"; do
		log=${failure%.failed}
		! grep -aqE '^ok .*# SKIP|SUMMARY: .*Sanitizer|runtime error: ' "$log" || continue
		mapfile -t arguments <"$failure"
		mv "$log.report" "$log.first"
		rm "$failure"
		echo "Once more, with nothing beside it:"
		run_file "${arguments[@]}"
	done
}

# repeat_reports HEADING SUFFIX: a long log is read from its end.
repeat_reports() {
	local report

	compgen -G "$logs/*.$2" >/dev/null || return 0
	echo "$1"
	for report in "$logs"/*."$2"; do
		report=${report/%.failed/.report}
		head -n 1 "$report"
		grep -a -B 4 '^not ok ' "$report" | cut -c -300 | head -n 20
	done
}

# Builds and boots take longest and unit tests least. Within a folder, size is the best guess.
mapfile -t files < <(ls -r tests/system/*.sh && ls -S tests/shell/*.sh && ls -S tests/unit/*.c)
for phase in shared alone; do
	start=$SECONDS
	for file in "${files[@]}"; do
		[[ $file =~ $only ]] || continue
		builds=$(sed -n '1,30s/^[ #*/]*builds: //p' "$file")
		for spec in "$@"; do
			kind=${spec%%=*}
			[[ $kind != any && ${builds:-asan} != *$kind* ]] || start_file $phase "$kind" "${spec#*=}" "$file"
		done
	done
	wait
	echo "The tests that run ${phase/shared/side by side} took $((SECONDS - start)) s."
done

run_failed_again

echo "The slowest tests:"
find "$logs" -name '*.times' -exec cat {} + | sort -rn | awk 'NR <= 10 { printf "%4d s %-7s %s %s\n", $1, $2, $3, $4 }'
repeat_reports "These needed a second run:" first
repeat_reports "These failed:" failed
find "$logs" -name '*.count' -exec cat {} + | awk '
	{ passed += $1; failed += $2; skipped += $3 }
	END { printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped; exit failed || !NR }'

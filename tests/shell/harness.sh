#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016
# builds: release
#
# The checks of the harness can fail, and the runner keeps lone tests apart.

# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"

# write_tests FILE LINE...
write_tests() {
	printf '%s\n' '#!/bin/bash' ". $ROOT/tests/lib/shell.sh" "${@:2}" 'run_tests "$@"' >"$1"
	chmod +x "$1"
}

# ends STATUS BODY: a file with this one test ends so.
ends() {
	write_tests file "test_it() { $2; }"
	run "$1" ./file
}

test_no_match_needs_a_file_and_a_valid_pattern() {
	ends 0 'echo a >f; assert_no_match f b'
	ends 1 'echo a >f; assert_no_match f a'
	ends 1 'assert_no_match missing b'
	ends 1 'echo a >f; assert_no_match f "("'
}

test_json_needs_results_that_are_all_true() {
	ends 0 'echo [1,2] >f; assert_json f --argjson n 0 "all(. > \$n)"'
	ends 1 'echo [1,2] >f; assert_json f "all(. > 1)"'
	ends 1 'echo [] >f; assert_json f "all(. > 1)"'
	ends 1 'echo [1,2] >f; assert_json f ".[] > 1"'
	ends 1 'echo [] >f; assert_json f ".[] > 1"'
}

test_a_failure_is_not_lost_with_its_status() {
	ends 1 'assert_eq 1 2 | cat'
	ends 1 'echo "$(assert_eq 1 2)"'
	echo 'int main(void) { return ((volatile char *)__builtin_malloc(1))[1]; }' | gcc -w -fsanitize=address -o faulty -x c -
	ends 1 "$PWD/faulty | cat"
	assert_match out heap-buffer-overflow
}

test_a_file_without_tests_fails() {
	write_tests file
	run 1 ./file
}

make_tree() {
	mkdir -p tests/{lib,system,shell,unit}
	cp "$ROOT/tests/run.sh" tests
	cp "$ROOT/tests/lib/own-mounts.sh" tests/lib
	touch tests/unit/none.c
}

test_a_failed_file_gets_one_more_run_unless_a_sanitizer_spoke() {
	make_tree
	write_tests tests/system/once.sh "test_once() { [ -e $PWD/seen ] || { touch $PWD/seen; fail upset; }; }"
	write_tests tests/shell/always.sh "test_always() { echo >>$PWD/runs; false; }"
	write_tests tests/shell/race.sh "test_race() { [ -e $PWD/raced ] || { touch $PWD/raced; fail SUMMARY: ThreadSanitizer; }; }"
	run 1 tests/run.sh --only '\.sh$' any=.
	assert_match out '^1 passed, 2 failed'
	assert_eq "$(wc -l <runs)" 2
	assert_eq "$(sed -n '/^These needed/,$s/^not ok 1 //p' out | xargs)" 'always once always race'
}

test_lone_tests_run_once_and_after_the_others() {
	make_tree
	write_tests tests/system/a.sh '# alone: timed' "test_a() { echo lone >>$PWD/order; }" "test_ab() { echo first >>$PWD/order; }"
	write_tests tests/shell/b.sh "test_b() { until [ -s $PWD/order ]; do sleep 0.1; done; sleep 0.3; echo second >>$PWD/order; }"
	run 0 tests/run.sh --only '\.sh$' any=.
	assert_eq "$(xargs <order)" 'first second lone'
	assert_match out '^3 passed, 0 failed'
}

run_tests "$@"

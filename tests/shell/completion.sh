#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Bash completion, beside perf's own.
# builds: release

# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"

# offers WORD...: what Tab offers for the last word, sorted, on one line.
offers() {
	bash -c '. /usr/share/bash-completion/completions/perf; . "$0"
		_get_comp_words_by_ref() { words=("${COMP_WORDS[@]}") cword=$COMP_CWORD cur=${words[-1]} prev=${words[-2]}; }
		preload_get_comp_words_by_ref=true COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
		$(complete -p "$1" | sed "s/.*-F \([^ ]*\).*/\1/")
		printf "%s\n" "${COMPREPLY[@]}"' "$ROOT/scripts/install/completion.bash" "$@" | sort -u | xargs
}

test_commands() {
	assert_eq "$(offers perf xtop t)" "timeline top trace"
	assert_eq "$(offers perf-xtop pi)" pids
}

test_options_are_those_of_the_command() {
	assert_eq "$(offers perf xtop stop --dr)" --dry-run
	assert_eq "$(offers perf xtop report --dr)" ""
	assert_eq "$(offers perf xtop report --ti)" "--tid --time --time-quantum"
	assert_eq "$(offers perf xtop -g --dur)" --duration
	assert_eq "$(offers perf-xtop --dur)" --duration
}

test_formats_are_those_of_the_command() {
	assert_eq "$(offers perf xtop pids --format '')" "json text"
	assert_eq "$(offers perf xtop report --format = f)" folded
}

test_a_workload_is_a_command_and_its_arguments_are_not_ours() {
	assert_eq "$(offers perf xtop -- sha256s)" sha256sum
	assert_eq "$(offers perf xtop -- ls --dur)" ""
}

test_perf_keeps_its_own_and_gains_xtop() {
	assert_eq "$(offers perf xt)" xtop
	assert_eq "$(offers perf re)" "record report"
	assert_eq "$(offers perf record --freq)" --freq
}

run_tests "$@"

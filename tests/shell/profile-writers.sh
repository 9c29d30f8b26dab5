#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The formats of a profile. pprof output is read back by the real pprof.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"

# pprof KIND STACKS OPTION...
pprof() {
	need_command go
	"$TOOLS/gen-profile" "$1" pprof ${2:+"$2"} >profile.gz
	shift 2
	HOME=$PWD run 0 go tool pprof "$@" profile.gz
	assert_eq "$(grep -v "^tagfocus:" err)" "" "what pprof complained of"
}

test_folded_merges_sorts_and_escapes() {
	run 0 "$TOOLS/gen-profile" cpu folded
	assert_eq "$(cat out)" '[unknown] 1
main;a:b\x0a\x1b[2J\xff 2
main;ns::helper<int>(char);read 28'
}

test_folded_waits_are_nanoseconds() {
	run 0 "$TOOLS/gen-profile" wait folded
	assert_match out ';read 28000$'
}

test_json_is_heaviest_first_with_lines_on_request() {
	run 0 "$TOOLS/gen-profile" wait json
	assert_json out '[.samples[].delay_ns] == [16000, 12000, 2000, 1000] and .health.lost == 7'
	assert_json out '.samples[1] == {stack: ["read:0", "ns::helper<int>(char):3", "main:10"], count: 12, delay_ns: 12000}'
	assert_json out '.samples[3].stack == []'
	run 0 "$TOOLS/gen-profile" cpu json
	assert_json out '.samples[0] == {stack: ["read", "ns::helper<int>(char)", "main"], count: 28, period: 28000}'
}

test_text_shows_the_top_and_sums_the_rest() {
	run 0 "$TOOLS/gen-profile" span text
	assert_match out '^ +90.32% +28.00 us +28  read$'
	assert_no_match out $'\033'
	run 0 "$TOOLS/gen-profile" wait text 60
	assert_match out '^# 10 more stacks hold 10.00 us'
}

test_pprof_has_names_lines_and_inlines_without_the_binary() {
	pprof cpu "" -top -lines -unit=ns
	assert_match out '^File: app$'
	assert_match out 'of 31000ns total'
	assert_match out ' 28000ns .* ns::helper<int>\(char\) helper.h:3 \(inline\)$'
	assert_match out ' 16000ns .* main app.c:20$'
	assert_match out 'a;b\\x0a\\x1b\[2J\\xff'
}

test_pprof_labels_samples_by_origin() {
	pprof cpu "" -top -unit=ns -tagfocus=name=other
	assert_match out '^ +4000ns .* read$'
	pprof cpu "" -top -unit=ns -tagfocus=tid=42
	assert_match out '^ +24000ns .* read$'
	pprof cpu "" -raw
	assert_match out 'cpu:\[0 '
	assert_match out '^samples/count cpu/nanoseconds'
}

test_pprof_waits_follow_go_conventions() {
	pprof wait "" -raw
	assert_match out '^PeriodType: contentions count$'
	assert_match out '^contentions/count delay/nanoseconds'
}

test_pprof_stays_whole_past_the_deflated_part() {
	pprof span 30000 -top -sample_index=slices -nodecount=1 -focus=function_7$
	assert_match out 'of 30000 total'
}

test_pprof_of_nothing_is_valid() {
	"$TOOLS/gen-profile" wait pprof 0 >empty.gz
	need_command go
	HOME=$PWD run 0 go tool pprof -raw empty.gz
	assert_match out '^contentions/count'
}

run_tests "$@"

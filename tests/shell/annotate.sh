#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# perf xtop annotate, beside perf annotate and objdump, and on generated recordings.
# shellcheck disable=SC2016
# shellcheck source=tests/lib/symbols.sh
. "$(dirname "$0")/../lib/symbols.sh"

annotate() {
	run 0 "$XTOP" annotate "$@"
}

# Prints "WEIGHT ADDRESS" for each instruction of a listing on standard input.
weights() {
	awk '$2 == ":" && $3 ~ /^[0-9a-f]+:$/ { print $1, $3 }'
}

# Three samples at the start of hot(), with a period of 1 each, and one of 7 at that of run().
generate_two() {
	local hot

	build_spin app hot
	hot="chain 0 1 $(address_of app hot)"
	generate 'event 0 0 cycles' "$(map_line app)" "$hot" "$hot" "$hot" "chain 0 7 $(address_of app run)"
}

test_shares_are_those_of_perf_annotate() {
	local unit

	build_spin app hot
	perf record -q -N -e cpu-clock:u -F 3000 ./app 100 || skip "perf record may not sample here"
	for unit in --percent-type={local-period,local-hits} -n --show-total-period; do
		annotate "$unit" hot
		weights <out >ours
		assert_match ours '^[0-9.]*[1-9]'
		perf annotate --stdio "$unit" hot | weights | diff ours -
	done
}

test_json_adds_up_by_instruction_and_by_line() {
	build_spin app hot
	perf record -q -N -e cpu-clock:u -F 3000 ./app 100 || skip "perf record may not sample here"
	run 0 "$XTOP" report --format json -s srcline -S hot
	jq -c '[.events[0].rows[] | [.srcline, .samples]] | sort' out >want
	annotate --format json hot
	assert_json out --slurpfile want want '.events[0].functions | length == 1 and (.[0] |
		.sym == "hot" and .dso == "app" and .code == "file" and .period == (.instructions | map(.period) | add) and
		(.lines | map([.srcline, .samples]) | sort) == $want[0] and (.lines | map(.period) | . == (sort | reverse)) and
		(.instructions | map(.target // empty) - map(.address) == [] and any(.target)) and
		(.lines | all(.file | endswith("/spin.c")) and any(.source | contains("the line of inner"))))'
}

test_all_functions_come_hottest_first() {
	generate_two
	annotate --format json
	assert_json out '[.events[0].functions[] | [.sym, .samples, .period]] == [["run", 1, 7], ["hot", 3, 3]]'
	for limit in -E1 --percent-limit=50; do
		annotate -q $limit
		assert_eq "$(grep '^#' out)" '# run in app: 1 sample, 70.00% of the event'
	done
	annotate --percent-type global-period -s hot
	assert_match out '^ +30\.00 : '
	annotate --percent-type global-hits -s hot
	assert_match out '^ +75\.00 : '
	annotate run
	assert_match out 'call.* <hot>$'
}

test_syntax_and_source_follow_the_options_and_the_configuration() {
	generate_two
	annotate hot
	assert_match out '%[re]ax'
	assert_match out '^ +100\.00   spin\.c:[0-9]+'
	assert_match out '^ +: spin\.c:[0-9]+.*  sum \+= i;'
	annotate -P hot
	assert_match out ": $SOURCES/spin.c:"
	annotate -M intel --no-source -n hot
	assert_no_match out '%[re]ax|spin\.c'
	assert_match out 'ptr \[rip'
	mv out want
	printf '[annotate]\ndisassembler_style = intel\nhide_src_code = true\nshow_nr_samples = true\n' >config
	PERF_CONFIG=config annotate hot
	cmp out want
	annotate --format json
	PERF_CONFIG=config "$XTOP" annotate --format json | cmp - out
}

test_namesakes_get_a_listing_each() {
	local first second

	echo 'static int twin(int n) { return n + 1; } int other(int n) { return twin(n); }' >a.c
	echo 'static int twin(int n) { return n * 9; } int main(int n) { return twin(n); }' >b.c
	gcc -g -o app a.c b.c
	read -r first second < <(nm app | awk '$3 == "twin" { print $1 }' | xargs)
	generate "$(map_line app)" "sample $(mapped_at app "$first")" "sample $(mapped_at app "$second")"{,}
	annotate --format json twin
	assert_json out '[.events[0].functions[] | [.samples, (.lines[0].file | .[-3:])]] == [[2, "b.c"], [1, "a.c"]]'
}

test_names_and_source_stay_text() {
	printf 'void hot(void) { /* \033[2J */ }\nint main(void) {}\n' >evil.c
	gcc -g -o $'app\033[2J' evil.c
	generate_hit $'app\033[2J' hot
	annotate
	assert_match out 'void hot'
	assert_no_match out $'\033'
}

test_kernel_code_comes_from_vmlinux() {
	local ip

	printf 'void _text(void) {}\nvoid schedule(void) { _text(); }\n' >kernel.c
	gcc -g -nostdlib -static -mcmodel=kernel -fno-pie -Wl,-Ttext=0xffffffff81000000,-e,_text -o vmlinux kernel.c
	ip=$(nm vmlinux | awk '/schedule/ { print $1 }')
	generate "kmap ffffffff9a000000 2000000 ffffffff9a000000 $(build_id vmlinux) [kernel.kallsyms]_text" \
		"ksample $(printf %x $((0x$ip + 0x19000000)))"
	annotate -k vmlinux schedule
	assert_match out "^ +100\.00 : +$ip: +push"
	assert_match out 'call.* <_text>$'
	assert_match out 'kernel\.c:2  void schedule'
	assert_match out 'before the kernel patched it'

	nm vmlinux >kallsyms
	annotate --kallsyms kallsyms schedule
	assert_match out 'No disassembly: .*--vmlinux'
	annotate --kallsyms kallsyms --format json
	assert_json out '.events[0].functions[0] | .kernel and .code == null and (.instructions | map(.text)) == ["schedule+0x0"]'
}

test_a_module_names_what_the_loader_fills_in() {
	mkdir -p root/lib
	echo 'void printk(int); extern int jiffies; void first(void) { printk(jiffies); }' | gcc -c -fno-pie -o root/lib/mod.ko -xc -
	generate 'release other' 'kmap ffffffffc0001000 4000 0 - /lib/mod.ko' 'ksample ffffffffc0001000'
	annotate --symfs root first
	assert_match out 'callq +<printk>$'
	assert_match out 'movl .* # jiffies$'
}

test_what_cannot_be_listed_is_said() {
	generate_two
	run 1 "$XTOP" annotate main
	assert_match err "no sample fell in .* 'main'"
	assert_eq "$(cat out)" ''
	annotate -d other
	assert_match err 'no sample passes the filters.*report .* -i FILE'
	run 1 "$XTOP" annotate -e faults
	run 129 "$XTOP" annotate hot run
	run 129 "$XTOP" annotate -M motorola
	run 129 "$XTOP" annotate --format folded
	rm app
	annotate
	assert_match err '4 of the samples fell in code without a symbol'
}

run_tests "$@"

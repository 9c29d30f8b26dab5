#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# An option is obeyed as perf obeys it, or it is refused.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"

# Objects stand for functions: main calls a and b, which call mid, which calls leaf.
generate() {
	"$TOOLS/script-perf-data" >perf.data <<-EOF
		event 0 0 cycles
		map 1000 1000 0 - /lib/main
		map 2000 1000 0 - /lib/a
		map 3000 1000 0 - /lib/b
		map 4000 1000 0 - /lib/mid
		map 5000 1000 0 - /lib/leaf
		chain 0 50 5008 4008 2008 1008
		chain 0 11 4008 2008 1008
		chain 0 3 4008 3008 1008
	EOF
}

# The rows and trees, in one line.
table() {
	run 0 "$XTOP" report -q --sort dso --no-children "$@"
	sed 's/\[unknown\] in //' out | tr -d '|`' | tr '-' ' ' | xargs
}

refused() {
	run 129 "$XTOP" "${@:2}"
	assert_match err "$1"
}

test_caller_trees_without_children_run_from_the_root_to_the_row() {
	generate
	assert_eq "$(table -g graph,0.5,caller)" \
		'80.00% leaf 80.00% main a mid leaf 20.00% mid 20.00% main 17.00% a mid 3.00% b mid'
	assert_eq "$(table -g graph,0.5,caller --hierarchy)" "$(table -g graph,0.5,caller)"
	assert_eq "$(table --hierarchy)" '80.00% leaf 20.00% mid'
}

test_the_second_number_of_g_counts_branches() {
	generate
	assert_eq "$(table -g graph,0.5,5,caller)" "$(table -g graph,0.5,caller)"
	assert_eq "$(table -g graph,0.5,1,caller -d mid)" '20.00% mid 20.00% main 17.00% a mid'
	assert_eq "$(table -g none,caller)" "$(table -g none)"
	for words in 101 1,2,3 1,2.5 nan sideways; do
		refused 'g takes' report -g $words
	done
}

test_percent_limit_also_prunes_the_trees() {
	generate
	assert_eq "$(table -g caller --percent-limit 5 -d mid)" '20.00% mid 20.00% main 17.00% a mid'
	assert_eq "$(table --percent-limit 5 -g caller,1)" "$(table -g caller)"
}

test_lists_of_names_come_from_files_too() {
	generate
	printf '\xef\xbb\xbfmid\r\n\r\nother' >list
	assert_eq "$(table -g none -d file://list)" '20.00% mid'
	assert_eq "$(table -g none -d "/lib/leaf,file://$PWD/list")" '80.00% leaf 20.00% mid'
	echo '[unknown]' >symbols
	echo app >comms
	assert_eq "$(table -g none -S file://symbols -c file://comms)" '80.00% leaf 20.00% mid'
	: >empty
	for file in missing empty perf.data /dev/zero .; do
		run 1 "$XTOP" report -S "file://$file"
		assert_match err 'one name on each line'
	done
	refused 'not the address' report -S 0x4008
}

test_a_hierarchy_keeps_the_order_of_time() {
	printf 'event 0 0 cycles\nchain 0 1 8\nchain 0 3 8\n' | "$TOOLS/script-perf-data" >perf.data
	run 0 "$XTOP" report -q --hierarchy --sort time,overhead,dso --time-quantum 1
	assert_eq "$(awk 'NF { print $1 }' out | xargs)" '25.00% 25.00% 75.00% 75.00%'
}

test_b_needs_branches() {
	generate
	run 1 "$XTOP" report -b
	assert_match err 'recording has none'
	run 0 "$XTOP" report --no-branch-stack
}

test_what_would_be_ignored_is_refused() {
	generate
	for command in report summary serve timeline memory trace; do
		refused "both 'a' and 'b'" $command -i a -i b
	done
	refused "both 'a' and 'b'" report -e a -e b
	for option in -E3 --percent-limit=1 --hierarchy; do
		refused 'has stacks instead' report --format folded $option
	done
	refused 'has stacks instead' timeline -i a -E 3 --format html
	refused 'shows the browser' report --tui --format json
	refused 'each of --iterations' summary -d 1 -- true
	refused 'stacks of a --profile' summary --call-graph fp -- true
	for option in -F99 -c99 -g -m8 --no-inherit; do
		refused 'only -e goes' serve --listen 127.0.0.1:0 -i missing $option
	done
	echo '[]' >trace.json
	run 1 timeout 20 "$XTOP" serve --listen 127.0.0.1:0 -i trace.json -e cycles
	assert_match err 'samples of a perf.data'
}

run_tests "$@"

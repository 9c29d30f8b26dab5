#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The flame graph and the server's pages, in a real browser.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/serve.sh
. "$ROOT/tests/lib/serve.sh"
# shellcheck source=tests/lib/go-trace.sh
. "$ROOT/tests/lib/go-trace.sh"
# shellcheck source=tests/lib/webdriver.sh
. "$ROOT/tests/lib/webdriver.sh"

ESCAPE_KEY=$'\xee\x80\x8c'

frame() {
	echo "//div[@id='flame']/div[text()='$1']"
}

# Each frame's width, in eighths of the graph's.
widths() {
	evaluate "[...document.querySelectorAll('.frame')].map(e => Math.round(8 * e.offsetWidth / e.parentNode.offsetWidth)).join(' ')"
}

# column TABLE COLUMN: both count from 1.
column() {
	texts "table:nth-of-type($1) td:nth-child($2)"
}

test_a_flame_graph_file_zooms_searches_and_shows_values() {
	write_chrome_trace
	"$XTOP" timeline -i trace.json --format html -o flame.html
	start_browser
	visit "file://$PWD/flame.html"
	assert_eq "$(texts .frame)" "all|$HOSTILE_NAME|raster|frame|layout|paint|raster"
	assert_eq "$(widths)" "8 2 1 6 1 4 3"
	assert_eq "$(evaluate "document.images.length + performance.getEntriesByType('resource').length")" 0

	hover "$(frame paint)"
	assert_eq "$(texts '#tip > *')" "paint||Total 50.00%: 4.00 ms in 2 slices|Self 12.50%: 1.00 ms"
	click "$(frame paint)"
	assert_eq "$(texts .frame) $(widths)" "all|frame|paint|raster 8 8 8 6"
	click "//button[@id='reset']"

	type_into "//input[@id='search']" 'paint|^rast'
	assert_eq "$(texts .match) $(texts '#matched')" "raster|paint|raster 62.50% matched"
	type_into "//input[@id='search']" "${ESCAPE_KEY}alert("
	assert_eq "$(texts .match)" "$HOSTILE_NAME"

	"$TOOLS/gen-profile" cpu html 100000 >large.html
	[ "$(stat -c %s large.html)" -lt 1000000 ] || fail "100,000 stacks make too large a page"
	visit "file://$PWD/large.html"
	assert_eq "$(texts '#total')" "100.00 ms in 100,000 samples"
	assert_match <(texts '#note') 'below 1/20,000 of the total are left out'
	"$TOOLS/gen-profile" wait html 0 >empty.html
	visit "file://$PWD/empty.html"
	assert_eq "$(texts '#note')" "There are no waits to show."
	assert_console_empty
}

test_report_and_summary_write_the_same_page() {
	"$TOOLS/gen-perf-data" --depth 5 >perf.data
	run 0 "$XTOP" report --format html
	assert_match out '"counted":"samples".*"nodes":\[-1,100,100000,0,'
	go_first_generation | "$TOOLS/gen-go-trace" 26 >trace
	run 0 "$XTOP" summary -i trace --profile io --format html
	assert_match out '"nodes":\[-1,1,300,0,.*"net.Read"'
}

test_served_tables_sort_and_link() {
	write_chrome_trace
	serve -i trace.json
	start_browser
	visit "$URL"
	click "//main//a[@href='/timeline']"
	assert_eq "$(column 2 1)" "frame|paint|raster|$HOSTILE_NAME|layout"
	click "//table[2]//button[text()='Name']"
	assert_eq "$(column 2 1)" "$HOSTILE_NAME|frame|layout|paint|raster"
	click "//table[2]//button[text()='Name']"
	assert_eq "$(column 2 1)" "raster|paint|layout|frame|$HOSTILE_NAME"
	click "//table[1]//tr[2]//a"
	assert_eq "$(column 1 1)" "$HOSTILE_NAME"
	click "//nav/a[text()='Memory']"
	assert_eq "$(column 2 5) $(column 2 6)" "malloc|malloc 2.00 KiB|1.00 KiB"
	assert_eq "$(column 1 1) $(column 1 2)" "0|1 0x1|0x2" "the positions that --dump takes"
	stop_server

	go_first_generation | "$TOOLS/gen-go-trace" 26 >trace
	serve -i trace
	visit "$URL/goroutines"
	assert_eq "$(column 2 1) $(column 2 5)" "main.main|main.worker 461 ns|350 ns"
	assert_console_empty
	stop_server
}

test_a_wall_graph_shows_states_and_its_links_keep_the_range() {
	serve_live --keep-serving -- "$WORKLOADS/waits" 1 truth
	start_browser
	wait_until metric_is xtop_sampling = 0
	visit "$URL/threads?last=100"
	click "//a[text()='$(jq 'select(.name == "waiter").tid' truth)']"
	assert_match <(evaluate location.href) '/wall\?last=100&tid=[0-9]+$'
	assert_match <(texts '#legend > *') 'running .*\|lock [1-9].*\|sleep '
	assert_no_match <(texts '#legend > *') net
	assert_match <(evaluate "document.querySelector('.frame').style.background") '^linear-gradient'
	hover "$(frame wait_for_lock)"
	assert_match <(texts '#tip > *') '\|lock [1-9]'
	assert_console_empty
	stop_server
}

total_is_not() {
	[ "$(texts '#total')" != "$1" ]
}

is_narrowed() {
	[[ $(evaluate location.search) == *name=%3C%2Fscript%3E* ]]
}

test_live_pages_refresh_keep_their_zoom_and_show_a_thread_named_like_markup() {
	mkfifo pause
	# shellcheck disable=SC2016
	spawn bash -c 'printf "</script>" >/proc/self/comm; touch named; while :; do read -rt 0.01 <>pause || ((i++)); done'
	wait_until test -e named
	serve_live --waits threads -p $!
	start_browser
	wait_until metric_is xtop_samples_total -gt 20
	visit "$URL/threads"
	assert_eq "$(column 1 1)" "</script>"
	visit "$URL/cpu"
	click "//option[text()='</script>']"
	wait_until is_narrowed
	evaluate "document.querySelectorAll('.frame')[1].click()"
	wait_until total_is_not "$(texts '#total')"
	assert_eq "$(texts .caller)" all
	assert_console_empty
	stop_server
}

run_tests "$@"

#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Saved flame graphs, and the server's pages of recordings, in a real browser.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/pages.sh
. "$ROOT/tests/lib/pages.sh"
# shellcheck source=tests/lib/go-trace.sh
. "$ROOT/tests/lib/go-trace.sh"

WHOLE='all 8|main 8|parse 4|[unknown] 1|read 2|work 4|read 1|sum 3'

open_saved_graph() {
	printf '%s\n' 'main;parse 10' 'main;parse;[unknown] 10' 'main;parse;read 20' 'main;work;read 10' 'main;work;sum 30' >stacks
	"$XTOP" report -i stacks -o flame.html
	open_tab "file://$PWD/flame.html"
}

test_a_flame_graph_file_zooms_searches_and_shows_values() {
	write_chrome_trace
	"$XTOP" timeline -i trace.json --format html -o flame.html
	open_tab "file://$PWD/flame.html"
	assert_eq "$(widths)" "all 8|$HOSTILE_NAME 2|raster 1|frame 6|layout 1|paint 4|raster 3"
	assert_eq "$(evaluate "document.images.length + performance.getEntriesByType('resource').length")" 0

	hover "$(frame paint)"
	assert_eq "$(texts '#tip > *')" "paint||Total 50.00%: 4.00 ms in 2 slices|Self 12.50%: 1.00 ms"
	click "$(frame paint)"
	assert_eq "$(widths)" "all 8|frame 8|paint 8|raster 6"
	click "$(the reset)"

	type_into "$(the search)" 'paint|^rast'
	assert_eq "$(texts .match) $(texts '#matched')" "raster|paint|raster 62.50% of the whole graph"
	press Esc
	await "!texts('.match')"
	type_into "$(the search)" 'alert('
	assert_eq "$(texts .match)" "$HOSTILE_NAME"

	"$TOOLS/gen-profile" wait html 0 >empty.html
	visit "file://$PWD/empty.html"
	assert_eq "$(texts '#note')" "There are no waits to show."
	assert_console_empty
}

test_the_graph_of_diff_shows_growth_and_the_stacks_that_vanished() {
	printf '%s\n' 'main;lost 20' 'main;parse.isra.0 10' >old
	printf '%s\n' 'main;parse 30' 'main;young 20' >new
	run 0 "$XTOP" diff old new -o diff.html
	open_tab "file://$PWD/diff.html"
	assert_eq "$(widths)" '+67% all 8|+67% main 8|gone lost 2|+200% parse 4|new young 2'
	assert_eq "$(texts '#total')" '30 samples → 50 samples (+67%)'

	echo 'main;parse 0.5' >light
	run 0 "$XTOP" diff old -- new light -o mean.html
	visit "file://$PWD/mean.html"
	assert_eq "$(texts '#total')" '30 samples → 25.25 samples (−16%)'
	run 0 "$XTOP" diff old new --normalize total -o shares.html
	visit "file://$PWD/shares.html"
	assert_match <(texts '#total') '^30 samples → 30 samples'
	assert_match <(texts '#legend') 'more in new \(scaled to the old total\)'
	assert_console_empty
}

test_report_and_summary_write_the_same_page() {
	"$TOOLS/gen-perf-data" --depth 5 >perf.data
	run 0 "$XTOP" report --format html
	assert_match out '"counted":"samples".*"nodes":\[-1,100,100000,0,'
	run 0 "$TOOLS/gen-profile" cpu html 10000
	assert_match out '"pruned_one_in":5000,'
	[ "$(stat -c %s out)" -lt 1000000 ] || fail "10,000 distinct stacks make too large a page"
	go_first_generation | "$TOOLS/gen-go-trace" 26 >trace
	run 0 "$XTOP" summary -i trace --profile io --format html
	assert_match out '"nodes":\[-1,1,300,0,.*"net.Read"'
}

view() {
	echo "$(widths) $(value_of search) $(texts .match)"
}

test_zoom_and_search_outlast_back_forward_reload_and_a_new_tab() {
	local searched='all 8|main 8|work 8|read 2|sum 6 su sum'

	open_saved_graph
	click "$(frame work)"
	type_into "$(the search)" su
	assert_eq "$(view)" "$searched"
	navigate back
	assert_eq "$(view)" 'all 8|main 8|work 8|read 2|sum 6  '
	navigate back
	assert_eq "$(view)" "$WHOLE  "
	navigate forward
	navigate forward
	navigate refresh
	assert_eq "$(view)" "$searched"
	open_tab "$(address)"
	assert_eq "$(view)" "$searched"
	press Esc Esc
	assert_eq "$(texts .caller) $(value_of search)" "all " "two steps back from a pasted link"
}

test_a_search_takes_brackets_literally_and_says_what_its_share_is_of() {
	open_saved_graph
	type_into "$(the search)" '[unknown]'
	assert_eq "$(texts .match) $(texts '#matched')" "[unknown] 12.50% of the whole graph"
	click "$(frame parse)"
	assert_eq "$(texts '#matched')" "25.00% of parse, 12.50% of the whole graph"
	visit "file://$PWD/flame.html#search=[kernel]"
	assert_eq "$(texts .match)$(texts '#matched')" "No frame matches"
}

test_keys_reach_a_frame_zoom_to_it_and_go_one_step_back() {
	open_saved_graph
	press / r e Tab Tab Down Down Right
	assert_eq "$(texts ':focus')" work
	assert_match <(texts '#tip:not([hidden]) > *') '^work\|.*\|Total 50.00%'
	press Enter Down Enter
	assert_eq "$(texts .caller) $(texts :focus)" "all|main|work sum"
	press Esc
	await "texts('.caller') === 'all|main'"
	assert_eq "$(value_of search)" re
	press Esc
	await "!texts('.caller')"
	assert_eq "$(value_of search)" re
	assert_all_controls_have_names
}

test_a_graph_is_inverted_and_shows_the_callers_and_callees_of_a_function() {
	open_saved_graph
	click "$(the invert)"
	assert_eq "$(widths)" 'all 8|[unknown] 1|parse 1|main 1|parse 1|main 1|read 3|parse 2|main 2|work 1|main 1|sum 3|work 3|main 3'
	click "$(frame read)"
	click "$(the function)"
	assert_eq "$(widths) $(widths callers)" 'all 8|read 8 all 8|read 8|parse 5|main 5|work 3|main 3'
	visit "file://$PWD/flame.html#function=parse"
	assert_eq "$(widths)" 'all 8|parse 8|[unknown] 2|read 4'
}

# The colour of each quarter of the canvas's third row, numbered as they appear. None is 0.
narrow_colours() {
	evaluate "(() => {
		const canvas = document.querySelector('.flame canvas'), seen = (window.seen ||= ['0,0,0,0']);

		return [1, 3, 5, 7].map(eighth => {
			const colour = String(canvas.getContext('2d').getImageData(canvas.width * eighth / 8, 2, 1, 1).data);

			return seen.includes(colour) ? seen.indexOf(colour) : seen.push(colour) - 1;
		}).join(' ');
	})()"
}

test_frames_without_room_for_a_name_are_painted_searched_and_clicked() {
	awk 'BEGIN { for (i = 0; i < 500; i++) print "a" i ";left 1\nb" i ";left 1\nc" i ";right 1\nd" i " 1" }' >stacks
	"$XTOP" report -i stacks -o narrow.html
	open_tab "file://$PWD/narrow.html"
	assert_eq "$(texts .frame) $(narrow_colours)" "all 1 1 2 0"
	type_into "$(the search)" left
	assert_eq "$(narrow_colours)" "3 3 2 0"
	mouse "$(the flame)" 'at 150,20' down up
	assert_match <(texts .frame) '^all\|c[0-9]+\|right$'
}

# Each caller of "hot" is too light to be drawn, so only the server can add them up.
test_a_pruned_graph_is_turned_around_from_all_of_its_stacks() {
	awk 'BEGIN { for (i = 0; i < 30000; i++) print "main;a;b;c;d;caller" i ";hot 1"; print "main;cold 10000" }' >stacks
	"$XTOP" report -i stacks -o large.html
	[ "$(stat -c %s large.html)" -lt 200000 ] || fail "30,000 light stacks make too large a page"
	open_tab "file://$PWD/large.html#invert=1"
	assert_eq "$(widths)" 'all 8|cold 2|main 2|hot 6'
	assert_match <(texts '#note') 'below 1/20,000 of the total are left out\.$'
	serve -i stacks
	visit "$URL/cpu#function=hot"
	await "texts('#flame .frame') === 'all|hot'"
	assert_match <(texts '#total') '^30,000 '
	assert_eq "$(texts '#status')" "stacksnothing lost" "the header of a file without times"
}

test_a_saved_graph_says_where_it_comes_from() {
	"$TOOLS/gen-perf-data" --samples 1000 --depth 3 --pipe | head -c 20001 >cut.data || :
	touch -d '2024-05-06 07:08:09 UTC' cut.data
	run 2 "$XTOP" report -i cut.data --comms app -o f.html
	open_tab "file://$PWD/f.html"
	texts '#caption > *' >caption
	assert_match caption '^Threads\|app\|Source\|cut.data\|Machine\|generated\|File written\|2024-05-06 07:08:09 UTC\|Time\|0.0'
	assert_match caption '\|Made by\|perf xtop report -i cut.data --comms app -o f.html\|Warning\|'
	run 2 "$XTOP" report -i cut.data -o f.html --format text
	assert_no_match f.html DOCTYPE

	run 0 "$XTOP" -e cpu-clock -o f.html -- sh -c : secret
	navigate refresh
	assert_match <(texts '#caption > *') "Source\|command sh\|Machine\|$(uname -n), Linux .*\|Began\|20.*-- sh(\||$)"
	assert_no_match f.html secret
	set_width 400
	assert_fits_the_window
}

test_served_tables_sort_and_link() {
	write_chrome_trace
	serve -i trace.json
	open_tab "$URL"
	click "//section[@id='views']//a[@href='/timeline']"
	assert_eq "$(column slices Name)" "frame|paint|raster|$HOSTILE_NAME|layout"
	click "$(the slices)//button[text()='Name']"
	assert_eq "$(column slices Name)" "$HOSTILE_NAME|frame|layout|paint|raster"
	click "$(the slices)//button[text()='Name']"
	navigate refresh
	assert_eq "$(column slices Name)" "raster|paint|layout|frame|$HOSTILE_NAME"
	click "$(the threads)//tr[2]//a"
	assert_eq "$(column threads Thread)" "$HOSTILE_NAME"
	click "//nav/a[text()='Memory']"
	assert_eq "$(column allocators Allocator) $(column allocators Size)" "malloc|malloc 2.00 KiB|1.00 KiB"
	assert_eq "$(column process-dumps No.) $(column process-dumps Dump)" "0|1 0x1|0x2" "the positions that --dump takes"
	assert_console_empty
	stop_server
}

# One goroutine with a long name waits for each of 20 reasons, and for none.
many_reasons() {
	go_opening | sed "s/main.main/main.$(printf 'long%.0s' {1..40})/"
	for i in {10..29}; do
		echo "string $i a rather long reason, number $i"
	done
	for i in {10..30}; do
		echo "${i}000 block $((i % 30)) 1"
		echo "$((i * 1000 + i * 10)) unblock 1 $((2 * i - 19)) 0"
		echo "${i}900 start 1 $((2 * i - 18))"
	done
}

test_the_goroutine_table_has_headings_and_keeps_names_in_view() {
	many_reasons | "$TOOLS/gen-go-trace" 26 >trace
	serve -i trace
	open_tab "$URL/goroutines"
	set_width 1280
	assert_match <(texts '#groups th') '\|Runnable\|no reason given\|[^|]*29\|[^|]*28\|Other waits\|Syscalls$'
	assert_eq "$(column groups 'Other waits')" "3.33 µs"
	assert_eq "$(evaluate "[...document.querySelectorAll('.scroller')].some(e => e.scrollWidth > e.clientWidth)")" false
	set_width 400
	assert_fits_the_window
	assert_eq "$(evaluate "(document.querySelector('.scroller').scrollLeft = 999,
		document.querySelector('td').getBoundingClientRect().left >= 0)")" true
	assert_all_controls_have_names
}

test_a_goroutine_group_has_its_own_tasks_and_its_profile_explains_a_shortfall() {
	go_first_generation | sed '/^1400 start/a 1410 task-begin 8 0 4 0\n1420 region-begin 8 3 0\n1450 region-end 8 3 0\n1470 task-end 8 0' |
		"$TOOLS/gen-go-trace" 26 >trace
	serve -i trace
	open_tab "$URL/goroutines"
	assert_eq "$(column tasks Name) $(column regions Name)" "job|step step|job"
	click "$(cell groups main.worker 'Start function')"
	assert_eq "$(column tasks Name) $(column tasks Total) $(column regions Name) $(column regions Total)" "step 60 ns job 30 ns"
	assert_eq "$(column groups Runnable)" "340 ns"
	click "$(cell groups main.worker Runnable)"
	assert_match <(texts '#shortfall') '^The goroutine table has 340 ns of this, and the profile has 140 ns\. .*before it first runs'
	click "//nav/a[text()='Goroutines']"
	assert_eq "$(column groups 'Start function')" main.worker
	# This goroutine's name shows only after its task has begun.
	get 200 '/goroutines?name=main.main&format=json'
	assert_json out '[.tasks[].name, .regions[].name] == ["job", "step"]'
	assert_console_empty
}

test_a_stall_on_the_front_page_opens_its_causes() {
	stall_script main.handle | "$TOOLS/gen-go-trace" 26 >trace
	serve -i trace
	open_tab "$URL"
	await "texts('#latest-stalls td') && texts('#wall-time')"
	assert_eq "$(column latest-stalls Took) $(column latest-stalls 'Main cause')" "120.01 ms main.compactor, running"
	assert_eq "$(column busiest-goroutines 'Start function')" "main.compactor|main.handle"
	click "$(the latest-stalls)//td[@data-key='Took']/a"
	assert_match <(texts '#answer') 'main.compactor \(goroutine 2\) ran in main.rebuild'
	assert_match <(texts .frame) "\[main.compactor\].*main.rebuild"
	assert_console_empty
}

test_a_recording_without_scheduler_events_shows_no_states() {
	perf record -q -N -e cpu-clock:u -o perf.data -- sh -c 'sleep 0.1; exec awk "BEGIN { while (i++ < 1e6); }"' ||
		skip "perf record may not sample here"
	serve -i perf.data
	open_tab "$URL"
	await_timeline
	assert_eq "$(texts '.all .name') $(texts .key)" "Samples "
}

# The recording lasts 10 ms, so a column of its timeline is 0.1 ms, and holds 100 samples.
test_dragging_selects_a_range_and_two_ranges_are_compared() {
	"$TOOLS/gen-perf-data" --samples 10000 --depth 2 --stacks 4 >perf.data
	serve -i perf.data
	get 200 '/activity?strips=5'
	assert_json out '.step_ns == 1e5 and (.heat | add) == 10000 and .samples[3] == 100 and .threads[0].samples == .samples'
	open_tab "$URL/cpu"
	await_timeline
	mouse "$(the lanes)//div[@class='plot']" 'at -200,0' down 'at 200,0' up
	settle
	get 200 "/cpu$(evaluate location.search)&format=json"
	assert_json out '.end_ns - .start_ns | . > 3e6 and . < 4.5e6'
	assert_match <(texts '#total' | tr -d ,) " in $(jq '[.samples[].count] | add' out) samples"

	click "$(the baseline)"
	settle
	type_into "$(the heat)" ''
	press Right Shift+PageDown Enter
	settle
	assert_eq "$(texts '#picked')" "1.10 ms, from 0.0001 to 0.0012 s"
	assert_eq "$(texts '#total')" "1,100,000 cpu-clock → 1,100,000 cpu-clock (+0%)" "an even load, in ranges of two lengths"
	assert_all_controls_have_names
	click "//nav/a[text()='Overview']"
	await "texts('#picked').startsWith('1.10 ms')"
	assert_console_empty
}

share_browser
run_tests "$@"

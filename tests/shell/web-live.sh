#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The pages of a live server, in a real browser.
# shellcheck source=tests/lib/shell.sh
. "$(dirname "$0")/../lib/shell.sh"
# shellcheck source=tests/lib/pages.sh
. "$ROOT/tests/lib/pages.sh"

# Serves a shell that naps and counts, and runs ./order at a SIGUSR1. It sets TARGET.
serve_a_shell() {
	mkfifo idle
	spawn bash -c 'trap ". ./order" USR1; exec 3<>idle; printf "</script>" >/proc/self/comm; : >named
		for ((;;)); do read -rt 0.02 -u 3; for i in {1..100}; do :; done; done'
	TARGET=$!
	wait_until test -e named
	serve_live --call-graph fp --waits wall -p $TARGET
	wait_until metric_is xtop_samples_total -gt 10
}

# Waits until the page has taken in newer data.
await_refresh() {
	evaluate "window.before = texts('#status')" >/dev/null
	await "texts('#status') !== window.before"
}

test_the_front_page_leads_to_the_stacks_of_one_thread_and_to_locks() {
	local tid

	serve_live --keep-serving --overhead none -- "$WORKLOADS/waits" 0.5 truth
	wait_until metric_is xtop_sampling = 0
	tid=$(jq 'select(.name == "waiter").tid' truth)
	open_tab "$URL/?last=100"
	await "texts('#busiest-threads td') && texts('#stalls') && texts('.strip')"
	assert_match <(texts '#wall-time a') '^running .*\|lock [1-9].*\|sleep [1-9]'
	assert_match <(column busiest-threads Name) '^(burner|[^|]*\|burner)'
	assert_match <(texts '.strip .name') "waiter $tid"
	assert_match <(texts '#health .card') '[0-9]lost by the kernel.*100.00%of the time had its waits traced'
	assert_eq "$(evaluate "new Set([...document.querySelectorAll('#wall-time .swatch')]
		.map(e => e.style.background.replace(/hsl[^ ]*/, ''))).size >= 4")" true "whether states have patterns"
	assert_all_controls_have_names
	click "//a[@href='/perf.data']"
	wait_until test -s perf.data
	set_width 400
	assert_fits_the_window
	set_width 1280

	click "//nav/a[text()='Threads']"
	await_timeline
	click "$(cell threads waiter Lock)"
	assert_match <(address) "/wall\?last=100&tid=$tid&state=lock$"
	assert_match <(texts '#legend > *') '^lock 100.00%[^|]*$'
	await_timeline
	hover "$(frame wait_for_lock)"
	assert_match <(texts '#tip > *') '\|lock [1-9]'
	click "//nav/a[text()='Locks']"
	assert_eq "$(value_of thread)" "tid=$tid"
	await_timeline
	click "$(cell waits-for-locks wait_for_lock Waited)"
	assert_match <(texts '#callers .frame') '^all\|wait_for_lock\|'
	set_width 400
	assert_fits_the_window
	visit "$URL/threads"
	await_timeline
	click "$(cell threads napper Sleep)"
	assert_match <(texts '#legend > *') '^sleep 100.00%[^|]*$'
	assert_console_empty
	stop_server
}

test_after_back_the_controls_the_page_and_the_file_agree() {
	serve_a_shell
	open_tab "$URL/threads?name=nobody"
	click "//option[text()='</script>']"
	settle
	type_into "$(the seconds)" 1
	press Enter
	await "location.search.includes('to=')"
	assert_eq "$(column threads Name)" "</script>"
	navigate back
	settle
	assert_eq "$(value_of from)$(value_of seconds) $(evaluate "document.getElementById('refresh').checked")" " true"
	navigate back
	settle
	assert_eq "$(value_of thread) $(column threads Name)" "name=nobody "
	download threads.json
	assert_json threads.json '.threads == []'
	assert_console_empty
}

test_a_refresh_loses_no_click_focus_or_selection() {
	local widest

	serve_a_shell
	open_tab "$URL/wall"
	await_timeline
	widest=$(evaluate "[...document.querySelectorAll('#flame [aria-level=\"2\"]')]
		.sort((a, b) => b.offsetWidth - a.offsetWidth)[0].dataset.key")
	evaluate "(window.before = texts('#status'), window.fetched = performance.getEntriesByName(location.href + '?').length)" >/dev/null
	mouse "//div[@data-key='$widest']" 'at 0,0' down
	# The button is still down when the next data come.
	await "performance.getEntriesByName(location.href + '?').length > window.fetched"
	mouse "$(the flame)" up
	assert_eq "$(texts .caller)" all
	await_refresh
	assert_eq "$(texts .caller) $(evaluate document.activeElement.ariaLevel)" "all 2"

	visit "$URL/threads"
	evaluate "(document.querySelector('th[data-key=Total] button').focus(),
		getSelection().selectAllChildren(document.querySelector('td[data-key=TID] a')))" >/dev/null
	await_refresh
	assert_eq "$(texts :focus) $(evaluate 'String(getSelection())')" "Total $TARGET"
	assert_console_empty
}

test_the_list_of_threads_follows_new_and_renamed_ones() {
	serve_a_shell
	open_tab "$URL/cpu"
	assert_eq "$(texts '#thread option')" "All threads|</script>|$TARGET </script>"
	# shellcheck disable=SC2016
	echo 'printf renamed >/proc/self/comm; (printf child >/proc/self/comm; while kill -0 $$; do read -rt 0.1 -u 3; done) &' >order
	kill -USR1 "$TARGET"
	await "/^All threads\|child\|renamed\|.*$TARGET renamed/.test(texts('#thread option')) && /\d child/.test(texts('#thread'))"
}

test_a_window_or_a_stopped_page_is_downloaded_and_shared_as_it_is_shown() {
	local shown

	serve_a_shell
	open_tab "$URL/threads?seconds=1"
	assert_match <(address) '\?from=[0-9]+&to=[0-9]+$'
	assert_match <(texts '#status') ', [0-9.]+ m?s from '
	for step in window stopped; do
		shown="$(texts '#status') $(column threads Total) $(column threads Running)"
		download threads.json
		assert_eq "$(jq -r '"?from=\(.start_ns)&to=\(.end_ns)"' threads.json)" "$(evaluate location.search)" "the range of the $step file"
		open_tab "$(address)"
		assert_eq "$(texts '#status') $(column threads Total) $(column threads Running)" "$shown" "the shared $step page"
		[ $step = window ] || break
		click "$(the refresh)"
		settle
		click "$(the refresh)"
		settle
	done
}

test_the_page_says_that_the_server_is_suspended_or_stopped_and_keeps_its_data() {
	serve_a_shell
	open_tab "$URL/threads"
	kill -STOP "$SERVER"
	defer kill -CONT "$SERVER"
	await "/suspended.* The data shown are ([5-9]|\d\d) s old/.test(texts('#news'))"
	kill -CONT "$SERVER"
	await "!texts('#news')"
	await_refresh

	stop_server
	await "/^The server has stopped. The data shown are \d+ s old/.test(texts('#news'))"
	click "$(the download)"
	await "texts('#problem').startsWith('Nothing was downloaded')"
	click "//option[text()='</script>']"
	await "texts('#problem').startsWith('The view stays')"
	click "//nav/a[text()='CPU']"
	assert_eq "$(address) $(value_of thread) $(column threads TID)" "$URL/threads  $TARGET"
}

test_the_page_says_that_the_target_has_exited() {
	serve_a_shell
	open_tab "$URL/threads"
	# Only a poll that the server holds can hear of the exit. Hold one for longer, in case the machine is slow.
	evaluate "(window.plainFetch = fetch, window.fetch = (url, options) => {
		if (!url.includes('wait='))
			return plainFetch(url, options);
		window.fetch = plainFetch;
		return plainFetch(url.replace(/wait=\d+/, 'wait=10'), {cache: 'no-store'});
	}, 0)" >/dev/null
	await "fetch === plainFetch"
	await_refresh
	kill "$TARGET"
	server_ends 0
	await "texts('#news').startsWith('The target has exited. The server has stopped. The data shown are')"
	assert_eq "$(column threads TID)" "$TARGET"
}

share_browser
run_tests "$@"

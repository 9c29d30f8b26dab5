#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# How soon Chromium shows a served flame graph of 100,000 distinct stacks, and answers its user.
# Each time runs from the action until the frame that shows its result has been painted.
# shellcheck source=tests/lib/bench.sh
. "$(dirname "$0")/../lib/bench.sh"
# shellcheck source=tests/lib/pages.sh
. "$ROOT/tests/lib/pages.sh"

# median_ms ACTION: of 15 turns of that JavaScript, which may use `turn`.
median_ms() {
	evaluate "(async () => {
		const times = [], get = id => document.getElementById(id);

		for (let turn = 0; turn < 15; turn++) {
			const began = performance.now();

			$1;
			while (get('view').ariaBusy === 'true')
				await new Promise(resolve => setTimeout(resolve, 1));
			await new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
			times.push(performance.now() - began);
		}
		return Math.round(times.sort((a, b) => a - b)[7]);
	})()"
}

serve_live --keep-serving --waits none --call-graph fp -F 20000 --stack-memory 1G -- "$WORKLOADS/random-stacks" 60
until metric_is xtop_samples_total -gt 100000 || metric_is xtop_sampling = 0; do
	sleep 0.05
done
pkill -P "$SERVER"
wait_until metric_is xtop_sampling = 0
stacks=$(fetch '/cpu?format=folded' | wc -l)
start_browser
webdriver POST /timeouts '{script: 90000}' >/dev/null
visit "$URL/metrics"
visit "$URL/cpu"
first=$(evaluate "new Promise(resolve => new PerformanceObserver(list => resolve(Math.round(Math.max(
	list.getEntries()[0].startTime, performance.getEntriesByType('navigation')[0].domContentLoadedEventEnd))))
	.observe({type: 'largest-contentful-paint', buffered: true}))")
row "page: first flame graph of $stacks distinct stacks, 40 deep" "$first ms" "" "" "under 1 s" "$first < 1000"

await_timeline
zoom=$(median_ms "[...document.querySelectorAll('.frame')].at(turn % 2 ? 0 : -1).click()")
search=$(median_ms "get('search').value = 'hop_' + turn; get('search').dispatchEvent(new Event('input'))")
range=$(median_ms "get('from').value = turn / 10; get('to').value = turn / 10 + 0.5; get('range').requestSubmit()")
row "page: zoom, search or a new range of 0.5 s, at the median" "zoom $zoom ms, search $search ms, range $range ms" "" "" \
	"under 100 ms" "$zoom < 100 && $search < 100 && $range < 100"

// SPDX-License-Identifier: GPL-2.0
// The script of the server's pages. It joins the parts, and draws them whenever the address or the data change.
import { onChange, parameter } from '../../output/web/address.js';
import { button, byId, element, patch } from '../../output/web/dom.js';
import { GraphPanel } from '../../output/web/graph-panel.js';
import { memoryTables, sliceTables } from './chrome-tables.js';
import { controls } from './controls.js';
import { Downloads } from './download.js';
import { goroutineTables, profileShortfall } from './go-tables.js';
import { updateTabs } from './links.js';
import { Loader } from './loader.js';
import { Overview } from './overview.js';
import { Watch, explain } from './server.js';
import { lockTable, stallTable, threadTable } from './thread-tables.js';
import { Timeline } from './timeline.js';

const TICK_MS = 500;

/** @type {Record<string, (data: any) => (HTMLElement|null)[]>} */
const TABLES = { threads: threadTable, locks: lockTable, goroutines: goroutineTables, timeline: sliceTables, memory: memoryTables };

const main = byId('view');
const newsBox = element('div', { id: 'news' }), controlBox = element('div', { id: 'controls', class: 'bar' });
const timeBox = element('div'), above = element('div'), graphBox = element('div'), below = element('div');

main.append(newsBox, controlBox, timeBox, above, graphBox, below);

const loader = new Loader(draw), downloads = new Downloads(), overview = new Overview(draw);
const { view, has_times: hasTimes, run: firstRun } = loader.page.facts;
const timeline = hasTimes && new Timeline(timeBox, !view || view === 'threads', draw);
const panel = loader.page.graph && new GraphPanel(graphBox);
const watch = new Watch(firstRun, tick);
/** @type {import('./loader.js').Page} */
let drawn = loader.page;

/** @param {string} problem */
function report(problem) {
	loader.problem = problem;
	drawNews();
}

function drawNews() {
	const { facts, loaded } = loader.page, news = watch.news(), seconds = parameter('seconds');
	const age = Math.round(((facts.age_ns || 0) / 1e6 + Date.now() - loaded) / 1000);

	main.setAttribute('aria-busy', String(loader.isBusy()));
	patch(newsBox, [
		element('span', { id: 'state-news', role: 'status' }, news, loader.isBusy() && seconds && ` Recording the next ${seconds} s.`),
		news && facts.run.kind === 'live' && element('span', { id: 'age' }, ` The data shown are ${age} s old.`),
		element('div', { id: 'problem', role: 'alert' }, loader.problem),
	]);
	newsBox.className = newsBox.textContent ? 'shown' : '';
}

function downloadButton() {
	const { graph, facts } = loader.page, path = loader.pinned(view, { raw: 1 });

	downloads.keep(facts.run.ended || facts.follows ? '' : path);
	return button('download', graph ? 'Download pprof' : 'Download JSON',
		() => downloads.save(path, `${view}.${graph ? 'pb.gz' : 'json'}`)
			.then(() => report(''), error => report(`Nothing was downloaded: ${explain(error)}`)),
		{ disabled: loader.isBusy() });
}

/** @param {import('./loader.js').Page} page */
function whatComesFirst({ facts, graph, table }) {
	if (!view)
		return overview.render(loader);
	if (graph) {
		return [
			facts.answer && element('pre', { id: 'answer' }, facts.answer),
			profileShortfall(facts.table_ns || 0, graph.nodes[2]),
		];
	}
	const tables = TABLES[view](table);

	return tables.some(Boolean) ? tables : [element('p', { class: 'faint' }, 'There is nothing to show.')];
}

function draw() {
	const { page } = loader, { facts } = page;

	if (page !== drawn)
		patch(byId('status'), page.status);
	drawn = page;
	updateTabs();
	drawNews();
	patch(controlBox, [controls(facts, !watch.run.ended), view && downloadButton()]);
	if (timeline)
		timeline.draw(page);
	if (loader.isBusy() && graphBox.querySelector('.frame'))
		return;
	patch(above, whatComesFirst(page));
	if (panel && page.graph)
		panel.draw(page.graph);
	if (view === 'why')
		patch(below, [stallTable(facts, page.table.stalls, { title: 'Stalls', order: '-Took', first: 20 })]);
}

function tick() {
	if (watch.reach === 'answers' && !document.hidden)
		loader.refresh();
	drawNews();
}

// A link to a server that is not there would put the browser's error in place of the data.
addEventListener('click', event => {
	if (watch.reach !== 'stopped' || !(event.target instanceof Element) || !event.target.closest('a[href^="/"]'))
		return;
	event.preventDefault();
	report('That view cannot be opened without the server.');
});
onChange(() => {
	loader.follow();
	draw();
});
setInterval(tick, TICK_MS);
loader.pinWindow();
loader.follow();
draw();

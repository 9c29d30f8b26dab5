// SPDX-License-Identifier: GPL-2.0
// The tables of threads, of stalls and of locks.
import { element } from '../../output/web/dom.js';
import { safe } from '../../output/web/format.js';
import { bands, share, statesIn } from '../../output/web/states.js';
import { offset } from './controls.js';
import { linkTo, linkToFirst, rangeChoice, threadChoice } from './links.js';
import { countColumn, idColumn, table, textColumn, timeColumn } from './table.js';

/** @typedef {import('./types.js').Thread} Thread */
/** @typedef {import('./types.js').Stall} Stall */
/** @typedef {import('../../output/web/states.js').Times} Times */
/** @typedef {import('../../output/web/address.js').Changes} Changes */
/** @typedef {{function: string, detail: string, waits: number, wait_ns: number, max_ns: number, woken_by?: {tid: number, name: string}}} LockSite */

/** @type {Record<string, string>} the profile that has a state, for a server without the wall profile */
const PROFILES = { running: 'cpu', runnable: 'sched', lock: 'block', disk: 'io', net: 'io' };

/** @type {(thread: Thread) => Times} */
export const threadTimes = thread =>
	({ running: thread.exec_ns, runnable: thread.sched_wait_ns, ...thread.block_ns, unknown: thread.unknown_ns });

/**
 * Where the stacks of one state are.
 * @param {string} state
 * @param {Changes} choice
 */
export const stateLink = (state, choice) => linkToFirst(choice, ['wall', { state }], [PROFILES[state] || 'why']);

/** @param {{tid: number, name: string}} thread */
const wallLink = thread => linkToFirst(threadChoice(thread), ['wall'], ['cpu'], ['threads']);

/**
 * A bar with a band for each state.
 * @template {{total_ns: number}} R
 * @param {(row: R) => Times} timesOf
 * @returns {import('./table.js').Column<R>}
 */
export function statesColumn(timesOf) {
	/** @param {R} row */
	const show = row => {
		const times = timesOf(row), label = statesIn(times).map(state => share(state, times, row.total_ns)).join(', ');

		return element('div', { class: 'shares', role: 'img', title: label, style: `background:${bands(times, row.total_ns)}` });
	};

	return { title: 'States', value: row => timesOf(row).running / (row.total_ns || 1), show };
}

/** @param {string} state */
const stateColumn = state => timeColumn(state[0].toUpperCase() + state.slice(1),
	(/** @type {Thread} */ row) => threadTimes(row)[state], row => stateLink(state, threadChoice(row)));

const NAME = textColumn('Name', (/** @type {Thread} */ row) => row.name, wallLink);
const TID = idColumn('TID', (/** @type {Thread} */ row) => row.tid, wallLink);

/** @param {Thread} row */
const key = row => `${row.tid} ${row.tid < 0 ? row.name : ''}`;

/** @param {{threads: Thread[]}} summary */
export function threadTable({ threads }) {
	const waits = ['lock', 'disk', 'net', 'sleep', 'other', 'unknown'].filter(state => threads.some(row => threadTimes(row)[state]));

	return [table({
		title: 'Threads', rows: threads, order: '-Running', key,
		columns: [
			NAME, idColumn('PID', row => row.pid), TID, statesColumn(threadTimes),
			timeColumn('Total', (/** @type {Thread} */ row) => row.total_ns, wallLink),
			...['running', 'runnable', ...waits].map(stateColumn),
			timeColumn('In syscalls', row => row.syscall_ns, row => linkToFirst(threadChoice(row), ['syscall'])),
		],
	})];
}

/**
 * The short lists of the front page.
 * @param {Thread[]} threads
 * @param {number} first
 */
export function leadingThreads(threads, first) {
	const longest = timeColumn('Longest', (/** @type {Thread} */ row) => row.max_latency_ns, row => stateLink('runnable', threadChoice(row)));

	return [
		table({
			title: 'Busiest threads', rows: threads.filter(row => row.exec_ns), order: '-Running', key, first,
			columns: [NAME, TID, stateColumn('running'), statesColumn(threadTimes)],
		}),
		table({
			title: 'Most delayed threads', rows: threads.filter(row => row.sched_wait_ns + row.block_ns.lock + row.block_ns.disk),
			order: '-Runnable', key, first, columns: [NAME, TID, stateColumn('runnable'), longest, ...['lock', 'disk'].map(stateColumn)],
		}),
	];
}

/** @param {Stall} stall */
function mainCause({ causes }) {
	/** @type {Map<string, number>} */
	const sums = new Map();

	for (const { name, state, ns } of causes)
		sums.set(`${name}, ${state}`, (sums.get(`${name}, ${state}`) || 0) + ns);
	return [...sums].sort((a, b) => b[1] - a[1]).map(([text]) => text)[0] || '';
}

/**
 * @param {import('./types.js').Facts} facts
 * @param {Stall[]} stalls
 * @param {{title: string, order: string, first: number}} look
 */
export function stallTable(facts, stalls, look) {
	/** @param {Stall} stall */
	const link = stall => linkTo('why', { ...threadChoice(stall), ...rangeChoice(stall.start_ns, stall.end_ns) });

	return table({
		...look, rows: stalls, key: row => `${row.tid} ${row.start_ns}`,
		columns: [
			textColumn('Stalled', row => `${row.name} ${row.tid}`, link),
			{ title: 'At', value: row => row.start_ns, show: row => `${Number(offset(facts, row.start_ns)).toFixed(3)} s`, link },
			timeColumn('Took', row => row.end_ns - row.start_ns, link), timeColumn('Usually', row => row.usual_ns),
			textColumn('Main cause', mainCause, link),
		],
	});
}

/** @param {{sites: LockSite[]}} locks */
export function lockTable({ sites }) {
	/** @param {LockSite} row */
	const link = row => linkTo('block', { function: row.function });

	return [table({
		title: 'Waits for locks', rows: sites, order: '-Waited', key: row => `${row.function} ${row.detail}`,
		columns: [
			textColumn('Function', row => row.function, link), textColumn('Kind', row => row.detail),
			timeColumn('Waited', row => row.wait_ns, link), countColumn('Waits', row => row.waits, link),
			timeColumn('Longest', row => row.max_ns, link),
			textColumn('Mostly released by', ({ woken_by: holder }) => holder ? `${safe(holder.name)} ${holder.tid}` : '',
				({ woken_by: holder }) => holder && wallLink(holder)),
		],
	})];
}

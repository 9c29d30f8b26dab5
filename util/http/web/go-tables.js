// SPDX-License-Identifier: GPL-2.0
// The tables of a Go trace, and what its profiles leave out.
import { element } from '../../output/web/dom.js';
import { duration, safe, sum } from '../../output/web/format.js';
import { linkTo } from './links.js';
import { canBeAskedFor, countColumn, idColumn, table, textColumn, timeColumn } from './table.js';
import { statesColumn } from './thread-tables.js';

/** @typedef {import('./types.js').Goroutines} Goroutines */
/** @typedef {import('./types.js').Latencies} Latencies */

// Go has dozens of reasons to wait. The heaviest get a column each, and the rest share one.
const REASON_COLUMNS = 3;

/**
 * The same rule as go_reason__kind().
 * @param {string} reason
 */
function stateOf(reason) {
	if (/chan|sync|select/.test(reason))
		return 'lock';
	return reason === 'network' ? 'net' : reason === 'sleep' ? 'sleep' : 'other';
}

/**
 * Go has no profile of running, of sleep or of other waits. /why has all of a goroutine's time by stack.
 * @param {string} state
 */
export const goView = state => new Map([['runnable', 'sched'], ['lock', 'block'], ['net', 'io']]).get(state) || 'why';

/** @param {Goroutines} row */
const syscalls = row => row.syscall_ns + row.syscall_blocked_ns;

/** @param {Goroutines} row */
export function goTimes(row) {
	/** @type {import('../../output/web/states.js').Times} */
	const times = { running: row.exec_ns, runnable: row.sched_wait_ns, other: syscalls(row) };

	for (const [reason, ns] of Object.entries(row.block_ns))
		times[stateOf(reason)] = (times[stateOf(reason)] || 0) + ns;
	return times;
}

/** @type {(view: string) => (row: Goroutines) => string|false} */
const opens = view => ({ name, id }) => {
	if (view === 'why' && id)
		return linkTo(view, { name: null, tid: id });
	return canBeAskedFor(name) && linkTo(view, { name });
};

const NAME = textColumn('Start function', (/** @type {Goroutines} */ row) => row.name || '[unknown]', opens('goroutines'));
const COUNT = countColumn('Count', (/** @type {Goroutines} */ row) => row.count, opens('goroutines'));
const RUNNING = timeColumn('Running', (/** @type {Goroutines} */ row) => row.exec_ns, opens('why'));
const RUNNABLE = timeColumn('Runnable', (/** @type {Goroutines} */ row) => row.sched_wait_ns, opens('sched'));

/** @param {Goroutines[]} rows */
function timeColumns(rows) {
	/** @type {Map<string, number>} */
	const totals = new Map();

	for (const [reason, ns] of rows.flatMap(row => Object.entries(row.block_ns)))
		totals.set(reason, (totals.get(reason) || 0) + ns);
	const reasons = [...totals].filter(([, ns]) => ns).sort((a, b) => b[1] - a[1]).map(([reason]) => reason);
	const rest = reasons.length > REASON_COLUMNS + 1 ? reasons.splice(REASON_COLUMNS) : [];
	/** @type {(title: string, some: string[], view: string) => import('./table.js').Column<Goroutines>} */
	const waits = (title, some, view) => timeColumn(title, row => sum(some.map(reason => row.block_ns[reason] || 0)), opens(view));

	return [
		statesColumn(goTimes), timeColumn('Total', (/** @type {Goroutines} */ row) => row.total_ns, opens('why')), RUNNING, RUNNABLE,
		...reasons.map(reason => waits(safe(reason) || 'no reason given', [reason], goView(stateOf(reason)))),
		...(rest.length ? [waits('Other waits', rest, 'why')] : []),
		timeColumn('Syscalls', syscalls, opens('syscall')),
	];
}

/** @type {(title: string, rows: Latencies[]) => HTMLElement|null} */
const latencyTable = (title, rows) => table({
	title, rows, order: '-Total',
	columns: [
		textColumn('Name', row => row.name || '[unknown]'), countColumn('Count', row => row.count),
		timeColumn('Total', row => row.total_ns), timeColumn('Shortest', row => row.min_ns),
		timeColumn('Mean', row => row.mean_ns), timeColumn('Longest', row => row.max_ns),
	],
});

/** @param {import('./types.js').GoSummary} summary */
export function goroutineTables({ groups, goroutines, tasks, regions }) {
	return [
		table({ title: 'Groups', rows: groups, order: '-Running', columns: [NAME, COUNT, ...timeColumns(groups)] }),
		table({
			title: 'Goroutines', rows: goroutines, order: '-Running',
			columns: [NAME, idColumn('ID', row => row.id, opens('why')), ...timeColumns(goroutines)],
		}),
		latencyTable('Tasks', tasks),
		latencyTable('Regions', regions),
	];
}

/**
 * The short lists of the front page.
 * @param {Goroutines[]} rows
 * @param {number} first
 */
export function leadingGroups(rows, first) {
	return [
		table({ title: 'Busiest goroutines', rows, order: '-Running', first, columns: [NAME, COUNT, RUNNING] }),
		table({ title: 'Most delayed goroutines', rows, order: '-Runnable', first, columns: [NAME, COUNT, RUNNABLE] }),
	];
}

/**
 * @param {number} tableNs
 * @param {number} profileNs
 */
export function profileShortfall(tableNs, profileNs) {
	return duration(tableNs) !== duration(profileNs) && tableNs > profileNs && element('p', { id: 'shortfall' },
		`The goroutine table has ${duration(tableNs)} of this, and the profile has ${duration(profileNs)}. ` +
		'As in go tool trace, a profile leaves out the waits of a goroutine before it first runs in the trace, ' +
		'and those that have not ended when the trace does.');
}

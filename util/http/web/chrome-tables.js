// SPDX-License-Identifier: GPL-2.0
// The tables of a Chrome trace: its threads, its slices and its memory dumps.
import { sum } from '../../output/web/format.js';
import { linkTo } from './links.js';
import { canBeAskedFor, countColumn, idColumn, sizeColumn, table, textColumn, timeColumn } from './table.js';

/**
 * @typedef {{name: string, category: string, count: number, max_ns: number, total_ns: number, self_ns: number}} Slice
 * @typedef {{name: string, tid: number, slices: number, self_ns: number}} Track
 * @typedef {object} Slices
 * @property {{name: string, pid: number, threads: Track[]}[]} process_list
 * @property {Slice[]} slices_by_total
 * @property {Slice[]} slices_by_self
 * @property {Slice[]} async_by_total
 *
 * @typedef {{name: string, size?: number, effective_size?: number, children?: Allocator[]}} Allocator
 * @typedef {{name: string, pid: number, totals: Record<string, number>, allocators: Allocator[]}} ProcessDump
 * @typedef {{number: number, dump: string, process: ProcessDump}} Owner
 */

/**
 * @param {import('./table.js').Column<Slice>['link']} link
 * @returns {import('./table.js').Column<Slice>[]}
 */
const sliceColumns = link => [
	textColumn('Name', row => row.name, link), textColumn('Category', row => row.category || ''),
	countColumn('Count', row => row.count, link), timeColumn('Longest', row => row.max_ns, link),
	timeColumn('Total', row => row.total_ns, link),
];

/** @param {Slices} data */
export function sliceTables(data) {
	const slices = new Map([...data.slices_by_total, ...data.slices_by_self].map(row => [JSON.stringify([row.name, row.category]), row]));
	/** @type {(view: string) => (row: Track) => string|false} */
	const opens = view => ({ name }) => canBeAskedFor(name) && linkTo(view, { name });
	/** @param {Slice} row */
	const graph = row => linkTo('slices', { function: row.name });

	return [
		table({
			title: 'Threads', order: '-Self',
			rows: data.process_list.flatMap(process => process.threads.map(thread => ({ ...thread, process }))),
			columns: [
				textColumn('Thread', row => row.name || '[unknown]', opens('timeline')),
				textColumn('Process', row => row.process.name || ''), idColumn('PID', row => row.process.pid),
				idColumn('TID', row => row.tid), countColumn('Slices', row => row.slices, opens('timeline')),
				timeColumn('Self', row => row.self_ns, opens('slices')),
			],
		}),
		table({
			title: 'Slices', rows: [...slices.values()], order: '-Total',
			columns: [...sliceColumns(graph), timeColumn('Self', row => row.self_ns, graph)],
		}),
		table({ title: 'Async slices', rows: data.async_by_total, order: '-Total', columns: sliceColumns(undefined) }),
	];
}

/** @type {(nodes: Allocator[], owner: Owner, prefix: string) => (Owner & Allocator)[]} */
const allocatorRows = (nodes, owner, prefix) => nodes.flatMap(node => [
	{ ...owner, ...node, name: prefix + node.name },
	...allocatorRows(node.children || [], owner, `${prefix}${node.name}/`),
]);

/** @param {{details: {id: string, processes: ProcessDump[]}[]}} data */
export function memoryTables({ details }) {
	const owners = details.flatMap((dump, number) => dump.processes.map(process => ({ number, dump: dump.id, process })));
	const totals = [...new Set(owners.flatMap(({ process }) => Object.keys(process.totals)))];
	/** @type {import('./table.js').Column<Owner>[]} */
	const owner = [
		idColumn('No.', row => row.number), textColumn('Dump', row => String(row.dump)), idColumn('PID', row => row.process.pid),
		textColumn('Process', row => row.process.name || ''),
	];

	return [
		table({
			title: 'Process dumps', rows: owners, order: 'No.',
			columns: [
				...owner,
				sizeColumn('Allocators', (/** @type {Owner} */ row) => sum(row.process.allocators.map(node => node.effective_size || 0))),
				...totals.map(key => sizeColumn(key.replace(/_bytes$/, '').replace(/_/g, ' '),
					(/** @type {Owner} */ row) => row.process.totals[key] || 0)),
			],
		}),
		table({
			title: 'Allocators', order: '-Effective size',
			rows: owners.flatMap(row => allocatorRows(row.process.allocators, row, '')),
			columns: [
				...owner, textColumn('Allocator', row => row.name), sizeColumn('Size', row => row.size || 0),
				sizeColumn('Effective size', row => row.effective_size || 0),
			],
		}),
	];
}

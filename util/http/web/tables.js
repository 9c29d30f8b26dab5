// SPDX-License-Identifier: GPL-2.0
// The sortable tables of threads, goroutines, slices and memory dumps.
'use strict';

const FIRST_ROWS = 200;
const STATE_COLOURS = { running: '#2da44e', runnable: '#e3a008', blocked: '#4c8ed9', other: '#8c959f' };

// A column has a title, the value of a row that it sorts by, and a way to show that value.
const column = (title, value, show) => ({ title, value, show });
const timeColumn = (title, value) => column(title, row => value(row) ?? 0, ns => ns ? duration(ns) : '');
const sizeColumn = (title, value) => column(title, row => value(row) ?? 0, size => size ? bytes(size) : '');
const idColumn = (title, value) => column(title, row => value(row) ?? -1, id => id < 0 ? '' : String(id));
const countColumn = (title, value) => column(title, value, number);
const textColumn = (title, value) => ({ ...column(title, row => String(value(row) ?? ''), safe), text: true });

// The address of a page with this page's range, and with the given parameters.
function inRange(path, parameters) {
	const range = [...new URLSearchParams(location.search)].filter(([key]) => ['from', 'to', 'last', 'tid'].includes(key));

	return `${path}?${new URLSearchParams({ ...Object.fromEntries(range), ...parameters })}`;
}

// Its ids lead to the wall profile of that thread, if the server has one.
function tidColumn() {
	const plain = idColumn('TID', row => row.tid);
	const show = tid => tid < 0 ? '' : element('a', { href: inRange('/wall', { tid }) }, String(tid));

	return document.querySelector('nav a[href^="/wall"]') ? { ...plain, show } : plain;
}

// Its names lead to the page of that name alone, except those whose bad bytes JSON has replaced.
function nameColumn(title, path) {
	const link = name => name.includes('\ufffd') ? safe(name) :
		element('a', { href: inRange(path, { name }) }, safe(name));

	return { ...textColumn(title, row => row.name), show: name => name ? link(name) : '[unknown]' };
}

const sum = values => values.reduce((a, b) => a + b, 0);

function stateBar(row) {
	const times = { running: row.exec_ns, runnable: row.sched_wait_ns, blocked: sum(Object.values(row.block_ns)) };

	times.other = Math.max(0, row.total_ns - sum(Object.values(times)));
	return element('div', { className: 'shares' }, ...Object.entries(times).map(([state, ns]) => element('div', {
		title: `${state}: ${percent(ns, row.total_ns)}`,
		style: `flex:${ns} 0 0;background:${STATE_COLOURS[state]}`,
	})));
}

// There is a column for each reason to block that some row has, the heaviest first.
function stateColumns(rows) {
	const totals = new Map();

	for (const [reason, ns] of rows.flatMap(row => Object.entries(row.block_ns)))
		totals.set(reason, (totals.get(reason) ?? 0) + ns);
	const reasons = [...totals].filter(([, ns]) => ns).sort((a, b) => b[1] - a[1]);

	return [
		{ ...column('States', row => row.exec_ns / (row.total_ns || 1), (_, row) => stateBar(row)), bar: true },
		timeColumn('Total', row => row.total_ns),
		timeColumn('Running', row => row.exec_ns),
		timeColumn('Runnable', row => row.sched_wait_ns),
		...reasons.map(([reason]) => timeColumn(safe(reason), row => row.block_ns[reason])),
	];
}

// A long text is cut, and its tooltip has all of it.
function cell({ text, value, show }, row) {
	return element('td', text ? { className: 'text', title: safe(value(row)) } : {}, show(value(row), row));
}

// Draws into a container, and keeps each table's order and length from one refresh to the next.
class Tables {
	constructor(container, describe) {
		this.container = container;
		this.describe = describe;
		this.states = new Map();
	}

	load(data) {
		this.tables = this.describe(data).filter(table => table.rows.length);
		this.draw();
	}

	draw() {
		this.container.replaceChildren(...this.tables.flatMap(table => this.render(table)));
		if (!this.tables.length)
			this.container.append(element('p', { className: 'faint' }, 'There is nothing to show.'));
	}

	heading(state, { title, text, bar }) {
		const sorted = state.by === title;
		const onclick = () => {
			state.ascending = sorted ? !state.ascending : Boolean(text);
			state.by = title;
			this.draw();
		};

		return element('th', {
			className: text || bar ? 'text' : '',
			ariaSort: sorted ? (state.ascending ? 'ascending' : 'descending') : null,
		}, element('button', { onclick }, title));
	}

	render({ title, rows, columns, by, ascending }) {
		const state = this.states.get(title) ?? { by, ascending, limit: FIRST_ROWS };
		const { value } = columns.find(c => c.title === state.by) ?? columns[0];
		const sign = state.ascending ? 1 : -1;
		const sorted = [...rows].sort((a, b) => sign * ((value(a) > value(b)) - (value(a) < value(b))));
		const line = row => element('tr', {}, ...columns.map(c => cell(c, row)));
		const showMore = () => {
			state.limit *= 4;
			this.draw();
		};

		this.states.set(title, state);
		return [
			element('h2', {}, `${title} (${number(rows.length)})`),
			element('table', {},
				element('thead', {}, element('tr', {}, ...columns.map(c => this.heading(state, c)))),
				element('tbody', {}, ...sorted.slice(0, state.limit).map(line))),
			element('p', { hidden: rows.length <= state.limit }, element('button', { onclick: showMore }, 'Show more')),
		];
	}
}

function addTables(name, describe) {
	views[name] = container => {
		const tables = new Tables(container, describe);

		return data => tables.load(data);
	};
}

addTables('threads', ({ threads }) => [{
	title: 'Threads', rows: threads, by: 'Running',
	columns: [
		nameColumn('Name', '/threads'), idColumn('PID', row => row.pid), tidColumn(),
		...stateColumns(threads),
		timeColumn('Unknown', row => row.unknown_ns), timeColumn('In syscalls', row => row.syscall_ns),
	],
}]);

addTables('goroutines', ({ groups, goroutines, regions, tasks }) => {
	const count = countColumn('Count', row => row.count);
	const times = rows => [...stateColumns(rows), timeColumn('Syscalls', row => row.syscall_ns + row.syscall_blocked_ns)];
	const latencies = [
		textColumn('Name', row => row.name), count, timeColumn('Total', row => row.total_ns),
		timeColumn('Shortest', row => row.min_ns), timeColumn('Mean', row => row.mean_ns),
		timeColumn('Longest', row => row.max_ns),
	];
	const name = nameColumn('Start function', '/goroutines');

	return [
		{ title: 'Groups', rows: groups, by: 'Running', columns: [name, count, ...times(groups)] },
		{
			title: 'Goroutines', rows: goroutines, by: 'Running',
			columns: [name, idColumn('ID', row => row.id), ...times(goroutines)],
		},
		{ title: 'Tasks', rows: tasks, by: 'Total', columns: latencies },
		{ title: 'Regions', rows: regions, by: 'Total', columns: latencies },
	];
});

addTables('timeline', data => {
	const slice = [
		textColumn('Name', row => row.name), textColumn('Category', row => row.category),
		countColumn('Count', row => row.count), timeColumn('Longest', row => row.max_ns),
		timeColumn('Total', row => row.total_ns),
	];
	const self = timeColumn('Self', row => row.self_ns);
	const slices = new Map([...data.slices_by_total, ...data.slices_by_self]
		.map(row => [JSON.stringify([row.name, row.category]), row]));

	return [{
		title: 'Threads', by: 'Self',
		rows: data.process_list.flatMap(process => process.threads.map(thread => ({ ...thread, process }))),
		columns: [
			nameColumn('Thread', '/timeline'), textColumn('Process', row => row.process.name),
			idColumn('PID', row => row.process.pid), idColumn('TID', row => row.tid),
			countColumn('Slices', row => row.slices), self,
		],
	},
	{ title: 'Slices', rows: [...slices.values()], by: 'Total', columns: [...slice, self] },
	{ title: 'Async slices', rows: data.async_by_total, by: 'Total', columns: slice }];
});

function allocatorRows(nodes, owner, prefix) {
	return nodes.flatMap(node => [
		{ ...owner, ...node, path: prefix + node.name },
		...allocatorRows(node.children ?? [], owner, `${prefix}${node.name}/`),
	]);
}

addTables('memory', ({ details }) => {
	const processes = details.flatMap((dump, index) =>
		dump.processes.map(process => ({ ...process, number: index, dump: dump.id, process: process.name })));
	const totals = [...new Set(processes.flatMap(process => Object.keys(process.totals)))];
	const owner = [
		idColumn('No.', row => row.number), textColumn('Dump', row => row.dump), idColumn('PID', row => row.pid),
		textColumn('Process', row => row.process),
	];

	return [{
		title: 'Process dumps', rows: processes, by: 'No.', ascending: true,
		columns: [
			...owner,
			sizeColumn('Allocators', row => sum(row.allocators.map(node => node.effective_size ?? 0))),
			...totals.map(key => sizeColumn(key.replace(/_bytes$/, '').replaceAll('_', ' '), row => row.totals[key])),
		],
	}, {
		title: 'Allocators', by: 'Effective size',
		rows: processes.flatMap(process => allocatorRows(process.allocators, process, '')),
		columns: [
			...owner, textColumn('Allocator', row => row.path), sizeColumn('Size', row => row.size),
			sizeColumn('Effective size', row => row.effective_size),
		],
	}];
});

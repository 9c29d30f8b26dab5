// SPDX-License-Identifier: GPL-2.0
// Tables whose cells lead on, and whose order and length the address holds.
import { go, parameter } from '../../output/web/address.js';
import { button, element } from '../../output/web/dom.js';
import { bytes, compare, duration, number, safe } from '../../output/web/format.js';

/**
 * @template R
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: R) => string|number} value to sort by
 * @property {(row: R) => string|HTMLElement} show
 * @property {(row: R) => string|false|undefined} [link]
 * @property {boolean} [isText]
 */

/**
 * @template R
 * @typedef {object} Table
 * @property {string} title
 * @property {R[]} rows
 * @property {Column<R>[]} columns the first names the row, and stays in view
 * @property {string} order the title of a column, after a minus if the largest comes first
 * @property {(row: R) => string} [key] tells a row from the others, in every refresh
 * @property {number} [first] how many rows to show at first
 */

/** @typedef {<R>(title: string, value: (row: R) => number, link?: Column<R>['link']) => Column<R>} NumberColumn */

const FIRST_ROWS = 200;

/** @type {(format: (value: number) => string) => NumberColumn} */
const numberColumn = format => (title, value, link) => ({ title, value, link, show: row => format(value(row)) });

export const timeColumn = numberColumn(ns => ns ? duration(ns) : '');
export const sizeColumn = numberColumn(size => size ? bytes(size) : '');
export const idColumn = numberColumn(id => id >= 0 ? String(id) : '');
export const countColumn = numberColumn(number);

/** @type {<R>(title: string, value: (row: R) => string, link?: Column<R>['link']) => Column<R>} */
export const textColumn = (title, value, link) => ({ title, value, link, show: row => safe(value(row)), isText: true });

/**
 * JSON has replaced the bad bytes of some names, and the server cannot find those.
 * @param {string} name
 */
export const canBeAskedFor = name => Boolean(name) && !name.includes('\ufffd');

/**
 * @template R
 * @param {Column<R>} column
 * @param {R} row
 * @param {boolean} isFirst
 */
function cell({ title, show, link, isText }, row, isFirst) {
	const content = show(row), href = content && link && link(row);

	return element('td', { class: isText && 'text', role: isFirst && 'rowheader', 'data-key': title },
		href ? element('a', { href, draggable: 'false' }, content) : content);
}

/**
 * @template R
 * @param {Table<R>} table
 * @returns {HTMLElement|null} null without rows
 */
export function table({ title, rows, columns, order: usual, key, first = FIRST_ROWS }) {
	const id = title.toLowerCase().replace(/\W+/g, '-'), limit = Number(parameter(`rows.${id}`)) || first;
	const order = parameter(`sort.${id}`) || usual, descending = order.startsWith('-');
	const sorter = columns.find(column => column.title === order.replace(/^-/, '')) || columns[0];
	const sorted = [...rows].sort((a, b) => (descending ? -1 : 1) * compare(sorter.value(a), sorter.value(b)));
	/** @param {Column<R>} column */
	const heading = column => element('th', {
		scope: 'col', class: column.isText && 'text', 'data-key': column.title,
		'aria-sort': column === sorter && (descending ? 'descending' : 'ascending'),
	}, element('button', {
		onclick: () => go({ [`sort.${id}`]: ((column === sorter ? descending : column.isText) ? '' : '-') + column.title }),
	}, column.title));

	return !rows.length ? null : element('div', { id },
		element('h2', {}, `${title} (${number(rows.length)})`),
		element('div', { class: 'scroller', role: 'region', tabindex: 0, 'aria-label': title }, element('table', {},
			element('thead', {}, element('tr', {}, columns.map(heading))),
			element('tbody', {}, sorted.slice(0, limit).map(row =>
				element('tr', { 'data-key': key && key(row) }, columns.map((column, i) => cell(column, row, !i))))))),
		rows.length > limit && element('p', {}, button(`more-${id}`, 'Show more', () => go({ [`rows.${id}`]: 4 * limit }))));
}

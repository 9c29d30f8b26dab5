// SPDX-License-Identifier: GPL-2.0
// Turns names and numbers into text.

const GROUPED = new Intl.NumberFormat('en-US', { maximumFractionDigits: 3 });

/**
 * Spells out the characters of an untrusted name that control a terminal or turn text around.
 * @param {string} text
 */
export function safe(text) {
	// eslint-disable-next-line no-control-regex
	return text.replace(/[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g,
		ch => '\\x' + ch.charCodeAt(0).toString(16).padStart(2, '0'));
}

/**
 * @param {number} value
 * @param {number} step
 * @param {string[]} units
 */
function scaled(value, step, units) {
	let unit = 0;

	for (; Math.abs(value) >= step && unit < units.length - 1; unit++)
		value /= step;
	return `${value.toFixed(unit ? 2 : 0)} ${units[unit]}`;
}

/** @param {number} ns */
export const duration = ns => scaled(ns, 1000, ['ns', '\u00b5s', 'ms', 's']);

/** @param {number} size */
export const bytes = size => scaled(size, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB']);

/** @param {number} value */
export const number = value => GROUPED.format(value);

/**
 * @param {number} part
 * @param {number} whole
 */
export const percent = (part, whole) => `${(100 * part / (whole || 1)).toFixed(2)}%`;

/** @param {number[]} values */
export const sum = values => values.reduce((a, b) => a + b, 0);

/**
 * For sort().
 * @param {string|number} a
 * @param {string|number} b
 */
export const compare = (a, b) => Number(a > b) - Number(a < b);

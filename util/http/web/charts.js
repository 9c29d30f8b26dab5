// SPDX-License-Identifier: GPL-2.0
// Pictures of activity over time. Time runs from left to right, and within a column of the heat map downwards.
import { element } from '../../output/web/dom.js';
import { sum } from '../../output/web/format.js';
import { STATES, fill } from '../../output/web/states.js';

/** @typedef {import('./types.js').Activity} Activity */
/** @typedef {import('./types.js').Strip} Strip */

/** @param {number} share */
export const css = share => `${Number((100 * share).toFixed(3))}%`;

/**
 * A shape that rises from the bottom, to a height from 0 to 1 in each column.
 * @param {number[]} heights
 * @param {string} background
 */
function area(heights, background) {
	const points = heights.flatMap((height, i) => [
		height !== heights[i - 1] && `${css(i / heights.length)} ${css(1 - height)}`,
		height !== heights[i + 1] && `${css((i + 1) / heights.length)} ${css(1 - height)}`,
	]).filter(Boolean);

	return element('i', { style: `background:${background};clip-path:polygon(0 100%,${points.join()},100% 100%)` });
}

/**
 * The states of a strip, stacked with running at the bottom. Without states, it shows the samples.
 * @param {Strip} strip
 * @param {number} full the value that fills the height, or 0 for the highest that there is
 */
export function stackedAreas({ states, samples }, full) {
	const present = STATES.filter(state => states[state]);
	const layers = present.length ? present.map(state => states[state]) : samples ? [samples] : [];
	const tops = layers.map((layer, i) => layer.map((_, column) => sum(layers.slice(0, i + 1).map(below => below[column]))));
	const height = Math.max(full, ...tops.flat());

	return tops.map((top, i) => area(top.map(value => value / height), fill(present[i] || 'running'))).reverse();
}

/**
 * @param {HTMLCanvasElement} canvas has a pixel for each cell, and the style sheet stretches it
 * @param {Activity} activity
 */
export function paintHeat(canvas, { columns, rows, heat = [] }) {
	const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d')), hottest = Math.max(...heat);

	canvas.width = columns;
	canvas.height = rows;
	context.fillStyle = '#e8500f';
	heat.forEach((value, cell) => {
		context.globalAlpha = value && 0.08 + 0.92 * value / hottest;
		context.fillRect(Math.floor(cell / rows), cell % rows, 1, 1);
	});
}

/**
 * A CSS shape around the cells of the heat map between two times, which are given in columns.
 * @param {number} from
 * @param {number} to
 * @param {number} columns
 */
export function heatOutline(from, to, columns) {
	const first = Math.floor(from), last = Math.floor(to);
	/** @type {(column: number, y: number) => string} */
	const at = (column, y) => `${css(column / columns)} ${css(y)}`;
	const corners = first === last ?
		[at(first, from % 1), at(first + 1, from % 1), at(first + 1, to % 1), at(first, to % 1)] :
		[at(first, from % 1), at(first + 1, from % 1), at(first + 1, 0), at(last + 1, 0), at(last + 1, to % 1),
			at(last, to % 1), at(last, 1), at(first, 1)];

	return `polygon(${corners.join()})`;
}

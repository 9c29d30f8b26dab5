// SPDX-License-Identifier: GPL-2.0
// How the states of threads look. Each has a pattern as well as a colour.
import { element } from './dom.js';
import { duration, percent } from './format.js';

/** @typedef {Record<string, number>} Times nanoseconds by state */

/** @type {Record<string, {hue: number, angles: number[]}>} the angles are those of its stripes */
const LOOKS = {
	running: { hue: 125, angles: [] },
	runnable: { hue: 48, angles: [45] },
	lock: { hue: 0, angles: [135] },
	disk: { hue: 26, angles: [0, 90] },
	net: { hue: 212, angles: [90] },
	sleep: { hue: 180, angles: [0] },
	other: { hue: 262, angles: [45, 135] },
	unknown: { hue: NaN, angles: [] },
};

/** In the order of legends and of bands. */
export const STATES = Object.keys(LOOKS);

/** @param {number} hue NaN is grey */
export const colour = hue => Number.isNaN(hue) ? 'var(--line)' : `hsl(${hue} var(--saturation) var(--lightness))`;

/** @param {string} state */
export const stateHue = state => LOOKS[state].hue;

/**
 * CSS backgrounds that paint a box in this state, from its left edge.
 * @param {string} state
 * @param {string} width
 */
export function fill(state, width = '100%') {
	const { hue, angles } = LOOKS[state];

	return [
		...angles.map(angle => `repeating-linear-gradient(${angle}deg, var(--stripe) 0 1px, #0000 1px 5px)`),
		`linear-gradient(${colour(hue)} 0 0)`,
	].map(image => `${image} 0 0 / ${width} 100% no-repeat`).join(', ');
}

/** @param {Times} times */
export const statesIn = times => STATES.filter(state => times[state]);

/**
 * A CSS background with a band for each state, as wide as its share. What they do not add up to is grey.
 * @param {Times} times
 * @param {number} whole
 */
export function bands(times, whole) {
	let end = 0;

	return [...statesIn(times).map(state => fill(state, percent(end += times[state], whole))), 'var(--line)'].join(', ');
}

/** @param {string} state */
export const swatch = state => element('i', { class: 'swatch', style: `background:${fill(state)}` });

/**
 * @param {string} state
 * @param {Times} times
 * @param {number} whole
 */
export const share = (state, times, whole) => `${state} ${percent(times[state], whole)}: ${duration(times[state])}`;

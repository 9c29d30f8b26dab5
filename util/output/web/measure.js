// SPDX-License-Identifier: GPL-2.0
// What the frames of a graph stand for: their widths, their colours and the words for their values.
import { element } from './dom.js';
import { bytes, duration, number, percent, safe } from './format.js';
import { bands, colour, share, stateHue, statesIn, swatch } from './states.js';

/** @typedef {import('./call-tree.js').CallNode} CallNode */
/** @typedef {import('./call-tree.js').GraphData} GraphData */

/** @type {Record<string, number[]>} the first hue of a kind of frame, and the number of hues */
const HUES = { kernel: [190, 30], inlined: [60, 40], user: [8, 38], unnamed: [NaN, 1] };
const MORE_HUE = 0, LESS_HUE = 215;
// A frame that changed by less than this share of itself looks unchanged.
const LEAST_CHANGE = 0.05;

/** The frames of one profile. */
export class Measure {
	/** @param {GraphData} data */
	constructor(data) {
		this.data = data;
	}

	/** @param {number} value */
	amount(value) {
		const { is_time: isTime, unit, decimals } = this.data, real = value / 10 ** decimals;

		if (isTime)
			return duration(real);
		return unit === 'bytes' ? bytes(real) : `${number(real)} ${safe(unit)}`;
	}

	/** @param {CallNode} node */
	width(node) {
		return node.value;
	}

	/** @param {CallNode} node */
	label(node) {
		return node.frame.name;
	}

	/** @param {CallNode} node */
	total(node) {
		return `${this.amount(node.value)} in ${number(node.count)} ${this.data.counted}`;
	}

	/**
	 * In a wall profile, the hue is that of the main state. NaN is grey.
	 * @param {CallNode} node
	 */
	hue({ frame, parts }) {
		const [first, range] = HUES[frame.kind];

		if (!this.data.states)
			return first + (frame.hash >>> 8) % range;
		const [main] = parts ? statesIn(parts).sort((a, b) => parts[b] - parts[a]) : [];

		return main ? stateHue(main) : NaN;
	}

	/** @param {CallNode} node */
	background(node) {
		return node.parts ? bands(node.parts, node.value) : colour(this.hue(node));
	}

	/**
	 * @param {CallNode} node
	 * @param {string} tag
	 */
	legend({ parts, value }, tag) {
		return parts ? statesIn(parts).map(state => element(tag, {}, swatch(state), share(state, parts, value))) : [];
	}

	/**
	 * @param {CallNode} node
	 * @param {CallNode} root
	 * @param {boolean} hasSelf whether stacks end in the children of nodes, and not begin there
	 */
	values(node, root, hasSelf) {
		return [
			element('div', {}, `Total ${percent(node.value, root.value)}: ${this.total(node)}`),
			hasSelf && element('div', {}, `Self ${percent(node.self, root.value)}: ${this.amount(node.self)}`),
			...this.legend(node, 'div'),
		];
	}
}

/** The frames of two profiles, of which each has been scaled so that they can be compared. */
export class Comparison extends Measure {
	/**
	 * @param {GraphData} data
	 * @param {NonNullable<GraphData['sides']>} sides
	 * @param {string} widths the side that gives the widths; anything else is both
	 */
	constructor(data, sides, widths) {
		super(data);
		this.sides = sides;
		this.shown = widths === 'old' || widths === 'new' ? [widths] : ['old', 'new'];
	}

	/**
	 * @param {CallNode} node
	 * @param {string} side
	 */
	side({ parts }, side) {
		return (parts && parts[side] || 0) * this.sides[side].scale;
	}

	/** @param {CallNode} node */
	width(node) {
		return this.shown.reduce((sum, side) => sum + this.side(node, side), 0);
	}

	/** @param {CallNode} node */
	change(node) {
		const before = this.side(node, 'old'), after = this.side(node, 'new');

		if (!before || !after)
			return before ? 'gone' : after ? 'new' : 'same';
		return `${after < before ? '\u2212' : '+'}${Math.abs(100 * (after / before - 1)).toFixed(0)}%`;
	}

	/** @param {CallNode} node */
	label(node) {
		return Number.isNaN(this.hue(node)) ? node.frame.name : `${this.change(node)} ${node.frame.name}`;
	}

	/** @param {CallNode} node */
	total(node) {
		return `${this.amount(this.side(node, 'old'))} \u2192 ${this.amount(this.side(node, 'new'))} (${this.change(node)})`;
	}

	/** @param {CallNode} node */
	hue(node) {
		const before = this.side(node, 'old'), after = this.side(node, 'new');

		if (Math.abs(after - before) <= LEAST_CHANGE * before)
			return NaN;
		return after > before ? MORE_HUE : LESS_HUE;
	}

	/** @param {CallNode} node */
	background(node) {
		const before = this.side(node, 'old'), after = this.side(node, 'new');
		const strength = percent(Math.sqrt(Math.abs(after - before)), Math.sqrt(Math.max(after, before)));

		return `color-mix(in srgb, ${colour(this.hue(node))} ${strength}, var(--line))`;
	}

	legend() {
		const { old, new: fresh } = this.sides;
		/** @type {(hue: number, text: string) => HTMLElement} */
		const entry = (hue, text) =>
			element('span', {}, element('i', { class: 'swatch', style: `background:${colour(hue)}` }), text);

		return [
			entry(MORE_HUE, `+ more in ${safe(fresh.label)}`),
			entry(LESS_HUE, `\u2212 less than in ${safe(old.label)}`),
			...[old, fresh].filter(({ scale }) => scale !== 1).map(({ label, scale }) =>
				element('span', { class: 'faint' }, `The values of ${safe(label)} are multiplied by ${scale.toPrecision(3)}.`)),
		];
	}

	/** @param {CallNode} node */
	values(node) {
		return [
			...Object.entries(this.sides).map(([side, { label }]) =>
				element('div', {}, `${safe(label)}: ${this.amount(this.side(node, side))}`)),
			element('div', {}, `Change: ${this.change(node)}`),
		];
	}
}

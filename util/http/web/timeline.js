// SPDX-License-Identifier: GPL-2.0
// When things happened: the heat map, the states of all threads and a strip for each, with the chosen range.
import { compose, go, parameter } from '../../output/web/address.js';
import { button, element, patch } from '../../output/web/dom.js';
import { duration, number, safe } from '../../output/web/format.js';
import { statesIn, swatch } from '../../output/web/states.js';
import { css, heatOutline, paintHeat, stackedAreas } from './charts.js';
import { offset } from './controls.js';
import { linkToFirst, threadChoice } from './links.js';
import { RangePicker } from './range-picker.js';
import { Resource } from './resource.js';

/** @typedef {import('./types.js').Activity} Activity */
/** @typedef {import('./types.js').Facts} Facts */

const FIRST_STRIPS = 8;
const STRIPS_MAX = 200;

/**
 * @param {string} kind
 * @param {import('../../output/web/dom.js').Child} label
 * @param {HTMLElement} plot
 * @param {string} key
 */
const lane = (kind, label, plot, key = kind) =>
	element('div', { class: `lane ${kind}`, 'data-key': key }, element('span', { class: 'name' }, label), plot);

/**
 * @param {import('./types.js').Strip} strip
 * @param {number} full
 * @param {string} name
 */
function plot(strip, full, name) {
	const totals = Object.entries(strip.states).map(([state, values]) => `${state} ${duration(values.reduce((a, b) => a + b))}`);

	return element('div', { class: 'plot', role: 'img', 'aria-label': `${name} over time: ${totals.join(', ') || 'samples'}` },
		stackedAreas(strip, totals.length ? full : 0));
}

export class Timeline {
	/**
	 * @param {HTMLElement} container
	 * @param {boolean} hasStrips whether it shows threads one by one
	 * @param {() => void} listener is called when it has new data to draw
	 */
	constructor(container, hasStrips, listener) {
		this.hasStrips = hasStrips;
		/** @type {Resource<Activity>} */
		this.resource = new Resource(listener);
		/** @type {Facts|null} */
		this.facts = null;
		this.version = 0;
		this.canvas = document.createElement('canvas');
		this.heatMarks = element('div', { class: 'marks' });
		this.heat = element('div', {
			id: 'heat', class: 'plot', tabindex: 0, role: 'application', 'aria-describedby': 'picked',
			'aria-label': 'Heat map of CPU use. The arrows move through time, Shift extends the range, and Enter selects it.',
		}, this.canvas, this.heatMarks);
		this.lanes = element('div', { id: 'lanes' });
		this.marks = element('div', { class: 'marks' });
		this.axis = element('div', { class: 'axis faint' });
		this.foot = element('div', { class: 'bar' });
		const surface = element('div', { id: 'timeline', class: hasStrips && 'tall', role: 'group', 'aria-label': 'Timeline' },
			lane('heat', 'CPU heat map', this.heat), element('div', { class: 'lanes' }, this.lanes, this.marks), this.axis);

		this.picker = new RangePicker(surface, this.heat, () => this.drawChoice());
		container.append(surface, this.foot);
	}

	strips() {
		return Math.min(Number(parameter('strips')) || (this.hasStrips ? FIRST_STRIPS : 0), STRIPS_MAX);
	}

	/** @param {import('./loader.js').Page} page */
	draw({ facts, loaded }) {
		const [from, to] = parameter('span').split('-');
		const query = compose(new URLSearchParams(), { name: parameter('name'), tid: parameter('tid'), from, to: to || null });

		// It stands still with the rest of the page, but takes in a range that lies past its end.
		if (facts.follows || (!to && this.picker.activity && Number(facts.range.to) > this.picker.activity.end_ns))
			this.version = loaded;
		const activity = this.resource.want(`/activity${query.search || '?'}&strips=${this.strips()}`, this.version);

		this.facts = facts;
		if (activity && activity !== this.picker.activity) {
			this.picker.activity = activity;
			paintHeat(this.canvas, activity);
			patch(this.axis, [0, 1, 2, 3, 4].map(quarter => element('span', {},
				`${offset(facts, activity.first_ns + quarter * activity.columns * activity.step_ns / 4)} s`)));
		}
		if (activity)
			this.drawLanes(activity);
		this.drawChoice();
	}

	/** @param {Activity} activity */
	drawLanes(activity) {
		patch(this.lanes, [
			lane('all', Object.keys(activity.states).length ? 'Wall time by state' : 'Samples', plot(activity, 0, 'All')),
			activity.threads.map(thread => {
				const name = `${safe(thread.name)}${thread.tid < 0 ? '' : ` ${thread.tid}`}`;
				const href = thread.tid >= 0 && linkToFirst(threadChoice(thread), ['wall'], ['cpu'], ['threads']);

				return lane('strip', element(href ? 'a' : 'span', { href, title: name }, name),
					plot(thread, activity.step_ns, name), String(thread.tid));
			}),
		]);
	}

	drawChoice() {
		const { facts, picker: { activity } } = this;

		if (!facts || !activity) {
			patch(this.foot, [element('span', { class: 'faint' }, this.resource.refusal || '\u00a0')]);
			return;
		}
		const hasRange = ['from', 'to', 'last'].some(parameter);
		const range = this.picker.range() ||
			(hasRange ? [parameter('from') || facts.range.from, parameter('to') || facts.range.to].map(Number) : null);
		const marks = [
			{ kind: 'base', times: facts.base && [facts.base.from, facts.base.to].map(Number) },
			{ kind: 'chosen', times: range },
		].flatMap(({ kind, times }) => times ? [{
			kind, ends: times.map(ns => Math.max(0, Math.min(activity.columns, (ns - activity.first_ns) / activity.step_ns))),
		}] : []);

		patch(this.heatMarks, marks.map(({ kind, ends: [from, to] }) =>
			element('i', { class: kind, style: `clip-path:${heatOutline(from, to, activity.columns)}` })));
		patch(this.marks, marks.map(({ kind, ends: [from, to] }) => element('i', {
			class: kind, style: `left:${css(from / activity.columns)};width:${css((to - from) / activity.columns)}`,
		}, kind === 'base' && 'baseline')));
		patch(this.foot, this.footer(facts, activity, range));
	}

	/**
	 * @param {Facts} facts
	 * @param {Activity} activity
	 * @param {number[]|null} range
	 */
	footer(facts, activity, range) {
		const states = statesIn(Object.fromEntries(Object.keys(activity.states).map(state => [state, 1])));
		const more = activity.more_threads, strips = this.strips();

		return [
			element('span', { id: 'picked', role: this.picker.draft && 'status' }, range ?
				`${duration(range[1] - range[0])}, from ${offset(facts, range[0])} to ${offset(facts, range[1])} s` :
				'Drag to select a range.'),
			range && button('magnify', 'Zoom in', () => go({ span: range.join('-') }), { title: 'Show only this range in the timeline' }),
			parameter('span') && button('shrink', 'Zoom out', () => go({ span: null })),
			more > 0 && strips < STRIPS_MAX && button('strips', strips ? `More threads (${number(more)})` : 'Show threads',
				() => go({ strips: Math.min(4 * strips || FIRST_STRIPS, STRIPS_MAX) })),
			element('span', { class: 'faint' }, `A column is ${duration(activity.step_ns)}.`,
				activity.exact_from_ns > activity.start_ns && ` The first ${duration(activity.exact_from_ns - facts.run.start_ns)} are blurred.`),
			element('span', { class: 'right key' }, states.map(state => element('span', {}, swatch(state), state))),
		];
	}
}

// SPDX-License-Identifier: GPL-2.0
// The front page: where wall time goes, who is busy or delayed, the latest stalls, and how good the data are.
import { element } from '../../output/web/dom.js';
import { number, percent, safe, sum } from '../../output/web/format.js';
import { STATES, bands, share, statesIn, swatch } from '../../output/web/states.js';
import { goTimes, goView, leadingGroups } from './go-tables.js';
import { hasView, linkTo } from './links.js';
import { Resource } from './resource.js';
import { leadingThreads, stallTable, stateLink, threadTimes } from './thread-tables.js';

/** @typedef {import('./types.js').Facts} Facts */
/** @typedef {import('../../output/web/states.js').Times} Times */

const FIRST_ROWS = 5;

/**
 * @param {Times[]} rows
 * @param {(state: string) => string|undefined} link
 */
function wallTime(rows, link) {
	const times = Object.fromEntries(STATES.map(state => [state, sum(rows.map(row => row[state] || 0))]));
	const whole = sum(Object.values(times));

	return whole > 0 && element('div', { id: 'wall-time' },
		element('h2', {}, 'Where wall time goes'),
		element('div', { class: 'shares', style: `background:${bands(times, whole)}` }),
		element('div', { class: 'bar' }, statesIn(times).map(state => element(link(state) ? 'a' : 'span',
			{ href: link(state), 'data-key': state }, swatch(state), share(state, times, whole)))));
}

/** @param {Facts} facts */
function health({ health: { lost, dropped, late, coverage, stack_coverage, syscall_coverage, overhead }, run }) {
	/** @type {(value: string, what: string) => HTMLElement} */
	const figure = (value, what) =>
		element('div', { class: 'card' }, element('b', {}, value), element('div', { class: 'faint' }, what));
	/** @type {(value: number|undefined, what: string) => HTMLElement|false} */
	const ratio = (value, what) => value !== undefined && figure(percent(value, 1), what);

	return element('div', { id: 'health' },
		element('h2', {}, 'Loss, coverage and cost'),
		element('div', { class: 'cards small' },
			figure(number(lost), 'lost by the kernel'), figure(number(dropped), 'dropped by xtop'), figure(number(late), 'out of order'),
			ratio(coverage, 'of the time had its waits traced'), ratio(stack_coverage, 'had the stacks of waits'),
			ratio(syscall_coverage, 'had its syscalls traced'), ratio(overhead, 'of the target\'s CPU time went to that, by estimate')),
		run.warnings.map(warning => element('p', {}, element('b', {}, 'Warning: '), safe(warning))));
}

export class Overview {
	/** @param {() => void} listener is called when it has new data to draw */
	constructor(listener) {
		/** @type {Resource<{threads: import('./types.js').Thread[]}>} */
		this.threads = new Resource(listener);
		/** @type {Resource<import('./types.js').GoSummary>} */
		this.goroutines = new Resource(listener);
		/** @type {Resource<import('./types.js').Why>} */
		this.why = new Resource(listener);
	}

	/** @param {import('./loader.js').Loader} loader */
	render(loader) {
		const { facts } = loader.page;
		/** @type {<T>(resource: Resource<T>, view: string) => T|null} */
		const get = (resource, view) => hasView(view) ? resource.want(loader.pinned(view, { format: 'json' })) : null;
		const summary = get(this.threads, 'threads'), go = get(this.goroutines, 'goroutines'), why = get(this.why, 'why');

		return [
			summary && wallTime(summary.threads.map(threadTimes), state => stateLink(state, {})),
			go && wallTime(go.groups.map(goTimes), state => linkTo(goView(state) === 'why' ? 'goroutines' : goView(state))),
			element('div', { id: 'leaders', class: 'pair' },
				summary && leadingThreads(summary.threads, FIRST_ROWS), go && leadingGroups(go.groups, FIRST_ROWS)),
			(why || this.why.refusal) && element('div', { id: 'stalls' },
				why && stallTable(facts, why.stalls, { title: 'Latest stalls', order: '-At', first: FIRST_ROWS }) ||
					[element('h2', {}, 'Latest stalls'), element('p', {}, this.why.refusal || 'No thread has stalled in this time.')],
				why && why.more_stalls > 0 && element('p', { class: 'faint' }, `${number(why.more_stalls)} shorter ones are left out.`),
				why && why.warnings.map(warning => element('p', { class: 'faint' }, safe(warning)))),
			health(facts),
		];
	}
}

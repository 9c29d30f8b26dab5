// SPDX-License-Identifier: GPL-2.0
// The controls that choose which data a page shows: the thread, the range and the baseline.
import { go, parameter } from '../../output/web/address.js';
import { button, element } from '../../output/web/dom.js';
import { compare, duration, safe } from '../../output/web/format.js';
import { STATES } from '../../output/web/states.js';
import { rangeChoice, takes } from './links.js';

/** @typedef {import('./types.js').Facts} Facts */

const NO_RANGE = { from: null, to: null, last: null, seconds: null };

/**
 * Seconds since the run began, which is how pages give times.
 * @param {Facts} facts
 * @param {number|string} ns
 */
export const offset = ({ run }, ns) => String(Number(((Number(ns) - run.start_ns) / 1e9).toFixed(6)));

/**
 * @param {string} id
 * @param {string} label
 * @param {string} chosen
 * @param {(value: string) => void} choose
 * @param {string[][]} options each is a value and its text
 */
function chooser(id, label, chosen, choose, options) {
	return element('select', { id, 'aria-label': label, onchange: ({ target }) => choose(target.value) },
		options.map(([value, text]) => element('option', { value, 'data-key': value, selected: value === chosen }, text)));
}

/** @param {Facts} facts */
function threadChooser({ view, run, names, threads }) {
	const key = parameter('tid') ? 'tid' : 'name', chosen = parameter(key) && `${key}=${parameter(key)}`;
	const things = run.kind === 'Go trace' ? 'goroutines' : 'threads';
	const options = [
		['', `All ${things}`],
		...[...names].sort(compare).map(name => [`name=${name}`, safe(name)]),
		...[...threads].sort((a, b) => a.tid - b.tid).map(({ tid, name }) => [`tid=${tid}`, `${tid} ${safe(name)}`]),
	];

	if (!options.some(([value]) => value === chosen))
		options.push([chosen, safe(parameter(key))]);
	return takes(view, 'name') && chooser('thread', `Which ${things}`, chosen, value => {
		const [, picked, text] = /^(\w+)=(.*)$/s.exec(value) || ['', 'name', ''];

		go({ name: null, tid: null, [picked]: text });
	}, options);
}

/**
 * A form of text fields, which Enter or its button sends.
 * @param {string} id
 * @param {string} action
 * @param {(values: string[]) => void} submit
 * @param {HTMLElement[]} fields
 */
function form(id, action, submit, ...fields) {
	/** @param {SubmitEvent & {target: HTMLFormElement}} event */
	const onsubmit = event => {
		event.preventDefault();
		submit([...event.target.querySelectorAll('input')].map(input => input.value.trim()));
	};

	return element('form', { id, onsubmit, autocomplete: 'off' }, fields, element('button', {}, action));
}

/** @param {Facts} facts */
function rangeForm(facts) {
	/** @type {(key: string, placeholder: string) => HTMLElement} */
	const field = (key, placeholder) => element('label', {}, `${key} `, element('input', {
		id: key, type: 'number', step: 'any', min: 0, placeholder, value: parameter(key) && offset(facts, parameter(key)),
		'aria-label': `${key}, in seconds since the start`,
	}), key === 'to' && ' s');
	/** @type {(key: string, text: string) => string|number} */
	const time = (key, text) => {
		if (parameter(key) && text === offset(facts, parameter(key)))
			return parameter(key);
		return text && Math.round(facts.run.start_ns + 1e9 * Number(text));
	};

	return form('range', 'Show', ([from, to]) => go({ ...NO_RANGE, from: time('from', from), to: time('to', to) }),
		field('from', 'start'), field('to', 'end'));
}

/** @param {Facts} facts */
function baseControls(facts) {
	const { base, range } = facts, from = Number(range.from), to = Number(range.to);

	if (!base) {
		return [button('baseline', 'Use as baseline', () => go({ ...rangeChoice(from, to), base_from: range.from, base_to: range.to }),
			{ title: 'Then select another range, to see what has changed', disabled: to <= from })];
	}
	return [
		element('span', { id: 'base' }, `Compared with the ${duration(Number(base.to) - Number(base.from))} ` +
			`from +${duration(Number(base.from) - facts.run.start_ns)}.`, base.from === range.from && base.to === range.to && ' Now select another range.'),
		button('baseline', 'Stop comparing', () => go({ base_from: null, base_to: null, widths: null })),
	];
}

/** @param {Facts} facts */
function liveControls({ view, follows, range }) {
	const onchange = () => go(follows ? { ...NO_RANGE, ...range } : NO_RANGE);

	return [
		takes(view, 'seconds') && form('window', 'Record', ([seconds]) => go({ ...NO_RANGE, seconds }),
			element('label', {}, 'next ', element('input', {
				id: 'seconds', type: 'number', min: 1, max: 300, required: true, value: parameter('seconds'),
			}), ' s')),
		element('label', {}, element('input', { id: 'refresh', type: 'checkbox', checked: follows, onchange }), ' Refresh'),
	];
}

/**
 * @param {Facts} facts
 * @param {boolean} isLive whether the run goes on
 */
export function controls(facts, isLive) {
	const { view } = facts, hasRange = Object.keys(NO_RANGE).some(parameter);

	return [
		threadChooser(facts),
		takes(view, 'state') && chooser('state', 'Which state', parameter('state'), state => go({ state }),
			[['', 'All states'], ...STATES.map(state => [state, state])]),
		takes(view, 'slower_than') && form('limit', 'Apply', ([limit]) => go({ slower_than: limit }),
			element('label', {}, 'slower than ', element('input', { placeholder: '50ms', value: parameter('slower_than') }))),
		takes(view, 'from') && rangeForm(facts),
		takes(view, 'from') && button('whole', 'Whole run', () => go({ ...NO_RANGE, span: null }), { disabled: !hasRange && !parameter('span') }),
		...(takes(view, 'base_from') ? baseControls(facts) : []),
		...(isLive ? liveControls(facts) : []),
	];
}

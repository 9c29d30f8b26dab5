// SPDX-License-Identifier: GPL-2.0
// Links to the other views, which keep the choices of this one as far as they take them.
import { compose, parameters } from '../../output/web/address.js';

/** @typedef {import('../../output/web/address.js').Changes} Changes */

// The server lists the parameters of each view on its tab. These are worth keeping.
const CARRIED = ['name', 'tid', 'from', 'to', 'last', 'base_from', 'base_to', 'slower_than'];
const ALWAYS_CARRIED = ['search', 'span'];

const tabs = new Map([...document.querySelectorAll('a')].filter(link => link.dataset.keys)
	.map(link => [link.pathname.slice(1), { link, keys: String(link.dataset.keys).split(' ') }]));

/** @param {string} view */
export const hasView = view => tabs.has(view);

/**
 * @param {string} view
 * @param {string} key
 */
export function takes(view, key) {
	const tab = tabs.get(view);

	return Boolean(tab && tab.keys.includes(key));
}

/**
 * @param {string} view
 * @param {Changes} changes
 */
export function linkTo(view, changes = {}) {
	const kept = [...parameters()].filter(([key]) => ALWAYS_CARRIED.includes(key) || (CARRIED.includes(key) && takes(view, key)));
	const { search, hash } = compose(new URLSearchParams(kept), changes);

	return `/${view}${search}${hash}`;
}

/**
 * A link to the first of these views that the server has.
 * @param {Changes} changes
 * @param {...[string, Changes?]} choices each with the further changes that it needs
 */
export function linkToFirst(changes, ...choices) {
	const choice = choices.find(([view]) => hasView(view));

	return choice && linkTo(choice[0], { ...changes, ...choice[1] });
}

/**
 * The parameters that choose one thread. Threads that history has folded together have only a name.
 * @param {{tid: number, name: string}} thread
 */
export const threadChoice = ({ tid, name }) => tid < 0 ? { name, tid: null } : { name: null, tid };

/**
 * @param {number} from
 * @param {number} to
 */
export const rangeChoice = (from, to) => ({ from: Math.floor(from), to: Math.ceil(to), last: null, seconds: null });

export function updateTabs() {
	for (const [view, { link }] of tabs)
		link.href = linkTo(view);
}

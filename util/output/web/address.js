// SPDX-License-Identifier: GPL-2.0
// The address is the one place that holds the state of a view. Controls change it, and pages draw from it.
// Its query says which data to show, and goes to the server. Its fragment says how to show them.

/** @typedef {Record<string, string|number|null>} Changes null or '' removes a key */

const FRAGMENT_KEY = /^(zoom|callers_zoom|search|invert|function|widths|span|strips|(sort|rows)\..*)$/;

/** @type {(() => void)[]} */
const listeners = [];

/** All parameters, from the query and from the fragment. */
export function parameters() {
	return new URLSearchParams(`${location.search.slice(1)}&${location.hash.slice(1)}`);
}

/** @param {string} key */
export const parameter = key => parameters().get(key) || '';

/**
 * @param {URLSearchParams} all
 * @param {Changes} changes
 * @returns {{search: string, hash: string}} each is empty, or begins with its sign
 */
export function compose(all, changes = {}) {
	const query = new URLSearchParams(), fragment = new URLSearchParams();

	for (const [key, value] of Object.entries({ ...Object.fromEntries(all), ...changes })) {
		if (value !== null && value !== '')
			(FRAGMENT_KEY.test(key) ? fragment : query).set(key, String(value));
	}
	return { search: String(query) && `?${query}`, hash: String(fragment) && `#${fragment}` };
}

/** @param {Changes} changes */
const changed = changes => Object.assign(new URL(location.href), compose(parameters(), changes)).href;

/** What go() was told of the step that led to this view. */
export const lastStep = () => String(history.state || '');

/**
 * Changes the view, so that Back returns to this one.
 * @param {Changes} changes
 * @param {string} step a name for this kind of change
 */
export function go(changes, step = '') {
	if (changed(changes) === changed({}))
		return;
	history.pushState(step, '', changed(changes));
	listeners.forEach(listener => listener());
}

/**
 * Changes the view without a step for Back.
 * @param {Changes} changes
 */
export function amend(changes) {
	history.replaceState(history.state, '', changed(changes));
	listeners.forEach(listener => listener());
}

/** @param {() => void} listener */
export function onChange(listener) {
	listeners.push(listener);
	addEventListener('popstate', listener);
}

// SPDX-License-Identifier: GPL-2.0
// Keeps the data of a page in step with its address, and fresh while it follows a live run.
import { amend, compose, parameter, parameters } from '../../output/web/address.js';
import { embedded } from '../../output/web/embedded.js';
import { ask, explain } from './server.js';

/**
 * @typedef {object} Page
 * @property {import('./types.js').Facts} facts
 * @property {import('../../output/web/call-tree.js').GraphData|null} graph
 * @property {any} table the JSON of the view
 * @property {Node[]} status what the header says of it
 * @property {number} loaded when it came, by Date.now()
 */

const REFRESH_MS = 2000;
// A refresh that was slow is followed by a pause so many times as long, which spares a busy machine.
const REST_FACTOR = 4;

let pointerIsDown = false;

addEventListener('pointerdown', event => { pointerIsDown = !event.button && !(event.target instanceof HTMLSelectElement); }, true);
for (const type of ['pointerup', 'pointercancel', 'blur'])
	addEventListener(type, () => { pointerIsDown = false; });

/** Waits for the end of a click or a drag, so that nothing moves under the pointer. */
export async function calm() {
	while (pointerIsDown)
		await new Promise(resolve => setTimeout(resolve, 50));
}

/**
 * @param {Document} source
 * @returns {Page}
 */
function readPage(source) {
	const status = /** @type {HTMLElement} */ (source.getElementById('status'));

	return {
		facts: embedded(source, 'facts'), graph: embedded(source, 'graph'), table: embedded(source, 'table'),
		status: [...status.childNodes], loaded: Date.now(),
	};
}

/**
 * A graph's JSON can be megabytes, and has no "<". It is kept from the HTML parser, which is slow.
 * @param {string} text
 * @returns {Page}
 */
function parsePage(text) {
	const [, graph = 'null'] = /data-name="graph">\n([^<]*)/.exec(text) || [];
	const rest = text.replace(/(data-name="graph">\n)[^<]*/, '$1null');

	return { ...readPage(new DOMParser().parseFromString(rest, 'text/html')), graph: JSON.parse(graph) };
}

const currentQuery = () => compose(parameters()).search;

export class Loader {
	/** @param {() => void} listener is called when the page, its problem or what is pending has changed */
	constructor(listener) {
		this.listener = listener;
		this.page = readPage(document);
		// The query and the shape that the page's data answer.
		this.query = currentQuery();
		this.shape = '';
		/** @type {{request: string, abort: AbortController, isRefresh: boolean}|null} */
		this.pending = null;
		this.problem = '';
		this.due = Date.now() + REFRESH_MS;
	}

	/** A pruned graph cannot be turned around exactly in the browser, so the server is asked for that. */
	wantedShape() {
		const { graph } = this.page, key = parameter('function') ? 'function' : 'invert';

		return graph && graph.pruned_one_in && parameter(key) ? String(new URLSearchParams({ [key]: parameter(key) })) : '';
	}

	/** Whether the data on the screen are about to give way to others that the user has asked for. */
	isBusy() {
		return Boolean(this.pending && !this.pending.isRefresh);
	}

	/** A window is over once it is shown. The address then names its range, so that it stays the same view. */
	pinWindow() {
		const { range, run } = this.page.facts;
		const changes = { seconds: null, ...(run.kind === 'live' ? range : {}) };

		if (!parameter('seconds'))
			return;
		this.query = compose(parameters(), changes).search;
		amend(changes);
	}

	/** Call it when the address has changed. */
	follow() {
		const query = currentQuery(), shape = this.wantedShape();

		if (query !== this.query || (shape && shape !== this.shape)) {
			this.load(false);
		} else if (this.pending && this.isBusy()) {
			this.pending.abort.abort();
			this.pending = null;
		}
	}

	refresh() {
		if (this.page.facts.follows && !this.pending && Date.now() >= this.due)
			this.load(true);
	}

	/** @param {boolean} isRefresh */
	async load(isRefresh) {
		const query = currentQuery(), shape = this.wantedShape(), began = Date.now();
		const request = `${location.pathname}?${[query.slice(1), shape].filter(Boolean).join('&')}`;
		const pending = { request, abort: new AbortController(), isRefresh };

		if (this.pending && this.pending.request === request)
			return;
		if (this.pending)
			this.pending.abort.abort();
		this.pending = pending;
		try {
			const page = parsePage(await (await ask(request, pending.abort.signal)).text());

			this.due = Date.now() + Math.max(REFRESH_MS, REST_FACTOR * Math.min(Date.now() - began, REFRESH_MS));
			await calm();
			if (this.pending !== pending)
				return;
			Object.assign(this, { page, query, shape, pending: null, problem: '' });
			this.pinWindow();
		} catch (error) {
			if (this.pending !== pending)
				return;
			this.pending = null;
			this.due = Date.now() + REFRESH_MS;
			if (!isRefresh)
				this.giveUp(error, shape);
		}
		this.follow();
		this.listener();
	}

	/**
	 * Puts the address back, so that it and the controls agree with the data that stay on the screen.
	 * @param {unknown} error
	 * @param {string} shape
	 */
	giveUp(error, shape) {
		const dropped = [...new URLSearchParams(currentQuery()).keys()].map(key => [key, null]);

		this.problem = `The view stays as it was: ${explain(error)}`;
		amend({
			...Object.fromEntries(dropped), ...Object.fromEntries(new URLSearchParams(this.query)),
			...(shape && shape !== this.shape ? { function: null, invert: null } : {}),
		});
	}

	/**
	 * The path that gives the data on the screen again, even after a live run has gone on.
	 * @param {string} view
	 * @param {import('../../output/web/address.js').Changes} changes
	 */
	pinned(view, changes) {
		const { range, run } = this.page.facts;
		const fixed = run.kind === 'live' && !run.ended ? { ...range, last: null } : {};
		const plain = { base_from: null, base_to: null, format: null, raw: null, debug: null };

		return `/${view}${compose(new URLSearchParams(this.query), { ...fixed, ...plain, ...changes }).search}`;
	}
}

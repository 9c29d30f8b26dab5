// SPDX-License-Identifier: GPL-2.0
// Asks the server, and keeps watch on whether it and its target are still there.

/** @typedef {import('./types.js').Run} Run */
/** @typedef {'answers'|'silent'|'stopped'} Reach */

const POLL_MS = 2000;
// The server holds each poll so long, or until its run ends. Polls overlap, so one is there to hear of that.
const HOLD_SECONDS = 3;
const PATIENCE_MS = 6000;

/** The server's own words for why it has not given what was asked. */
export class Refusal extends Error {}

/**
 * @param {string} path
 * @param {AbortSignal} [signal]
 */
export async function ask(path, signal) {
	// A relative address would keep a password that is in the page's, which fetch() refuses.
	// With the cache, the browser would hold a request back until an equal one has been answered.
	const response = await fetch(location.origin + path, { signal, cache: 'no-store' });

	if (!response.ok)
		throw new Refusal((await response.text()).trim().replace('\n', '. '));
	return response;
}

/** @param {unknown} error from ask() */
export const explain = error => error instanceof Refusal ? error.message : 'the server cannot be reached.';

export class Watch {
	/**
	 * @param {Run} run
	 * @param {() => void} listener is called after each poll
	 */
	constructor(run, listener) {
		this.run = run;
		/** @type {Reach} */
		this.reach = 'answers';
		this.listener = listener;
		this.sent = 0;
		this.heard = 0;
		this.poll();
		// A browser has few connections for each server, so hidden tabs leave them to the others.
		setInterval(() => document.hidden || this.poll(), POLL_MS);
	}

	async poll() {
		const serial = ++this.sent, patience = new AbortController();
		const timer = setTimeout(() => patience.abort(), PATIENCE_MS);
		/** @type {Reach} */
		let reach = 'answers';

		try {
			const run = await (await ask(`/?format=json&wait=${HOLD_SECONDS}`, patience.signal)).json();

			if (run.end_ns >= this.run.end_ns || run.ended)
				this.run = run;
		} catch {
			reach = patience.signal.aborted ? 'silent' : 'stopped';
		}
		clearTimeout(timer);
		if (serial > this.heard) {
			this.heard = serial;
			this.reach = reach;
		}
		this.listener();
	}

	/** What the user must know of the server and its target, or nothing while all goes well. */
	news() {
		const { run, reach } = this;
		const server = {
			answers: '',
			silent: 'The server does not answer: it is suspended or overloaded. The page goes on when it does.',
			stopped: 'The server has stopped.',
		}[reach];

		if (run.exited)
			return `The target has exited. ${server}`.trim();
		return server || (run.kind === 'live' && run.ended ? 'The run has ended.' : '');
	}
}

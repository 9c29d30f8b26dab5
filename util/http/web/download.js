// SPDX-License-Identifier: GPL-2.0
// Saves a reply as a file, without leaving the page if that fails.
import { element } from '../../output/web/dom.js';
import { ask } from './server.js';

// How long a view must stay before its file is fetched, and how long the browser gets to save one.
const SETTLE_MS = 1000;
const SAVE_MS = 60000;

/** @param {string} path */
const fetchFile = async path => (await ask(path)).blob();

export class Downloads {
	constructor() {
		this.path = '';
		/** @type {Blob|null} the reply to that path */
		this.file = null;
		this.timer = 0;
	}

	/**
	 * Fetches a file ahead. A live server soon sums its past into slices, and then no longer has the exact range.
	 * @param {string} path empty for none
	 */
	keep(path) {
		if (path === this.path)
			return;
		Object.assign(this, { path, file: null });
		clearTimeout(this.timer);
		this.timer = setTimeout(async () => {
			const file = path ? await fetchFile(path).catch(() => null) : null;

			if (path === this.path)
				this.file = file;
		}, SETTLE_MS);
	}

	/**
	 * @param {string} path
	 * @param {string} name
	 */
	async save(path, name) {
		const href = URL.createObjectURL(path === this.path && this.file || await fetchFile(path));

		element('a', { href, download: name }).click();
		setTimeout(() => URL.revokeObjectURL(href), SAVE_MS);
	}
}

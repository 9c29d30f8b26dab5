// SPDX-License-Identifier: GPL-2.0
// JSON that a page needs beside its own data.
import { calm } from './loader.js';
import { Refusal, ask } from './server.js';

/** @template T */
export class Resource {
	/** @param {() => void} listener is called when an answer has come */
	constructor(listener) {
		this.listener = listener;
		/** @type {T|null} the latest answer, which stays while the server cannot be reached */
		this.value = null;
		this.refusal = '';
		this.wanted = { path: '', version: 0 };
		this.isLoading = false;
	}

	/**
	 * @param {string} path
	 * @param {number} version another one has the same path asked again
	 */
	want(path, version = 0) {
		if (path !== this.wanted.path || version !== this.wanted.version) {
			this.wanted = { path, version };
			this.load();
		}
		return this.value;
	}

	/** There is one request at a time. What was wanted meanwhile comes next. */
	async load() {
		const { wanted } = this;

		if (this.isLoading)
			return;
		this.isLoading = true;
		try {
			this.value = await (await ask(wanted.path)).json();
			this.refusal = '';
		} catch (error) {
			if (error instanceof Refusal)
				Object.assign(this, { value: null, refusal: error.message });
		}
		await calm();
		this.isLoading = false;
		if (wanted !== this.wanted)
			this.load();
		this.listener();
	}
}

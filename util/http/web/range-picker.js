// SPDX-License-Identifier: GPL-2.0
// Selects a range of the timeline with the pointer or the keyboard.
import { go } from '../../output/web/address.js';
import { rangeChoice } from './links.js';

/** @typedef {import('./types.js').Activity} Activity */

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

/** Its places are cells of the heat map, counted from the first in the order of time. */
export class RangePicker {
	/**
	 * @param {HTMLElement} surface holds the elements of the class "plot"
	 * @param {HTMLElement} heat the plot that has rows, and takes the keys
	 * @param {() => void} listener is called when the draft has changed
	 */
	constructor(surface, heat, listener) {
		/** @type {Activity|null} */
		this.activity = null;
		/** @type {{anchor: number, cursor: number, inColumns: boolean}|null} a selection that is under way */
		this.draft = null;
		/** @type {HTMLElement|null} */
		this.dragged = null;
		this.heat = heat;
		this.listener = listener;
		surface.onpointerdown = event => this.grab(event);
		surface.onpointermove = event => this.drag(event);
		surface.onpointerup = () => this.dragged && this.commit();
		surface.onpointercancel = () => this.cancel();
		heat.onkeydown = event => this.press(event);
		heat.onblur = () => this.dragged || this.cancel();
	}

	/** The times of the draft, cut to those of the run, or null. */
	range() {
		if (!this.draft || !this.activity)
			return null;
		const { anchor, cursor, inColumns } = this.draft, { first_ns, step_ns, rows, start_ns, end_ns } = this.activity;
		const grain = inColumns ? rows : 1;
		/** @param {number} units */
		const time = units => clamp(first_ns + units * grain * step_ns / rows, start_ns, end_ns);

		return [time(Math.floor(Math.min(anchor, cursor) / grain)), time(Math.floor(Math.max(anchor, cursor) / grain) + 1)];
	}

	/** @param {PointerEvent} event */
	grab(event) {
		const plot = event.target instanceof Element && event.target.closest('.plot');

		if (event.button || !(plot instanceof HTMLElement))
			return;
		this.dragged = plot;
		this.draft = null;
		plot.setPointerCapture(event.pointerId);
		this.drag(event);
	}

	/** @param {PointerEvent} event */
	drag({ clientX, clientY }) {
		if (!this.dragged || !this.activity)
			return;
		const { columns, rows } = this.activity, box = this.dragged.getBoundingClientRect();
		const column = clamp(Math.floor(columns * (clientX - box.left) / box.width), 0, columns - 1);
		const cursor = column * rows + clamp(Math.floor(rows * (clientY - box.top) / box.height), 0, rows - 1);

		this.draft = { anchor: cursor, ...this.draft, cursor, inColumns: this.dragged !== this.heat };
		this.listener();
	}

	/** @param {KeyboardEvent} event */
	press(event) {
		if (!this.activity || event.altKey || event.ctrlKey || event.metaKey)
			return;
		const { columns, rows } = this.activity, { key, shiftKey } = event;
		const draft = this.draft || { anchor: 0, cursor: 0 };
		const step = new Map([['ArrowLeft', -1], ['ArrowRight', 1], ['PageUp', -10], ['PageDown', 10],
			['Home', -columns], ['End', columns]]).get(key);

		if (step) {
			const cursor = clamp(draft.cursor + step * rows, 0, (columns - 1) * rows);

			this.draft = { anchor: shiftKey ? draft.anchor : cursor, cursor, inColumns: true };
			this.listener();
		} else if (key === 'Enter' && this.draft) {
			this.commit();
		} else if (key === 'Escape' && this.draft) {
			this.cancel();
		} else {
			return;
		}
		event.preventDefault();
	}

	commit() {
		const range = this.range();

		if (range && range[0] < range[1])
			go(rangeChoice(range[0], range[1]));
		this.cancel();
	}

	cancel() {
		this.draft = this.dragged = null;
		this.listener();
	}
}

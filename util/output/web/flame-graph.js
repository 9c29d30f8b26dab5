// SPDX-License-Identifier: GPL-2.0
// Draws one flame graph, and takes its clicks and keys. Frames that have room for a name are elements.
// The others, which may be many thousands, are painted on a canvas behind them.
import { go, parameter } from './address.js';
import { follow, lineage, pathOf } from './call-tree.js';
import { element, patch } from './dom.js';
import { paintNarrowFrames } from './flame-canvas.js';
import { LABELLED_PIXELS, layOut, neighbour } from './flame-layout.js';

/** @typedef {import('./call-tree.js').CallNode} CallNode */
/** @typedef {import('./flame-layout.js').Box} Box */
/**
 * @typedef {object} Drawing
 * @property {CallNode} root
 * @property {import('./measure.js').Measure} measure
 * @property {Set<import('./call-tree.js').Frame>} found
 * @property {boolean} hasSelf
 * @property {string} title
 */

const ROW_PIXELS = 20;
const TIP_OFFSET = 14;

export class FlameGraph {
	/**
	 * @param {string} id
	 * @param {string} zoomKey the parameter that holds its zoom
	 * @param {HTMLElement} tip
	 */
	constructor(id, zoomKey, tip) {
		this.zoomKey = zoomKey;
		this.tip = tip;
		/** @type {Drawing|null} */
		this.drawing = null;
		/** @type {Box[][]} */
		this.rows = [];
		/** @type {Map<string, Box>} those that are elements, by path */
		this.boxes = new Map();
		// The path of the frame that Tab leads to.
		this.cursor = '';
		this.canvas = document.createElement('canvas');
		this.tree = element('div', {
			id, class: 'frames', role: 'tree',
			onclick: event => this.zoom(this.boxAt(event)),
			onkeydown: event => this.press(event),
			onmousemove: event => this.showTip(this.boxAt(event), event.clientX, event.clientY),
			onmouseleave: () => this.showTip(undefined, 0, 0),
		});
		this.tree.addEventListener('focusin', () => this.showFocusedTip());
		this.tree.addEventListener('focusout', () => this.showTip(undefined, 0, 0));
		this.canvas.setAttribute('aria-hidden', 'true');
		this.node = element('div', { class: 'flame' }, this.canvas, this.tree);
	}

	/** @param {CallNode} root */
	zoomedIn(root) {
		return follow(root, parameter(this.zoomKey));
	}

	/** @param {Drawing} drawing */
	draw(drawing) {
		const pixels = this.node.clientWidth;

		this.drawing = drawing;
		this.rows = layOut(this.zoomedIn(drawing.root), pixels, node => drawing.measure.width(node));
		this.node.style.height = `${this.rows.length * ROW_PIXELS}px`;
		this.tree.setAttribute('aria-label', drawing.title);
		paintNarrowFrames(this.canvas, this.rows, pixels, drawing);
		this.placeElements(drawing);
	}

	/** @param {Drawing} drawing */
	placeElements(drawing) {
		const { root, measure, found } = drawing, zoomed = this.zoomedIn(root), top = lineage(zoomed).length - 1;
		const hadFocus = this.tree.contains(document.activeElement), wanted = follow(root, this.cursor);
		const cursor = this.rows.some(row => row.some(({ node }) => node === wanted)) ? wanted : zoomed;
		/** @type {Map<CallNode|null, string>} */
		const paths = new Map();
		/** @type {HTMLElement[]} */
		const frames = [];

		this.boxes.clear();
		for (const box of this.rows.flatMap(row => row.filter(({ node, width }) => width >= LABELLED_PIXELS || node === cursor))
			.sort((a, b) => Math.round(a.left - b.left) || a.row - b.row)) {
			const { node, row, left, width } = box, above = paths.get(node.parent), matches = found.has(node.frame);
			const path = above ? `${above}.${node.frame.key}` : pathOf(node);

			paths.set(node, path);
			this.boxes.set(path, box);
			frames.push(element('div', {
				class: `frame ${node.frame.kind}${matches ? ' match' : ''}${row < top ? ' caller' : ''}`,
				style: `top:${row * ROW_PIXELS}px;left:${left}px;width:${width}px;` +
					(matches ? '' : `background:${measure.background(node)}`),
				role: 'treeitem', tabindex: node === cursor ? 0 : -1, 'data-key': path, 'aria-level': row + 1,
				'aria-label': `${node.frame.name}, ${measure.total(node)}${matches ? ', matches the search' : ''}`,
				'aria-describedby': node === cursor && this.tip.id,
			}, measure.label(node)));
		}
		this.cursor = pathOf(cursor);
		patch(this.tree, frames);
		if (hadFocus)
			this.focus(true);
	}

	/** @param {boolean} preventScroll */
	focus(preventScroll) {
		const frame = this.tree.querySelector('[tabindex="0"]');

		if (frame instanceof HTMLElement)
			frame.focus({ preventScroll });
		this.showFocusedTip();
	}

	/** @param {MouseEvent} event */
	boxAt({ target, clientX, clientY }) {
		if (target instanceof HTMLElement && target !== this.tree)
			return this.boxes.get(target.dataset.key || '');
		const origin = this.tree.getBoundingClientRect(), x = clientX - origin.left;

		return (this.rows[Math.floor((clientY - origin.top) / ROW_PIXELS)] || [])
			.find(({ left, width }) => x >= Math.floor(left) && x < left + width);
	}

	/** @param {Box|undefined} box */
	zoom(box) {
		if (!box)
			return;
		this.cursor = pathOf(box.node);
		go({ [this.zoomKey]: this.cursor }, 'zoom');
	}

	/** @param {KeyboardEvent} event */
	press(event) {
		const box = this.boxes.get(/** @type {HTMLElement} */ (event.target).dataset.key || '');

		if (!box || !this.drawing || event.altKey || event.ctrlKey || event.metaKey)
			return;
		const next = neighbour(this.rows, box, event.key);

		if (next) {
			this.cursor = pathOf(next.node);
			this.placeElements(this.drawing);
			this.focus(false);
		} else if (event.key === 'Enter' || event.key === ' ') {
			this.zoom(box);
		} else if (event.key === 'c' && box.node.parent) {
			focusFunction(box.node.frame.raw);
		} else {
			return;
		}
		event.preventDefault();
	}

	showFocusedTip() {
		const frame = this.tree.querySelector(':focus-visible');

		if (!(frame instanceof HTMLElement))
			return;
		const { left, bottom } = frame.getBoundingClientRect();

		this.showTip(this.boxes.get(frame.dataset.key || ''), left, bottom + TIP_OFFSET);
	}

	/**
	 * @param {Box|undefined} box
	 * @param {number} x
	 * @param {number} y
	 */
	showTip(box, x, y) {
		const { tip, drawing } = this;

		tip.hidden = !box;
		if (!box || !drawing)
			return;
		const { name, kind, object } = box.node.frame;

		patch(tip, [
			element('b', {}, name, kind === 'inlined' && ' (inlined)'),
			element('div', { class: 'faint' }, object),
			drawing.measure.values(box.node, drawing.root, drawing.hasSelf),
		]);
		tip.style.left = '0';
		const right = document.documentElement.clientWidth - tip.offsetWidth - TIP_OFFSET;
		const fitsBelow = y + TIP_OFFSET + tip.offsetHeight < innerHeight;

		tip.style.left = `${Math.max(0, Math.min(x + TIP_OFFSET, right))}px`;
		tip.style.top = `${fitsBelow ? y + TIP_OFFSET : y - 3 * TIP_OFFSET - tip.offsetHeight}px`;
	}
}

/**
 * Shows the callers and callees of a function.
 * @param {string|null} name null returns to the whole graph
 */
export function focusFunction(name) {
	go({ function: name, invert: null, zoom: null, callers_zoom: null }, 'shape');
}

// SPDX-License-Identifier: GPL-2.0
// Where the frames of a flame graph lie, and which one an arrow key leads to.
import { lineage } from './call-tree.js';

/** @typedef {import('./call-tree.js').CallNode} CallNode */
/** @typedef {{node: CallNode, row: number, left: number, width: number}} Box in pixels */

const NARROWEST_PIXELS = 0.5;
// A frame of this width has room for a name.
export const LABELLED_PIXELS = 28;

/**
 * The boxes of each row, from left to right. The callers of `zoomed` take a full row each.
 * @param {CallNode} zoomed
 * @param {number} pixels
 * @param {(node: CallNode) => number} weigh
 * @returns {Box[][]}
 */
export function layOut(zoomed, pixels, weigh) {
	const rows = lineage(zoomed.parent).map((node, row) => [{ node, row, left: 0, width: pixels }]);
	const scale = pixels / weigh(zoomed);
	/** @type {(node: CallNode, row: number, left: number, width: number) => void} */
	const place = (node, row, left, width) => {
		rows[row] = rows[row] || [];
		rows[row].push({ node, row, left, width });
		for (const child of node.children) {
			const childWidth = weigh(child) * scale;

			if (childWidth >= NARROWEST_PIXELS)
				place(child, row + 1, left, childWidth);
			left += childWidth;
		}
	};

	if (weigh(zoomed))
		place(zoomed, rows.length, 0, pixels);
	return rows;
}

/**
 * Up leads to the caller, down to the widest callee, and the other keys along the row.
 * @param {Box[][]} rows
 * @param {Box} box
 * @param {string} key
 * @returns {Box|undefined} the box itself at an edge, and nothing for another key
 */
export function neighbour(rows, box, key) {
	const row = rows[box.row], index = row.indexOf(box);

	switch (key) {
	case 'ArrowUp':
		return (rows[box.row - 1] || []).find(({ node }) => node === box.node.parent) || box;
	case 'ArrowDown':
		return (rows[box.row + 1] || []).filter(({ node }) => node.parent === box.node)
			.sort((a, b) => b.width - a.width)[0] || box;
	case 'ArrowLeft':
		return row[index - 1] || box;
	case 'ArrowRight':
		return row[index + 1] || box;
	case 'Home':
		return row[0];
	case 'End':
		return row[row.length - 1];
	default:
		return undefined;
	}
}

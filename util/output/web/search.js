// SPDX-License-Identifier: GPL-2.0
// Finds the frames that a search means, and how much of a graph they make up.
import { lineage } from './call-tree.js';

/** @typedef {import('./call-tree.js').Frame} Frame */
/** @typedef {import('./call-tree.js').CallNode} CallNode */

// Such as [unknown], which as a regular expression would find nearly every name.
const PLACEHOLDER = /^\[[^\]]*\]$/;

/**
 * Text is taken literally. Only if no name contains it is it tried as a regular expression.
 * @param {Frame[]} frames
 * @param {string} text
 * @returns {Set<Frame>}
 */
export function findFrames(frames, text) {
	const lower = text.toLowerCase();
	const literal = text ? frames.filter(frame => frame.name.toLowerCase().includes(lower)) : [];

	if (!text || literal.length || PLACEHOLDER.test(text))
		return new Set(literal);
	try {
		const pattern = new RegExp(text, 'i');

		return new Set(frames.filter(frame => pattern.test(frame.name)));
	} catch {
		return new Set();
	}
}

/**
 * The weight of the stacks through `top` that have one of `found`. A stack counts once.
 * @param {CallNode} top
 * @param {Set<Frame>} found
 * @param {(node: CallNode) => number} weigh
 */
export function matchedWeight(top, found, weigh) {
	/** @type {(node: CallNode) => number} */
	const below = node => found.has(node.frame) ? weigh(node) : node.children.reduce((sum, child) => sum + below(child), 0);

	return lineage(top).some(node => found.has(node.frame)) ? weigh(top) : below(top);
}

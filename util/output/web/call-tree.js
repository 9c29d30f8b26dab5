// SPDX-License-Identifier: GPL-2.0
// Reads the call trees that util/profile/writer/flame-graph.c writes, and turns them around.
import { compare, safe } from './format.js';

/**
 * @typedef {object} TreeData
 * @property {number[]} nodes
 * @property {Record<string, number[]>} [states]
 *
 * @typedef {object} GraphHead
 * @property {string} name
 * @property {string} counted
 * @property {boolean} is_time
 * @property {string} unit of values that are no times
 * @property {number} decimals values are ten to this power times too large
 * @property {number} pruned_one_in
 * @property {[string, string, string][]} frames
 * @property {Record<string, {label: string, scale: number}>} [sides] "old" and "new", in a comparison
 * @property {TreeData} [inverted] this and the rest come only with a pruned graph
 * @property {string} [function]
 * @property {TreeData} [callers]
 * @property {TreeData} [callees]
 *
 * @typedef {GraphHead & TreeData} GraphData
 *
 * @typedef {object} Frame
 * @property {string} raw the function's name as the server knows it
 * @property {string} name the same, safe to show
 * @property {string} object
 * @property {string} kind
 * @property {number} hash of the name
 * @property {string} key tells it from its siblings, in any graph of the same program
 *
 * @typedef {object} CallNode
 * @property {Frame} frame
 * @property {number} count
 * @property {number} value
 * @property {number} self
 * @property {Record<string, number>|null} parts the value by state, or by side
 * @property {CallNode|null} parent
 * @property {CallNode[]} children
 *
 * @typedef {'whole'|'inverted'|'callers'|'callees'} Shape
 */

const ROOT = parseFrame(['all', '', 'unnamed']);

/**
 * @param {string} text
 * @param {number} hash
 */
function hashOf(text, hash) {
	for (let i = 0; i < text.length; i++)
		hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193) >>> 0;
	return hash;
}

/**
 * @param {[string, string, string]} data
 * @returns {Frame}
 */
export function parseFrame([raw, object, kind]) {
	const hash = hashOf(raw, 0x811c9dc5);

	return { raw, name: safe(raw), object: safe(object), kind, hash, key: hashOf(`\n${object}`, hash).toString(36) };
}

/**
 * @param {Frame} frame
 * @param {CallNode|null} parent
 * @returns {CallNode}
 */
function addNode(frame, parent) {
	const node = { frame, count: 0, value: 0, self: 0, parts: null, parent, children: [] };

	if (parent)
		parent.children.push(node);
	return node;
}

/**
 * @param {number[]} numbers
 * @param {Frame[]} frames
 */
function parseTree(numbers, frames) {
	let next = 0;
	/** @type {(parent: CallNode|null) => CallNode} */
	const parseNode = parent => {
		const node = addNode(frames[numbers[next++]] || ROOT, parent);

		node.count = numbers[next++];
		node.value = numbers[next++];
		node.self = numbers[next++];
		for (let left = numbers[next++]; left; left--)
			parseNode(node);
		return node;
	};

	return parseNode(null);
}

/**
 * Gathers `sources` under `target`, a node for each of their frames. Each walks on through `onward`.
 * @template {{at: CallNode, count: number, value: number}} T
 * @param {CallNode} target
 * @param {T[]} sources
 * @param {(source: T) => T[]} onward
 */
function gather(target, sources, onward) {
	/** @type {Map<Frame, T[]>} */
	const byFrame = new Map();

	for (const source of sources) {
		const alike = byFrame.get(source.at.frame) || [];

		alike.push(source);
		byFrame.set(source.at.frame, alike);
	}
	for (const [frame, alike] of byFrame) {
		const node = addNode(frame, target);

		for (const { count, value } of alike) {
			node.count += count;
			node.value += value;
		}
		node.self = node.value;
		target.self -= node.value;
		gather(node, alike.flatMap(onward), onward);
	}
}

/** @param {CallNode} at */
const whole = at => ({ at, count: at.count, value: at.value });

/**
 * Makes another shape of a whole tree. A function's callers and callees begin at its outermost calls.
 * @param {CallNode} tree
 * @param {Shape} shape
 * @param {string} name of the function
 */
function reshape(tree, shape, name) {
	const root = addNode(ROOT, null);
	/** @type {ReturnType<whole>[]} */
	const sources = [];
	/** @type {(node: CallNode) => void} */
	const visit = node => {
		if (shape !== 'inverted' && node.frame.raw === name) {
			sources.push(whole(node));
			return;
		}
		if (shape === 'inverted' && node.self) {
			const count = node.children.reduce((rest, child) => rest - child.count, node.count);

			sources.push({ at: node, count, value: node.self });
		}
		node.children.forEach(visit);
	};

	tree.children.forEach(visit);
	for (const { count, value } of shape === 'inverted' ? [tree] : sources) {
		root.count += count;
		root.self = root.value += value;
	}
	gather(root, sources, ({ at, count, value }) => {
		if (shape === 'callees')
			return at.children.map(whole);
		return at.parent && at.parent.parent ? [{ at: at.parent, count, value }] : [];
	});
	return root;
}

/**
 * Tells each node how much of it is in one state, whose own tree is `part`.
 * @param {CallNode} node
 * @param {string} state
 * @param {CallNode} part
 */
function addPart(node, state, part) {
	const children = new Map(node.children.map(child => [child.frame.key, child]));

	node.parts = { ...node.parts, [state]: part.value };
	for (const partChild of part.children) {
		const child = children.get(partChild.frame.key);

		if (child)
			addPart(child, state, partChild);
	}
}

/**
 * Siblings go by name, so that frames keep their places from one refresh to the next.
 * @param {CallNode} node
 */
function sortTree(node) {
	if (node.children.length > 1)
		node.children.sort((a, b) => compare(a.frame.name, b.frame.name) || compare(a.frame.object, b.frame.object));
	node.children.forEach(sortTree);
}

/**
 * The tree of this shape as the server has made it from all stacks, if it has.
 * @param {GraphData} data
 * @param {Shape} shape
 * @param {string} name of the function
 */
export function readyMade(data, shape, name) {
	if (shape === 'whole')
		return data;
	return shape === 'inverted' || data.function === name ? data[shape] : undefined;
}

/**
 * @param {GraphData} data
 * @param {Frame[]} frames
 * @param {Shape} shape
 * @param {string} name of the function
 */
export function buildTree(data, frames, shape, name) {
	const ready = readyMade(data, shape, name), { nodes, states } = ready || data;
	/** @param {number[]} numbers */
	const build = numbers => ready ? parseTree(numbers, frames) : reshape(parseTree(numbers, frames), shape, name);
	const root = build(nodes);

	for (const [state, numbers] of Object.entries(states || {}))
		addPart(root, state, build(numbers));
	sortTree(root);
	return root;
}

/**
 * The nodes from the root down to this one.
 * @param {CallNode|null} node
 */
export function lineage(node) {
	const nodes = [];

	for (; node; node = node.parent)
		nodes.push(node);
	return nodes.reverse();
}

/**
 * The way to a node, as an address holds it.
 * @param {CallNode|null} node
 */
export const pathOf = node => lineage(node).slice(1).map(({ frame }) => frame.key).join('.');

/**
 * Follows a path as far as this tree has it.
 * @param {CallNode} node
 * @param {string} path
 */
export function follow(node, path) {
	for (const key of path.split('.')) {
		const child = node.children.find(({ frame }) => frame.key === key);

		if (!child)
			break;
		node = child;
	}
	return node;
}

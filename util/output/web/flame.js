// SPDX-License-Identifier: GPL-2.0
// The flame graph, with callers above their callees. Only frames that are wide enough become elements.
'use strict';

const ROW_PIXELS = 20;
const NARROWEST_PIXELS = 2;
const LABELLED_PIXELS = 28;
const TIP_OFFSET = 14;
const ROOT_FRAME = { name: 'all', object: '', kind: 'unnamed', hue: 0 };
// The first hue and the number of hues.
const HUES = { kernel: [190, 30], inlined: [60, 40], user: [8, 38], unnamed: [0, 1] };
// In the order of the legend, and of the bands in a frame of a wall profile.
const STATE_HUES = { running: 125, runnable: 48, lock: 0, disk: 26, net: 212, sleep: 180, other: 262, unknown: null };

const stateColour = state =>
	STATE_HUES[state] === null ? 'var(--line)' : `hsl(${STATE_HUES[state]} var(--saturation) var(--lightness))`;
const statesOf = node => Object.keys(STATE_HUES).filter(state => node.states?.[state]);
const frameKey = frame => `${frame.name}\n${frame.object}`;

function parseFrame([name, object, kind]) {
	const [first, range] = HUES[kind];
	let hash = 0;

	for (let i = 0; i < name.length; i++)
		hash = Math.imul(hash + name.charCodeAt(i), 0x9e3779b1) >>> 0;
	return { name: safe(name), object: safe(object), kind, hue: first + (hash >>> 16) % range };
}

// Siblings go by name, so that frames keep their places from one refresh to the next.
function parseTree(numbers, frames) {
	let next = 0;

	return (function parseNode(parent) {
		const [frame, count, value, self, nrChildren] = numbers.slice(next, next += 5);
		const node = { frame: frames[frame] ?? ROOT_FRAME, count, value, self, parent, children: [] };

		while (node.children.length < nrChildren)
			node.children.push(parseNode(node));
		node.children.sort((a, b) => (a.frame.name > b.frame.name) - (a.frame.name < b.frame.name));
		return node;
	})(null);
}

// Tells each node how much of it is in this state, whose own tree is `part`.
function addState(node, state, part) {
	const children = new Map(node.children.map(child => [frameKey(child.frame), child]));

	(node.states ??= {})[state] = part.value;
	for (const partChild of part.children) {
		const child = children.get(frameKey(partChild.frame));

		if (child)
			addState(child, state, partChild);
	}
}

// A band for each state, as wide as its share. What was left out as too small has no colour.
function stateBands(node) {
	let end = 0;
	const bands = statesOf(node).map(state =>
		`${stateColour(state)} 0 ${percent(end += node.states[state], node.value)}`);

	return `linear-gradient(to right, ${[...bands, 'var(--line) 0 100%'].join(', ')})`;
}

function stateShares(node, tag) {
	return statesOf(node).map(state => element(tag, {},
		element('i', { className: 'swatch', style: `background:${stateColour(state)}` }),
		`${state} ${percent(node.states[state], node.value)}: ${duration(node.states[state])}`));
}

// The nodes from the root down to this one.
function pathTo(node) {
	const path = [];

	for (; node; node = node.parent)
		path.push(node);
	return path.reverse();
}

// Follows a path of another tree as far as this one has it.
function follow(node, path) {
	for (const { frame } of path.slice(1)) {
		const child = node.children.find(c => frameKey(c.frame) === frameKey(frame));

		if (!child)
			break;
		node = child;
	}
	return node;
}

// A name matches if it contains the text, or if the text is a regular expression that finds it.
function matcher(text) {
	const contains = name => name.toLowerCase().includes(text.toLowerCase());

	try {
		const pattern = new RegExp(text, 'i');

		return name => contains(name) || pattern.test(name);
	} catch {
		return contains;
	}
}

// A stack counts once, however many of its frames match.
function matchedValue(node) {
	return node.frame.matches ? node.value : node.children.reduce((sum, child) => sum + matchedValue(child), 0);
}

class FlameGraph {
	constructor(container) {
		this.search = element('input', {
			id: 'search', type: 'search', placeholder: 'Search by name or regular expression', ariaLabel: 'Search',
			oninput: () => this.draw(),
		});
		this.reset = element('button', { id: 'reset', onclick: () => this.zoom(this.root) }, 'Reset zoom');
		this.matched = element('span', { id: 'matched' });
		this.total = element('span', { id: 'total', className: 'right faint' });
		this.note = element('p', { id: 'note', className: 'faint' });
		this.legend = element('div', { id: 'legend', className: 'bar' });
		this.tip = element('div', { id: 'tip', hidden: true });
		this.graph = element('div', {
			id: 'flame',
			onclick: event => event.target.node && this.zoom(event.target.node),
			onmousemove: event => this.hover(event),
			onmouseleave: () => { this.tip.hidden = true; },
		});
		container.append(element('div', { className: 'bar' }, this.search, this.reset, this.matched, this.total),
			this.legend, this.graph, this.note, this.tip);
		addEventListener('resize', () => this.draw());
		addEventListener('keydown', event => this.press(event));
	}

	load(data) {
		this.data = data;
		this.frames = data.frames.map(parseFrame);
		this.root = parseTree(data.nodes, this.frames);
		for (const [state, nodes] of Object.entries(data.states ?? {}))
			addState(this.root, state, parseTree(nodes, this.frames));
		this.legend.hidden = !data.states;
		this.total.textContent = this.weight(this.root);
		this.note.textContent = 'Click a frame to zoom. Press / to search, and Esc to go back.';
		if (data.pruned_one_in)
			this.note.append(` Frames below 1/${number(data.pruned_one_in)} of the total are left out.`);
		if (this.root.self === this.root.value)
			this.note.textContent = `These ${data.counted} were recorded without stacks.`;
		if (!this.root.value)
			this.note.textContent = `There are no ${data.counted} to show.`;
		this.zoom(follow(this.root, pathTo(this.focus)));
	}

	zoom(node) {
		this.focus = node;
		this.legend.replaceChildren(...stateShares(node, 'span'));
		this.reset.disabled = node === this.root;
		this.draw();
	}

	press(event) {
		if (event.key === 'Escape') {
			this.search.value = '';
			this.zoom(this.root);
		} else if (event.key === '/' && event.target.tagName !== 'INPUT') {
			event.preventDefault();
			this.search.focus();
		}
	}

	amount(value) {
		return this.data.is_time ? duration(value) : `${number(value)} ${safe(this.data.name)}`;
	}

	weight(node) {
		return `${this.amount(node.value)} in ${number(node.count)} ${this.data.counted}`;
	}

	hover({ target: { node }, clientX, clientY }) {
		const { tip, root } = this;

		tip.hidden = !node;
		if (!node)
			return;
		tip.replaceChildren(
			element('b', {}, node.frame.name, node.frame.kind === 'inlined' ? ' (inlined)' : ''),
			element('div', { className: 'faint' }, node.frame.object),
			element('div', {}, `Total ${percent(node.value, root.value)}: ${this.weight(node)}`),
			element('div', {}, `Self ${percent(node.self, root.value)}: ${this.amount(node.self)}`),
			...stateShares(node, 'div'));
		tip.style.left = 0;
		const right = document.documentElement.clientWidth - tip.offsetWidth - TIP_OFFSET;
		const fitsBelow = clientY + TIP_OFFSET + tip.offsetHeight < innerHeight;

		tip.style.left = `${Math.max(0, Math.min(clientX + TIP_OFFSET, right))}px`;
		tip.style.top = `${fitsBelow ? clientY + TIP_OFFSET : clientY - TIP_OFFSET - tip.offsetHeight}px`;
	}

	markMatches() {
		const text = this.search.value, matches = matcher(text);

		for (const frame of this.frames)
			frame.matches = Boolean(text) && matches(frame.name);
		this.matched.textContent = text && `${percent(matchedValue(this.root), this.root.value)} matched`;
	}

	draw() {
		const boxes = document.createDocumentFragment();
		const full = this.graph.clientWidth, scale = full / this.focus.value;
		const callers = pathTo(this.focus.parent);
		let rows = 0;

		const addBox = (node, row, left, width) => {
			const { name, kind, hue, matches } = node.frame;
			const box = element('div', { className: `frame ${kind}`, node }, width >= LABELLED_PIXELS ? name : '');

			box.classList.toggle('match', Boolean(matches));
			box.classList.toggle('caller', row < callers.length);
			box.style.cssText = `top:${row * ROW_PIXELS}px;left:${left}px;width:${width}px;--hue:${hue}`;
			if (this.data.states && !matches)
				box.style.background = stateBands(node);
			boxes.append(box);
			rows = Math.max(rows, row + 1);
		};
		const addTree = (node, row, left) => {
			addBox(node, row, left, node.value * scale);
			for (const child of node.children) {
				if (child.value * scale >= NARROWEST_PIXELS)
					addTree(child, row + 1, left);
				left += child.value * scale;
			}
		};

		this.markMatches();
		callers.forEach((node, row) => addBox(node, row, 0, full));
		if (this.focus.value)
			addTree(this.focus, callers.length, 0);
		this.graph.style.height = `${rows * ROW_PIXELS}px`;
		this.graph.replaceChildren(boxes);
	}
}

views.flame = container => {
	const graph = new FlameGraph(container);

	return data => graph.load(data);
};

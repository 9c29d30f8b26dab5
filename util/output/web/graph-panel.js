// SPDX-License-Identifier: GPL-2.0
// The flame graph of a page, with its search box, its buttons and its notes.
import { amend, go, lastStep, parameter } from './address.js';
import { buildTree, parseFrame, pathOf, readyMade } from './call-tree.js';
import { button, byId, element, patch } from './dom.js';
import { FlameGraph, focusFunction } from './flame-graph.js';
import { number, percent, safe } from './format.js';
import { Comparison, Measure } from './measure.js';
import { findFrames, matchedWeight } from './search.js';

/** @typedef {import('./call-tree.js').CallNode} CallNode */
/** @typedef {import('./call-tree.js').Frame} Frame */
/** @typedef {import('./call-tree.js').GraphData} GraphData */
/** @typedef {import('./call-tree.js').Shape} Shape */

const HELP = 'Click a frame to zoom, or reach it with Tab and the arrows and press Enter. ' +
	'Press c for its callers and callees, / to search, and Esc to go one step back.';

/** @param {Event} event */
function search({ target }) {
	const changes = { search: /** @type {HTMLInputElement} */ (target).value };

	// All the keys of one search are one step.
	if (lastStep() === 'search')
		amend(changes);
	else
		go(changes, 'search');
}

/** @param {NonNullable<GraphData['sides']>} sides */
function widthChooser(sides) {
	const choices = [['', 'both'], ...Object.entries(sides).map(([side, { label }]) => [side, safe(label)])];

	return element('label', {}, 'Widths of ',
		element('select', { id: 'widths', onchange: ({ target }) => go({ widths: target.value }, 'shape') },
			choices.map(([value, label]) => element('option', { value, selected: value === parameter('widths') }, label))));
}

export class GraphPanel {
	/** @param {HTMLElement} container */
	constructor(container) {
		/** @type {GraphData|null} */
		this.data = null;
		/** @type {Frame[]} */
		this.frames = [];
		/** @type {Map<string, {name: string, root: CallNode}>} the latest tree of each shape */
		this.trees = new Map();
		/** @type {CallNode|null} */
		this.zoomed = null;
		const tip = element('div', { id: 'tip', role: 'tooltip', hidden: true });

		this.main = new FlameGraph('flame', 'zoom', tip);
		this.callers = new FlameGraph('callers', 'callers_zoom', tip);
		this.head = element('div');
		this.callersHead = element('h2');
		this.callersPart = element('div', { hidden: true }, this.callersHead, this.callers.node);
		this.note = element('p', { id: 'note', class: 'faint' });
		container.append(this.head, this.main.node, this.callersPart, this.note, tip);
		addEventListener('resize', () => this.redraw());
		matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => this.redraw());
		addEventListener('keydown', event => this.press(event));
	}

	redraw() {
		if (this.data)
			this.draw(this.data);
	}

	/**
	 * @param {GraphData} data
	 * @param {Shape} shape
	 * @param {string} name of the function
	 */
	tree(data, shape, name) {
		let tree = this.trees.get(shape);

		if (!tree || tree.name !== name) {
			tree = { name, root: buildTree(data, this.frames, shape, name) };
			this.trees.set(shape, tree);
		}
		return tree.root;
	}

	/** @param {GraphData} data */
	draw(data) {
		if (data !== this.data) {
			this.data = data;
			this.frames = data.frames.map(parseFrame);
			this.trees.clear();
		}
		const name = parameter('function'), shape = name ? 'callees' : parameter('invert') === '1' ? 'inverted' : 'whole';
		const measure = data.sides ? new Comparison(data, data.sides, parameter('widths')) : new Measure(data);
		const found = findFrames(this.frames, parameter('search')), root = this.tree(data, shape, name);
		const title = name ? `What ${safe(name)} calls` : 'Flame graph';

		this.zoomed = this.main.zoomedIn(root);
		patch(this.head, [
			this.toolbar(measure, root, this.zoomed, found),
			element('div', { id: 'legend', class: 'bar' }, measure.legend(this.zoomed, 'span')),
			name && element('h2', {}, title),
		]);
		this.main.draw({ root, measure, found, hasSelf: shape !== 'inverted', title });
		this.callersPart.hidden = !name;
		if (name) {
			const callers = `What calls ${safe(name)}`;

			patch(this.callersHead, [callers]);
			this.callers.draw({ root: this.tree(data, 'callers', name), measure, found, hasSelf: false, title: callers });
		}
		patch(this.note, [noteOn(data, root, shape, name)]);
	}

	/**
	 * @param {Measure} measure
	 * @param {CallNode} root
	 * @param {CallNode} zoomed
	 * @param {Set<Frame>} found
	 */
	toolbar(measure, root, zoomed, found) {
		const name = parameter('function'), inverted = !name && parameter('invert') === '1', { sides } = measure.data;
		/** @param {CallNode} node */
		const matched = node => percent(matchedWeight(node, found, part => measure.width(part)), measure.width(node));
		const shares = parameter('search') && (found.size ?
			`${measure.data.pruned_one_in ? 'At least ' : ''}${zoomed === root ? '' : `${matched(zoomed)} of ${zoomed.frame.name}, `}` +
			`${matched(root)} of ${name ? safe(name) : 'the whole graph'}` : 'No frame matches');

		return element('div', { class: 'bar' },
			element('input', {
				id: 'search', type: 'search', value: parameter('search'), oninput: search, autocomplete: 'off',
				placeholder: 'Search by name or regular expression', 'aria-label': 'Search',
			}),
			button('reset', 'Reset zoom', () => go({ zoom: null, callers_zoom: null }, 'zoom'),
				{ disabled: !parameter('zoom') && !parameter('callers_zoom') }),
			button('invert', 'Invert', () => go({ invert: inverted ? null : 1, function: null, zoom: null, callers_zoom: null }, 'shape'),
				{ 'aria-pressed': String(inverted), title: 'Begin with the functions in which stacks end' }),
			button('function', 'Callers and callees', () => focusFunction(name && zoomed === root ? null : zoomed.frame.raw), {
				'aria-pressed': String(Boolean(name) && zoomed === root), disabled: !name && zoomed === root,
				title: 'Of the function that you have zoomed to, wherever it is called',
			}),
			sides && widthChooser(sides),
			element('span', { id: 'matched', role: 'status' }, shares),
			element('span', { id: 'total', class: 'right faint' }, measure.total(root)));
	}

	/** A view that was opened from a link has no steps behind it, so Esc then takes off one of its choices. */
	stepBack() {
		if (lastStep())
			history.back();
		else if (parameter('search'))
			amend({ search: null });
		else if (this.zoomed && this.zoomed.parent)
			amend({ zoom: pathOf(this.zoomed.parent) });
		else
			amend({ function: null, invert: null, zoom: null, callers_zoom: null });
	}

	/** @param {KeyboardEvent} event */
	press(event) {
		const typing = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;

		if (event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey)
			return;
		if (event.key === 'Escape' && (!typing || event.target === byId('search')))
			this.stepBack();
		else if (event.key === '/' && !typing)
			byId('search').focus();
		else
			return;
		event.preventDefault();
	}
}

/**
 * @param {GraphData} data
 * @param {CallNode} root
 * @param {Shape} shape
 * @param {string} name of the function
 */
function noteOn(data, root, shape, name) {
	if (!root.value)
		return name ? `No stack here has ${safe(name)}.` : `There are no ${data.counted} to show.`;
	if (root.self === root.value)
		return `These ${data.counted} were recorded without stacks.`;
	if (!data.pruned_one_in)
		return HELP;
	return `${HELP} Frames below 1/${number(data.pruned_one_in)} of the total are left out` +
		(readyMade(data, shape, name) ? '.' : ', and so these sums lack the calls that were in them.');
}

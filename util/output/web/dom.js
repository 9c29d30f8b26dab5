// SPDX-License-Identifier: GPL-2.0
// Builds elements, and updates a page in place. Text enters the document as text nodes, never as markup.

/** @typedef {Node|string|null|undefined|false} Child */
/** @typedef {Record<string, string|number|boolean|null|undefined|((event: any) => unknown)>} Attributes */

const HANDLERS = /** @type {const} */ (['onclick', 'onchange', 'oninput', 'onsubmit']);

/**
 * Attributes and children that are false, null or undefined are left out, and so is empty text.
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {...(Child|Child[])} children
 * @returns {HTMLElement}
 */
export function element(tag, attributes = {}, ...children) {
	const node = document.createElement(tag);

	for (const [name, value] of Object.entries(attributes)) {
		if (typeof value === 'function')
			Reflect.set(node, name, value);
		else if (value !== false && value !== null && value !== undefined)
			node.setAttribute(name, value === true ? '' : String(value));
	}
	for (const child of children.flat()) {
		if (child)
			node.append(child);
	}
	return node;
}

/**
 * @param {string} id
 * @param {string} label
 * @param {() => void} onclick
 * @param {Attributes} more
 */
export function button(id, label, onclick, more = {}) {
	return element('button', { id, type: 'button', onclick, ...more }, label);
}

/** @param {string} id of an element that the page is sure to have */
export function byId(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {Node} node */
function identity(node) {
	return node instanceof HTMLElement ? `${node.nodeName} ${node.dataset.key || node.id}` : node.nodeName;
}

/**
 * @param {HTMLElement} old
 * @param {HTMLElement} fresh
 */
function patchElement(old, fresh) {
	const wasValue = old.getAttribute('value'), chosen = fresh instanceof HTMLSelectElement ? fresh.value : '';

	for (const name of old.getAttributeNames()) {
		if (!fresh.hasAttribute(name))
			old.removeAttribute(name);
	}
	for (const { name, value } of fresh.attributes) {
		if (old.getAttribute(name) !== value)
			old.setAttribute(name, value);
	}
	for (const name of HANDLERS)
		Reflect.set(old, name, fresh[name]);
	patch(old, [...fresh.childNodes]);
	if (old instanceof HTMLSelectElement && old.value !== chosen)
		old.value = chosen;
	if (old instanceof HTMLInputElement && fresh instanceof HTMLInputElement) {
		old.checked = fresh.checked;
		// What is being typed stays, until the page has a new value for it.
		if (wasValue !== old.getAttribute('value') && old.value !== fresh.value)
			old.value = fresh.value;
	}
}

/**
 * Makes the children of `parent` look like `children`. An old element with the same tag and the same
 * data-key or id is kept, so focus, selection and scrolling outlast the update.
 * @param {HTMLElement} parent
 * @param {(Child|Child[])[]} children
 */
export function patch(parent, children) {
	/** @type {Map<string, ChildNode[]>} */
	const spare = new Map();
	/** @type {Node[]} */
	const wanted = [];

	for (const old of [...parent.childNodes].reverse()) {
		const alike = spare.get(identity(old)) || [];

		alike.push(old);
		spare.set(identity(old), alike);
	}
	for (const child of children.flat()) {
		if (!child)
			continue;
		const fresh = typeof child === 'string' ? new Text(child) : child;
		const old = (spare.get(identity(fresh)) || []).pop();

		if (old instanceof HTMLElement && fresh instanceof HTMLElement)
			patchElement(old, fresh);
		else if (old && old.nodeValue !== fresh.nodeValue)
			old.nodeValue = fresh.nodeValue;
		wanted.push(old || fresh);
	}
	for (const unused of [...spare.values()].flat())
		unused.remove();
	arrange(parent, wanted);
}

/**
 * A node that moves loses focus and selection, so the others move around the one that has them.
 * @param {HTMLElement} parent
 * @param {Node[]} wanted
 */
function arrange(parent, wanted) {
	let next = parent.firstChild;

	for (const node of wanted) {
		if (node === next || (node.parentNode === parent && isInUse(node)))
			next = node.nextSibling;
		else
			parent.insertBefore(node, next);
	}
}

/** @param {Node} node */
function isInUse(node) {
	const selection = getSelection();

	return node.contains(document.activeElement) || Boolean(selection && node.contains(selection.anchorNode));
}

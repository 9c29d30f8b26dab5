// SPDX-License-Identifier: GPL-2.0
// Reads what web_page__begin_data() has put in a page.

/**
 * @param {Document} page
 * @param {string} name
 * @returns {any} null if the page has no such data
 */
export function embedded(page, name) {
	const script = page.querySelector(`script[data-name="${name}"]`);

	return script && JSON.parse(script.textContent || '');
}

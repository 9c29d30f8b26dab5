// SPDX-License-Identifier: GPL-2.0
// Paints the frames that have no room for a name. There may be too many for a call of fillRect() each,
// so it sets the pixels itself.
import { LABELLED_PIXELS } from './flame-layout.js';

/**
 * The four bytes of a pixel, as one number.
 * @param {CanvasRenderingContext2D} context is drawn on
 * @param {string} colour
 */
function pixelOf(context, colour) {
	context.clearRect(0, 0, 1, 1);
	context.fillStyle = colour;
	context.fillRect(0, 0, 1, 1);
	return new Uint32Array(context.getImageData(0, 0, 1, 1).data.buffer)[0];
}

/**
 * The canvas has one line of pixels for each row, and the style sheet stretches it.
 * @param {HTMLCanvasElement} canvas
 * @param {import('./flame-layout.js').Box[][]} rows
 * @param {number} pixels its width
 * @param {import('./flame-graph.js').Drawing} drawing
 */
export function paintNarrowFrames(canvas, rows, pixels, { measure, found }) {
	canvas.width = pixels;
	canvas.height = rows.length;
	if (!pixels || !rows.length)
		return;
	const style = getComputedStyle(canvas);
	const [saturation, lightness, grey, match] =
		['--saturation', '--lightness', '--line', '--match'].map(name => style.getPropertyValue(name));
	const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d', { willReadFrequently: true }));
	const image = context.createImageData(pixels, rows.length), data = new Uint32Array(image.data.buffer);
	const byHue = new Map([[NaN, pixelOf(context, grey)]]), matched = pixelOf(context, match);
	/** @param {number} hue */
	const ofHue = hue => {
		const pixel = byHue.get(hue) || pixelOf(context, `hsl(${hue} ${saturation} ${lightness})`);

		byHue.set(hue, pixel);
		return pixel;
	};

	for (const boxes of rows) {
		for (const { node, row, left, width } of boxes) {
			if (width >= LABELLED_PIXELS)
				continue;
			const pixel = found.has(node.frame) ? matched : ofHue(measure.hue(node));
			const first = row * pixels + Math.floor(left);
			const end = Math.max(first + 1, row * pixels + Math.floor(left + width) - (width > 2 ? 1 : 0));

			// Where two frames share a pixel, a match of the search stays in view.
			for (let i = first; i < end; i++)
				data[i] = data[i] === matched ? matched : pixel;
		}
	}
	context.putImageData(image, 0, 0);
}

// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The logarithmic axes of a chart that plots a duration against a size.

import { UNKNOWN, durationText, sizeText } from '../core/format.js';
import { drawText, fillRect } from './canvas.js';
import { theme } from './colours.js';

/** @import {Context} from './canvas.js' */

const LEFT = 76;
const BOTTOM = 42;
const TOP = 10;

/** @param {number | null} size The upper limit of a size class. */
export function sizeClassText(size) {
	return size === null ? UNKNOWN : size ? `\u2264 ${sizeText(size)}` : '0 B';
}

/**
 * Draws both axes. Returns the functions that convert a size to x and a duration to y.
 * @param {Context} ctx
 * @param {{size: number | null, min: number, max: number}[]} sizes The range of durations for each
 *   size, in ascending order of size.
 * @param {number} width
 * @param {number} height
 * @param {[string, string]} titles The titles of the size axis and of the duration axis.
 */
export function drawSizeAxes(ctx, sizes, width, height, titles) {
	const octave = (/** @type {number | null} */ bytes) => (bytes ? Math.log2(bytes) : -1);
	const decade = (/** @type {number} */ ns) => Math.log10(Math.max(ns, 1));
	const left = octave(sizes[0].size) - 1;
	const right = octave(sizes[sizes.length - 1].size) + 1;
	const bottom = height - BOTTOM;
	const low = Math.floor(decade(Math.min(...sizes.map(({ min }) => min))));
	const high = Math.floor(decade(Math.max(...sizes.map(({ max }) => max)))) + 1;
	const x = (/** @type {number | null} */ bytes) =>
		LEFT + ((octave(bytes) - left) / (right - left)) * (width - LEFT - 30);
	const y = (/** @type {number} */ ns) =>
		bottom - ((decade(ns) - low) / (high - low)) * (bottom - TOP);

	for (
		let power = Math.max(left, -1);
		power <= right;
		power += Math.ceil(((right - left) * 70) / width)
	) {
		const bytes = Math.floor(2 ** power);

		fillRect(ctx, theme.border, Math.round(x(bytes)), TOP, 1, bottom - TOP + 4);
		drawText(ctx, sizeText(bytes), x(bytes), bottom + 14, { align: 'center' });
	}
	for (let power = low; power <= high; power++) {
		fillRect(ctx, theme.border, LEFT - 4, Math.round(y(10 ** power)), width - LEFT - 26, 1);
		drawText(ctx, durationText(10 ** power), LEFT - 8, y(10 ** power), { align: 'right' });
	}
	drawText(ctx, titles[0], (LEFT + width) / 2, height - 9, {
		align: 'center',
		colour: theme.foreground,
	});
	ctx.save();
	ctx.rotate(-Math.PI / 2);
	drawText(ctx, titles[1], -bottom / 2, 8, { align: 'center', colour: theme.foreground });
	ctx.restore();
	return { x, y };
}

// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Drawing on a canvas: its setup for the screen's pixel density, text and rectangles, and the time
// axis and the selection that all charts over time share. Lengths are in CSS pixels.

import { data } from '../core/data.js';
import { durationText, secondsText } from '../core/format.js';
import { selectionRange, state } from '../core/state.js';
import { theme } from './colours.js';
import { el } from './dom.js';

/** @typedef {CanvasRenderingContext2D} Context */

/** The space for labels to the left of every time axis. */
export const GUTTER = 170;
/** The space to the right of every time axis, and to the left of the labels. */
export const MARGIN = 16;
/** The space for the time labels below a chart. */
export const AXIS_HEIGHT = 22;

/** @param {string} label The canvas's name for screen readers. */
export function createCanvas(label) {
	const canvas = el('canvas', { role: 'img', ariaLabel: label });
	const ctx = /** @type {Context} */ (canvas.getContext('2d'));

	/**
	 * Sets the canvas's height, erases it, and returns its width.
	 * @param {number} height
	 */
	function clear(height) {
		canvas.style.height = `${height}px`;

		const width = canvas.clientWidth;
		const size = {
			width: Math.round(width * devicePixelRatio),
			height: Math.round(height * devicePixelRatio),
		};

		if (canvas.width !== size.width || canvas.height !== size.height)
			Object.assign(canvas, size);
		ctx.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
		ctx.clearRect(0, 0, width, height);
		ctx.font = '11px system-ui, sans-serif';
		ctx.textBaseline = 'middle';
		return width;
	}

	return { canvas, ctx, clear };
}

/**
 * Returns the conversions between times and x coordinates, for the visible range by default.
 * @param {number} width The canvas's width.
 */
export function timeScale(width, [from, to] = state.range) {
	const nsPerPixel = (to - from) / Math.max(width - GUTTER - MARGIN, 1);

	return {
		nsPerPixel,
		right: width - MARGIN,
		x: (/** @type {number} */ time) => GUTTER + (time - from) / nsPerPixel,
		time: (/** @type {number} */ x) => from + (x - GUTTER) * nsPerPixel,
	};
}

/** @typedef {ReturnType<typeof timeScale>} Scale */

/**
 * @param {Context} ctx
 * @param {string} colour
 * @param {[number, number, number, number]} rectangle x, y, width and height.
 */
export function fillRect(ctx, colour, ...rectangle) {
	ctx.fillStyle = colour;
	ctx.fillRect(...rectangle);
}

/**
 * @param {Context} ctx
 * @param {string} text Shortened with an ellipsis if it is wider than `maxWidth`.
 * @param {number} x
 * @param {number} y
 * @param {{align?: CanvasTextAlign, colour?: string, maxWidth?: number}} [options]
 */
export function drawText(ctx, text, x, y, { align = 'left', colour = theme.muted, maxWidth } = {}) {
	const width = maxWidth === undefined ? 0 : ctx.measureText(text).width;

	if (maxWidth !== undefined && width > maxWidth)
		text = `${text.slice(0, Math.max((text.length * maxWidth) / width - 2, 0))}\u2026`;
	ctx.textAlign = align;
	ctx.fillStyle = colour;
	ctx.fillText(text, x, y);
}

/**
 * Rounds up to 1, 2 or 5 times a power of ten.
 * @param {number} min
 */
export function roundStep(min) {
	const power = 10 ** Math.floor(Math.log10(min));

	return power * ([1, 2, 5].find((factor) => power * factor >= min) ?? 10);
}

/**
 * Draws a vertical grid line at each tick, from the top of the canvas down to `bottom`.
 * @param {Context} ctx
 * @param {Scale} scale
 * @param {number} bottom
 * @param {boolean} hasLabels Whether to write each tick's time below `bottom`.
 */
export function drawTimeAxis(ctx, scale, bottom, hasLabels) {
	const step = Math.max(roundStep(100 * scale.nsPerPixel), 1);
	const [from, to] = state.range;
	const digits = Math.max(9 - Math.floor(Math.log10(step) + 1e-9), 0);

	for (
		let tick = Math.ceil((from + data.offset) / step);
		tick * step - data.offset <= to;
		tick++
	) {
		const time = tick * step - data.offset;
		const x = Math.round(scale.x(time));

		fillRect(ctx, theme.border, x, 0, 1, bottom + 4);
		if (hasLabels && x < scale.right - 20)
			drawText(ctx, `${secondsText(time, digits)} s`, x, bottom + 13, { align: 'center' });
	}
	if (hasLabels) drawText(ctx, `time (ticks: ${durationText(step)})`, MARGIN, bottom + 13);
}

/**
 * @param {Context} ctx
 * @param {Scale} scale
 * @param {number} height
 */
export function drawSelection(ctx, scale, height) {
	const [left, right] = (selectionRange() ?? []).map(scale.x);

	if (left === undefined || right < GUTTER || left > scale.right) return;
	fillRect(
		ctx,
		theme.selection,
		Math.max(left, GUTTER),
		0,
		Math.min(right, scale.right) - Math.max(left, GUTTER),
		height,
	);
	for (const x of [left, right])
		if (x >= GUTTER && x <= scale.right)
			fillRect(ctx, theme.accent, Math.round(x), 0, 1, height);
}

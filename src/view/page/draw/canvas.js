// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// A canvas that is sharp on any screen, and the axes that charts share.

import { data } from '../core/data.js';
import { durationText, secondsText } from '../core/format.js';
import { selected, state } from '../core/state.js';
import { theme } from './colours.js';
import { el } from './dom.js';

/** @typedef {CanvasRenderingContext2D} Pen */

/** To the left of every time axis, and to its right. */
export const GUTTER = 170;
export const MARGIN = 16;
export const AXIS_HEIGHT = 22;

/** @param {string} label */
export function surface(label) {
	const canvas = el('canvas', { role: 'img', ariaLabel: label });
	const pen = /** @type {Pen} */ (canvas.getContext('2d'));

	/**
	 * Empties it, and returns its width.
	 * @param {number} height
	 */
	function clear(height) {
		canvas.style.height = `${height}px`;

		const width = canvas.clientWidth;
		const size = { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) };

		if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
		pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
		pen.clearRect(0, 0, width, height);
		pen.font = '11px system-ui, sans-serif';
		pen.textBaseline = 'middle';
		return width;
	}

	return { canvas, pen, clear };
}

/**
 * Between times and places, on a canvas of that width.
 * @param {number} width
 */
export function timeScale(width, [from, to] = state.range) {
	const pixel = (to - from) / Math.max(width - GUTTER - MARGIN, 1);

	return {
		pixel,
		right: width - MARGIN,
		x: (/** @type {number} */ time) => GUTTER + (time - from) / pixel,
		time: (/** @type {number} */ x) => from + (x - GUTTER) * pixel,
	};
}

/** @typedef {ReturnType<typeof timeScale>} Scale */

/**
 * @param {Pen} pen
 * @param {string} colour
 * @param {[number, number, number, number]} place
 */
export function box(pen, colour, ...place) {
	pen.fillStyle = colour;
	pen.fillRect(...place);
}

/**
 * @param {Pen} pen
 * @param {string} text is cut to `room`
 * @param {number} x
 * @param {number} y
 * @param {{align?: CanvasTextAlign, colour?: string, room?: number}} [manner]
 */
export function write(pen, text, x, y, { align = 'left', colour = theme.faint, room } = {}) {
	const width = room === undefined ? 0 : pen.measureText(text).width;

	if (room !== undefined && width > room) text = `${text.slice(0, Math.max((text.length * room) / width - 2, 0))}\u2026`;
	pen.textAlign = align;
	pen.fillStyle = colour;
	pen.fillText(text, x, y);
}

/**
 * The least of 1, 2 and 5 times a power of ten that is no less.
 * @param {number} least
 */
export function roundStep(least) {
	const power = 10 ** Math.floor(Math.log10(least));

	return power * ([1, 2, 5].find((factor) => power * factor >= least) ?? 10);
}

/**
 * Draws lines from the top down to `bottom`, and with `hasLabels` their times below that.
 * @param {Pen} pen
 * @param {Scale} scale
 * @param {number} bottom
 * @param {boolean} hasLabels
 */
export function timeAxis(pen, scale, bottom, hasLabels) {
	const step = Math.max(roundStep(100 * scale.pixel), 1), [from, to] = state.range;
	const digits = Math.max(9 - Math.floor(Math.log10(step) + 1e-9), 0);

	for (let tick = Math.ceil((from + data.offset) / step); tick * step - data.offset <= to; tick++) {
		const time = tick * step - data.offset, x = Math.round(scale.x(time));

		box(pen, theme.rule, x, 0, 1, bottom + 4);
		if (hasLabels && x < scale.right - 20) write(pen, `${secondsText(time, digits)} s`, x, bottom + 13, { align: 'center' });
	}
	if (hasLabels) write(pen, `time, by ${durationText(step)}`, MARGIN, bottom + 13);
}

/**
 * @param {Pen} pen
 * @param {Scale} scale
 * @param {number} height
 */
export function drawSelection(pen, scale, height) {
	const [left, right] = (selected() ?? []).map(scale.x);

	if (left === undefined || right < GUTTER || left > scale.right) return;
	box(pen, theme.chosen, Math.max(left, GUTTER), 0, Math.min(right, scale.right) - Math.max(left, GUTTER), height);
	for (const x of [left, right]) if (x >= GUTTER && x <= scale.right) box(pen, theme.accent, Math.round(x), 0, 1, height);
}

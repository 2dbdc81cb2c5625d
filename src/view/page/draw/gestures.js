// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// What the mouse does on a canvas.

import { pan, reveal, select, selected, state, zoom } from '../core/state.js';
import { GUTTER, MARGIN, timeScale } from './canvas.js';
import { showTip } from './dom.js';

/** @typedef {import('./dom.js').Tip & {pick?: () => void}} Target */
/** @typedef {(x: number, y: number) => Target | null} Finder */

/** A press that moves less, in pixels, is a click. */
const SLACK = 4;

/**
 * Tells of what is under the mouse.
 * @param {HTMLCanvasElement} canvas
 * @param {Finder} find
 */
function hover(canvas, find) {
	canvas.addEventListener('pointermove', (event) => {
		const target = event.buttons ? null : find(event.offsetX, event.offsetY);

		canvas.style.cursor = target?.pick ? 'pointer' : '';
		showTip(target, event);
	});
	canvas.addEventListener('pointerleave', () => showTip(null));
}

/**
 * For a canvas that has no time axis.
 * @param {HTMLCanvasElement} canvas
 * @param {Finder} find
 */
export function pointAt(canvas, find) {
	hover(canvas, find);
	canvas.onclick = (event) => find(event.offsetX, event.offsetY)?.pick?.();
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Finder} find
 * @param {boolean} wheelZooms without Ctrl
 */
export function steerTime(canvas, find, wheelZooms) {
	const timeAt = (/** @type {number} */ x) => timeScale(canvas.clientWidth).time(x);
	/** @type {{x: number, anchor: number, pans: boolean, hasMoved: boolean} | null} */
	let press = null;

	hover(canvas, find);
	canvas.onpointerdown = (event) => {
		const anchor = event.shiftKey && state.selection ? state.selection[0] : timeAt(event.offsetX);

		if (event.button > 1) return;
		canvas.setPointerCapture(event.pointerId);
		press = { x: event.offsetX, anchor, pans: event.button === 1 || event.ctrlKey || event.metaKey, hasMoved: false };
	};
	canvas.onpointermove = ({ offsetX }) => {
		if (!press || !(press.hasMoved ||= Math.abs(offsetX - press.x) > SLACK)) return;
		if (press.pans) pan((press.x - offsetX) / (canvas.clientWidth - GUTTER - MARGIN));
		else select([press.anchor, timeAt(offsetX)]);
		press.x = offsetX;
	};
	canvas.onpointerup = ({ offsetX, offsetY, shiftKey }) => {
		if (press && !press.hasMoved && !press.pans) {
			const pick = shiftKey ? null : find(offsetX, offsetY)?.pick, time = timeAt(offsetX), [from, to] = selected() ?? [0, -1];

			// A click within the selection may be the first of two.
			if (pick) pick();
			else if (offsetX >= GUTTER && (shiftKey || time < from || time > to)) select([press.anchor, time]);
		}
		press = null;
	};
	canvas.ondblclick = () => reveal(selected() ?? state.range);
	canvas.addEventListener('wheel', (event) => {
		const { deltaX, deltaY } = event, unit = event.deltaMode ? 30 : 1;

		if (event.shiftKey || Math.abs(deltaX) > Math.abs(deltaY)) pan(((deltaX || deltaY) * unit) / 1000);
		else if (wheelZooms || event.ctrlKey || event.metaKey) zoom(Math.exp((deltaY * unit) / 300), timeAt(Math.max(event.offsetX, GUTTER)));
		else return;
		event.preventDefault();
		showTip(null);
	}, { passive: false });
}

// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Mouse handling on a canvas: tooltips, clicks, and selecting, panning and zooming in time.

import { pan, select, selectionRange, state, zoom, zoomTo } from '../core/state.js';
import { GUTTER, MARGIN, timeScale } from './canvas.js';
import { showTooltip } from './dom.js';

/** @import {Tooltip} from './dom.js' */

/**
 * Something under the mouse pointer: its tooltip, and what a click on it does.
 * @typedef {Tooltip & {onClick?: () => void}} HitTarget
 */

/**
 * Returns what is at a point of the canvas.
 * @typedef {(x: number, y: number) => HitTarget | null} HitTest
 */

/** A press counts as a click unless the pointer moves by more than this many pixels. */
const CLICK_TOLERANCE = 4;

/**
 * Shows the tooltip of whatever is under the pointer.
 * @param {HTMLCanvasElement} canvas
 * @param {HitTest} hitTest
 */
function attachTooltip(canvas, hitTest) {
	canvas.addEventListener('pointermove', (event) => {
		const target = event.buttons ? null : hitTest(event.offsetX, event.offsetY);

		canvas.style.cursor = target?.onClick ? 'pointer' : '';
		showTooltip(target, event);
	});
	canvas.addEventListener('pointerleave', () => showTooltip(null));
}

/**
 * Adds tooltips and clicks to a canvas that has no time axis.
 * @param {HTMLCanvasElement} canvas
 * @param {HitTest} hitTest
 */
export function attachMouse(canvas, hitTest) {
	attachTooltip(canvas, hitTest);
	canvas.onclick = (event) => hitTest(event.offsetX, event.offsetY)?.onClick?.();
}

/**
 * Adds tooltips, clicks, selecting, panning and zooming to a canvas that has a time axis.
 * @param {HTMLCanvasElement} canvas
 * @param {HitTest} hitTest
 * @param {boolean} wheelZooms Whether the wheel zooms even without Ctrl.
 */
export function attachTimeMouse(canvas, hitTest, wheelZooms) {
	const timeAt = (/** @type {number} */ x) => timeScale(canvas.clientWidth).time(x);
	/**
	 * The button press in progress. `anchor` is the time at which its selection starts.
	 * @type {{x: number, anchor: number, pans: boolean, hasMoved: boolean} | null}
	 */
	let press = null;

	attachTooltip(canvas, hitTest);
	canvas.onpointerdown = (event) => {
		const anchor =
			event.shiftKey && state.selection ? state.selection[0] : timeAt(event.offsetX);

		if (event.button > 1) return;
		canvas.setPointerCapture(event.pointerId);
		press = {
			x: event.offsetX,
			anchor,
			pans: event.button === 1 || event.ctrlKey || event.metaKey,
			hasMoved: false,
		};
	};
	canvas.onpointermove = ({ offsetX }) => {
		if (!press) return;
		press.hasMoved ||= Math.abs(offsetX - press.x) > CLICK_TOLERANCE;
		if (!press.hasMoved) return;
		if (press.pans) pan((press.x - offsetX) / (canvas.clientWidth - GUTTER - MARGIN));
		else select([press.anchor, timeAt(offsetX)]);
		press.x = offsetX;
	};
	canvas.onpointerup = ({ offsetX, offsetY, shiftKey }) => {
		if (press && !press.hasMoved && !press.pans) {
			const onClick = shiftKey ? null : hitTest(offsetX, offsetY)?.onClick;
			const time = timeAt(offsetX);
			const [from, to] = selectionRange() ?? [0, -1];

			// A plain click inside the selection keeps it, since it may begin a double
			// click.
			if (onClick) onClick();
			else if (offsetX >= GUTTER && (shiftKey || time < from || time > to))
				select([press.anchor, time]);
		}
		press = null;
	};
	canvas.ondblclick = () => zoomTo(selectionRange() ?? state.range);
	canvas.addEventListener(
		'wheel',
		(event) => {
			const { deltaX, deltaY } = event;
			const unit = event.deltaMode ? 30 : 1;

			if (event.shiftKey || Math.abs(deltaX) > Math.abs(deltaY))
				pan(((deltaX || deltaY) * unit) / 1000);
			else if (wheelZooms || event.ctrlKey || event.metaKey)
				zoom(Math.exp((deltaY * unit) / 300), timeAt(Math.max(event.offsetX, GUTTER)));
			else return;
			event.preventDefault();
			showTooltip(null);
		},
		{ passive: false },
	);
}

// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The state that all views share: the visible range, the selection and the options. Each change
// schedules a redraw and is saved in the URL's fragment, so a link restores the same display.

import { data } from './data.js';

/** @import {Range} from './coverage.js' */

/** The limit for zooming in. */
const MIN_RANGE_NS = 20;
/** The URL is updated at most this often, because browsers limit the rate of history changes. */
const URL_UPDATE_MS = 120;

export const state = {
	/**
	 * The visible range, which Trace Compass calls the window range.
	 * @type {Range}
	 */
	range: [0, data.span],
	/**
	 * Where the user began the selection, and where it was extended to. The second time may be
	 * the earlier one; selectionRange() sorts them.
	 * @type {Range | null}
	 */
	selection: null,
	/** The open view, the selected message or event, and the settings of individual views. */
	options: new URLSearchParams(),
};

let draw = () => {};
let frameRequest = 0;
let urlTimer = 0;

/** Schedules a redraw for the next animation frame, unless one is already scheduled. */
export function redraw() {
	frameRequest ||= requestAnimationFrame(() => {
		frameRequest = 0;
		draw();
	});
}

function urlFragment() {
	const options = new URLSearchParams(state.options);

	if (state.range[1] - state.range[0] < data.span)
		options.set('range', state.range.map(Math.round).join('_'));
	if (state.selection) options.set('selection', state.selection.join('_'));
	return `#${options}`;
}

function onChange() {
	urlTimer ||= setTimeout(() => {
		urlTimer = 0;
		history.replaceState(null, '', urlFragment());
	}, URL_UPDATE_MS);
	redraw();
}

/** @param {number} time */
function clampTime(time) {
	return Math.min(Math.max(time, 0), data.span);
}

/**
 * Sets the visible range, moving it if necessary to stay within the page's time.
 * @param {number} from
 * @param {number} to
 */
export function setRange(from, to) {
	const width = Math.min(Math.max(to - from, MIN_RANGE_NS), data.span);
	const begin = Math.min(clampTime((from + to - width) / 2), data.span - width);

	state.range = [begin, begin + width];
	onChange();
}

/**
 * Shows the range with some padding on each side.
 * @param {Range} range
 */
export function zoomTo([from, to]) {
	const padding = (to - from) / 4 || (state.range[1] - state.range[0]) / 20;

	setRange(from - padding, to + padding);
}

/**
 * @param {number} factor Multiplies the length of the visible range, so less than 1 zooms in.
 * @param {number} [anchor] The time that keeps its position on the screen. The default is the
 *   middle of the selection if that is visible, or else the middle of the visible range.
 */
export function zoom(factor, anchor) {
	const [from, to] = state.range;
	const middle = state.selection ? (state.selection[0] + state.selection[1]) / 2 : -1;

	anchor ??= middle >= from && middle <= to ? middle : (from + to) / 2;
	if (factor > 1 || to - from > MIN_RANGE_NS)
		setRange(anchor + (from - anchor) * factor, anchor + (to - anchor) * factor);
}

/** @param {number} fraction How far to move, as a fraction of the visible range. */
export function pan(fraction) {
	const [from, to] = state.range;

	setRange(from + (to - from) * fraction, to + (to - from) * fraction);
}

/** @param {Range | null} range */
export function select(range) {
	state.selection = range && [Math.round(clampTime(range[0])), Math.round(clampTime(range[1]))];
	onChange();
}

/**
 * Returns the selection with its earlier time first.
 * @returns {Range | null}
 */
export function selectionRange() {
	return state.selection && [Math.min(...state.selection), Math.max(...state.selection)];
}

/**
 * Returns the range that tables and sums describe: the selection if it has a length, or else the
 * visible range.
 * @returns {Range}
 */
export function activeRange() {
	const range = selectionRange();

	return range && range[0] < range[1] ? range : state.range;
}

/** @param {string} name */
export function option(name) {
	return state.options.get(name) ?? '';
}

/**
 * @param {string} name
 * @param {string} value The empty string restores the default.
 */
export function setOption(name, value) {
	if (value) state.options.set(name, value);
	else state.options.delete(name);
	onChange();
}

/**
 * Opens a view in a new history entry, so that the browser's Back returns to the current view.
 * @param {string} view
 */
export function goToView(view) {
	history.replaceState(null, '', urlFragment());
	history.pushState(null, '', urlFragment());
	setOption('view', view);
}

/**
 * Removes an option of the form FROM_TO from the options, and returns its range if that is valid.
 * @param {string} name
 * @returns {Range | null}
 */
function popRangeOption(name) {
	const [from, to] = option(name).split('_').map(parseFloat);

	state.options.delete(name);
	return Number.isFinite(from + to) ? [from, to] : null;
}

function loadFromUrl() {
	state.options = new URLSearchParams(location.hash.slice(1));
	setRange(...(popRangeOption('range') ?? [0, data.span]));
	select(popRangeOption('selection'));
}

/**
 * Loads the state from the URL, and schedules the first drawing.
 * @param {() => void} drawAll Called in the animation frame after each change.
 */
export function startDrawing(drawAll) {
	draw = drawAll;
	addEventListener('popstate', loadFromUrl);
	addEventListener('resize', redraw);
	loadFromUrl();
}

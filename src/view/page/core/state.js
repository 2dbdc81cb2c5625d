// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// What is shown, which all views share and the address keeps.

import { data } from './data.js';

/** @import {Range} from './coverage.js' */

const MIN_RANGE_NS = 20;
/** Browsers limit how often the address may change. */
const URL_UPDATE_MS = 120;

export const state = {
	/** @type {Range} */
	range: [0, data.span],
	/** @type {Range | null} Where it began, and where it was taken to. */
	selection: null,
	/** The view, the chosen message or event, and what only one view reads. */
	options: new URLSearchParams(),
};

let draw = () => {}, frameRequest = 0, urlTimer = 0;

export function redraw() {
	frameRequest ||= requestAnimationFrame(() => {
		frameRequest = 0;
		draw();
	});
}

function urlFragment() {
	const options = new URLSearchParams(state.options);

	if (state.range[1] - state.range[0] < data.span) options.set('range', state.range.map(Math.round).join('_'));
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
 * Shows that time with some room around it.
 * @param {Range} range
 */
export function zoomTo([from, to]) {
	const padding = (to - from) / 4 || (state.range[1] - state.range[0]) / 20;

	setRange(from - padding, to + padding);
}

/**
 * @param {number} factor of the time shown
 * @param {number} [anchor] stays in its place: by default the selection, if it is in sight
 */
export function zoom(factor, anchor) {
	const [from, to] = state.range, middle = state.selection ? (state.selection[0] + state.selection[1]) / 2 : -1;

	anchor ??= middle >= from && middle <= to ? middle : (from + to) / 2;
	if (factor > 1 || to - from > MIN_RANGE_NS) setRange(anchor + (from - anchor) * factor, anchor + (to - anchor) * factor);
}

/** @param {number} fraction of the time shown */
export function pan(fraction) {
	const [from, to] = state.range;

	setRange(from + (to - from) * fraction, to + (to - from) * fraction);
}

/** @param {Range | null} range */
export function select(range) {
	state.selection = range && [Math.round(clampTime(range[0])), Math.round(clampTime(range[1]))];
	onChange();
}

/** @returns {Range | null} */
export function selectionRange() {
	return state.selection && [Math.min(...state.selection), Math.max(...state.selection)];
}

/** @returns {Range} what sums are of */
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
 * @param {string} value is empty for the default
 */
export function setOption(name, value) {
	if (value) state.options.set(name, value);
	else state.options.delete(name);
	onChange();
}

/**
 * The browser's Back then returns to the view that was left.
 * @param {string} view
 */
export function goToView(view) {
	history.replaceState(null, '', urlFragment());
	history.pushState(null, '', urlFragment());
	setOption('view', view);
}

/**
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

/** @param {() => void} drawAll is called in the frame after each change */
export function startDrawing(drawAll) {
	draw = drawAll;
	addEventListener('popstate', loadFromUrl);
	addEventListener('resize', redraw);
	loadFromUrl();
}

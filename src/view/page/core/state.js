// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// What is shown, which all views share and the address keeps.

import { data } from './data.js';

/** @import {Range} from './coverage.js' */

const SHORTEST = 20;
/** Browsers limit how often the address may change. */
const SAVE_MS = 120;

export const state = {
	/** @type {Range} */
	range: [0, data.span],
	/** @type {Range | null} Where it began, and where it was taken to. */
	selection: null,
	/** The view, the chosen message or event, and what only one view reads. */
	options: new URLSearchParams(),
};

let draw = () => {}, frame = 0, saving = 0;

export function redraw() {
	frame ||= requestAnimationFrame(() => {
		frame = 0;
		draw();
	});
}

function address() {
	const all = new URLSearchParams(state.options);

	if (state.range[1] - state.range[0] < data.span) all.set('range', state.range.map(Math.round).join('_'));
	if (state.selection) all.set('selection', state.selection.join('_'));
	return `#${all}`;
}

function changed() {
	saving ||= setTimeout(() => {
		saving = 0;
		history.replaceState(null, '', address());
	}, SAVE_MS);
	redraw();
}

/** @param {number} time */
function within(time) {
	return Math.min(Math.max(time, 0), data.span);
}

/**
 * @param {number} from
 * @param {number} to
 */
export function setRange(from, to) {
	const width = Math.min(Math.max(to - from, SHORTEST), data.span);
	const begin = Math.min(within((from + to - width) / 2), data.span - width);

	state.range = [begin, begin + width];
	changed();
}

/**
 * Shows that time with some room around it.
 * @param {Range} range
 */
export function reveal([from, to]) {
	const room = (to - from) / 4 || (state.range[1] - state.range[0]) / 20;

	setRange(from - room, to + room);
}

/**
 * @param {number} factor of the time shown
 * @param {number} [fixed] stays in its place: by default the selection, if it is in sight
 */
export function zoom(factor, fixed) {
	const [from, to] = state.range, middle = state.selection ? (state.selection[0] + state.selection[1]) / 2 : -1;

	fixed ??= middle >= from && middle <= to ? middle : (from + to) / 2;
	if (factor > 1 || to - from > SHORTEST) setRange(fixed + (from - fixed) * factor, fixed + (to - fixed) * factor);
}

/** @param {number} share of the time shown */
export function pan(share) {
	const [from, to] = state.range;

	setRange(from + (to - from) * share, to + (to - from) * share);
}

/** @param {Range | null} range */
export function select(range) {
	state.selection = range && [Math.round(within(range[0])), Math.round(within(range[1]))];
	changed();
}

/** @returns {Range | null} */
export function selected() {
	return state.selection && [Math.min(...state.selection), Math.max(...state.selection)];
}

/** @returns {Range} what sums are of */
export function period() {
	const range = selected();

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
	changed();
}

/**
 * The browser's Back then returns to the view that was left.
 * @param {string} view
 */
export function goTo(view) {
	history.replaceState(null, '', address());
	history.pushState(null, '', address());
	setOption('view', view);
}

/**
 * @param {string} name
 * @returns {Range | null}
 */
function takeRange(name) {
	const [from, to] = option(name).split('_').map(parseFloat);

	state.options.delete(name);
	return Number.isFinite(from + to) ? [from, to] : null;
}

function load() {
	state.options = new URLSearchParams(location.hash.slice(1));
	setRange(...(takeRange('range') ?? [0, data.span]));
	select(takeRange('selection'));
}

/** @param {() => void} drawAll is called in the frame after each change */
export function start(drawAll) {
	draw = drawAll;
	addEventListener('popstate', load);
	addEventListener('resize', redraw);
	load();
}

// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The interface of a view, and the phrases with which views say what range their figures cover.

import { hasFullDetail, isFullRange } from '../core/coverage.js';
import { durationText } from '../core/format.js';
import { activeRange, state } from '../core/state.js';

/** @import {DetailRows, Series} from '../core/data-types.js' */

/**
 * A view that is open.
 * @typedef {object} ViewInstance
 * @property {() => void} draw Called after each change of state.
 * @property {(event: KeyboardEvent) => boolean} [key] Returns whether it has handled the key.
 * @property {() => string} [ranks] Returns the visible ranks as a value for --ranks, or the empty
 *   string if all are visible.
 */

/**
 * One entry of the navigation.
 * @typedef {object} View
 * @property {string} id The value of `view` in the URL.
 * @property {string} title
 * @property {keyof DetailRows} [kind] The kind of detail that the view shows.
 * @property {boolean} [showsSums] The view shows sums, which need no detail over the full range.
 * @property {(root: HTMLElement) => ViewInstance} open Builds the view's elements in `root`.
 */

/** Names the active range, as in "the selected 3 ms". */
export function activeRangeText() {
	const range = activeRange();

	if (isFullRange(range)) return 'the full range';
	return `the ${range === state.range ? 'visible' : 'selected'} ${durationText(range[1] - range[0])}`;
}

/**
 * Chooses the range for figures that cannot be estimated from bins. Returns the active range if the
 * page has all its rows. Otherwise `range` is null, and the view shows the summary of the full
 * range. `text` names the choice.
 * @param {keyof DetailRows} kind
 */
export function exactScope(kind) {
	const range = activeRange();
	const hasRows = !isFullRange(range) && hasFullDetail(kind, range);

	return {
		range: hasRows ? range : null,
		text:
			hasRows || isFullRange(range)
				? activeRangeText()
				: `the full range, because the page lacks detail for ${activeRangeText()}`,
	};
}

/**
 * Names the active range, and says so if its sums are estimates.
 * @param {boolean} isExact
 * @param {Series} series
 */
export function sumsScopeText(isExact, series) {
	return isExact
		? activeRangeText()
		: `${activeRangeText()}, estimated from bins of ${durationText(series.width)}`;
}

// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// What a view is, and how one says which time its figures are of.

import { hasFullDetail, isFullRange } from '../core/coverage.js';
import { durationText } from '../core/format.js';
import { activeRange, state } from '../core/state.js';

/** @import {DetailRows, Series} from '../core/data-types.js' */

/**
 * `key` returns whether it took the key. `ranks` are those in sight, for --ranks.
 * @typedef {{draw: () => void, key?: (event: KeyboardEvent) => boolean, ranks?: () => string}} ViewInstance
 * @typedef {object} View
 * @property {string} id
 * @property {string} title
 * @property {keyof DetailRows} [kind] of the detail that it shows
 * @property {boolean} [showsSums] it needs that only for a part of the time
 * @property {(root: HTMLElement) => ViewInstance} open
 */

export function activeRangeText() {
	const range = activeRange();

	if (isFullRange(range)) return 'the whole time';
	return `the ${durationText(range[1] - range[0])} ${range === state.range ? 'shown' : 'selected'}`;
}

/**
 * For figures that no bins hold: those of the period need every row in it.
 * @param {keyof DetailRows} kind
 */
export function exactScope(kind) {
	const range = activeRange(), hasRows = !isFullRange(range) && hasFullDetail(kind, range);

	return { range: hasRows ? range : null, text: hasRows || isFullRange(range) ? activeRangeText() : `the whole time, since the page lacks detail for ${activeRangeText()}` };
}

/**
 * @param {boolean} isExact
 * @param {Series} series
 */
export function sumsScopeText(isExact, series) {
	return isExact ? activeRangeText() : `${activeRangeText()}, estimated from bins of ${durationText(series.width)}`;
}

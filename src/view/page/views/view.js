// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// What a view is, and how one says which time its figures are of.

import { covers, isWhole } from '../core/coverage.js';
import { durationText } from '../core/format.js';
import { period, state } from '../core/state.js';

/**
 * `key` returns whether it took the key. `ranks` are those in sight, for --ranks.
 * @typedef {{draw: () => void, key?: (event: KeyboardEvent) => boolean, ranks?: () => string}} Opened
 * @typedef {object} View
 * @property {string} id
 * @property {string} title
 * @property {keyof import('../core/data.js').Rows} [kind] of the detail that it shows
 * @property {boolean} [sums] it needs that only for a part of the time
 * @property {(root: HTMLElement) => Opened} open
 */

export function periodText() {
	const range = period();

	if (isWhole(range)) return 'the whole time';
	return `the ${durationText(range[1] - range[0])} ${range === state.range ? 'shown' : 'selected'}`;
}

/**
 * For figures that no bins hold: those of the period need every row in it.
 * @param {keyof import('../core/data.js').Rows} kind
 */
export function scopeOf(kind) {
	const range = period(), hasRows = !isWhole(range) && covers(kind, range);

	return { range: hasRows ? range : null, text: hasRows || isWhole(range) ? periodText() : `the whole time, since the page lacks detail for ${periodText()}` };
}

/**
 * @param {boolean} isExact
 * @param {import('../core/data.js').Series} series
 */
export function totalsText(isExact, series) {
	return isExact ? periodText() : `${periodText()}, estimated from bins of ${durationText(series.width)}`;
}

// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The notice above a view whose detail did not all fit in the page. It says whether the active
// range is complete, and gives the command that writes a page with the missing detail.

import { detailRanges, hasFullDetail, isFullRange } from '../core/coverage.js';
import { data } from '../core/data.js';
import { durationText, secondsText, sizeText } from '../core/format.js';
import { activeRange, setRange, state } from '../core/state.js';
import { button, cachedRenderer, el, pageElement } from '../draw/dom.js';

/** @import {Range} from '../core/coverage.js' */
/** @import {DetailRows} from '../core/data-types.js' */
/** @import {View} from './view.js' */

const NOUNS = {
	events: 'events',
	ops: 'operations',
	messages: 'messages',
	packets: 'packets',
	calls: 'calls',
	states: 'thread states',
	interrupts: 'interrupts',
};
const render = cachedRenderer(pageElement('#notice'));

/**
 * Returns an element with the command that writes a page of only this range and these ranks.
 * @param {Range} range
 * @param {string} [ranks]
 */
export function detailCommand([from, to], ranks) {
	const begin = from + data.offset > 0 ? ` --begin ${secondsText(Math.floor(from))}s` : '';

	ranks ||= data.ranks ?? '';
	return el(
		'code',
		{},
		`efa-trace view ${data.directoryWord} -o detail.html${begin} --end ${secondsText(Math.ceil(to))}s${data.events.choice}${ranks && ` --ranks ${ranks}`}`,
	);
}

/**
 * Zooms to the nearest range that has full detail.
 * @param {keyof DetailRows} kind
 */
function showNearest(kind) {
	const middle = (state.range[0] + state.range[1]) / 2;
	const distance = (/** @type {Range} */ [begin, end]) => Math.abs((begin + end) / 2 - middle);

	setRange(...detailRanges(kind).reduce((a, b) => (distance(a) <= distance(b) ? a : b)));
}

/**
 * @param {View} view
 * @param {string} [ranks] The visible ranks, as a value for --ranks.
 */
export function drawNotice({ kind, showsSums }, ranks) {
	const range = activeRange();
	const notice = pageElement('#notice');

	// The notice stays even in a complete range, so the view does not jump during a zoom.
	notice.hidden = !kind || data.detail[kind].reach === null;
	if (!kind || notice.hidden) return;

	const sumsAreComplete = showsSums && isFullRange(range);
	const isComplete =
		sumsAreComplete ||
		(hasFullDetail(kind, range) && (showsSums || hasFullDetail(kind, state.range)));

	notice.classList.toggle('complete', isComplete);
	if (isComplete)
		return render([kind, sumsAreComplete], () => [
			sumsAreComplete
				? `These sums include all ${NOUNS[kind]}. Sums over a shorter range are exact only within the ranges marked green above.`
				: `This page has all ${NOUNS[kind]} of this range. Outside the ranges marked green above, some are left out.`,
		]);
	render([kind, range, ranks], () => {
		const { reach, longest } = data.detail[kind];
		const hasRanges = (reach ?? 0) >= 0;

		return [
			`To fit in ${sizeText(data.maxSize)}, this page has ${hasRanges ? `all ${NOUNS[kind]} only in the ranges marked green above` : `almost no ${NOUNS[kind]}`}`,
			longest === null ? '. ' : `, plus all that last longer than ${durationText(longest)}. `,
			hasRanges && button('Go to the nearest green range', () => showNearest(kind)),
			...(isFullRange(range) && !ranks
				? [' Select a range to get the command that writes its detail.']
				: [' For the detail of this range, run: ', detailCommand(range, ranks)]),
		];
	});
}

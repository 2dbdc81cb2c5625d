// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Says where a view lacks detail, and gives the command that brings it back.

import { covers, isWhole, windowsOf } from '../core/coverage.js';
import { data } from '../core/data.js';
import { durationText, secondsText, sizeText } from '../core/format.js';
import { period, setRange, state } from '../core/state.js';
import { button, el, part, refiller } from '../draw/dom.js';

/** @import {Range} from '../core/coverage.js' */
/** @import {Rows} from '../core/data.js' */

const NOUNS = { events: 'events', ops: 'operations', messages: 'messages', packets: 'packets', calls: 'calls', states: 'thread states', interrupts: 'interrupts' };
const refill = refiller(part('#notice'));

/**
 * @param {Range} range
 * @param {string} [ranks]
 */
export function commandFor([from, to], ranks) {
	const begin = from + data.offset > 0 ? ` --begin ${secondsText(Math.floor(from))}s` : '';

	ranks ||= data.ranks ?? '';
	return el('code', {}, `efa-trace view ${data.directoryWord} -o detail.html${begin} --end ${secondsText(Math.ceil(to))}s${data.events.choice}${ranks && ` --ranks ${ranks}`}`);
}

/** @param {keyof Rows} kind */
function showNearest(kind) {
	const middle = (state.range[0] + state.range[1]) / 2, distance = (/** @type {Range} */ [begin, end]) => Math.abs((begin + end) / 2 - middle);

	setRange(...windowsOf(kind).reduce((a, b) => (distance(a) <= distance(b) ? a : b)));
}

/**
 * @param {import('./view.js').View} view
 * @param {string} [ranks]
 */
export function drawNotice({ kind, sums }, ranks) {
	const range = period(), notice = part('#notice');

	// It stays while some detail is left out, so that the view below keeps still during a zoom.
	notice.hidden = !kind || data.detail[kind].reach === null;
	if (!kind || notice.hidden) return;

	const isSummed = sums && isWhole(range);

	if (notice.classList.toggle('whole', isSummed || (covers(kind, range) && (sums || covers(kind, state.range)))))
		return refill([kind, isSummed], () => [isSummed ? `These sums are of all ${NOUNS[kind]}. Those of a shorter time are exact only within the times marked green above.`
			: `This page has all ${NOUNS[kind]} of this time. It leaves out those away from the times marked green above.`]);
	refill([kind, range, ranks], () => {
		const { reach, longest } = data.detail[kind], hasSome = (reach ?? 0) >= 0;

		return [
			`To fit in ${sizeText(data.maxSize)}, this page has ${hasSome ? `all ${NOUNS[kind]} only in the times marked green above` : `next to no ${NOUNS[kind]}`}`,
			longest === null ? '. ' : `, and those over ${durationText(longest)}. `,
			hasSome && button('Go to the nearest', () => showNearest(kind)),
			...(isWhole(range) && !ranks ? [' Select any time for the command that brings it back.'] : [' For this time: ', commandFor(range, ranks)]),
		];
	});
}

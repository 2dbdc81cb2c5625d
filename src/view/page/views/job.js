// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// What the views of a libfabric job share: the names of its lanes, its messages by ID, and the
// selected message.

import { data, detailOf, once } from '../core/data.js';
import { durationText, sizeText } from '../core/format.js';
import { option, select, setOption, zoomTo } from '../core/state.js';
import { BLUE, GREEN, ORANGE, PURPLE } from '../draw/colours.js';

/** @import {Job, Message} from '../core/data-types.js' */
/** @import {HitTarget} from '../draw/mouse.js' */

/** Undefined if the trace has no job, but the views that use it are then not available. */
export const job = /** @type {Job} */ (data.job);

/** The parts of a message's latency, in order. Each name is a key of Message. */
export const PHASES = /** @type {const} */ ([
	{ name: 'queued', colour: ORANGE },
	{ name: 'wire', colour: BLUE },
	{ name: 'unmatched', colour: PURPLE },
	{ name: 'transfer', colour: GREEN },
]);

export const messagesById = once(
	() => new Map(detailOf('messages').rows.map((message) => [message.id, message])),
);

export const slowestMessages = once(() =>
	job.slowest.flatMap((id) => messagesById().get(id) ?? []),
);

/** Names the time that the counters' totals cover. */
export function countersScopeText() {
	if (data.isPart) return 'the samples in this part of the trace';
	return job.totals?.isCutShort ? 'the run so far' : 'the whole run';
}

/** @param {number | null} lane */
export function laneName(lane) {
	return lane === null ? null : job.lanes[lane].name;
}

export function selectedMessage() {
	return option('message') ? messagesById().get(Number(option('message'))) : undefined;
}

/**
 * Opens the message in the side panel, and leaves the selection as it is. This is for views that
 * show the messages of the selection, which selectMessage() would nearly empty.
 * @param {Message} message
 */
export function showMessageDetails(message) {
	setOption('event', '');
	setOption('message', String(message.id));
}

/**
 * Opens the message in the side panel, and selects its interval.
 * @param {Message} message
 */
export function selectMessage(message) {
	showMessageDetails(message);
	select([message.time, message.time + message.duration]);
}

/** @param {Message} message */
export function zoomToMessage(message) {
	selectMessage(message);
	zoomTo([message.time, message.time + message.duration]);
}

/**
 * Zooms to another of the slowest messages.
 * @param {number} step 1 for the next, -1 for the previous.
 */
export function stepThroughSlowest(step) {
	const slowest = slowestMessages();
	const index = slowest.findIndex((message) => message === selectedMessage());

	if (slowest.length)
		zoomToMessage(slowest[index < 0 ? 0 : (index + step + slowest.length) % slowest.length]);
}

/**
 * @param {Message} message
 * @returns {HitTarget}
 */
export function messageHitTarget(message) {
	return {
		title: `Message ${message.id}`,
		properties: [
			['from', laneName(message.from)],
			['to', laneName(message.to)],
			['size', sizeText(message.bytes)],
			['latency', durationText(message.duration)],
			['protocol', message.protocol],
			['tag', message.tag],
		],
		onClick: () => selectMessage(message),
	};
}

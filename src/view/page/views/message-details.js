// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The side panel for one message: its phases, its packets, and the times when its sender or
// receiver waited for a CPU.

import { hasFullDetail, rowsOverlapping } from '../core/coverage.js';
import { data, detailOf } from '../core/data.js';
import { UNKNOWN, durationText, sizeText, threadText, timestampText } from '../core/format.js';
import { barChart, el, propertyList } from '../draw/dom.js';
import { table } from '../draw/table.js';
import { detailCommand } from './detail-notice.js';
import { PHASES, job, laneName, messageHitTarget } from './job.js';
import { isWaitingForCpu, kernelThreads, laneOfThread } from './kernel.js';

/** @import {Range} from '../core/coverage.js' */
/** @import {Message, Packet} from '../core/data-types.js' */
/** @import {Column} from '../draw/table.js' */

/**
 * Whether the page has every row of `kind` that belongs to the message.
 * @param {Message} message
 * @param {'packets' | 'states'} kind
 * @param {Range} range
 */
function hasAllRows(message, kind, range) {
	return (
		(range[0] >= 0 && range[1] <= data.span && hasFullDetail(kind, range)) ||
		(detailOf(kind).chosen > 0 && job.slowest.includes(message.id))
	);
}

/** @param {Message} message */
function phasesSection(message) {
	if (PHASES.every(({ name }) => message[name] === null))
		return [
			el(
				'p',
				'remark',
				'The phases are unknown, because the trace has no packets of this message.',
			),
		];
	return [
		barChart(
			PHASES.map((phase) => ({
				...phase,
				value: message[phase.name] ?? 0,
				text: durationText(message[phase.name]),
			})),
		),
		message.unpolled > 0 &&
			el(
				'p',
				'remark',
				`The receiver did not poll its CQ for ${durationText(message.unpolled)} of the wire phase.`,
			),
	];
}

/**
 * @param {Message} message
 * @param {Range} range
 */
function packetsSection(message, range) {
	const packets = detailOf('packets').rows.filter((packet) => packet.message === message.id);
	const isComplete = hasAllRows(message, 'packets', range);
	/** @type {Column<Packet>[]} */
	const columns = [
		{ title: 'after', value: ({ time }) => time - message.time, text: durationText },
		{
			title: 'process',
			value: ({ lane, isSent }) => `${laneName(lane)} ${isSent ? '\u2192' : '\u2190'}`,
		},
		{
			title: 'type',
			value: ({ type, vendor }) =>
				`${type ?? UNKNOWN}${vendor === null ? '' : `, failed (${vendor})`}`,
		},
		{ title: 'size', value: ({ bytes }) => bytes, text: sizeText },
	];
	const list = table('Packets', columns);

	list.show(packets);
	return [
		(packets.length > 0 || !isComplete) && el('h2', {}, 'Packets'),
		packets.length > 0 && list.element,
		!isComplete &&
			el(
				'p',
				'remark',
				'This page may lack some packets of this message. To see all, run: ',
				detailCommand(range),
			),
	];
}

/**
 * @param {Message} message
 * @param {Range} range
 */
function cpuWaitsSection(message, range) {
	const waits = rowsOverlapping(detailOf('states').rows, range)
		.filter(
			(threadState) =>
				isWaitingForCpu(threadState) &&
				[message.from, message.to].includes(laneOfThread(threadState.thread) ?? -1),
		)
		.map((threadState) => ({
			...threadState,
			duration:
				Math.min(threadState.time + threadState.duration, range[1]) -
				Math.max(threadState.time, range[0]),
		}))
		.sort((a, b) => b.duration - a.duration);
	const isComplete = hasAllRows(message, 'states', range);

	return [
		el('h2', {}, 'Waits for a CPU'),
		...waits
			.slice(0, 5)
			.map(({ thread, duration, successor }) =>
				el(
					'p',
					{},
					`${laneName(laneOfThread(thread) ?? null)} (${threadText(kernelThreads.get(thread))}) `,
					successor === null
						? 'waited for a CPU'
						: `was preempted by ${threadText(kernelThreads.get(successor))}`,
					` for ${durationText(duration)}.`,
				),
			),
		isComplete && !waits.length && el('p', 'remark', 'The kernel trace shows none.'),
		!isComplete &&
			el(
				'p',
				'remark',
				'This page may lack some waits. To see all, run: ',
				detailCommand(range),
			),
	];
}

/** @param {Message} message */
export function messageDetails(message) {
	/** @type {Range} */
	const range = [message.time, message.time + message.duration];
	const crossesHosts = job.lanes[message.from].host !== job.lanes[message.to].host;

	return [
		propertyList([
			...messageHitTarget(message).properties,
			['sent', timestampText(message.time)],
			['joined', message.isExact ? 'exactly' : 'by inference'],
			[
				'clocks',
				crossesHosts &&
					(message.clockError === null
						? 'may differ by any amount'
						: `agree within ${durationText(message.clockError)}`),
			],
		]),
		el('h2', {}, 'Phases'),
		...phasesSection(message),
		...(data.kernel ? cpuWaitsSection(message, range) : []),
		...packetsSection(message, range),
		el('p', {}, el('code', {}, `efa-trace messages ${data.directoryWord} --id ${message.id}`)),
	];
}

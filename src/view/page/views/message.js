// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// One message in detail: its phases, its packets, and what kept its ranks from their CPUs.

import { covers, overlapping } from '../core/coverage.js';
import { data, detailOf } from '../core/data.js';
import { UNKNOWN, durationText, momentText, sizeText, threadText } from '../core/format.js';
import { barChart, el, factList } from '../draw/dom.js';
import { table } from '../draw/table.js';
import { PHASES, job, laneName, messageTarget } from './job.js';
import { lacksCpu, laneOfThread, tasks } from './kernel.js';
import { commandFor } from './notice.js';

/** @import {Message, Packet} from '../core/data.js' */
/** @import {Range} from '../core/coverage.js' */

/**
 * @param {Message} message
 * @param {'packets' | 'states'} kind
 * @param {Range} range
 */
function hasAll(message, kind, range) {
	return (range[0] >= 0 && range[1] <= data.span && covers(kind, range)) || (detailOf(kind).chosen > 0 && job.slowest.includes(message.id));
}

/** @param {Message} message */
function phasesOf(message) {
	if (PHASES.every(({ name }) => message[name] === null)) return [el('p', 'remark', 'The trace shows no packet of it, and so no phases.')];
	return [
		barChart(PHASES.map((phase) => ({ ...phase, value: message[phase.name] ?? 0, text: durationText(message[phase.name]) }))),
		message.unpolled > 0 && el('p', 'remark', `The receiver did not poll for ${durationText(message.unpolled)} of the time on the wire.`),
	];
}

/**
 * @param {Message} message
 * @param {Range} range
 */
function packetsOf(message, range) {
	const packets = detailOf('packets').rows.filter((packet) => packet.message === message.id), isAll = hasAll(message, 'packets', range);
	/** @type {import('../draw/table.js').Column<Packet>[]} */
	const columns = [
		{ title: 'after', value: ({ time }) => time - message.time, text: durationText },
		{ title: 'at', value: ({ lane, isSent }) => `${laneName(lane)} ${isSent ? '\u2192' : '\u2190'}` },
		{ title: 'type', value: ({ type, vendor }) => `${type ?? UNKNOWN}${vendor === null ? '' : `, failed (${vendor})`}` },
		{ title: 'size', value: ({ bytes }) => bytes, text: sizeText },
	];
	const list = table('Packets', columns);

	list.show(packets);
	return [
		(packets.length > 0 || !isAll) && el('h2', {}, 'Packets'),
		packets.length > 0 && list.element,
		!isAll && el('p', 'remark', 'This page may lack packets of it. For all: ', commandFor(range)),
	];
}

/**
 * @param {Message} message
 * @param {Range} range
 */
function preemptionsOf(message, range) {
	const waits = overlapping(detailOf('states').rows, range)
		.filter((each) => lacksCpu(each) && [message.from, message.to].includes(laneOfThread(each.thread) ?? -1))
		.map((each) => ({ ...each, duration: Math.min(each.time + each.duration, range[1]) - Math.max(each.time, range[0]) }))
		.sort((a, b) => b.duration - a.duration);
	const isAll = hasAll(message, 'states', range);

	return [
		el('h2', {}, 'Waits for a CPU'),
		...waits.slice(0, 5).map(({ thread, duration, successor }) => el('p', {},
			`${laneName(laneOfThread(thread) ?? null)} (${threadText(tasks.get(thread))}) `,
			successor === null ? 'waited for a CPU' : `was preempted by ${threadText(tasks.get(successor))}`, ` for ${durationText(duration)}.`)),
		isAll && !waits.length && el('p', 'remark', 'The kernel trace shows none.'),
		!isAll && el('p', 'remark', 'This page may lack some. For all: ', commandFor(range)),
	];
}

/** @param {Message} message */
export function messageDetails(message) {
	/** @type {Range} */
	const range = [message.time, message.time + message.duration];
	const crosses = job.lanes[message.from].host !== job.lanes[message.to].host;

	return [
		factList([...messageTarget(message).facts, ['sent', momentText(message.time)], ['joined', message.isExact ? 'exactly' : 'by inference'],
			['clocks', crosses && (message.clockError === null ? 'may differ by any amount' : `agree within ${durationText(message.clockError)}`)]]),
		el('h2', {}, 'Phases'),
		...phasesOf(message),
		...(data.kernel ? preemptionsOf(message, range) : []),
		...packetsOf(message, range),
		el('p', {}, el('code', {}, `efa-trace messages ${data.directoryWord} --id ${message.id}`)),
	];
}

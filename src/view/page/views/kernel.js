// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// What the views of a kernel trace share, and the mapping from its threads to a job's processes.

import { byNumber, data, once } from '../core/data.js';
import { durationText, threadText, timestampText } from '../core/format.js';
import { BLUE, GREEN, GREY, ORANGE, PURPLE, YELLOW } from '../draw/colours.js';

/** @import {Kernel, ThreadState} from '../core/data-types.js' */
/** @import {Tooltip} from '../draw/dom.js' */

/** Undefined without a kernel trace, but the views that use it are then not available. */
export const kernel = /** @type {Kernel} */ (data.kernel);

export const kernelThreads = byNumber(data.kernel?.threads ?? []);

const cpus = byNumber(data.kernel?.cpus ?? []);
const manyHosts = [...cpus.values()].some(({ host }, _, [first]) => host !== first.host);

/** The states of a thread, in the order of the C code's enum thread_activity. */
export const ACTIVITIES = [
	{ name: 'running', colour: GREEN },
	{ name: 'system call', colour: BLUE },
	{ name: 'interrupted', colour: PURPLE },
	{ name: 'preempted', colour: ORANGE },
	{ name: 'ready', colour: YELLOW },
	{ name: 'blocked', colour: `${GREY}50` },
];

/**
 * Whether the thread is running, in a system call, or interrupted.
 * @param {ThreadState} state
 */
export function isOnCpu({ activity }) {
	return activity <= 2;
}

/**
 * Whether the thread is preempted or ready.
 * @param {ThreadState} state
 */
export function isWaitingForCpu({ activity }) {
	return activity === 3 || activity === 4;
}

/** @param {number | null} number */
export function cpuName(number) {
	const cpu = cpus.get(number ?? -1);

	return cpu ? `${manyHosts ? `${cpu.host} ` : ''}CPU ${cpu.id}` : null;
}

/**
 * Maps each thread's number to its process's lane. A rank in a container records the pid of its own
 * PID namespace, which the kernel trace has as the `vtid` of the process's main thread.
 */
const lanesByThread = once(() => {
	const lanes = new Map(data.job?.lanes.map(({ host, pid }, lane) => [`${pid} ${host}`, lane]));
	const namespacePids = new Map(
		[...kernelThreads.values()]
			.filter(({ pid, tid }) => pid === tid)
			.map(({ host, pid, vtid }) => [`${pid} ${host}`, vtid]),
	);

	return new Map(
		[...kernelThreads.values()].map(({ number, host, pid, tid }) => [
			number,
			lanes.get(`${namespacePids.get(`${pid} ${host}`) ?? pid ?? tid} ${host}`),
		]),
	);
});

/** @param {number} thread */
export function laneOfThread(thread) {
	return lanesByThread().get(thread);
}

/**
 * Returns the thread's name and tid, and its rank if it belongs to one.
 * @param {number} thread
 */
export function kernelThreadName(thread) {
	const rank = data.job?.lanes[laneOfThread(thread) ?? -1]?.rank ?? null;

	return `${threadText(kernelThreads.get(thread))}${rank === null ? '' : ` (rank ${rank})`}`;
}

/**
 * @param {ThreadState} state
 * @returns {Tooltip}
 */
export function stateTooltip({ thread, activity, time, duration, cpu, successor, syscall }) {
	return {
		title: kernelThreadName(thread),
		properties: [
			['state', ACTIVITIES[activity].name],
			['preempted by', successor !== null && kernelThreadName(successor)],
			['system call', syscall],
			['on', cpuName(cpu)],
			['start', timestampText(time)],
			['duration', durationText(duration)],
		],
	};
}

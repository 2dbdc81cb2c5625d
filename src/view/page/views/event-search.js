// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// An event's columns as text, and regular expressions over them.

import { data } from '../core/data.js';
import { absoluteTime, timestampText, secondsText } from '../core/format.js';
import { el, propertyList } from '../draw/dom.js';

/** @import {Event} from '../core/data-types.js' */

/** @typedef {{column: (typeof EVENT_COLUMNS)[number], pattern: RegExp}} Condition */

const CONTEXT_CHARS = 16;
const { names, hosts, types } = data.events;

/** @param {Event} event */
export function eventName({ type }) {
	return names[types[type].name];
}

/** @type {{id: string, title: string, text: (event: Event) => string}[]} */
export const EVENT_COLUMNS = [
	{ id: 'time', title: 'time (s)', text: ({ time }) => secondsText(time) },
	{ id: 'host', title: 'host', text: ({ host }) => hosts[host] },
	{ id: 'cpu', title: 'CPU', text: ({ cpu }) => String(cpu ?? '') },
	{ id: 'pid', title: 'pid', text: ({ pid }) => String(pid ?? '') },
	{ id: 'type', title: 'type', text: eventName },
	{ id: 'contents', title: 'contents', text: ({ type, values }) => values.map((value, i) => `${types[type].fields[i]}=${value}`).join(', ') },
];

/**
 * Returns null for what is no regular expression.
 * @param {string} text
 */
export function parsePattern(text) {
	try {
		return new RegExp(text, 'gi');
	} catch {
		return null;
	}
}

/**
 * @param {[string, string][]} pairs of a column's ID and an expression
 * @returns {Condition[]}
 */
export function parseConditions(pairs) {
	return pairs.flatMap(([id, text]) => {
		const column = EVENT_COLUMNS.find((each) => each.id === id), pattern = text && parsePattern(text);

		return column && pattern ? [{ column, pattern }] : [];
	});
}

/**
 * @param {Event} event
 * @param {Condition[]} conditions
 */
export function matchesAll(event, conditions) {
	return conditions.every(({ column, pattern }) => column.text(event).search(pattern) >= 0);
}

/**
 * @param {string} text
 * @param {RegExp | undefined} pattern
 */
export function highlighted(text, pattern) {
	const parts = [];
	let copied = 0;

	for (const { 0: match, index } of pattern ? text.matchAll(pattern) : []) {
		if (!match) continue;
		// A first match that is far in would be cut off.
		parts.push(!copied && index > 2 * CONTEXT_CHARS ? `\u2026${text.slice(index - CONTEXT_CHARS, index)}` : text.slice(copied, index), el('mark', {}, match));
		copied = index + match.length;
	}
	return [...parts, text.slice(copied)];
}

/** @param {Event} event */
export function eventDetails(event) {
	const { time, host, cpu, pid, tid, type, values } = event, ns = absoluteTime(time);
	const textIfKnown = (/** @type {number | null} */ number) => number !== null && String(number);

	return [
		propertyList([['time', timestampText(time)], ['time_ns', String(ns)], ['UTC', new Date(Number(ns / 1000000n)).toISOString()],
			['host', hosts[host] || null], ['CPU', textIfKnown(cpu)], ['pid', textIfKnown(pid)], ['tid', textIfKnown(tid)]]),
		values.length > 0 && el('h2', {}, 'Fields'),
		propertyList(values.map((value, i) => [types[type].fields[i], String(value)])),
	];
}

// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// What efa-trace put into the page. Times are in ns from the page's beginning; null is unknown.

/** @import {Data, Detail, DetailRows, Table, Timed} from './data-types.js' */

/** @param {Table} table */
function tableToObjects({ columns, rows }) {
	const names = columns.split(' ');

	return rows.map((cells) => {
		/** @type {Record<string, unknown>} */
		const row = {};

		for (let i = 0; i < names.length; i++) row[names[i]] = cells[i];
		return row;
	});
}

function parseData() {
	const parsed = JSON.parse(document.getElementById('data')?.textContent ?? '');

	for (const section of [parsed.events, parsed.job, parsed.profile, parsed.kernel])
		for (const key in section) if (section[key]?.columns) section[key] = tableToObjects(section[key]);
	return parsed;
}

/** @type {Data} */
export const data = parseData();

/**
 * Returns a function that calls `make` only the first time.
 * @template T
 * @param {() => T} compute
 */
export function once(compute) {
	/** @type {T | undefined} */
	let result;

	return () => (result ??= compute());
}

/** @type {Map<string, Detail<Timed>>} */
const detailCache = new Map();

/**
 * Of rows that begin together, the longer comes first, as a caller does.
 * @template {keyof DetailRows} Kind
 * @param {Kind} kind
 */
export function detailOf(kind) {
	if (!detailCache.has(kind)) {
		const table = data.detail[kind] ?? { columns: '', rows: [], reach: null, longest: null, chosen: 1 };
		const rows = /** @type {Timed[]} */ (tableToObjects(table));

		rows.sort((a, b) => a.time - b.time || (b.duration ?? 0) - (a.duration ?? 0));
		detailCache.set(kind, { ...table, rows });
		table.rows = [];
	}
	return /** @type {Detail<DetailRows[Kind]>} */ (detailCache.get(kind));
}

/**
 * @template {{number: number}} Row
 * @param {Row[]} rows
 */
export function byNumber(rows) {
	return new Map(rows.map((row) => [row.number, row]));
}

// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Parses the data that is embedded in the page. data-types.js describes it.

/** @import {Data, Detail, DetailRows, Table, Timed} from './data-types.js' */

/**
 * Returns an object for each row, with the columns' names as its keys.
 * @param {Table} table
 */
function tableToObjects({ columns, rows }) {
	const names = columns.split(' ');

	return rows.map((cells) => {
		/** @type {Record<string, unknown>} */
		const row = {};

		for (let i = 0; i < names.length; i++) row[names[i]] = cells[i];
		return row;
	});
}

/** Converts the summaries' tables at once. The much larger tables of detail wait for detailOf(). */
function parseData() {
	const parsed = JSON.parse(document.getElementById('data')?.textContent ?? '');

	for (const section of [parsed.events, parsed.job, parsed.profile, parsed.kernel])
		for (const key in section)
			if (section[key]?.columns) section[key] = tableToObjects(section[key]);
	return parsed;
}

/** @type {Data} */
export const data = parseData();

/**
 * Returns a function that calls `compute` on first use, and then keeps the result.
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
 * Returns the detail of one kind, which is converted and sorted by time on first use. Among rows
 * that begin at the same time the longest is first, so that a caller precedes its callee.
 * @template {keyof DetailRows} Kind
 * @param {Kind} kind
 */
export function detailOf(kind) {
	if (!detailCache.has(kind)) {
		const table = data.detail[kind] ?? {
			columns: '',
			rows: [],
			reach: null,
			longest: null,
			chosen: 1,
		};
		const rows = /** @type {Timed[]} */ (tableToObjects(table));

		rows.sort((a, b) => a.time - b.time || (b.duration ?? 0) - (a.duration ?? 0));
		detailCache.set(kind, { ...table, rows });
		table.rows = [];
	}
	return /** @type {Detail<DetailRows[Kind]>} */ (detailCache.get(kind));
}

/**
 * Returns a map from each row's `number` to the row.
 * @template {{number: number}} Row
 * @param {Row[]} rows
 */
export function byNumber(rows) {
	return new Map(rows.map((row) => [row.number, row]));
}

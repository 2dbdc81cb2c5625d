// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// What efa-trace put into the page. Times are in ns from the page's beginning; null is unknown.

/** @typedef {{width: number, strips: number[][]}} Series A strip is its first bin's number, then sums. */
/** @typedef {{time: number, duration?: number}} Timed */
/** @typedef {{time: number, duration: number}} Interval */
/**
 * Rows in order of time. Unless `reach` is null, they are only those within it of a moment, those
 * over `longest`, and, with `chosen`, those of the slowest messages.
 * @template Row
 * @typedef {{rows: Row[], reach: number | null, longest: number | null, chosen: number}} Detail
 */
/** @typedef {{time: number, type: number, host: number, cpu: number | null, pid: number | null, tid: number | null, values: (string | number)[]}} Event */
/**
 * @typedef {Interval & {lack: number, lane: number, peer: number | null, kind: number, bytes: number | null, tag: string | null,
 *   status: number | null, message: number | null, source: number | null, target: number | null}} Op
 * @typedef {Interval & {id: number, from: number, to: number, bytes: number | null, protocol: string | null, tag: string | null,
 *   isExact: number, queued: number | null, wire: number | null, unmatched: number | null, transfer: number | null,
 *   unpolled: number, clockError: number | null}} Message
 * @typedef {{time: number, message: number, lane: number, isSent: number, type: string | null, bytes: number | null, vendor: number | null}} Packet
 * @typedef {Interval & {thread: number, depth: number, callee: number, self: number, hasReturned: number}} Call
 * @typedef {Interval & {thread: number, activity: number, cpu: number | null, successor: number | null, syscall: string | null}} ThreadState
 * @typedef {Interval & {cpu: number, isSoft: number, irq: number, name: string}} Interrupt
 * @typedef {{name: string, rank: number | null, host: string, pid: number | null, command: string | null, isChosen: number}} ProcessLane
 * @typedef {{from: number, to: number, count: number, bytes: number, sum: number, max: number}} Cell
 * @typedef {{size: number | null, count: number, bytes: number, min: number, p50: number, p99: number, max: number}} SizeStats
 * @typedef {{from: number, to: number, count: number, bytes: number, timed: number, sum: number, max: number | null}} CounterCell
 * @typedef {{kind: string, size: number | null, count: number, bytes: number | null, timed: number, mean: number | null,
 *   p50: number | null, p99: number | null, max: number | null}} CounterSizeStats
 * @typedef {{isAll: number, isCutShort: number, readings: number, messages: number, bytes: number | null, errors: number,
 *   unfinished: number | null}} CounterTotals
 * @typedef {{kind: string, isProblem: number, isInferred: number, cause: string | null, lane: number | null, host: string | null,
 *   nic: string | null, processes: number, time: number | null, cost: number | null, summary: string, evidence: string,
 *   advice: string, command: string}} Finding
 * @typedef {{slowest: number[], lanes: ProcessLane[], nics: {host: string, nic: string}[], activity: Series, sent: Series, received: Series,
 *   block: number, matrix: Cell[], isSoftware: number, device: string | null, unjoined: number, caveats: string[], findings: Finding[],
 *   unchecked: string[], sizes: SizeStats[], p50: number | null, p99: number | null, phases: {count: number, sum: number}[],
 *   totals?: CounterTotals, totalSizes?: CounterSizeStats[], totalMatrix?: CounterCell[], totalSent?: Series, totalReceived?: Series}} Job
 * @typedef {{number: number, name: string, binary: string | null, count: number, total: number, self: number, min: number, p50: number,
 *   p99: number, max: number, spread: number[]}} FunctionStats
 * @typedef {{number: number, host: string, pid: number | null, tid: number | null, name: string}} Thread
 * @typedef {{functions: FunctionStats[], functionsLeftOut: number, threads: (Thread & {depth: number})[], strays: number,
 *   paths: {number: number, caller: number | null, callee: number, count: number, total: number}[]}} Profile
 * @typedef {Thread & {vtid: number | null, parent: number | null, ran: number, preempted: number, allocated: number, freed: number}} KernelThread
 * @typedef {{number: number, host: string, id: number, name: string | null}} Device
 * @typedef {{watched: [number, number], threads: KernelThread[], cpus: Device[], disks: Device[], busy: Series, serving: Series, running: Series, memory: Series,
 *   read: Series, written: Series}} Kernel
 * @typedef {{names: string[], hosts: string[], types: {name: number, fields: string[]}[], byName: Series, byHost: Series,
 *   losses: Series, lostEvents: number, lostPackets: number, choice: string}} Events `choice` is --event and --where as given, each after a space.
 * @typedef {{events: Event, ops: Op, messages: Message, packets: Packet, calls: Call, states: ThreadState, interrupts: Interrupt}} DetailRows
 * @typedef {{columns: string, rows: unknown[][]}} Table
 * @typedef {{version: string, directory: string, directoryWord: string, ranks: string | null, isPart: number, zero: string, offset: number, span: number,
 *   maxSize: number, moments: number[], warnings: number, events: Events, job?: Job, profile?: Profile, kernel?: Kernel,
 *   detail: Record<string, Table & Omit<Detail<never>, 'rows'>>}} Data
 */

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

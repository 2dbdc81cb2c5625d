// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Checks of the views of counters. The environment variable RING has the number of ranks, the
// rounds and the message size of the scenario `ring`, in which rank N uses NIC N.

import assert from 'node:assert/strict';
import { assertFormatted, assertNear, assertSameRows, parseValue } from './expected.js';

const [RANKS, ROUNDS, BYTES] = (process.env.RING ?? '').split(' ').map(Number);
const MESSAGES = 2 * RANKS * ROUNDS;
const ranks = Array.from({ length: RANKS }, (_, rank) => rank);

async function show(viewer, name) {
	await viewer.click(name);
	assert.doesNotMatch(await viewer.text('main'), /latency|NaN|undefined|null|Infinity/);
}

export async function countedRing(viewer) {
	await viewer.open();
	await show(viewer, 'Overview');

	const figures = await viewer.page.locator('.figures b').allInnerTexts();

	assert.deepEqual(
		[0, 2, 4, 5].map((i) => parseValue(figures[i])),
		[RANKS, MESSAGES, 0, 0],
	);
	assertFormatted(figures[3], MESSAGES * BYTES);
	assert.match(await viewer.text('.finding'), /incomplete_trace[^]*only counters/);
	assert.doesNotMatch(await viewer.text('main'), /Show in timeline/);
	assert.equal(
		(await viewer.views()).join(),
		'Overview,Peers,Time by size,Throughput,Events,Counts',
	);

	await show(viewer, 'Peers');
	assertSameRows(
		(await viewer.table('Pairs')).map((cells) => cells.slice(0, 4)),
		ranks.flatMap((rank) =>
			[1, RANKS - 1].map((step) => [
				`rank ${rank}`,
				`rank ${(rank + step) % RANKS}`,
				ROUNDS * BYTES,
				ROUNDS,
			]),
		),
	);

	await show(viewer, 'Time by size');
	assertSameRows(
		(await viewer.table('Operations')).map((cells) => cells.slice(0, 5)),
		['send', 'recv'].map((kind) => [
			kind,
			2 ** Math.ceil(Math.log2(BYTES)),
			MESSAGES,
			MESSAGES * BYTES,
			MESSAGES,
		]),
	);

	await show(viewer, 'Throughput');

	const nics = await viewer.table('NIC');

	assertSameRows(
		nics.map(([, name]) => name),
		ranks.map((rank) => `efa_soft_${rank}`),
	);
	for (const [, , sent, , received] of nics)
		[sent, received].forEach((bytes) => assertNear(bytes, 2 * ROUNDS * BYTES, 1));
}

// The environment variable MESSAGES is the number of messages in the whole run. The snapshot has
// only some of them.
export async function totalsBesideDetail(viewer) {
	await viewer.open();

	const [totals, detail] = await Promise.all(
		[0, 1].map((i) => viewer.page.locator('.figures').nth(i).locator('b').allInnerTexts()),
	);

	assert.equal(parseValue(totals[2]), Number(process.env.MESSAGES));
	assert.ok(parseValue(detail[0]) > 0 && parseValue(detail[0]) < parseValue(totals[2]));
	assert.match((await viewer.views()).join(), /Timeline,Matrix,.*Peers,Time by size,Throughput/);
}

// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Checks of the views of a job.

import assert from 'node:assert/strict';
import {
	assertFormatted,
	assertNear,
	assertSameRows,
	efaTrace,
	parseValue,
	queryRow,
	queryRows,
	span,
	zero,
} from './expected.js';

// The environment variable RANKS is the page's --ranks, as a list without ranges.
const RANKS = process.env.RANKS;
const RANK_FILTER = RANKS ? `(src_rank IN (${RANKS}) OR dst_rank IN (${RANKS}))` : '1';
const PHASES = ['queued', 'wire', 'unmatched', 'transfer'];

// Returns the range in which the second half of the messages was sent.
function laterHalf() {
	return [queryRow('SELECT CAST(percentile(send_ns - ZERO, 50) AS INT) FROM messages')[0], span];
}

export async function overview(viewer) {
	const [count, bytes, p50, ...means] = queryRow(
		`SELECT count(*), sum(bytes), percentile(latency_ns, 50), ${PHASES.map((name) => `avg(${name}_ns)`)} FROM messages WHERE ${RANK_FILTER}`,
	);

	await viewer.open();

	const figures = await viewer.page.locator('.figures b').allInnerTexts();
	const phases = await viewer.bars('.bars');

	assert.equal(
		parseValue(figures[0]),
		RANKS?.split(',').length ?? queryRow('SELECT count(DISTINCT rank) FROM endpoints')[0],
	);
	assert.equal(parseValue(figures[2]), count);
	assertFormatted(figures[3], bytes);
	assertFormatted(figures[4], p50, 0.015);
	PHASES.forEach((name, i) => assertNear(parseValue(phases[name]), means[i], means[i] / 150 + 1));
	assert.equal(await viewer.text('#device'), 'software device');
	assert.deepEqual(
		(await viewer.table('Slowest messages')).map(([from, to, size, , latency]) => [
			from,
			to,
			size,
			latency,
		]),
		queryRows(
			`SELECT 'rank ' || src_rank, 'rank ' || dst_rank, bytes, latency_ns FROM messages WHERE ${RANK_FILTER} ORDER BY latency_ns DESC, id LIMIT 10`,
		),
	);
}

export async function findings(viewer) {
	const { findings: all } = JSON.parse(
		efaTrace('doctor', '--format', 'json').replace(
			/"time_ns":(\d+)/g,
			(_, time) => `"time":${BigInt(time) - BigInt(zero)}`,
		),
	);

	await viewer.open();

	const boxes = await viewer.page.locator('.finding').allInnerTexts();

	assert.equal(all[0].severity, 'problem');
	assert.equal(boxes.length, all.length);
	all.forEach(({ kind, summary, command }, i) =>
		[kind, summary, command].forEach((text) => assert.ok(boxes[i].includes(text), text)),
	);
	await viewer.click('Show in timeline');

	const { view, range = [0, span], selection } = await viewer.urlOptions();

	assert.deepEqual([view, selection[0]], ['timeline', all[0].time]);
	assert.ok(range[0] <= selection[0] && selection[1] <= range[1]);
	await viewer.page.goBack();
	await viewer.waitForFrames();
	assert.equal(await viewer.text('nav [aria-current]'), 'Overview');
}

async function assertMessageDetails(viewer, id) {
	const [from, to, latency, ...times] = queryRow(
		`SELECT src_rank, dst_rank, latency_ns, ${PHASES.map((name) => `${name}_ns`)} FROM messages WHERE id = ${id}`,
	);
	const properties = await viewer.properties('aside');
	const phases = await viewer.bars('aside .bars');

	assert.deepEqual(
		[properties.title, properties.from, properties.to],
		[`Message ${id}`, `rank ${from}`, `rank ${to}`],
	);
	assertFormatted(properties.latency, latency);
	PHASES.forEach((name, i) => assertFormatted(phases[name], times[i]));
	assertSameRows(
		(await viewer.table('Packets')).map(([after, , type, bytes]) => [
			after,
			type.split(',')[0],
			bytes,
		]),
		queryRows(
			`SELECT time_ns - (SELECT send_ns FROM messages WHERE id = ${id}), type, bytes FROM packets WHERE message_id = ${id}`,
		),
	);
}

export async function slowest(viewer) {
	const ids = queryRows('SELECT id FROM messages ORDER BY latency_ns DESC, id LIMIT 100').flat();

	await viewer.open({ view: 'timeline' });
	await viewer.press('n');
	await assertMessageDetails(viewer, ids[0]);
	await viewer.press('p');
	await assertMessageDetails(viewer, ids.at(-1));
}

export async function timeline(viewer) {
	const [id, from, to, sent, received] = queryRow(
		"SELECT id, src_rank, dst_rank, send_ns - ZERO, recv_ns - ZERO FROM messages WHERE protocol LIKE 'long%' ORDER BY latency_ns LIMIT 1",
	);
	const range = [sent - (received - sent) / 4, received + (received - sent) / 4];

	await viewer.open({ view: 'timeline', range });

	const canvas = await viewer.canvas('Timeline', range);
	const middle = (sent + received) / 2;
	const op = await viewer.findTooltip(
		canvas,
		middle,
		({ title }) => title === `receive of rank ${to}`,
	);
	const pending = queryRows(
		`SELECT end_ns - begin_ns FROM ops WHERE rank = ${to} AND kind = 'recv' AND begin_ns - ZERO < ${range[1]} AND end_ns - ZERO > ${range[0]}`,
	).flat();

	assert.ok(
		pending.some((time) => Math.abs(parseValue(op.duration) - time) < time / 150),
		op.duration,
	);

	const arrow = await viewer.findTooltip(
		canvas,
		middle,
		({ title }) => title === `Message ${id}`,
		3,
	);

	assertNear(arrow.position[1] - canvas.y, (110 * (from + to + 1)) / 2, 12);
	await viewer.page.mouse.click(...arrow.position);
	await viewer.waitForFrames();
	await assertMessageDetails(viewer, id);
	assert.deepEqual((await viewer.urlOptions()).selection, [sent, received]);
}

export async function matrix(viewer) {
	for (const selection of [[0, span], ...(process.env.PARTIAL || RANKS ? [] : [laterHalf()])]) {
		const expected =
			queryRows(`SELECT 'rank ' || src_rank, 'rank ' || dst_rank, sum(bytes), count(*), sum(latency_ns), max(latency_ns) FROM messages
			WHERE ${RANK_FILTER} AND send_ns - ZERO >= ${selection[0]} GROUP BY 1, 2`);

		await viewer.open({ view: 'matrix', selection });
		assertSameRows(
			(await viewer.table('Pairs')).map((cells) =>
				cells.map((cell, i) => (i === 4 ? Math.round(cell * cells[3]) : cell)),
			),
			expected,
		);
		await viewer.click('mean latency');

		// The matrix has four ranks.
		const { x, y, height } = await viewer.canvas('Matrix');
		const pair = expected.at(-1);
		const middle = (name) => ((parseValue(name) + 0.5) * (height - 86)) / 4;
		const tooltip = await viewer.tooltip([x + 64 + middle(pair[1]), y + 42 + middle(pair[0])]);

		assert.equal(tooltip.title, `${pair[0]} \u2192 ${pair[1]}`);
		assertFormatted(tooltip['mean latency'], pair[4] / pair[3]);
	}
}

export async function latency(viewer) {
	await viewer.open({ view: 'latency' });

	const sizes = await viewer.table('Sizes');
	const expected =
		queryRows(`WITH RECURSIVE sizes (size) AS (VALUES (0) UNION SELECT max(2 * size, 1) FROM sizes WHERE size < 1 << 30)
		SELECT (SELECT min(size) FROM sizes WHERE size >= bytes), count(*), min(latency_ns), percentile(latency_ns, 50), max(latency_ns) FROM messages GROUP BY 1 ORDER BY 1`);

	assert.deepEqual(
		sizes.map(([size, count, min, , , max]) => [size, count, min, max]),
		expected.map(([size, count, min, , max]) => [size, count, min, max]),
	);
	sizes.forEach((cells, i) => assertNear(cells[3], expected[i][3], cells[3] / 100));

	// The size axis has a step for each power of two, and 0 B is one step from its left end.
	const { x, y, width, height } = await viewer.canvas('Latency by size');
	const step = (width - 106) / (Math.log2(sizes.at(-1)[0]) + 3);
	const dot = await viewer.findTooltip(
		{ height, at: (_, down) => [x + 76 + step, y + down] },
		0,
		({ size }) => size === '0 B',
	);

	assertFormatted(
		dot.latency,
		queryRow(`SELECT latency_ns FROM messages WHERE id = ${dot.title.split(' ')[1]}`)[0],
	);
	await viewer.page.mouse.click(...dot.position);
	await viewer.waitForFrames();
	assert.equal((await viewer.properties('aside')).title, dot.title);
	assert.match(await viewer.text('#view'), /messages sent in the full range/);
}

export async function nics(viewer) {
	for (const selection of [[0, span], laterHalf()]) {
		const share = `max(end_ns - ZERO - max(begin_ns - ZERO, ${selection[0]}), 0) * 1.0 / (end_ns - begin_ns)`;
		const expected = queryRows(
			`SELECT host, nic, sum(bytes * ${share}) FROM ops WHERE kind = 'send' GROUP BY 1, 2`,
		);

		await viewer.open({ view: 'nics', selection });

		const actual = await viewer.table('NIC');

		assert.equal(actual.length, expected.length);
		for (const [host, nic, bytes] of expected)
			assertNear(actual.find((cells) => cells[0] === host && cells[1] === nic)[2], bytes, 1);
	}
}

export async function manyRanks(viewer) {
	const [count, bytes] = queryRow('SELECT count(*), sum(bytes) FROM messages');
	const [ranks] = queryRow('SELECT count(*) FROM endpoints');

	await viewer.open({ view: 'timeline' });

	const canvas = await viewer.canvas('Timeline');
	const labelAt = async (y) =>
		Number((await viewer.tooltip([canvas.x + 60, canvas.y + y])).title.split(' ')[1]);

	assertNear(await labelAt(canvas.height - 2), ranks, 6);
	assert.doesNotMatch(await viewer.text('#notice'), /--ranks/);
	await viewer.press('f');
	assert.deepEqual([await labelAt(10), await labelAt(32)], [0, 1]);
	assert.ok(
		(await viewer.text('#notice code')).endsWith(
			` --ranks 0-${await labelAt(canvas.height - 1)}`,
		),
	);
	await viewer.click('Matrix');

	const pairs = await viewer.table('Pairs');

	assert.deepEqual(
		[2, 3].map((column) => pairs.reduce((sum, cells) => sum + cells[column], 0)),
		[bytes, count],
	);
}

// In the kernel trace, a thread preempts the slowest message's receiver for the middle half of that
// message's latency.
export async function preemption(viewer) {
	const [rank, sent, latency] = queryRow(
		'SELECT dst_rank, send_ns - ZERO, latency_ns FROM messages ORDER BY latency_ns DESC LIMIT 1',
	);

	await viewer.open({ view: 'timeline' });
	await viewer.press('n');

	const [, time] = (await viewer.text('aside')).match(
		new RegExp(`rank ${rank} .* was preempted by hog 77 for (.*)\\.`),
	);
	const { range = [0, span] } = await viewer.urlOptions();

	assertFormatted(time, latency / 2);

	const tooltip = await viewer.findTooltip(
		await viewer.canvas('Timeline', range),
		sent + latency / 2,
		({ state }) => state === 'preempted',
	);

	assert.equal(tooltip['preempted by'], 'hog 77');
	assertNear(parseValue(tooltip.start), sent + latency / 4, 2);

	// The CPU is busy for as long as the kernel trace lasts.
	await viewer.open({ view: 'cpu' });

	const [busy, watched] = (await viewer.text('#view h2')).split(
		'of which the kernel trace covers',
	);

	assertFormatted(busy, 1);
	assertFormatted(watched, (latency * 3) / 4);
}

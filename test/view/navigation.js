// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Checks of what all views share: the visible range, the selection, the URL, the keys, the themes,
// and the notice about missing detail.

import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { Viewer } from './browser.js';
import { assertNear, assertSameRows, parseValue, queryRow, queryRows, span } from './expected.js';

// The environment variable VIEWS lists the views that the page must have.
export async function everyView(viewer) {
	for (const options of [
		{},
		{ theme: 'dark', range: [span / 3, span / 2], selection: [span / 2.5, span / 2.2] },
	]) {
		await viewer.open(options);
		assert.equal((await viewer.views()).join(), process.env.VIEWS);
		for (const name of await viewer.views()) {
			assert.equal(await viewer.text('nav [aria-current]'), name);
			assert.doesNotMatch(await viewer.text('main'), /NaN|undefined|null|Infinity/);
			await viewer.press(']');
		}
	}
}

export async function mouse(viewer) {
	await viewer.open();

	const { at } = await viewer.canvas('events', [0, span]);
	const tolerance = span / 300;

	await viewer.drag(at(span / 4, 40), at(span / 2, 40));
	(await viewer.urlOptions()).selection.forEach((time, i) =>
		assertNear(time, span / [4, 2][i], tolerance),
	);
	await viewer.page.keyboard.down('Shift');
	await viewer.page.mouse.click(...at(span * 0.6, 40));
	await viewer.page.keyboard.up('Shift');
	(await viewer.urlOptions()).selection.forEach((time, i) =>
		assertNear(time, span * [0.25, 0.6][i], tolerance),
	);
	await viewer.page.mouse.dblclick(...at(span * 0.4, 40));

	const { range, selection } = await viewer.urlOptions();

	assert.ok(
		range[0] > span / 10 &&
			range[0] < selection[0] &&
			range[1] > selection[1] &&
			range[1] < span * 0.8,
	);
	await viewer.click('All');
	await viewer.page.mouse.move(...at(span * 0.8, 40));
	await viewer.page.mouse.wheel(0, -300);

	const [from, to] = (await viewer.urlOptions()).range;

	assert.ok(to - from < span / 2);
	assertNear(from + 0.8 * (to - from), span * 0.8, tolerance);
}

export async function keys(viewer) {
	const background = () =>
		viewer.page.evaluate(() => getComputedStyle(document.body).backgroundColor);

	await viewer.open();
	await viewer.press('+', 'ArrowRight', 's', 'Shift+ArrowLeft', 't', ']');

	const urlOptions = await viewer.urlOptions();
	const dark = await background();
	const shown = await viewer.text('main');

	urlOptions.range.forEach((time, i) => assertNear(time, span * [0.35, 0.85][i], 2));
	urlOptions.selection.forEach((time, i) => assertNear(time, span * [0.35, 0.84][i], 2));
	await viewer.page.reload();
	await viewer.page.waitForSelector('body[data-view]');
	assert.deepEqual(
		[await viewer.urlOptions(), await background(), await viewer.text('main')],
		[urlOptions, dark, shown],
	);
	await viewer.press('0', 'Escape', 't', '?');
	assert.notEqual(await background(), dark);
	assert.match(await viewer.text('dialog[open]'), /Zoom in and out/);
	await viewer.press('Escape');
	assert.deepEqual(await viewer.urlOptions(), { theme: 'light', view: urlOptions.view });
	await viewer.open({
		view: 'nothing',
		range: 'x_y',
		selection: '1e99_-5',
		event: '1e9',
		message: 'constructor',
		filter: 'type:(',
	});
	assert.equal(await viewer.text('nav [aria-current]'), (await viewer.views())[0]);
}

// For a trace whose names and strings are HTML. The page must show each line of the environment
// variable TEXTS as text.
export async function markup(viewer) {
	const texts = [];

	await viewer.open({ event: 0 });
	for (const name of await viewer.views()) {
		await viewer.click(name);
		await viewer.tooltip((await viewer.canvas('events')).at(0.001, 40));
		texts.push(await viewer.text('body'));
	}
	for (const text of process.env.TEXTS.split('\n')) assert.ok(texts.join().includes(text), text);
	assert.equal(await viewer.page.locator('img, u, script').count(), 2);
}

// For a page that lacks detail because of --max-size. The environment variable CHOSEN is the SQL
// condition that corresponds to the page's --event and --where.
export async function leftOut(viewer) {
	await viewer.open({ view: 'events' });
	assert.match(await viewer.text('#notice'), /has all events only in the ranges marked/);
	await viewer.click('Go to the nearest green range');
	assert.match(await viewer.text('#notice'), /has all events of this range/);

	const count = ([from, to]) =>
		queryRow(
			`SELECT count(*) FROM events WHERE ${process.env.CHOSEN} AND time_ns - ZERO BETWEEN ${from} AND ${to}`,
		)[0];

	assert.equal(
		parseValue((await viewer.text('#event-count')).split(' ')[0]),
		count((await viewer.urlOptions()).range),
	);

	// Select the middle of the longest range without detail.
	const moments = await viewer.page.evaluate(
		() => JSON.parse(document.getElementById('data').textContent).moments,
	);
	const [begin, end] = moments
		.slice(1)
		.map((time, i) => [moments[i], time])
		.sort((a, b) => b[1] - b[0] - (a[1] - a[0]))[0];
	const selection = [0.49, 0.51].map((share) => Math.round(begin + share * (end - begin)));

	await viewer.open({ view: 'counts', selection });
	assert.match(await viewer.text('#view'), /estimated from bins/);
	execSync(await viewer.text('#notice code'), {
		env: { ...process.env, PATH: `${process.env.BUILD}:${process.env.PATH}` },
		stdio: 'pipe',
		timeout: 100000,
	});

	const detail = await Viewer.of(viewer.page.context().browser(), 'detail.html');

	await detail.open({ view: 'events' });
	assert.ok(await detail.page.locator('#notice').isHidden());
	assert.equal(parseValue((await detail.text('#event-count')).split(' ')[0]), count(selection));
	assert.deepEqual(detail.errors, []);
}

// The environment variable PARTIAL is set if the page lacks detail, so that counts are estimates.
export async function counts(viewer) {
	const selection = [Math.round(span * 0.6), span - 1];

	await viewer.open({ view: 'counts', selection });

	const isExact = !(await viewer.text('#view')).includes('estimated');
	const expected = queryRows(
		`SELECT name, count(*), sum(time_ns - ZERO BETWEEN ${selection.join(' AND ')}) FROM events GROUP BY 1 ORDER BY 2 DESC`,
	);
	const actual = await viewer.table('Counts');

	assert.equal(isExact, !process.env.PARTIAL);
	assertSameRows(
		actual.map(([name, all, , some]) => [name, all, isExact && some]),
		expected.map(([name, all, some]) => [name, all, isExact && some]),
	);
	for (const [name, , , some] of actual)
		assertNear(some, expected.find(([each]) => each === name)[2], isExact ? 0 : some / 10 + 20);
	assert.equal(parseValue((await viewer.bars('.bars'))[expected[0][0]]), expected[0][1]);
}

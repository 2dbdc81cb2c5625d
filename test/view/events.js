// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// Checks of the histogram and the table of events.

import assert from 'node:assert/strict';
import { assertNear, efaTrace, parseValue, queryRow, queryRows, span } from './expected.js';

const countText = (count) => count.toLocaleString('en');
const cells = (viewer, selector = '') =>
	viewer.page
		.locator(`[role=row]${selector}`)
		.evaluateAll((all) =>
			all.map((each) => [...each.children].map((cell) => cell.textContent)),
		);
const timeOf = ([seconds]) => Math.round(seconds * 1e9);

export async function histogram(viewer) {
	await viewer.open();

	const { at, columns } = await viewer.canvas('events', [0, span]);
	const columnOf = `min((time_ns - ZERO) * ${columns} / ${span}, ${columns - 1})`;
	const [column] = queryRow(
		`SELECT ${columnOf}, count(*) FROM events GROUP BY 1 ORDER BY 2 DESC LIMIT 1`,
	);
	const tooltip = await viewer.tooltip(at(((column + 0.5) * span) / columns, 40));

	const hosts = queryRows(
		`SELECT host, count(*) FROM events WHERE ${columnOf} = ${column} GROUP BY 1`,
	);

	// The page aligns every other host's events to the first host's clock, which moves them
	// slightly.
	for (const [host, count] of hosts)
		assertNear(parseValue(tooltip[host]), count, hosts.length > 1 ? count / 5 : 0);
}

// The environment variable LOST is the known number of lost events.
export async function losses(viewer) {
	await viewer.open();
	assert.equal(
		JSON.parse(efaTrace('info', '--format', 'json')).lost_events,
		Number(process.env.LOST),
	);
	assert.ok(
		(await viewer.text('#histogram .legend')).includes(
			`${countText(Number(process.env.LOST))} lost events`,
		),
	);

	const { at, columns } = await viewer.canvas('events');
	// Dispatch the events in the page, since a real mouse move takes a frame for each column.
	const tooltips = await viewer.page.evaluate(
		(positions) =>
			positions.map(([clientX, clientY]) => {
				document
					.elementFromPoint(clientX, clientY)
					.dispatchEvent(new window.PointerEvent('pointermove', { clientX, clientY }));
				return (
					document
						.getElementById('tooltip')
						.textContent.match(/lost eventsabout ([\d,]+)/)?.[1] ?? '0'
				);
			}),
		Array.from({ length: columns }, (_, i) => at((i + 0.5) / columns, 40)),
	);

	assertNear(
		tooltips.reduce((sum, text) => sum + parseValue(text), 0),
		Number(process.env.LOST),
		columns,
	);
}

export async function eventTable(viewer) {
	const first = queryRows(
		'SELECT time_ns - ZERO, name, fields, CAST(time_ns AS TEXT) FROM events ORDER BY time_ns LIMIT 12',
	);

	await viewer.open({ view: 'events' });
	assert.equal(
		await viewer.text('#event-count'),
		`${countText(queryRow('SELECT count(*) FROM events')[0])} events`,
	);
	assert.deepEqual(
		(await cells(viewer)).slice(0, 12).map((each) => [timeOf(each), each[4]]),
		first.map((each) => each.slice(0, 2)),
	);

	await viewer.page.getByRole('row').nth(2).click();
	await viewer.waitForFrames();

	const details = await viewer.properties('aside');

	assert.deepEqual([details.title, details.time_ns], [first[2][1], first[2][3]]);
	for (const [name, value] of Object.entries(JSON.parse(first[2][2])))
		if (
			typeof value !== 'object' &&
			!name.endsWith('_label') &&
			!(`${name}_label` in JSON.parse(first[2][2]))
		)
			assert.equal(
				typeof value === 'number' ? Number(details[name]) : details[name],
				value,
				name,
			);

	await viewer.page
		.getByRole('row')
		.nth(7)
		.click({ modifiers: ['Shift'] });
	await viewer.press('Shift+ArrowDown');
	assert.deepEqual((await viewer.urlOptions()).selection, [first[2][0], first[8][0]]);
	assert.equal(
		(await cells(viewer, '[aria-selected=true]')).length,
		first.filter(([time]) => time >= first[2][0] && time <= first[8][0]).length,
	);
	await viewer.page.getByRole('grid').evaluate((grid) => grid.scrollTo(0, 1e9));
	await viewer.waitForFrames();
	assert.equal(timeOf((await cells(viewer)).at(-1)), span);
}

// Searches for events with a one-digit value in a field. The environment variables TYPE and FIELD
// name the event and the field.
export async function search(viewer) {
	const { TYPE, FIELD } = process.env;
	const times = queryRows(
		`SELECT time_ns - ZERO FROM events WHERE name = '${TYPE}' AND fields ->> '${FIELD}' BETWEEN 0 AND 9 ORDER BY 1`,
	).flat();
	const selectedTime = async () => timeOf((await cells(viewer, '[aria-current=true]'))[0]);

	assert.ok(times.length > 2);
	await viewer.open();
	await viewer.press('/');
	await viewer.page.keyboard.type(`\\b${FIELD}=(`);
	await viewer.waitForFrames();
	assert.equal(await viewer.text('#event-count'), 'Invalid regular expression');
	await viewer.page.keyboard.type('\\d\\b)');
	await viewer.page.getByLabel('Search type').fill(`^${TYPE}$`);
	await viewer.press('Enter', 'Enter');
	assert.ok(
		(await viewer.text('#event-count')).startsWith(`Match 2 of ${countText(times.length)},`),
	);
	assert.equal(await selectedTime(), times[1]);
	assert.match(
		(await viewer.page.locator('[aria-current=true] mark').allInnerTexts()).join(),
		new RegExp(`^${TYPE},${FIELD}=\\d$`),
	);
	await viewer.click('Previous');
	await viewer.press('p');
	assert.equal(await selectedTime(), times.at(-1));
	await viewer.click('Keep only matches');
	assert.equal(await viewer.text('#event-count'), `${countText(times.length)} events`);
	await viewer.page.getByTitle('Remove this filter').last().click();
	await viewer.waitForFrames();
	assert.equal(
		await viewer.text('#event-count'),
		`${countText(queryRow(`SELECT count(*) FROM events WHERE name = '${TYPE}'`)[0])} events`,
	);
}

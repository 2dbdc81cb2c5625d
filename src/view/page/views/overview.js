// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The Overview: the job's main figures, the doctor's findings, and the slowest messages.

import { data } from '../core/data.js';
import {
	UNKNOWN,
	countText,
	countedNoun,
	durationText,
	sizeText,
	timestampText,
} from '../core/format.js';
import { goToView, select, setOption, zoomTo } from '../core/state.js';
import { sumOf } from '../core/sums.js';
import { barChart, button, el } from '../draw/dom.js';
import { table } from '../draw/table.js';
import { PHASES, countersScopeText, job, laneName, slowestMessages, zoomToMessage } from './job.js';

/** @import {Finding, Message} from '../core/data-types.js' */
/** @import {Column} from '../draw/table.js' */
/** @import {View} from './view.js' */

const SLOWEST_SHOWN = 10;

/** @param {string[][]} pairs Each is a name and a value. */
const figureRow = (pairs) =>
	el('div', 'figures', ...pairs.map(([name, value]) => el('div', {}, el('b', {}, value), name)));

/** The counters' totals include the traced messages, so the two are shown apart and never added. */
function figures() {
	const { totals } = job;
	const lanes = job.lanes.filter(({ isChosen }) => isChosen);
	const hosts = new Set(lanes.map(({ host }) => host)).size;
	const jobSize = [
		[lanes.some(({ rank }) => rank === null) ? 'processes' : 'ranks', countText(lanes.length)],
		[hosts === 1 ? 'host' : 'hosts', countText(hosts)],
	];
	const messages = [
		['messages', countText(sumOf(job.sizes.map(({ count }) => count)))],
		['total size', sizeText(sumOf(job.sizes.map(({ bytes }) => bytes)))],
		['median latency', durationText(job.p50)],
		['99th percentile', durationText(job.p99)],
	];

	if (!totals) return [figureRow([...jobSize, ...messages])];

	const ifSampled = (/** @type {number | null} */ value) => (totals.readings ? value : null);

	return [
		el('h2', {}, `Counter totals for ${countersScopeText()}`),
		figureRow([
			...jobSize,
			['messages received', countText(ifSampled(totals.messages))],
			['total size', sizeText(ifSampled(totals.bytes))],
			['errors', countText(ifSampled(totals.errors))],
			['unfinished', countText(ifSampled(totals.unfinished))],
		]),
		...(totals.isAll
			? []
			: [
					el('h2', {}, 'Individually traced messages (included in the totals)'),
					figureRow(messages),
				]),
	];
}

/**
 * Opens the timeline at a finding's time and process.
 * @param {Finding} finding
 * @param {number} time
 */
function showInTimeline({ cost, lane }, time) {
	const end = Math.min(time + (cost ?? 0), data.span);

	goToView('timeline');
	setOption('lane', String(lane ?? ''));
	if (lane !== null) setOption('lanes', 'tall');
	select([time, end]);
	zoomTo([time, end]);
}

/** @param {Finding} finding */
function findingBox(finding) {
	const { time, cost } = finding;
	const where = [laneName(finding.lane), finding.host, finding.nic].filter(Boolean).join(', ');
	const attributes = [
		finding.cause,
		finding.isInferred ? 'inferred' : 'measured',
		cost !== null && `cost ${durationText(cost)}`,
		finding.processes > 1 && `in ${countedNoun(finding.processes, 'process')}`,
	];

	return el(
		'article',
		finding.isProblem ? 'finding problem' : 'finding',
		el(
			'div',
			'toolbar',
			el('b', {}, `${finding.isProblem ? 'Problem' : 'Note'}: ${finding.kind}`),
			where,
			el('span', 'remark', `(${attributes.filter(Boolean).join(', ')})`),
			el('span', 'spacer'),
			job.activity.strips.length > 0 &&
				time !== null &&
				time <= data.span &&
				time + (cost ?? 0) >= 0 &&
				button(
					'Show in timeline',
					() => showInTimeline(finding, time),
					timestampText(time),
				),
		),
		el('p', {}, `${finding.summary} ${finding.evidence}`),
		el('p', {}, `Try: ${finding.advice}. `, el('code', {}, finding.command)),
	);
}

function slowestTable() {
	/** @type {Column<Message>[]} */
	const columns = [
		{ title: 'from', value: ({ from }) => laneName(from) },
		{ title: 'to', value: ({ to }) => laneName(to) },
		{ title: 'size', value: ({ bytes }) => bytes, text: sizeText },
		{ title: 'protocol', value: ({ protocol }) => protocol ?? UNKNOWN },
		{ title: 'latency', value: ({ duration }) => duration, text: durationText },
	];
	const slowest = table('Slowest messages', columns, {
		onClick: (message) => {
			goToView('timeline');
			zoomToMessage(message);
		},
	});

	slowest.show(slowestMessages().slice(0, SLOWEST_SHOWN));
	return slowest.element;
}

function phaseChart() {
	if (!job.phases.some(({ count }) => count))
		return el('p', 'remark', 'The trace does not show the phases.');
	return barChart(
		job.phases.map(({ count, sum }, i) => ({
			...PHASES[i],
			value: count && sum / count,
			text: durationText(count ? sum / count : null),
		})),
	);
}

/** Lists what the trace does not show, and what the doctor could not look for. */
function limitsSection() {
	const limits = [...job.caveats, ...job.unchecked];

	if (job.unjoined)
		limits.unshift(`the matching receive of ${countedNoun(job.unjoined, 'send')}`);
	return limits.length
		? [
				el('h2', {}, 'What the trace does not show'),
				el('ul', {}, ...limits.map((limit) => el('li', {}, limit))),
			]
		: [];
}

/** @type {View} */
export const overviewView = {
	id: 'overview',
	title: 'Overview',
	open(root) {
		root.append(
			el(
				'div',
				'scroll padded',
				...figures(),
				job.device && el('p', 'remark', job.device),
				el('h2', {}, 'Findings'),
				!job.findings.some(({ isProblem }) => isProblem) &&
					el(
						'p',
						{},
						`The doctor found no problem${data.isPart ? ' among the calls that began in this part of the trace' : ''}.`,
					),
				...job.findings.map(findingBox),
				el(
					'div',
					'columns',
					job.sizes.length > 0 &&
						el('div', {}, el('h2', {}, 'Slowest messages'), slowestTable()),
					el(
						'div',
						{},
						...(job.totals?.isAll
							? []
							: [el('h2', {}, 'Mean time in each phase'), phaseChart()]),
						...limitsSection(),
					),
				),
			),
		);
		return { draw() {} };
	},
};

// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// How busy the CPUs were, in total and with each thread.

import { overlapping } from '../core/coverage.js';
import { data, detailOf } from '../core/data.js';
import { counted, durationText, shareText } from '../core/format.js';
import { period } from '../core/state.js';
import { ranked, sumOf, totalsOf } from '../core/sums.js';
import { timeChart, topGroups } from '../draw/chart.js';
import { GREY } from '../draw/colours.js';
import { el, legend } from '../draw/dom.js';
import { table } from '../draw/table.js';
import { isOnCpu, kernel, taskName, tasks } from './kernel.js';
import { totalsText } from './view.js';

/** @type {import('./view.js').View} */
export const cpuView = {
	id: 'cpu',
	title: 'CPU usage',
	kind: 'states',
	sums: true,
	open(root) {
		/** @type {import('../core/sums.js').Source} */
		const source = {
			series: kernel.running,
			kind: 'states',
			rows(range, add) {
				for (const each of overlapping(detailOf('states').rows, range)) if (isOnCpu(each)) add(each.thread, each.time, each.time + each.duration, each.duration);
			},
		};
		const grouping = topGroups(totalsOf(source, [0, data.span]).values, taskName), heading = el('h2');
		const charts = [
			timeChart({ title: `total, of\n${counted(kernel.cpus.length, 'CPU')}`, height: 130, source, text: shareText, convert: (sum, ns) => sum / ns / kernel.cpus.length,
				grouping: { keys: [{ name: 'busy', colour: GREY }], groupOf: () => 0 } }),
			timeChart({ title: 'by thread, of\none CPU', height: 170, source, grouping, text: shareText, convert: (sum, ns) => sum / ns }),
		];
		let times = totalsOf(source, period()).values, length = 1;
		/** @type {import('../draw/table.js').Column<number>[]} */
		const columns = [
			{ title: 'thread', value: taskName },
			{ title: 'host', value: (thread) => tasks.get(thread)?.host ?? null },
			{ title: 'CPU time', value: (thread) => Math.round(times[thread]), text: durationText },
			{ title: 'of one CPU', value: (thread) => times[thread] / length, text: shareText },
			{ title: 'preempted, in the whole time', value: (thread) => tasks.get(thread)?.preempted ?? null, text: durationText },
		];
		const list = table('Threads', columns, { sortBy: 2 });

		root.append(el('div', 'tools', legend(grouping.keys)), el('div', 'scroll', ...charts.map(({ canvas }) => canvas), el('div', 'sheet', heading, list.element)));
		return {
			draw() {
				const { values, isExact } = totalsOf(source, period());
				const [from, to] = period(), when = totalsText(isExact, source.series);

				times = values;
				length = Math.min(to, kernel.watched[1]) - Math.max(from, kernel.watched[0]);
				heading.textContent = length <= 0 ? `The kernel trace shows no thread in ${when}`
					: `${shareText(sumOf(times) / length / kernel.cpus.length)} busy in ${when}${
						durationText(length) === durationText(to - from) ? '' : `, of which the kernel trace shows ${durationText(length)}`}`;
				list.show(length > 0 ? ranked(times) : []);
				for (const chart of charts) chart.draw();
			},
		};
	},
};

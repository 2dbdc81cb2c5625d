// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The "CPU usage" view: how busy the CPUs were, in total and by thread.

import { rowsOverlapping } from '../core/coverage.js';
import { data, detailOf } from '../core/data.js';
import { countedNoun, durationText, shareText } from '../core/format.js';
import { activeRange } from '../core/state.js';
import { indexesByValue, sumByItem, sumOf } from '../core/sums.js';
import { timeChart, topGroups } from '../draw/chart.js';
import { GREY } from '../draw/colours.js';
import { el, legend } from '../draw/dom.js';
import { table } from '../draw/table.js';
import { isOnCpu, kernel, kernelThreadName, kernelThreads } from './kernel.js';
import { sumsScopeText } from './view.js';

/** @import {SumSource} from '../core/sums.js' */
/** @import {Column} from '../draw/table.js' */
/** @import {View} from './view.js' */

/** @type {View} */
export const cpuView = {
	id: 'cpu',
	title: 'CPU usage',
	kind: 'states',
	showsSums: true,
	open(root) {
		/** @type {SumSource} */
		const source = {
			series: kernel.running,
			kind: 'states',
			rows(range, add) {
				for (const threadState of rowsOverlapping(detailOf('states').rows, range))
					if (isOnCpu(threadState))
						add(
							threadState.thread,
							threadState.time,
							threadState.time + threadState.duration,
							threadState.duration,
						);
			},
		};
		const grouping = topGroups(sumByItem(source, [0, data.span]).values, kernelThreadName);
		const heading = el('h2');
		const charts = [
			timeChart({
				title: `total, % of\n${countedNoun(kernel.cpus.length, 'CPU')}`,
				height: 130,
				source,
				text: shareText,
				convert: (sum, ns) => sum / ns / kernel.cpus.length,
				grouping: { legendEntries: [{ name: 'busy', colour: GREY }], groupOf: () => 0 },
			}),
			timeChart({
				title: 'by thread,\n% of one CPU',
				height: 170,
				source,
				grouping,
				text: shareText,
				convert: (sum, ns) => sum / ns,
			}),
		];
		let times = sumByItem(source, activeRange()).values;
		let length = 1;
		/** @type {Column<number>[]} */
		const columns = [
			{ title: 'thread', value: kernelThreadName },
			{ title: 'host', value: (thread) => kernelThreads.get(thread)?.host ?? null },
			{ title: 'CPU time', value: (thread) => Math.round(times[thread]), text: durationText },
			{
				title: 'share of one CPU',
				value: (thread) => times[thread] / length,
				text: shareText,
			},
			{
				title: 'preempted (full range)',
				value: (thread) => kernelThreads.get(thread)?.preempted ?? null,
				text: durationText,
			},
		];
		const list = table('Threads', columns, { sortBy: 2 });

		root.append(
			el('div', 'toolbar', legend(grouping.legendEntries)),
			el(
				'div',
				'scroll',
				...charts.map(({ canvas }) => canvas),
				el('div', 'padded', heading, list.element),
			),
		);
		return {
			draw() {
				const { values, isExact } = sumByItem(source, activeRange());
				const [from, to] = activeRange();
				const scopeText = sumsScopeText(isExact, source.series);

				times = values;
				length = Math.min(to, kernel.watched[1]) - Math.max(from, kernel.watched[0]);
				heading.textContent =
					length <= 0
						? `The kernel trace shows no thread in ${scopeText}`
						: `${shareText(sumOf(times) / length / kernel.cpus.length)} busy in ${scopeText}${
								durationText(length) === durationText(to - from)
									? ''
									: `, of which the kernel trace covers ${durationText(length)}`
							}`;
				list.show(length > 0 ? indexesByValue(times) : []);
				for (const chart of charts) chart.draw();
			},
		};
	},
};

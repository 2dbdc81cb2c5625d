// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only
// The list of all views, and which of them this trace has data for.

import { data } from '../core/data.js';
import { controlFlowView } from './control-flow.js';
import { completionsView, peersView, throughputView } from './counters.js';
import { countsView } from './counts.js';
import { cpuView } from './cpu.js';
import { disksView } from './disks.js';
import { eventsView } from './events.js';
import { flameChartView } from './flame-chart.js';
import { flameGraphView } from './flame-graph.js';
import { functionsView } from './functions.js';
import { latencyView } from './latency.js';
import { matrixView } from './matrix.js';
import { memoryView } from './memory.js';
import { nicsView } from './nics.js';
import { overviewView } from './overview.js';
import { resourcesView } from './resources.js';
import { timelineView } from './timeline.js';

/** @import {Series} from '../core/data-types.js' */
/** @import {View} from './view.js' */

const { job, profile, kernel } = data;

/** @param {(Series | undefined)[]} seriesList */
const hasAny = (...seriesList) => seriesList.some((series) => series?.strips.length);

/**
 * The overview needs a known process, and the last lane is not one. Without any, it is shown only
 * if there are findings and the trace has neither function calls nor kernel events.
 */
const hasOverview = job && (job.lanes.length > 1 || (job.findings.length && !profile && !kernel));

/**
 * The groups of the navigation. Each view comes with the condition for showing it.
 * @type {[string, [View, unknown][]][]}
 */
const ALL_VIEWS = [
	[
		'EFA',
		[
			[overviewView, hasOverview],
			[timelineView, hasAny(job?.activity)],
			[matrixView, job?.matrix.length],
			[latencyView, job?.sizes.length],
			[nicsView, hasAny(job?.sent, job?.received)],
		],
	],
	[
		'Totals',
		[
			[peersView, job?.totalMatrix?.length],
			[completionsView, job?.totalSizes?.length],
			[throughputView, hasAny(job?.totalSent, job?.totalReceived)],
		],
	],
	[
		'Functions',
		[flameChartView, flameGraphView, functionsView].map((view) => [
			view,
			profile?.functions.length,
		]),
	],
	[
		'Kernel',
		[
			[cpuView, hasAny(kernel?.running)],
			[controlFlowView, hasAny(kernel?.running)],
			[resourcesView, hasAny(kernel?.busy, kernel?.serving)],
			[memoryView, hasAny(kernel?.memory)],
			[disksView, hasAny(kernel?.read, kernel?.written)],
		],
	],
	[
		'Trace',
		[
			[eventsView, true],
			[countsView, true],
		],
	],
];

export const viewGroups = ALL_VIEWS.map(([title, views]) => ({
	title,
	views: views.filter(([, hasData]) => hasData).map(([view]) => view),
})).filter(({ views }) => views.length);

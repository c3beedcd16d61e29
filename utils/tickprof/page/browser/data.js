// SPDX-License-Identifier: GPL-2.0-or-later
// The profile as page.c writes it. The build joins this folder's scripts into one.
"use strict";

/**
 * Nodes are the frames of all stacks, depth first from the root, node 0. A series
 * is one stack of one thread, in one context and on one line. A cell is a
 * series' weight in one bin of time.
 * @typedef {object} Data
 * @property {string} title
 * @property {{label: string, text: string, warning: boolean}[]} facts
 * @property {Label[]} labels
 * @property {number[]} nodeLabel
 * @property {number[]} nodeDepth
 * @property {Thread[]} threads none in a diff
 * @property {{name: string, label: string, idle: boolean, onCpu: boolean}[]} contexts
 * @property {number[]} series five numbers for each: its leaf node less the last
 *   series' one, its thread, its context, its line plus one, and how many cells it has
 * @property {number[]} seriesRegions for each, a bit for each of slowRegions that holds it; or empty
 * @property {number[]} cellBin less that of the cell before it in the series
 * @property {Measure[]} measures in a diff: new, old, and their sample counts
 * @property {SourceLine[]} [lines] only if sources were asked for
 * @property {TimelineData} [timeline] unless it is a diff
 * @property {RegionKind[]} [regions] these three too
 * @property {{name: string, fromNs: number, lengthNs: number}[]} [slowRegions] the slowest of each name
 * @property {{ns: number, text: string}[]} [marks]
 * @property {DiffData} [diff]
 *
 * @typedef {object} Label
 * @property {string} name
 * @property {string} [whole] where the name is a short form
 * @property {string} image
 * @property {number} kind a Kind
 * @property {boolean} [nameless] the name is only an address
 *
 * @typedef {object} Thread one thread, or a pool of light ones
 * @property {string | null} name
 * @property {number} count
 * @property {number} [tid]
 * @property {{id: number, pid: number, name: string}} [process]
 *
 * @typedef {object} TimelineData
 * @property {number} fromNs
 * @property {number} toNs
 * @property {number} bins
 * @property {number} binNs
 * @property {number} leadNs the first bin is shorter by this
 * @property {{fromNs: number, toNs: number, text: string}[]} gaps
 * @property {Gauge[]} gauges
 *
 * @typedef {object} RegionKind all the regions of one name
 * @property {string} name
 * @property {number} count
 * @property {number} medianNs
 * @property {number} longestNs
 * @property {number[][]} bars the start and the length of the longest in each step of time
 *
 * @typedef {object} Gauge
 * @property {"frequency" | "temperature"} kind
 * @property {number} index
 * @property {string} name
 * @property {number[][]} steps a time, and the lowest, highest and last value near it
 *
 * @typedef {{name: string, timed: boolean, unit: number, weights: number[]}} Measure
 * @typedef {{file: string, number: number, first?: number, text?: string[]}} SourceLine
 * @typedef {{work: number[], unknown: number[], sigmas: number, sharesOnly: boolean}} DiffData
 */

const Kind = { USER: 0, KERNEL: 1, INLINED: 2, PSEUDO: 3, TASK: 4 };
const SERIES_FIELDS = 5;

/**
 * @param {string} text
 * @returns {string} with nothing that is invisible or turns the text around
 */
function printable(text) {
	return text.replace(/[\0-\x08\n-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, "_");
}

/**
 * @param {Thread} thread
 * @returns {string}
 */
function threadTitle({ name, count, tid, process }) {
	if (count > 1)
		return `${name ?? "other"} (${formatCount(count)} threads)`;
	// The kernel accounts unseen time to a process, and not to one of its threads.
	return `${name} (${!tid && process?.pid ? "unseen" : tid})`;
}

/**
 * @param {Thread} thread
 * @returns {string}
 */
function processTitle(thread) {
	return thread.process ? `${thread.process.name} (${thread.process.pid})` : threadTitle(thread);
}

/** The data, unpacked. Nothing in it depends on what the user has chosen. */
class Profile {
	/** @param {Data} data */
	constructor(data) {
		const nodes = data.nodeLabel.length;
		const series = data.series.length / SERIES_FIELDS;

		this.data = data;
		/** The functions, and then the titles of the groups of threads. */
		this.labels = data.labels.slice();

		// By node:
		this.label = Int32Array.from(data.nodeLabel);
		this.parent = new Int32Array(nodes);
		/** The first node after its descendants. */
		this.end = new Int32Array(nodes).fill(nodes);
		/** Whether none of its ancestors has its label. */
		this.outermost = new Uint8Array(nodes);
		this.linkNodes();

		// By series:
		this.leaf = new Int32Array(series);
		this.thread = new Int32Array(series);
		this.context = new Uint8Array(series);
		/** -1 for none. */
		this.line = new Int32Array(series);
		/** It has one more entry, where the last series ends. */
		this.firstCell = new Int32Array(series + 1);
		/** By cell. */
		this.bin = new Int32Array(data.cellBin.length);
		this.unpackSeries();

		/** @type {Record<string, number[] | undefined>} by grouping, a label for each thread */
		this.groups = data.diff ? {} : {
			thread: this.addGroups((_, index) => index, threadTitle),
			process: this.addGroups(({ process }, index) => process?.id ?? -1 - index, processTitle),
			name: this.addGroups(({ name }) => name, ({ name }) => name ?? "other threads"),
		};
	}

	linkNodes() {
		const { nodeDepth } = this.data;
		const path = [0];
		const coveredUntil = new Int32Array(this.labels.length);

		for (let node = 1; node < nodeDepth.length; node++) {
			while (path.length > nodeDepth[node])
				this.end[path.pop() ?? 0] = node;
			this.parent[node] = path[path.length - 1];
			path.push(node);
		}
		for (let node = 1; node < nodeDepth.length; node++) {
			if (node >= coveredUntil[this.label[node]]) {
				this.outermost[node] = 1;
				coveredUntil[this.label[node]] = this.end[node];
			}
		}
	}

	unpackSeries() {
		const { series: fields, cellBin } = this.data;

		for (let series = 0, node = 0, cell = 0; series < this.leaf.length; series++) {
			const at = series * SERIES_FIELDS;

			this.leaf[series] = node += fields[at];
			this.thread[series] = fields[at + 1];
			this.context[series] = fields[at + 2];
			this.line[series] = fields[at + 3] - 1;
			for (let left = fields[at + 4], bin = 0; left; left--, cell++)
				this.bin[cell] = bin += cellBin[cell];
			this.firstCell[series + 1] = cell;
		}
	}

	/**
	 * @param {(thread: Thread, index: number) => unknown} keyOf
	 * @param {(thread: Thread) => string} titleOf
	 * @returns {number[]} for each thread, the label that those of its key share
	 */
	addGroups(keyOf, titleOf) {
		const labelOfKey = new Map();

		return this.data.threads.map((thread, index) => {
			const key = keyOf(thread, index);

			if (!labelOfKey.has(key))
				labelOfKey.set(key, this.labels.push({ name: titleOf(thread), image: "", kind: Kind.TASK }) - 1);
			return labelOfKey.get(key);
		});
	}

	/**
	 * @param {number} label
	 * @returns {boolean}
	 */
	isFunction(label) {
		return label in this.labels && this.labels[label].kind !== Kind.TASK;
	}

	/**
	 * @param {(label: number) => boolean} wanted
	 * @returns {Int32Array} by node: the outermost wanted frame of its stack, or 0
	 */
	findOnStacks(wanted) {
		const found = new Int32Array(this.label.length);

		for (let node = 1; node < found.length; node++)
			found[node] = found[this.parent[node]] || (wanted(this.label[node]) ? node : 0);
		return found;
	}
}

/** Bins, times, and places across a lane from 0 to 1. */
class Clock {
	/** @param {TimelineData} timeline */
	constructor({ fromNs, toNs, bins, binNs, leadNs }) {
		this.fromNs = fromNs;
		this.toNs = Math.max(toNs, fromNs + 1);
		this.bins = bins;
		this.binNs = binNs;
		this.originNs = fromNs - leadNs;
	}

	/**
	 * @param {number} bin
	 * @returns {number} when it starts
	 */
	edge(bin) {
		return clamp(this.originNs + bin * this.binNs, this.fromNs, this.toNs);
	}

	/**
	 * @param {number} ns
	 * @returns {number}
	 */
	binAt(ns) {
		return clamp(Math.floor((ns - this.originNs) / this.binNs), 0, this.bins - 1);
	}

	/**
	 * @param {number} ns
	 * @returns {number}
	 */
	across(ns) {
		return (ns - this.fromNs) / (this.toNs - this.fromNs);
	}

	/**
	 * @param {number} across
	 * @returns {number}
	 */
	timeAt(across) {
		return this.fromNs + across * (this.toNs - this.fromNs);
	}
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 * @returns {number}
 */
function clamp(value, least, most) {
	return Math.max(least, Math.min(most, value));
}

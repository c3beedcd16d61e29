// SPDX-License-Identifier: GPL-2.0-or-later
// The profile and its sums. The build joins this folder's scripts into one.
"use strict";

/**
 * What page.c writes. Node 0 is the root, and a parent precedes its children.
 * A cell is one node's self weight in one bin of time, idle or not.
 * @typedef {object} Data
 * @property {string} title
 * @property {{label: string, text: string, warning: boolean}[]} facts
 * @property {[string, string, number][]} labels a name, an image and a Kind
 * @property {number[]} up for each node, the distance back to its parent
 * @property {number[]} label for each node
 * @property {number} bins
 * @property {number} binNs
 * @property {number[]} cellNode
 * @property {number[]} cellBin
 * @property {number[]} idleCells
 * @property {Measure[]} measures in a diff: new, old, and their sample counts
 * @property {{newWork: number, oldWork: number, sigmas: number}} [diff]
 *
 * @typedef {{name: string, timed: boolean, unit: number, weights: number[]}} Measure
 * @typedef {[number, number]} BinRange the first bin, and the one after the last
 */

const Kind = { USER: 0, KERNEL: 1, INLINED: 2, PSEUDO: 3, TASK: 4 };

class Model {
	/** @param {Data} data */
	constructor(data) {
		const size = data.up.length;

		this.data = data;
		this.size = size;
		this.label = Int32Array.from(data.label);
		this.parent = new Int32Array(size);
		this.firstChild = new Int32Array(size);
		this.nextSibling = new Int32Array(size);
		// The root is nobody's child, so 0 ends these lists.
		for (let node = size - 1; node > 0; node--) {
			const parent = node - data.up[node];

			this.parent[node] = parent;
			this.nextSibling[node] = this.firstChild[parent];
			this.firstChild[parent] = node;
		}
		/** By cell. */
		this.idle = new Uint8Array(data.cellNode.length);
		for (const cell of data.idleCells)
			this.idle[cell] = 1;
		/** @type {Float64Array[]} by measure and node, in the chosen range */
		this.self = [];
		/** @type {Float64Array[]} */
		this.total = [];
		/** @type {Uint8Array | null} by label */
		this.matches = null;
		/** By node: whether its stack holds a match. */
		this.underMatch = new Uint8Array(size);
	}

	/**
	 * @param {BinRange} range
	 * @param {boolean} hideIdle
	 */
	select([from, to], hideIdle) {
		const { cellNode, cellBin, measures } = this.data;

		this.self = measures.map(({ weights, unit }) => {
			const self = new Float64Array(this.size);

			for (let cell = 0; cell < weights.length; cell++)
				if (cellBin[cell] >= from && cellBin[cell] < to && !(hideIdle && this.idle[cell]))
					self[cellNode[cell]] += weights[cell] * unit;
			return self;
		});
		this.total = this.self.map((self) => {
			const total = self.slice();

			for (let node = this.size - 1; node > 0; node--)
				total[this.parent[node]] += total[node];
			return total;
		});
	}

	/** @returns {number[]} for each measure */
	get sums() {
		return this.total.map((total) => total[0]);
	}

	/** @param {string} text plain, or a regular expression */
	search(text) {
		const plain = text.toLowerCase();
		/** @type {RegExp | null} */
		let pattern = null;

		try {
			// "[kernel]" is a name far more often than a set of letters.
			pattern = text.startsWith("[") ? null : new RegExp(text, "i");
		} catch {
			// Names such as "operator()(" are still found as they are.
		}
		const hit = (/** @type {string} */ name) =>
			name.toLowerCase().includes(plain) || (name !== "" && !!pattern?.test(name));
		const matches = Uint8Array.from(this.data.labels, ([name, image]) =>
			Number(text !== "" && (hit(name) || hit(image))));

		matches[this.label[0]] = 0;
		for (let node = 1; node < this.size; node++)
			this.underMatch[node] = this.underMatch[this.parent[node]] | matches[this.label[node]];
		this.matches = text ? matches : null;
	}

	/**
	 * @param {number} measure
	 * @returns {number} the weight of the stacks that hold a match
	 */
	matchedWeight(measure) {
		return this.self[measure].reduce(
			(sum, weight, node) => sum + weight * this.underMatch[node], 0);
	}

	/**
	 * Each function's weights, by measure. Recursion counts once.
	 * @returns {{label: number, self: number[], total: number[]}[]}
	 */
	functions() {
		const zeroes = () => this.self.map(() => 0);
		const rows = this.data.labels.map((_, label) => ({ label, self: zeroes(), total: zeroes() }));
		const onPath = new Int32Array(rows.length);

		for (let node = this.firstChild[0]; node;) {
			const row = rows[this.label[node]];
			const outermost = onPath[row.label]++ === 0;

			for (let measure = 0; measure < row.self.length; measure++) {
				row.self[measure] += this.self[measure][node];
				if (outermost)
					row.total[measure] += this.total[measure][node];
			}
			if (this.firstChild[node]) {
				node = this.firstChild[node];
				continue;
			}
			for (; node; node = this.parent[node]) {
				onPath[this.label[node]]--;
				if (this.nextSibling[node])
					break;
			}
			node = this.nextSibling[node];
		}
		return rows.filter((row) =>
			this.data.labels[row.label][2] !== Kind.TASK && row.total.some(Boolean));
	}

	/**
	 * As tp_diff_change() does.
	 * @param {number[]} weights by measure
	 * @param {boolean} byShare
	 * @returns {{old: number, now: number, noise: boolean}}
	 */
	change(weights, byShare) {
		const { newWork, oldWork, sigmas } = this.data.diff ?? { newWork: 1, oldWork: 1, sigmas: 0 };
		const sums = this.sums;
		const divisors = byShare ? sums : [newWork, oldWork];
		const now = weights[0] / divisors[0];
		const old = weights[1] / divisors[1];
		const pooled = (now * sums[2] + old * sums[3]) / (sums[2] + sums[3]);
		const spread = (/** @type {number} */ side) => weights[2 + side] ?
			(weights[side] / divisors[side]) ** 2 / weights[2 + side] :
			(sums[side] / divisors[side] / sums[2 + side]) ** 2;
		const variance = byShare ?
			pooled * (1 - pooled) * (1 / sums[2] + 1 / sums[3]) : spread(0) + spread(1);

		return { old, now, noise: !(Math.abs(now - old) > sigmas * Math.sqrt(variance)) };
	}
}

/** A box of the flame graph. Its children are worked out only if they are drawn. */
class Box {
	/**
	 * @param {Model} model
	 * @param {Box | null} parent
	 * @param {number} label
	 */
	constructor(model, parent, label) {
		this.model = model;
		this.parent = parent;
		this.label = label;
		/** By measure. */
		this.weights = model.self.map(() => 0);
		/** From the top down, its node. */
		this.node = 0;
		/** @type {number[] | null} inverted: for each stack, its leaf and next caller */
		this.stacks = null;
		/** @type {Box[] | null} */
		this.known = null;
	}

	/**
	 * @param {Model} model
	 * @param {boolean} inverted
	 * @returns {Box}
	 */
	static root(model, inverted) {
		const root = new Box(model, null, model.label[0]);

		root.weights = model.sums;
		if (!inverted)
			return root;
		root.stacks = [];
		for (let node = 1; node < model.size; node++)
			if (model.self.some((self) => self[node]))
				root.stacks.push(node, node);
		return root;
	}

	/** @returns {Box[]} */
	callees() {
		const { model } = this;
		const boxes = [];

		for (let node = model.firstChild[this.node]; node; node = model.nextSibling[node]) {
			const box = new Box(model, this, model.label[node]);

			box.node = node;
			box.weights = model.total.map((total) => total[node]);
			boxes.push(box);
		}
		return boxes;
	}

	/**
	 * @param {number[]} stacks
	 * @returns {Box[]}
	 */
	callers(stacks) {
		const { model } = this;
		/** @type {Map<number, Box>} */
		const boxes = new Map();

		for (let i = 0; i < stacks.length; i += 2) {
			const leaf = stacks[i];
			const node = stacks[i + 1];
			let box = boxes.get(model.label[node]);

			if (!node)
				continue;
			if (!box)
				boxes.set(model.label[node], box = new Box(model, this, model.label[node]));
			(box.stacks ??= []).push(leaf, model.parent[node]);
			for (let measure = 0; measure < box.weights.length; measure++)
				box.weights[measure] += model.self[measure][leaf];
		}
		return [...boxes.values()];
	}

	/**
	 * @param {number} measure the same at each call
	 * @returns {Box[]} the widest first
	 */
	children(measure) {
		return this.known ??= (this.stacks ? this.callers(this.stacks) : this.callees())
			.filter((box) => box.weights[measure] > 0)
			.sort((a, b) => b.weights[measure] - a.weights[measure]);
	}

	/** @returns {Box[]} from below the root down to this one */
	path() {
		const boxes = [];

		for (let box = /** @type {Box} */ (this); box.parent; box = box.parent)
			boxes.push(box);
		return boxes.reverse();
	}
}

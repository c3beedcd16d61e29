// SPDX-License-Identifier: GPL-2.0-or-later
// What a set of stacks gives each function, each call and each source line.

/**
 * Weights are by measure.
 * @typedef {{label: number, self: number[], total: number[]}} FunctionRow
 * @typedef {{label: number, weights: number[]}} CallRow
 */

class Tally {
	/**
	 * @param {Profile} profile
	 * @param {Selected} selected
	 * @param {number[]} stacks
	 */
	constructor(profile, selected, stacks) {
		const { label, parent, leaf, outermost, labels } = profile;

		this.profile = profile;
		this.selected = selected;
		this.stacks = stacks;
		/** By measure and node. */
		this.nodeTotal = selected.weights.map(() => new Float64Array(label.length));
		/** By measure and label. */
		this.self = selected.weights.map(() => new Float64Array(labels.length));
		/** The same. A stack counts once, however often it holds the function. */
		this.total = selected.weights.map(() => new Float64Array(labels.length));
		selected.weights.forEach((weights, measure) => {
			const nodeTotal = this.nodeTotal[measure];

			for (const series of stacks) {
				nodeTotal[leaf[series]] += weights[series];
				this.self[measure][label[leaf[series]]] += weights[series];
			}
			for (let node = label.length - 1; node > 0; node--) {
				nodeTotal[parent[node]] += nodeTotal[node];
				if (outermost[node])
					this.total[measure][label[node]] += nodeTotal[node];
			}
		});
	}

	/**
	 * @param {number} label
	 * @returns {FunctionRow}
	 */
	row(label) {
		return {
			label,
			self: this.self.map((self) => self[label]),
			total: this.total.map((total) => total[label]),
		};
	}

	/** @returns {FunctionRow[]} those that have any weight */
	functions() {
		return [...this.profile.labels.keys()]
			.filter((label) => this.total.some((total) => total[label]))
			.map((label) => this.row(label));
	}

	/**
	 * A function's calls of itself are left out, and a stack counts once for
	 * each of the others.
	 * @param {number} chosen
	 * @param {"callers" | "callees"} side
	 * @returns {CallRow[]}
	 */
	calls(chosen, side) {
		const { label, parent, end } = this.profile;
		/** @type {Map<number, CallRow & {countedUntil: number}>} */
		const rows = new Map();

		for (let node = 1; node < label.length; node++) {
			const near = label[side === "callers" ? node : parent[node]];
			const far = label[side === "callers" ? parent[node] : node];

			if (near !== chosen || far === chosen || !parent[node])
				continue;
			const row = rows.get(far) ?? { label: far, weights: this.self.map(() => 0), countedUntil: 0 };

			if (node < row.countedUntil)
				continue;
			row.countedUntil = end[node];
			this.nodeTotal.forEach((total, measure) => row.weights[measure] += total[node]);
			rows.set(far, row);
		}
		return [...rows.values()].filter(({ weights }) => weights.some(Boolean));
	}

	/**
	 * @param {number} chosen
	 * @param {number} measure
	 * @returns {[number, number][]} its lines with their weights, the heaviest first
	 */
	lines(chosen, measure) {
		const { label, leaf, line } = this.profile;
		const weights = this.selected.weights[measure];
		/** @type {Map<number, number>} */
		const sums = new Map();

		for (const series of this.stacks)
			if (label[leaf[series]] === chosen && line[series] >= 0 && weights[series])
				sums.set(line[series], (sums.get(line[series]) ?? 0) + weights[series]);
		return [...sums].sort((a, b) => b[1] - a[1]);
	}
}

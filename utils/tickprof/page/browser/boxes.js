// SPDX-License-Identifier: GPL-2.0-or-later
// The boxes of a flame graph. A box's children are worked out only when needed.

/** Where a stack stands before its first box, and after its last. */
const NO_NODE = -1;

class Box {
	/**
	 * @param {Box | null} parent
	 * @param {number} label
	 */
	constructor(parent, label) {
		this.parent = parent;
		this.label = label;
		this.width = 0;
		/** @type {number[]} the series that pass through it */
		this.stacks = [];
		/** @type {number[]} for each of those, its node here; 0 in a box of threads */
		this.nodes = [];
		/** @type {Box[] | null} */
		this.children = null;
	}

	/** @returns {number[]} the labels from below the root down to this box */
	path() {
		const labels = [];

		for (let box = /** @type {Box} */ (this); box.parent; box = box.parent)
			labels.push(box.label);
		return labels.reverse();
	}
}

class BoxTree {
	/**
	 * @param {Profile} profile
	 * @param {object} shape
	 * @param {number[]} shape.stacks
	 * @param {Float64Array} shape.widths by series
	 * @param {boolean} shape.inverted
	 * @param {number[] | undefined} shape.groups a label for each thread, for a row of threads
	 * @param {Int32Array | null} shape.starts by leaf node: the frame at which its stack is to start
	 */
	constructor(profile, { stacks, widths, inverted, groups, starts }) {
		this.profile = profile;
		this.widths = widths;
		this.inverted = inverted;
		this.groups = groups;
		this.starts = starts;
		this.lastCallee = 0;
		this.root = new Box(null, 0);
		this.root.stacks = starts ? stacks.filter((series) => starts[profile.leaf[series]]) : stacks;
		this.root.nodes = this.root.stacks.map(() => NO_NODE);
		this.root.width = this.root.stacks.reduce((sum, series) => sum + widths[series], 0);
	}

	/**
	 * @param {number} leaf
	 * @param {number} node
	 * @returns {number} the next node towards the leaf
	 */
	calleeOf(leaf, node) {
		const { parent, end } = this.profile;
		let callee = this.lastCallee;

		if (node === NO_NODE && this.groups)
			return 0;
		if (node === leaf)
			return NO_NODE;
		const caller = Math.max(node, 0);

		// Stacks come in the order of their nodes, so the last answer mostly holds.
		if (callee && parent[callee] === caller && leaf >= callee && leaf < end[callee])
			return callee;
		for (callee = leaf; parent[callee] !== caller;)
			callee = parent[callee];
		return this.lastCallee = callee;
	}

	/**
	 * @param {number} leaf
	 * @param {number} node
	 * @returns {number} the next node away from the leaf
	 */
	callerOf(leaf, node) {
		if (node === NO_NODE)
			return leaf;
		const caller = this.profile.parent[node];

		return caller || (node && this.groups) ? caller : NO_NODE;
	}

	/**
	 * @param {number} leaf
	 * @param {number} node
	 * @returns {number}
	 */
	next(leaf, node) {
		if (node === NO_NODE && this.starts)
			return this.starts[leaf];
		return this.inverted ? this.callerOf(leaf, node) : this.calleeOf(leaf, node);
	}

	/**
	 * @param {Box} box
	 * @returns {Box[]} the widest first
	 */
	childrenOf(box) {
		if (box.children)
			return box.children;
		const { leaf, label: labelOf, thread } = this.profile;
		/** @type {Map<number, Box>} */
		const children = new Map();
		/** @type {Box | undefined} */
		let child;

		for (let i = 0; i < box.stacks.length; i++) {
			const series = box.stacks[i];
			const node = this.next(leaf[series], box.nodes[i]);

			if (node === NO_NODE)
				continue;
			const label = node || !this.groups ? labelOf[node] : this.groups[thread[series]];

			if (child?.label !== label)
				child = children.get(label);
			if (!child)
				children.set(label, child = new Box(box, label));
			child.stacks.push(series);
			child.nodes.push(node);
			child.width += this.widths[series];
		}
		return box.children = [...children.values()]
			.filter(({ width }) => width > 0)
			.sort((a, b) => b.width - a.width || a.label - b.label);
	}

	/**
	 * @param {number[]} path
	 * @returns {Box} as far down the path as these stacks go
	 */
	follow(path) {
		let box = this.root;

		for (const label of path) {
			const child = this.childrenOf(box).find((next) => next.label === label);

			if (!child)
				break;
			box = child;
		}
		return box;
	}
}

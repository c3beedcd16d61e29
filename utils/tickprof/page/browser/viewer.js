// SPDX-License-Identifier: GPL-2.0-or-later
// Holds the state, works out what follows from it, and has each part drawn.

/** @type {(keyof State)[]} */
const SELECTION_FIELDS = ["range", "threads", "region", "hideIdle"];
/** @type {(keyof State)[]} */
const SEARCH_FIELDS = ["search", "regex", "matchCase", "inImages", "wholeNames"];
/** @type {(keyof State)[]} */
const SHAPE_FIELDS = [...SELECTION_FIELDS, "measure", "widths", "basis", "grouping", "merged"];

/** @typedef {"zoom" | "invertedZoom"} ZoomField */

class Viewer {
	/** @param {Data} data */
	constructor(data) {
		this.profile = new Profile(data);
		this.clock = data.timeline && new Clock(data.timeline);
		this.address = new Address(this.profile);
		this.state = this.address.read();
		/** @type {Map<string, {inputs: unknown[], value: any}>} */
		this.cache = new Map();
		showHeader(data);
		if (this.comparison)
			warnOfIncomparable(this.profile, this.comparison.incomparable);
		this.controls = new Controls(this);
		this.timeline = data.timeline && this.clock && data.threads.length ?
			new Timeline(this, data.timeline, this.clock) : null;
		this.flame = new Flame(this);
		this.table = new Table(this);
		this.details = new Details(this);
		addEventListener("hashchange", () => {
			this.state = this.address.read();
			this.draw();
		});
		addEventListener("resize", () => this.draw());
		matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
		this.draw();
	}

	/**
	 * @template T
	 * @param {string} name
	 * @param {(keyof State)[]} fields all that the value depends on
	 * @param {() => T} compute
	 * @returns {T}
	 */
	cached(name, fields, compute) {
		const inputs = fields.map((field) => this.state[field]);
		let entry = this.cache.get(name);

		if (!entry?.inputs.every((input, i) => input === inputs[i] || String(input) === String(inputs[i])))
			this.cache.set(name, entry = { inputs, value: compute() });
		return entry.value;
	}

	/** @returns {Selected} */
	get selected() {
		return this.cached("selected", SELECTION_FIELDS, () => new Selected(this.profile, this.state));
	}

	/** @returns {Tally} of all that is selected */
	get tally() {
		return this.cached("tally", SELECTION_FIELDS, () => new Tally(this.profile, this.selected, this.selected.stacks));
	}

	/** @returns {Search} */
	get search() {
		return this.cached("search", SEARCH_FIELDS, () => new Search(this.profile, this.state));
	}

	/** @returns {Comparison | undefined} */
	get comparison() {
		const { diff } = this.profile.data;

		return diff && this.cached("comparison", [...SELECTION_FIELDS, "basis"], () =>
			new Comparison(diff, this.tally, this.state.basis === "share"));
	}

	/** @returns {ZoomField} the zoom of the graph at hand; the table counts as the flame graph */
	get zoomField() {
		return this.state.view === "inverted" ? "invertedZoom" : "zoom";
	}

	/**
	 * @param {ZoomField} field the zoom that it is for
	 * @param {number[]} stacks
	 * @returns {BoxTree}
	 */
	makeTree(field, stacks) {
		const { profile, state } = this;

		return new BoxTree(profile, {
			stacks,
			widths: this.comparison?.widths(state.widths) ?? this.selected.weights[state.measure],
			inverted: field === "invertedZoom",
			groups: profile.groups[state.grouping],
			starts: state.merged ? profile.findOnStacks((label) => label === state.merged) : null,
		});
	}

	/**
	 * A zoom holds in every view: the other graph's zoom picks this one's stacks.
	 * @returns {{tree: BoxTree, otherField: ZoomField, otherFocus: Box}}
	 */
	get graph() {
		const field = this.zoomField;
		const otherField = field === "zoom" ? "invertedZoom" : "zoom";

		return this.cached(field, [...SHAPE_FIELDS, otherField], () => {
			const otherFocus = this.makeTree(otherField, this.selected.stacks).follow(this.state[otherField]);

			return { tree: this.makeTree(field, otherFocus.stacks), otherField, otherFocus };
		});
	}

	/** @returns {BoxTree} */
	get tree() {
		return this.graph.tree;
	}

	/** @returns {Box} the one that fills the width */
	get focus() {
		return this.tree.follow(this.state[this.zoomField]);
	}

	/** @returns {[ZoomField, Box][]} how far each zoom reaches among the selected samples */
	get zoomed() {
		return [[this.graph.otherField, this.graph.otherFocus], [this.zoomField, this.focus]];
	}

	/** @returns {Tally} of the stacks within both zooms */
	get zoomedTally() {
		const { stacks } = this.focus;

		return stacks === this.selected.stacks ? this.tally :
			this.cached("zoomedTally", [...SHAPE_FIELDS, "zoom", "invertedZoom"], () =>
				new Tally(this.profile, this.selected, stacks));
	}

	/**
	 * @param {number} label
	 * @returns {string}
	 */
	nameOf(label) {
		return shownName(this.profile.labels[label], this.state.wholeNames);
	}

	/**
	 * @param {number[]} weights by measure
	 * @returns {string}
	 */
	shareOf(weights) {
		const share = (/** @type {number} */ measure) => formatShare(weights[measure], this.selected.sums[measure]);

		return this.comparison ? `${share(Side.OLD)} \u2192 ${share(Side.NEW)}` : share(this.state.measure);
	}

	/**
	 * @param {number[]} weights by measure
	 * @param {number} measure
	 * @returns {string} its weight and its share
	 */
	figuresOf(weights, measure) {
		const { measures, diff } = this.profile.data;

		return `${formatWeight(measures[measure], weights[measure] / (diff?.work[measure] ?? 1))}, ` +
			formatShare(weights[measure], this.selected.sums[measure]);
	}

	/**
	 * @param {Partial<State>} changes
	 * @param {boolean} [replace] Back is to skip the state that this leaves
	 */
	go(changes, replace = false) {
		this.state = { ...this.state, ...changes };
		this.address.write(this.state, replace);
		this.draw();
	}

	/**
	 * Chooses a function, and changes no more of a graph than it takes to show it.
	 * @param {number} label
	 * @param {string} view
	 */
	choose(label, view) {
		/** @type {Partial<State>[]} */
		const remedies = [{ ...NO_ZOOM, merged: 0, widths: "both" }, { merged: label }];

		this.go({ chosen: label, view });
		while (view !== "table" && !this.flame.reveal(label) && remedies.length)
			this.go(remedies.shift() ?? {}, true);
	}

	/** Chooses the match with the most weight. */
	chooseBestMatch() {
		const { search: { matches }, state: { measure, view } } = this;
		const [best] = this.zoomedTally.functions().filter(({ label }) => matches?.[label])
			.sort((a, b) => b.total[measure] - a.total[measure]);

		if (best)
			this.choose(best.label, view);
	}

	draw() {
		const { view, chosen } = this.state;

		keepingFocus(() => {
			hideTip();
			byId("graph").hidden = view === "table";
			byId("functions").hidden = view !== "table";
			byId("details").hidden = !chosen;
			this.controls.draw();
			this.timeline?.draw();
			drawStatus(this);
			if (chosen)
				this.details.draw();
			if (view === "table")
				this.table.draw();
			else
				this.flame.draw();
		});
	}
}

const viewer = new Viewer(JSON.parse(byId("data").textContent));

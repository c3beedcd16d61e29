// SPDX-License-Identifier: GPL-2.0-or-later
// The page's state, and the controls that change it.

/**
 * @typedef {object} State
 * @property {string} view "flame", "inverted" or "table"
 * @property {number} measure
 * @property {boolean} byShare what a diff compares
 * @property {BinRange} range
 * @property {boolean} hideIdle
 * @property {string} search
 * @property {number[]} zoom the labels down to the box that fills the width
 */

const VIEWS = ["flame", "inverted", "table"];

class Viewer {
	/** @param {Data} data */
	constructor(data) {
		this.model = new Model(data);
		/** @type {BinRange} */
		this.wholeRange = [0, data.bins];
		/** @type {State} */
		this.state = {
			view: "flame", measure: 0, byShare: false,
			range: this.wholeRange, hideIdle: false, search: "", zoom: [],
		};
		/** @type {Box | null} */
		this.root = null;
		this.flame = new Flame(byId("flame"), this);
		this.strip = new Strip(byId("strip"), this);
		this.table = new Table(this);
		this.showFacts();
		this.showLegend();
		this.listen();
		this.update(this.state);
	}

	showFacts() {
		const { title, facts, measures, diff, bins } = this.model.data;
		const choices = diff ? ["Widths of new", "Widths of old"] : measures.map(({ name }) => name);

		document.title = `${title} \u2013 tickprof`;
		byId("title").textContent = title;
		for (const { label, text, warning } of facts) {
			const mood = warning ? "warning" : "";

			byId("facts").append(make("dt", label, mood), make("dd", text, mood));
		}
		byId("measure").append(...choices.map((name) => make("option", name)));
		byId("measure").hidden = choices.length < 2;
		byId("basis").hidden = !diff;
		byId("idle-choice").hidden = !this.model.data.idleCells.length;
		byId("timeline").hidden = bins < 2;
	}

	showLegend() {
		const { labels, diff } = this.model.data;
		const entries = diff ? [
			["grew", changeColour({ old: 1, now: 3, noise: false })],
			["shrank", changeColour({ old: 3, now: 1, noise: false })],
			["within noise", NEUTRAL_COLOUR],
		] : ["user", "kernel", "inlined"]
			.map((name, kind) => [name, kindColour(kind)])
			.filter((_, kind) => labels.some((label) => label[2] === kind));

		for (const [name, colour] of entries) {
			const entry = byId("legend").appendChild(make("span", name));

			entry.prepend(make("i", ""));
			entry.firstChild.style.background = colour;
		}
	}

	listen() {
		const reset = () => this.update({ range: this.wholeRange, search: "", zoom: [] });

		for (const view of VIEWS)
			byId(`show-${view}`).addEventListener("click", () => this.update({ view, zoom: [] }));
		byId("measure").addEventListener("change", () =>
			this.update({ measure: byId("measure").selectedIndex }));
		byId("basis").addEventListener("change", () =>
			this.update({ byShare: byId("basis").value === "share" }));
		byId("hide-idle").addEventListener("change", () =>
			this.update({ hideIdle: byId("hide-idle").checked }));
		byId("search").addEventListener("input", () => this.update({ search: byId("search").value }));
		byId("reset").addEventListener("click", reset);
		addEventListener("resize", () => this.update({}));
		addEventListener("keydown", (event) => {
			if (event.key === "Escape")
				reset();
			if (event.key === "/" && event.target !== byId("search")) {
				event.preventDefault();
				byId("search").focus();
			}
		});
	}

	/** @returns {Box} as far down the zoom as this range and measure have weight */
	focus() {
		let box = this.root ??= Box.root(this.model, this.state.view === "inverted");

		for (const label of this.state.zoom) {
			const child = box.children(this.state.measure).find((next) => next.label === label);

			if (!child)
				break;
			box = child;
		}
		return box;
	}

	/** @returns {string} what the view covers */
	selection() {
		const { measure, range, view } = this.state;
		const { measures, binNs, bins, labels, diff } = this.model.data;
		const whole = this.model.sums[measure];
		const parts = diff ? [] : [formatWeight(measures[measure], whole) +
			(measures[measure].timed ? " of CPU time" : ` ${measures[measure].name}`)];
		const focus = this.focus();

		if (range[1] - range[0] < bins)
			parts.push(`from ${formatTime(range[0] * binNs)} to ${formatTime(range[1] * binNs)}`);
		if (focus.parent)
			parts.push(`zoomed to ${labels[focus.label][0]}, ${formatShare(focus.weights[measure], whole)}`);
		else if (view !== "table")
			parts.push(`click a box to zoom${bins > 1 ? ", drag across the strip to choose a time" : ""}`);
		return parts.join("  \u00b7  ");
	}

	showControls() {
		const { model, state } = this;

		for (const view of VIEWS)
			byId(`show-${view}`).ariaPressed = String(view === state.view);
		byId("graph").hidden = byId("legend").hidden = state.view === "table";
		byId("functions").hidden = state.view !== "table";
		byId("tip").hidden = true;
		if (byId("search").value !== state.search)
			byId("search").value = state.search;
		byId("matched").textContent = state.search ?
			`on ${formatShare(model.matchedWeight(state.measure), model.sums[state.measure])} of stacks` : "";
		byId("selection").textContent = this.selection();
		byId("reset").disabled = !state.search && !state.zoom.length && state.range === this.wholeRange;
	}

	/** @param {Partial<State>} changes */
	update(changes) {
		const state = this.state = { ...this.state, ...changes };
		const changed = (/** @type {string[]} */ ...keys) => keys.some((key) => key in changes);

		if (changed("range", "hideIdle"))
			this.model.select(state.range, state.hideIdle);
		if (changed("search"))
			this.model.search(state.search);
		if (changed("range", "hideIdle", "measure", "view"))
			this.root = null;
		if (changed("search", "hideIdle", "measure"))
			this.strip.sum();
		this.showControls();
		if (this.model.data.bins > 1)
			this.strip.draw(state.range);
		if (state.view === "table")
			this.table.draw();
		else
			this.flame.draw(this.focus());
	}
}

const viewer = new Viewer(JSON.parse(byId("data").textContent));

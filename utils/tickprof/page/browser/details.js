// SPDX-License-Identifier: GPL-2.0-or-later
// The chosen function: its figures, callers, callees and hot source lines.

/** A list shows so many rows until it is opened. */
const FIRST_ROWS = 8;

/** @typedef {Map<number, {text: string, weight: number}>} Excerpt by line number */

class Details {
	/** @param {Viewer} viewer */
	constructor(viewer) {
		this.viewer = viewer;
		/** @type {Set<string>} the lists that are shown whole, each with its function */
		this.opened = new Set();
		byId("close").addEventListener("click", () => viewer.go({ chosen: 0 }));
		byId("merge").addEventListener("click", () => {
			const { chosen, merged } = viewer.state;

			viewer.go({ merged: merged === chosen ? 0 : chosen, ...NO_ZOOM });
		});
	}

	/**
	 * @param {number[]} weights
	 * @param {number[]} labels that the weights were found by
	 * @returns {HTMLElement[]}
	 */
	figureCells(weights, labels) {
		const { comparison, selected: { sums }, profile: { data }, state: { measure } } = this.viewer;

		if (!comparison) {
			return [barCell(formatShare(weights[measure], sums[measure]), weights[measure] / sums[measure]),
				make("td", "number faint", formatWeight(data.measures[measure], weights[measure]))];
		}
		const change = comparison.change(weights, labels);
		const [old, now] = [change.old, change.now].map((value) =>
			comparison.byShare ? formatShare(value, 1) : formatWeight(data.measures[Side.NEW], value));

		return [make("td", "number faint", `${old} \u2192 ${now}`), changeCell(change, comparison.byShare)];
	}

	/**
	 * @template T
	 * @param {string} id of a list in body.html
	 * @param {T[]} items
	 * @returns {T[]} those to show; it sets up the button for the rest
	 */
	shorten(id, items) {
		const key = `${id} ${this.viewer.state.chosen}`;
		const count = this.opened.has(key) || items.length <= FIRST_ROWS + 1 ? items.length : FIRST_ROWS;
		const more = makeButton(`more-${id}`, `${formatCount(items.length - count)} more`, () => {
			this.opened.add(key);
			this.viewer.draw();
		});

		byId(`${id}-rest`).replaceChildren(count < items.length ? more : items.length ? "" : "None");
		return items.slice(0, count);
	}

	/** @param {"callers" | "callees"} side */
	drawCalls(side) {
		const { viewer } = this;
		const { chosen, measure, view } = viewer.state;
		const sizeOf = (/** @type {CallRow} */ { weights }) =>
			viewer.comparison ? weights[Side.NEW] + weights[Side.OLD] : weights[measure];
		const rows = viewer.tally.calls(chosen, side).sort((a, b) => sizeOf(b) - sizeOf(a));

		byId(side).replaceChildren(...this.shorten(side, rows).map(({ label, weights }) =>
			make("tr", "", ...this.figureCells(weights, [chosen, label]), make("td", "name",
				makeButton(`${side}-${label}`, viewer.nameOf(label), () => viewer.choose(label, view))))));
	}

	/**
	 * @param {SourceLine[]} lines
	 * @returns {Map<string, Excerpt>} by file, the hottest first
	 */
	excerpts(lines) {
		const { tally, state } = this.viewer;
		const hot = tally.lines(state.chosen, state.measure);
		/** @type {Map<string, Excerpt>} */
		const files = new Map();

		for (const [index] of this.shorten("lines", hot)) {
			const { file, number, first = 0, text = [] } = lines[index];
			const excerpt = files.get(file) ?? new Map();

			text.forEach((code, i) => excerpt.set(first + i, { text: code, weight: 0 }));
			if (!excerpt.has(number))
				excerpt.set(number, { text: "", weight: 0 });
			files.set(file, excerpt);
		}
		// A line that is only shown beside a hotter one may have samples too.
		for (const [index, weight] of hot) {
			const entry = files.get(lines[index].file)?.get(lines[index].number);

			if (entry)
				entry.weight += weight;
		}
		return files;
	}

	/**
	 * @param {string} file
	 * @param {Excerpt} excerpt
	 * @returns {HTMLElement[]}
	 */
	excerptElements(file, excerpt) {
		const { selected, state, tally } = this.viewer;
		const self = tally.self[state.measure][state.chosen];
		const heading = make("h4", "", file.replace(/^.*\//, ""));
		const rows = [...excerpt].sort(([a], [b]) => a - b).map(([number, { text, weight }]) =>
			make("tr", `${weight ? "" : "faint"} ${excerpt.has(number - 1) ? "" : "after-gap"}`,
				barCell(weight ? formatShare(weight, selected.sums[state.measure]) : "", weight / self),
				make("td", "number faint", number ? String(number) : ""),
				make("td", "code", number ? text : "(code that belongs to no one line)")));

		heading.title = printable(file);
		return [heading, make("div", "excerpt", make("table", "", ...rows))];
	}

	draw() {
		const { state, profile, tally, zoomed } = this.viewer;
		const { chosen } = state;
		const { name, whole, image, kind } = profile.labels[chosen];
		const { lines, diff } = profile.data;
		const row = tally.row(chosen);

		byId("chosen-name").textContent = printable(name);
		byId("chosen-whole").textContent = printable(whole ?? "");
		byId("chosen-image").textContent = printable(kind === Kind.INLINED ? `inlined in ${image}` : image);
		byId("merge").setAttribute("aria-pressed", state.merged === chosen);
		byId("unzoomed").hidden = !zoomed.some(([, box]) => box.parent) && [0, chosen].includes(state.merged);
		byId("figures").replaceChildren(
			make("tr", "", ...this.figureCells(row.total, [chosen]), make("td", "name", "Total")),
			make("tr", "", ...this.figureCells(row.self, [chosen]), make("td", "name", "Self")));
		this.drawCalls("callers");
		this.drawCalls("callees");
		byId("source").hidden = !lines;
		byId("no-source").hidden = !!lines || !!diff;
		if (lines)
			byId("lines").replaceChildren(...[...this.excerpts(lines)].flatMap(([file, excerpt]) => this.excerptElements(file, excerpt)));
	}
}

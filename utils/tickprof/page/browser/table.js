// SPDX-License-Identifier: GPL-2.0-or-later
// The table of functions.

const PAGE_ROWS = 200;

/**
 * @typedef {object} Column
 * @property {string} key its name in the state
 * @property {string} title
 * @property {string} className "name" or "number", and "extra" if a narrow screen does without it
 * @property {(row: FunctionRow) => number | string} rank
 * @property {(row: FunctionRow) => HTMLElement} cell
 */

/**
 * @param {string} text
 * @param {number} share from 0 to 1
 * @returns {HTMLElement}
 */
function barCell(text, share) {
	const cell = make("td", "number", text);

	cell.style.setProperty("--bar", `${100 * share || 0}%`);
	return cell;
}

/**
 * @param {Change} change
 * @param {boolean} byShare
 * @returns {HTMLElement}
 */
function changeCell(change, byShare) {
	const mood = change.now > change.old ? "grew" : "shrank";

	return make("td", `number ${change.verdict === "real" ? mood : "faint"}`, formatChange(change, byShare));
}

class Table {
	/** @param {Viewer} viewer */
	constructor(viewer) {
		this.viewer = viewer;
		this.shown = PAGE_ROWS;
		moveByArrows(byId("rows"), "tr");
		byId("more").addEventListener("click", () => {
			this.shown += 5 * PAGE_ROWS;
			viewer.draw();
		});
	}

	/**
	 * @param {"self" | "total"} field
	 * @param {string} title
	 * @returns {Column}
	 */
	shareColumn(field, title) {
		const { measure } = this.viewer.state;
		const whole = this.viewer.selected.sums[measure];

		return {
			key: field, title, className: "number",
			rank: (row) => row[field][measure],
			cell: (row) => barCell(formatShare(row[field][measure], whole), row[field][measure] / whole),
		};
	}

	/** @returns {Column[]} */
	weightColumns() {
		return this.viewer.profile.data.measures.map((measure, i) => ({
			key: `weight${i}`, title: measure.timed ? "Self time" : measure.name, className: "number extra",
			rank: (row) => row.self[i],
			cell: (row) => make("td", "", formatWeight(measure, row.self[i])),
		}));
	}

	/**
	 * The two sides are given in what the change is a change of.
	 * @param {Comparison} comparison
	 * @param {"self" | "total"} field
	 * @param {string} title
	 * @returns {Column[]}
	 */
	changeColumns(comparison, field, title) {
		const { selected, profile } = this.viewer;
		const changeOf = (/** @type {FunctionRow} */ row) => comparison.change(row[field], [row.label]);
		/** @type {(side: number, name: string) => Column} */
		const sideColumn = (side, name) => ({
			key: `${name}-${field}`.toLowerCase(), title: `${name} ${field}`, className: "number extra",
			rank: (row) => row[field][side],
			cell: (row) => barCell(comparison.byShare ? formatShare(row[field][side], selected.sums[side]) :
				formatWeight(profile.data.measures[side], row[field][side] / comparison.divisors[side]),
			row[field][side] / selected.sums[side]),
		});

		return [sideColumn(Side.OLD, "Old"), sideColumn(Side.NEW, "New"), {
			key: field, title, className: "number",
			rank: (row) => {
				const { old, now, verdict } = changeOf(row);
				const size = Math.abs(now - old);

				// What cannot be compared comes last, and there too the largest first.
				return verdict === "unknown" ? -1 / size : size;
			},
			cell: (row) => changeCell(changeOf(row), comparison.byShare),
		}];
	}

	/** @returns {Column[]} */
	columns() {
		const { profile: { labels }, comparison } = this.viewer;
		const nameOf = (/** @type {FunctionRow} */ { label }) =>
			this.viewer.nameOf(label) + (labels[label].kind === Kind.INLINED ? " (inlined)" : "");

		return [
			...(comparison ?
				[...this.changeColumns(comparison, "self", "Self change"), ...this.changeColumns(comparison, "total", "Total change")] :
				[this.shareColumn("self", "Self"), this.shareColumn("total", "Total"), ...this.weightColumns()]),
			{ key: "name", title: "Function", className: "name", rank: nameOf, cell: (row) => make("td", "", nameOf(row)) },
			{
				key: "image", title: "Image", className: "name extra",
				rank: ({ label }) => labels[label].image,
				cell: ({ label }) => make("td", "faint", labels[label].image),
			},
		];
	}

	/**
	 * @param {Column} column
	 * @param {number} direction 1 or -1 if the rows are sorted by it, else 0
	 * @returns {HTMLElement}
	 */
	heading({ key, title, className }, direction) {
		const { viewer } = this;
		const heading = make("th", className, makeButton(`sort-${key}`, title, () =>
			viewer.go({ sort: key, reversed: direction !== 0 && !viewer.state.reversed })));

		if (direction)
			heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
		return heading;
	}

	/**
	 * @param {FunctionRow} row
	 * @param {Column[]} columns
	 * @returns {HTMLElement}
	 */
	line(row, columns) {
		const { viewer } = this;
		const line = make("tr", row.label === viewer.state.chosen ? "chosen" : "", ...columns.map(({ cell, className }) => {
			const element = cell(row);

			element.classList.add(...className.split(" "));
			return element;
		}));

		line.tabIndex = -1;
		line.dataset.key = `row-${row.label}`;
		line.addEventListener("click", () => viewer.choose(row.label, "flame"));
		line.addEventListener("keydown", (event) => {
			if (event.key === "Enter")
				viewer.choose(row.label, "flame");
			else if (event.key === " ")
				viewer.go({ chosen: row.label });
			else
				return;
			event.preventDefault();
		});
		return line;
	}

	draw() {
		const { state, search: { matches } } = this.viewer;
		const columns = this.columns();
		const sorted = columns.find(({ key }) => key === state.sort) ?? columns[0];
		const direction = sorted.className.startsWith("name") === state.reversed ? -1 : 1;
		const rows = this.viewer.zoomedTally.functions()
			.filter(({ label }) => !matches || matches[label])
			.map((row) => ({ row, rank: sorted.rank(row) }))
			.sort((a, b) => direction * (Number(a.rank > b.rank) - Number(a.rank < b.rank)) ||
				b.row.total[state.measure] - a.row.total[state.measure]);
		const lines = rows.slice(0, this.shown).map(({ row }) => this.line(row, columns));

		byId("columns").replaceChildren(...columns.map((column) => this.heading(column, column === sorted ? direction : 0)));
		byId("rows").replaceChildren(...lines);
		(lines.find(({ className }) => className === "chosen") ?? lines[0])?.setAttribute("tabindex", "0");
		byId("more").hidden = rows.length <= this.shown;
		byId("more").textContent = `Show more of the ${formatCount(rows.length)} functions`;
	}
}

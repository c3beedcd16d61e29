// SPDX-License-Identifier: GPL-2.0-or-later
// The table of functions.

const PAGE_ROWS = 200;

/**
 * @typedef {{label: number, self: number[], total: number[]}} Row
 *
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => number | string} key to sort by
 * @property {(row: Row) => HTMLElement} cell
 * @property {boolean} [isName]
 */

class Table {
	/** @param {Viewer} viewer */
	constructor(viewer) {
		this.viewer = viewer;
		this.sortBy = viewer.model.data.diff ? "Self change" : "Self";
		this.reversed = false;
		this.shown = PAGE_ROWS;
		byId("more").addEventListener("click", () => {
			this.shown += 5 * PAGE_ROWS;
			this.draw();
		});
	}

	/**
	 * @param {string} title
	 * @param {"self" | "total"} field
	 * @param {number} measure
	 * @returns {Column}
	 */
	shareColumn(title, field, measure) {
		const whole = this.viewer.model.sums[measure];

		return {
			title,
			key: (row) => row[field][measure],
			cell: (row) => {
				const cell = make("td", formatShare(row[field][measure], whole), "number");

				cell.style.setProperty("--bar", cell.textContent);
				return cell;
			},
		};
	}

	/**
	 * @param {string} title
	 * @param {"self" | "total"} field
	 * @returns {Column}
	 */
	changeColumn(title, field) {
		const { model, state } = this.viewer;
		const changeOf = (/** @type {Row} */ row) => model.change(row[field], state.byShare);

		return {
			title,
			key: (row) => Math.abs(changeOf(row).now - changeOf(row).old),
			cell: (row) => {
				const change = changeOf(row);
				const mood = change.now > change.old ? "grew" : "shrank";

				return make("td", formatChange(change), `number ${change.noise ? "faint" : mood}`);
			},
		};
	}

	/** @returns {Column[]} */
	columns() {
		const { model, state } = this.viewer;
		const { labels, measures, diff } = model.data;
		/** @type {Column[]} */
		const names = ["Function", "Image"].map((title, field) => ({
			title,
			isName: true,
			key: (row) => labels[row.label][field],
			cell: (row) => make("td", String(labels[row.label][field]), field ? "name faint" : "name"),
		}));
		/** @type {Column[]} */
		const weights = measures.map((measure, i) => ({
			title: measure.name,
			key: (row) => row.self[i],
			cell: (row) => make("td", formatWeight(measure, row.self[i]), "number"),
		}));

		return diff ? [
			this.shareColumn("Old self", "self", 1),
			this.shareColumn("New self", "self", 0),
			this.changeColumn("Self change", "self"),
			this.shareColumn("Old total", "total", 1),
			this.shareColumn("New total", "total", 0),
			this.changeColumn("Total change", "total"),
			...names,
		] : [
			this.shareColumn("Self", "self", state.measure),
			this.shareColumn("Total", "total", state.measure),
			...weights,
			...names,
		];
	}

	/**
	 * @param {Column} column
	 * @returns {HTMLElement}
	 */
	heading({ title, isName }) {
		const heading = make("th", "", isName ? "name" : "number");

		if (title === this.sortBy)
			heading.ariaSort = !isName === this.reversed ? "ascending" : "descending";
		heading.appendChild(make("button", title)).addEventListener("click", () => {
			this.reversed = title === this.sortBy && !this.reversed;
			this.sortBy = title;
			this.draw();
		});
		return heading;
	}

	/**
	 * @param {Row} row
	 * @param {Column[]} columns
	 * @returns {HTMLElement}
	 */
	line(row, columns) {
		const name = this.viewer.model.data.labels[row.label][0];
		const line = make("tr", "");

		line.title = "Find it in the flame graph";
		line.append(...columns.map(({ cell }) => cell(row)));
		line.addEventListener("click", () => this.viewer.update({
			view: "flame",
			zoom: [],
			search: `^${name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}$`,
		}));
		return line;
	}

	draw() {
		const { model } = this.viewer;
		const columns = this.columns();
		const { key, isName } = columns.find(({ title }) => title === this.sortBy) ?? columns[0];
		const direction = !isName === this.reversed ? 1 : -1;
		const rows = model.functions()
			.filter(({ label }) => !model.matches || model.matches[label])
			.map((row) => ({ row, key: key(row) }))
			.sort((a, b) => direction * (Number(a.key > b.key) - Number(a.key < b.key)));

		byId("columns").replaceChildren(...columns.map((column) => this.heading(column)));
		byId("rows").replaceChildren(...rows.slice(0, this.shown).map(({ row }) => this.line(row, columns)));
		byId("more").hidden = rows.length <= this.shown;
		byId("more").textContent = `Show more of the ${rows.length.toLocaleString("en-US")} functions`;
	}
}

// SPDX-License-Identifier: GPL-2.0-or-later
// All that the user has chosen, and its spelling in the page's address.

const DEFAULT_STATE = {
	/** "flame", "inverted" or "table" */
	view: "flame",
	measure: 0,
	/** Which side of a diff gives the widths: "both", "new" or "old". */
	widths: "both",
	/** What a diff compares: "cost" or "share". */
	basis: "cost",
	/** "thread", "process", "name" or "none" */
	grouping: "thread",
	/** @type {number[]} the first bin and the one after the last; empty for all */
	range: [],
	/** @type {number[]} empty for all */
	threads: [],
	/** One more than an index of slowRegions, or 0. */
	region: 0,
	hideIdle: false,
	wholeNames: false,
	search: "",
	regex: false,
	matchCase: false,
	inImages: false,
	/** The label of the function whose details are shown, or 0. */
	chosen: 0,
	/** The label of the function at which the graphs start, or 0. */
	merged: 0,
	/** @type {number[]} the labels down to the box that fills the flame graph */
	zoom: [],
	/** @type {number[]} the same for the inverted graph */
	invertedZoom: [],
	/** The key of a column of the table. */
	sort: "self",
	reversed: false,
};

/** @typedef {typeof DEFAULT_STATE} State */

const VIEWS = ["flame", "inverted", "table"];
const NO_ZOOM = { zoom: [], invertedZoom: [] };
/** What Reset undoes. */
const NOTHING_CHOSEN = { ...NO_ZOOM, range: [], threads: [], region: 0, search: "", chosen: 0, merged: 0 };
/** These hold numbers that mean something else in a page with other data. */
const INDEX_KEYS = ["measure", "range", "threads", "region", "chosen", "merged", "zoom", "invertedZoom"];

class Address {
	/** @param {Profile} profile */
	constructor(profile) {
		const { diff, measures, threads, timeline, slowRegions = [] } = profile.data;
		const oneOf = (/** @type {string[]} */ ...words) => (/** @type {string} */ word) => words.includes(word);
		const allIn = (/** @type {unknown[]} */ list) => (/** @type {number[]} */ indexes) =>
			indexes.every((index) => index in list);
		const isFunction = (/** @type {number} */ label) => profile.isFunction(label);
		const names = profile.labels.map(({ name, image }) => name + image);

		/** @type {State} */
		this.defaults = { ...DEFAULT_STATE, basis: diff?.sharesOnly ? "share" : "cost" };
		this.fingerprint = (hashText(`${names}${measures.map(({ name }) => name)}` +
			`${[timeline?.fromNs, timeline?.toNs, timeline?.binNs]}`) >>> 0).toString(36);
		/** @type {Record<string, ((value: any) => boolean) | undefined>} */
		this.checks = {
			view: oneOf(...VIEWS),
			measure: (index) => !diff && index in measures,
			widths: oneOf("both", "new", "old"),
			basis: diff?.sharesOnly ? oneOf("share") : oneOf("cost", "share"),
			grouping: oneOf("thread", "process", "name", "none"),
			range: (bins) => bins.length === 2 && bins.every(Number.isInteger) &&
				bins[0] >= 0 && bins[0] < bins[1] && bins[1] <= (timeline?.bins ?? 0),
			threads: allIn(threads),
			region: (number) => number - 1 in slowRegions,
			chosen: isFunction,
			merged: isFunction,
			zoom: allIn(profile.labels),
			invertedZoom: allIn(profile.labels),
		};
	}

	/**
	 * @param {string} text
	 * @param {unknown} like the field's default
	 * @returns {unknown}
	 */
	static parse(text, like) {
		if (Array.isArray(like))
			return text.split(".").map(Number);
		if (typeof like === "boolean")
			return text === "true";
		return typeof like === "number" ? Number(text) : text;
	}

	/** @returns {State} with defaults for whatever does not fit this profile */
	read() {
		const fields = new URLSearchParams(location.hash.slice(1));
		const foreign = fields.get("of") !== this.fingerprint;
		const state = { ...this.defaults };

		for (const [key, like] of Object.entries(this.defaults)) {
			const text = fields.get(key);

			if (text === null || (foreign && INDEX_KEYS.includes(key)))
				continue;
			const value = Address.parse(text, like);

			if (this.checks[key]?.(value) ?? true)
				Object.assign(state, { [key]: value });
		}
		return state;
	}

	/**
	 * @param {State} state
	 * @returns {string}
	 */
	spell(state) {
		const fields = new URLSearchParams();

		for (const [key, like] of Object.entries(this.defaults)) {
			const value = state[/** @type {keyof State} */ (key)];

			if (String(value) !== String(like))
				fields.set(key, Array.isArray(value) ? value.join(".") : String(value));
		}
		if (INDEX_KEYS.some((key) => fields.has(key)))
			fields.set("of", this.fingerprint);
		return String(fields);
	}

	/**
	 * @param {State} state
	 * @param {boolean} replace the history's last entry, instead of adding one
	 */
	write(state, replace) {
		const text = this.spell(state);

		if (text === location.hash.slice(1))
			return;
		try {
			history[replace ? "replaceState" : "pushState"](null, "", `#${text}`);
		} catch {
			// A sandboxed frame may have no history. The page works without one.
		}
	}
}

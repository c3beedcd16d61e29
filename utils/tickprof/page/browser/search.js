// SPDX-License-Identifier: GPL-2.0-or-later
// Which functions the search box finds.

class Search {
	/**
	 * @param {Profile} profile
	 * @param {State} state
	 */
	constructor(profile, state) {
		/** Why the expression cannot be used, or "". */
		this.fault = "";
		/** @type {boolean[] | null} by label; null while nothing is searched for */
		this.matches = null;
		/** No short name matched, so the whole names were searched. */
		this.inWholeNames = false;
		const test = state.search ? this.compile(state) : null;

		if (test)
			this.find(profile, state, test);
		const { matches } = this;

		/** @type {Int32Array | null} by node: non-zero if its stack holds a match */
		this.onStack = matches && profile.findOnStacks((label) => matches[label]);
	}

	/**
	 * @param {State} state
	 * @returns {((name: string) => boolean) | null}
	 */
	compile({ search, regex, matchCase }) {
		const lower = search.toLowerCase();

		if (!regex)
			return (name) => matchCase ? name.includes(search) : name.toLowerCase().includes(lower);
		try {
			const pattern = new RegExp(search, matchCase ? "" : "i");

			return (name) => pattern.test(name);
		} catch (error) {
			// Browsers put the cause last, some after repeating the expression.
			this.fault = String(error).replace(/^[^]*: /, "").toLowerCase();
			return null;
		}
	}

	/**
	 * @param {Profile} profile
	 * @param {State} state
	 * @param {(name: string) => boolean} test
	 */
	find({ labels }, { inImages, wholeNames }, test) {
		const matching = (/** @type {(label: Label) => string | undefined} */ textOf) =>
			labels.map((label) => {
				const text = textOf(label);

				return label.kind !== Kind.TASK && !!text && test(text);
			});

		this.matches = matching((label) => inImages ? label.image : shownName(label, wholeNames));
		if (inImages || wholeNames || this.matches.includes(true))
			return;
		this.matches = matching(({ whole }) => whole);
		this.inWholeNames = this.matches.includes(true);
	}
}

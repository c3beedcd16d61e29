// SPDX-License-Identifier: GPL-2.0-or-later
// The title, the facts of the recording, and the warnings.

/** On a narrower screen the facts start folded, or they would fill it. */
const WIDE_ENOUGH_FOR_FACTS = "(min-width: 700px)";

/** @param {Data} data */
function showHeader({ title, facts, diff }) {
	document.title = `${printable(title)} \u2013 tickprof`;
	byId("title").textContent = printable(title);
	for (const { label, text, warning } of facts) {
		if (warning)
			addWarning(text);
		else
			byId("facts").append(make("dt", "", label), make("dd", "", text));
	}
	byId("about").open = !!diff || matchMedia(WIDE_ENOUGH_FOR_FACTS).matches;
}

/** @param {string} text */
function addWarning(text) {
	byId("warnings").hidden = false;
	byId("warnings").append(make("li", "", make("b", "", "Warning"), " ", text));
}

/**
 * @param {Profile} profile
 * @param {Set<number>} incomparable
 */
function warnOfIncomparable({ labels }, incomparable) {
	const images = new Set([...incomparable].map((label) => labels[label].image));

	if (images.size)
		addWarning(`one side lacks names in ${[...images].join(", ")}, so those functions cannot be compared ` +
			"and are marked \"?\"; pass both sides' binaries with --sysroot");
}

// SPDX-License-Identifier: GPL-2.0-or-later
// What the canvases are painted with. The theme's own colours are in style.css.

const BOX_INK = "#1c1a17";
const MATCH_COLOUR = "#c9a0f5";
const CHOSEN_COLOUR = "#74d3a0";
const NOISE_COLOUR = "#d9dadc";
const UNKNOWN_COLOUR = "#e6d48a";

/** By Kind: a hue, a saturation and a lightness. */
const TINTS = [[28, 92, 69], [192, 52, 66], [48, 85, 68], [0, 0, 78], [215, 14, 80]];

/** By the names in host/profile/kind.c. */
const CONTEXT_COLOURS = new Map([
	["user", "#f5a05a"],
	["kernel", "#62b8cc"],
	["softirq", "#5f86d9"],
	["irqs-off", "#e0605e"],
	["idle", "#8883"],
	["unseen", "#b3a369"],
	["runnable", "#c81e9e"],
	["waiting", "#8a9a8a66"],
	["woken", "#8a9a8a66"],
]);
const OTHER_CONTEXT_COLOUR = "#9a9fa6";

/** For the lines of a lane of readings, in turn. */
const GAUGE_COLOURS = ["#3f8fd6", "#d9683a", "#3fa372", "#b569c9"];

/**
 * @param {string} name
 * @returns {string}
 */
function contextColour(name) {
	return CONTEXT_COLOURS.get(name) ?? OTHER_CONTEXT_COLOUR;
}

/**
 * @param {string} text
 * @returns {number}
 */
function hashText(text) {
	let hash = 0;

	for (let i = 0; i < text.length; i++)
		hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
	return hash;
}

/**
 * A kind has a hue, and a name its own shade of it, the same in every page.
 * @param {number} kind
 * @param {string} [name]
 * @returns {string}
 */
function kindColour(kind, name) {
	const [hue, saturation, lightness] = TINTS[kind];

	if (!name)
		return `hsl(${hue} ${saturation}% ${lightness}%)`;
	const hash = hashText(name);

	return `hsl(${hue + (hash >>> 8) % 21 - 10} ${saturation}% ${lightness + (hash >>> 20) % 9 - 3}%)`;
}

/**
 * @param {Change} change
 * @returns {string}
 */
function changeColour({ old, now, verdict }) {
	const strength = Math.sqrt(Math.abs(now - old) / Math.max(now, old));

	if (verdict !== "real")
		return verdict === "noise" ? NOISE_COLOUR : UNKNOWN_COLOUR;
	return `hsl(${now > old ? 2 : 215} 82% ${94 - 24 * strength}%)`;
}

/**
 * @param {string} name a variable of style.css, without its dashes
 * @returns {string}
 */
function themeColour(name) {
	return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

// SPDX-License-Identifier: GPL-2.0-or-later
// Numbers and names as text.

const COUNT_FORMAT = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/**
 * @param {number} count
 * @returns {string}
 */
function formatCount(count) {
	return count < 1000 ? String(Number(count.toPrecision(4))) : COUNT_FORMAT.format(count);
}

/**
 * @param {number} ns a duration
 * @returns {string}
 */
function formatTime(ns) {
	const units = ["ns", "\u00b5s", "ms", "s"];
	let unit = 0;

	for (; unit < 3 && ns >= 999.5; unit++)
		ns /= 1000;
	return ns ? `${ns.toFixed(Number(ns < 99.95) + Number(ns < 9.995))} ${units[unit]}` : "0";
}

/**
 * @param {number} ns a moment
 * @returns {string} without a unit
 */
function formatSeconds(ns) {
	return String(Number((ns / 1e9).toFixed(3)));
}

/**
 * @param {Clock} clock
 * @param {number[]} bins the first, and the one after the last
 * @returns {string}
 */
function formatRange(clock, [from, to]) {
	return `${formatSeconds(clock.edge(from))} s to ${formatSeconds(clock.edge(to))} s`;
}

/**
 * @param {Measure} measure
 * @param {number} weight
 * @returns {string}
 */
function formatWeight(measure, weight) {
	return measure.timed ? formatTime(weight) : formatCount(weight);
}

/**
 * @param {number} part
 * @param {number} whole
 * @returns {string}
 */
function formatShare(part, whole) {
	return `${(whole ? 100 * part / whole : 0).toFixed(2)}%`;
}

/**
 * @param {number} value
 * @param {number} decimals
 * @returns {string}
 */
function formatSigned(value, decimals) {
	return `${value >= 0 ? "+" : ""}${value.toFixed(decimals)}`;
}

/**
 * A cost changes by a percentage of itself, and a share by points.
 * @param {Change} change
 * @param {boolean} byShare
 * @returns {string}
 */
function formatChange({ old, now, verdict }, byShare) {
	const mark = verdict === "noise" ? " ~" : "";

	if (!old && !now)
		return "-";
	if (verdict === "unknown")
		return "?";
	if (byShare)
		return `${formatSigned(100 * (now - old), 2)} pt${mark}`;
	if (old && now)
		return `${formatSigned(100 * (now - old) / old, 1)}%${mark}`;
	return `${now ? "new" : "gone"}${mark}`;
}

/**
 * @param {Label} label
 * @param {boolean} wholeNames
 * @returns {string}
 */
function shownName({ name, whole }, wholeNames) {
	return wholeNames ? whole ?? name : name;
}

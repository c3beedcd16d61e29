// SPDX-License-Identifier: GPL-2.0-or-later
// Numbers as text, colours, and small helpers for the document.

const FONT = "12px system-ui, sans-serif";
const MATCH_COLOUR = "#c9a0f5";
const BOX_INK = "#1c1a17";
const IDLE_COLOUR = "#8882";
const NEUTRAL_COLOUR = "#d9dadc";

/** By Kind: a hue, a saturation and a lightness. */
const TINTS = [[28, 92, 69], [192, 52, 66], [48, 85, 68], [0, 0, 78], [215, 14, 80]];

/**
 * @param {number} ns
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
 * @param {Measure} measure
 * @param {number} weight
 * @returns {string}
 */
function formatWeight(measure, weight) {
	return measure.timed ? formatTime(weight) : weight.toLocaleString("en-US");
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
 * @param {{old: number, now: number, noise: boolean}} change
 * @returns {string}
 */
function formatChange({ old, now, noise }) {
	const growth = `${now >= old ? "+" : ""}${(100 * (now - old) / old).toFixed(1)}%`;

	if (!old && !now)
		return "-";
	return (old && now ? growth : now ? "new" : "gone") + (noise ? " ~" : "");
}

/**
 * A kind has a hue, and a name its own shade of it, the same in every page.
 * @param {number} kind
 * @param {string} [name]
 * @returns {string}
 */
function kindColour(kind, name) {
	const [hue, saturation, lightness] = TINTS[kind];
	let hash = 0;

	if (!name)
		return `hsl(${hue} ${saturation}% ${lightness}%)`;
	for (let i = 0; i < name.length; i++)
		hash = Math.imul(hash ^ name.charCodeAt(i), 0x01000193);
	return `hsl(${hue + (hash >>> 8) % 21 - 10} ${saturation}% ${lightness + (hash >>> 20) % 9 - 3}%)`;
}

/**
 * @param {{old: number, now: number, noise: boolean}} change
 * @returns {string}
 */
function changeColour({ old, now, noise }) {
	const strength = Math.sqrt(Math.abs(now - old) / Math.max(now, old));

	return noise ? NEUTRAL_COLOUR : `hsl(${now > old ? 2 : 215} 82% ${94 - 24 * strength}%)`;
}

/**
 * @param {string} id
 * @returns {any} an element of body.html
 */
function byId(id) {
	return document.getElementById(id);
}

/**
 * Text enters the document here, and so never as markup.
 * @param {string} tag
 * @param {string} text
 * @param {string} [className]
 * @returns {HTMLElement}
 */
function make(tag, text, className = "") {
	return Object.assign(document.createElement(tag), { textContent: text, className });
}

/**
 * Clears a canvas, and gives it the screen's resolution.
 * @param {HTMLCanvasElement} canvas
 * @param {number} height
 * @returns {CanvasRenderingContext2D}
 */
function prepareCanvas(canvas, height) {
	// Browsers refuse a taller canvas.
	const scale = Math.min(devicePixelRatio, 32000 / height);
	const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

	canvas.style.height = `${height}px`;
	canvas.width = Math.round(canvas.clientWidth * scale);
	canvas.height = Math.round(height * scale);
	context.scale(scale, scale);
	context.font = FONT;
	context.textBaseline = "middle";
	return context;
}

/**
 * @param {MouseEvent} event
 * @param {string[]} lines none to hide it
 */
function showTip(event, lines) {
	const tip = byId("tip");
	const room = document.documentElement;

	tip.hidden = !lines.length;
	tip.replaceChildren(...lines.map((line) => make("div", line)));
	tip.style.left = "0";
	const below = event.clientY + 18;

	tip.style.left = `${Math.max(0, Math.min(event.clientX + 12, room.clientWidth - tip.offsetWidth - 8))}px`;
	tip.style.top = `${below + tip.offsetHeight > room.clientHeight ? event.clientY - tip.offsetHeight - 10 : below}px`;
}

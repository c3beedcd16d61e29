// SPDX-License-Identifier: GPL-2.0-or-later
// Small helpers for the document.

const FONT = "12px system-ui, sans-serif";
/** Browsers refuse a taller canvas. */
const MAX_CANVAS_PIXELS = 32000;

/**
 * @param {string} id
 * @returns {any} an element of body.html
 */
function byId(id) {
	return document.getElementById(id);
}

/**
 * Users' text enters the document here, and so never as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} contents
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function make(tag, className, ...contents) {
	const element = document.createElement(tag);

	if (className)
		element.className = className;
	element.append(...contents.map((item) => typeof item === "string" ? printable(item) : item));
	return element;
}

/**
 * @param {string} key by which keepingFocus() finds the button that replaces it
 * @param {string} text
 * @param {() => void} action
 * @returns {HTMLButtonElement}
 */
function makeButton(key, text, action) {
	const button = make("button", "", text);

	button.dataset.key = key;
	button.addEventListener("click", action);
	return button;
}

/**
 * @param {HTMLElement} legend
 * @param {string[][]} entries each a name and a CSS background
 */
function fillLegend(legend, entries) {
	legend.replaceChildren(...entries.map(([name, background]) => {
		const swatch = make("i", "");

		swatch.style.background = background;
		return make("span", "", swatch, name);
	}));
}

/**
 * Redrawing replaces or hides elements, which would lose the keyboard's place.
 * @param {() => void} redraw
 */
function keepingFocus(redraw) {
	const focused = document.activeElement;

	if (!(focused instanceof HTMLElement) || focused === document.body)
		return redraw();
	const region = focused.closest("[data-region]");
	const isShown = (/** @type {Element | null} */ element) =>
		!!element?.getClientRects().length && !element.matches(":disabled");

	redraw();
	if (isShown(focused))
		return;
	const heirs = [document.querySelector(`[data-key="${focused.dataset.key}"]`), region, byId("flame"), byId("functions")];

	heirs.find(isShown)?.focus({ preventScroll: true });
}

/**
 * Makes a long list one stop for the Tab key, and moves within it by the arrows.
 * All its items but one must start with a tabIndex of -1.
 * @param {HTMLElement} list
 * @param {string} selector of its items
 */
function moveByArrows(list, selector) {
	const allItems = () => /** @type {HTMLElement[]} */ ([...list.querySelectorAll(selector)]);

	list.addEventListener("keydown", (event) => {
		const items = allItems();
		const at = items.findIndex((item) => item === event.target);
		const to = {
			ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + 10, PageUp: at - 10, Home: 0, End: items.length,
		}[event.key];

		if (at < 0 || to === undefined || hasModifier(event))
			return;
		event.preventDefault();
		items[clamp(to, 0, items.length - 1)].focus();
	});
	list.addEventListener("focusin", ({ target }) => {
		if (target instanceof Element && target.matches(selector))
			for (const item of allItems())
				item.tabIndex = item === target ? 0 : -1;
	});
}

/**
 * @param {KeyboardEvent} event
 * @returns {boolean} whether it is the browser's, as Alt+Left is
 */
function hasModifier({ altKey, ctrlKey, metaKey }) {
	return altKey || ctrlKey || metaKey;
}

/**
 * Clears a canvas, and gives it the screen's resolution.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width in CSS pixels
 * @param {number} height
 * @returns {CanvasRenderingContext2D}
 */
function prepareCanvas(canvas, width, height) {
	const scale = Math.min(devicePixelRatio, MAX_CANVAS_PIXELS / height);
	const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

	canvas.width = Math.round(width * scale);
	canvas.height = Math.round(height * scale);
	context.scale(scale, scale);
	context.font = FONT;
	context.textBaseline = "middle";
	return context;
}

/**
 * @param {{clientX: number, clientY: number}} point
 * @param {string[]} lines
 */
function showTip({ clientX, clientY }, lines) {
	const tip = byId("tip");
	const { clientWidth, clientHeight } = document.documentElement;
	const below = clientY + 18;

	tip.hidden = !lines.length;
	tip.replaceChildren(...lines.map((line) => make("div", "", line)));
	// At the left edge it takes its natural size, which is then measured.
	tip.style.left = "0";
	tip.style.left = `${clamp(clientX + 12, 0, clientWidth - tip.offsetWidth - 8)}px`;
	tip.style.top = `${Math.max(0, below + tip.offsetHeight > clientHeight ? clientY - tip.offsetHeight - 14 : below)}px`;
}

/**
 * @param {string[]} lines
 * @returns {string[]} no more than a tip has room for
 */
function abridged(lines) {
	const room = 10;

	return lines.length > room ? [...lines.slice(0, room - 1), `and ${lines.length - room + 1} more`] : lines;
}

function hideTip() {
	byId("tip").hidden = true;
}

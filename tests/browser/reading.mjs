// SPDX-License-Identifier: GPL-2.0-or-later
// Reads figures off the page and out of tickprof's own tables, to compare the two.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";

const ROW_HEIGHT = 20;

// The table that a command prints, as an object for each row, keyed by the titles.
export function tickprof(...args) {
	const text = execFileSync("tickprof", args, { encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] });
	const [titles, ...rows] = text.slice(text.search(/\n\n(?! *(Count|Time +Mark))/)).trim().split("\n")
		.map((line) => line.replaceAll("~", " ").trim().split(/ {2,}/));

	return rows.filter((row) => row.length === titles.length)
		.map((row) => Object.fromEntries(titles.map((title, i) => [title, row[i]])));
}

// The text of each cell of each row that the selector finds.
export function cells(page, selector) {
	return page.run((s) => [...document.querySelectorAll(s)]
		.map((row) => [...row.children].map((cell) => cell.textContent)), selector);
}

// A selector for the first element among `selector` that holds exactly this text.
export async function withText(page, selector, text) {
	await page.run((s, t) => {
		document.querySelector("[data-found]")?.removeAttribute("data-found");
		[...document.querySelectorAll(s)].find((element) => element.textContent === t).dataset.found = "";
	}, selector, text);
	return "[data-found]";
}

export async function clickText(page, selector, text) {
	await page.click(await withText(page, selector, text));
}

// The Functions view must be showing. Its rows must be those of `tickprof report`.
export async function assertTableIs(page, ...args) {
	const shown = (await cells(page, "#rows tr")).map(([self, total, time, name]) => `${name} ${self} ${total} ${time}`);
	const wanted = tickprof("report", "--limit", "0", ...args)
		.map((row) => `${row.Symbol} ${row.Self} ${row.Total} ${row.Time}`);

	assert.ok(wanted.length);
	// The report has no row for the root of the stacks that were cut.
	assert.deepEqual(shown.filter((row) => !row.startsWith("[truncated]")).sort(), wanted.sort());
}

export async function boxPoint(page, row, across) {
	const { x, y } = await page.point("#flame", across, 0);

	return { x, y: y + (row + 0.5) * ROW_HEIGHT };
}

export async function tipAt(page, row, across) {
	await page.hover(await boxPoint(page, row, across));
	return page.text("#tip");
}

// What a canvas holds, that far across and that many pixels down; below 0, up from its foot.
export function pixelAt(page, selector, across, y) {
	return page.run((s, share, down) => {
		const canvas = document.querySelector(s);

		return [...canvas.getContext("2d").getImageData(share * canvas.width, down < 0 ? canvas.height + down : down, 1, 1).data];
	}, selector, across, y);
}

export function hueOf([red, green, blue, alpha]) {
	if (!alpha)
		return "nothing";
	if (Math.abs(red - blue) < 8)
		return "grey";
	if (green > red && green > blue)
		return "green";
	if (red > blue)
		return red - green < 24 ? "yellow" : "red";
	return green < red ? "purple" : "blue";
}

export async function colourAt(page, row, across) {
	return hueOf(await pixelAt(page, "#flame", across, row * ROW_HEIGHT + 2));
}

export async function pick(page, id, value) {
	await page.run((i, v) => {
		document.getElementById(i).value = v;
		document.getElementById(i).dispatchEvent(new Event("change"));
	}, id, value);
}

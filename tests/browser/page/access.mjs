// SPDX-License-Identifier: GPL-2.0-or-later
// The keyboard, a narrow screen, and a change of theme.
import assert from "node:assert/strict";
import { assertTableIs, clickText } from "../reading.mjs";

async function tabTo(page, selector, key = "Tab") {
	for (let stops = 0; !await page.run((s) => document.activeElement.matches(s), selector); stops++) {
		assert.ok(stops < 30, `${key} does not reach ${selector}`);
		await page.press(key);
	}
}

export async function keysChooseThreadsAndTime(page) {
	await page.open("threads.html");
	await tabTo(page, "#overview");
	await page.press("ArrowRight", "ArrowRight", "ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight", "Shift+ArrowLeft");
	await tabTo(page, "#threads input");
	await page.press("ArrowDown", " ", "3");
	assert.match(await page.text("#selection"), /worker \(101\)\s0.163 s to 0.363 s$/);
	await assertTableIs(page, "--thread", "101", "--time", "163ms-363ms", "threads.tprof");
	await page.press("Tab");
	assert.equal(await page.run(() => document.activeElement.id), "range-from", "the threads are one stop");
	await page.press("Escape");
	await assertTableIs(page, "threads.tprof");
}

export async function keysFindMarksGapsAndRegions(page) {
	await page.open("threads.html");
	await tabTo(page, "#overview");
	await page.press("End", "ArrowLeft", "ArrowLeft", "ArrowLeft", "ArrowLeft");
	assert.match(await page.text("#tip"), /^1.563 s to 1.663 s\nGap: .*50 samples were lost/);
	await page.open("frames.html", "#view=table");
	await tabTo(page, "#overview");
	await page.press("Home", "Shift+End");
	assert.match(await page.text("#tip"), /\n5 s: half way$/);
	await tabTo(page, "#region");
	await page.press("ArrowDown");
	await assertTableIs(page, "--longer-than", "25ms", "frames.tprof");
}

export async function keysWorkTheGraph(page) {
	await page.open("profile.html");
	await tabTo(page, "#flame");
	await page.press("ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowRight");
	assert.match(await page.text("#tip"), /^hot_b\napp\nTime: 200 ms/);
	await page.press("Enter");
	assert.match(await page.text("#selection"), /zoomed to hot_b/);
	await page.press("Backspace");
	assert.match(await page.text("#selection"), /zoomed to run/);
	await tabTo(page, "#callees button");
	await page.press("ArrowDown", "Enter");
	assert.equal(await page.text("#chosen-name"), "hot_a");
	await tabTo(page, "#close");
	await page.press("Enter");
	assert.equal(await page.run(() => document.activeElement.id), "flame");
	await page.press("/", ..."memc", "Enter");
	assert.equal(await page.text("#chosen-name"), "memcpy");
}

export async function keysWorkTheTable(page) {
	await page.open("profile.html");
	await page.press("3");
	await tabTo(page, "[data-key=sort-total]");
	await page.press("Enter");
	assert.ok(await page.run(() => document.activeElement.matches("[aria-sort] button")), "sorting keeps the focus");
	await tabTo(page, "#rows tr");
	await page.press("ArrowDown", " ");
	assert.equal(await page.text("#chosen-name"), "run");
	await page.press("ArrowDown", "Enter");
	assert.equal(await page.text("#chosen-name"), "hot_a");
	await page.press("ArrowRight");
	assert.match(await page.text("#tip"), /^hot_b\n/);
}

function overflowing(page) {
	return page.run(() => [...document.querySelectorAll("html, #functions, #details, #lanes, nav")]
		.filter((element) => element.scrollWidth > element.clientWidth).map(({ id, tagName }) => id || tagName));
}

export async function allFitsIn400Pixels(page) {
	await page.resize(400, 800);
	for (const file of ["threads.html", "pinned.html", "hostile.html", "diff.html", "lines.html"]) {
		await page.open(file, "#view=table");
		assert.deepEqual(await overflowing(page), [], file);
		await page.click("#rows tr");
		assert.deepEqual(await overflowing(page), [], file);
		assert.equal(await page.run(() => {
			const { left, top } = document.getElementById("cursor").getBoundingClientRect();

			return document.elementFromPoint(left + 5, top + 10).id;
		}), "flame", "nothing covers the chosen box");
	}
	await page.open("threads.html", "#view=table");
	await clickText(page, ".lane .text", "worker (101)");
	await page.drag(await page.point("#overview", 0.3), await page.point("#overview", 0.6));
	await assertTableIs(page, "--thread", "101", "--time", "563ms-1263ms", "threads.tprof");
}

function pictures(page) {
	return page.run(() => [...document.querySelectorAll("canvas")].map((canvas) => canvas.toDataURL()));
}

export async function aChangeOfSizeRepaints(page) {
	await page.open("threads.html");
	await page.resize(800, 1000);
	const changed = await pictures(page);

	await page.reload();
	assert.deepEqual(changed, await pictures(page));
}

export async function aChangeOfThemeRepaints(page) {
	await page.setTheme("light");
	await page.open("threads.html", "#search=send");
	const light = await pictures(page);

	await page.setTheme("dark");
	await page.until((before) => document.querySelector("canvas").toDataURL() !== before, light[0]);
	const changed = await pictures(page);

	await page.reload();
	assert.deepEqual(changed, await pictures(page));
	assert.notDeepEqual(changed, light);
	await page.setTheme("light");
}

// Firefox's protocol cannot change the theme.
aChangeOfThemeRepaints.needs = "setTheme";

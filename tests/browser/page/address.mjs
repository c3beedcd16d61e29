// SPDX-License-Identifier: GPL-2.0-or-later
// The address holds the whole view.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { boxPoint, clickText, pick } from "../reading.mjs";

// All that the page says, and all that its controls and its graph show.
function view(page) {
	return page.run(() => [
		document.body.innerText,
		...[...document.querySelectorAll("input, select, nav [aria-pressed]")].map((control) =>
			[control.id, control.value, control.checked, control.getAttribute("aria-pressed")].join()),
		document.getElementById("graph").hidden || document.getElementById("flame").toDataURL(),
	]);
}

async function assertRestored(page, file, steps) {
	await page.open(file);
	const views = [await view(page)];

	for (const step of steps) {
		await step();
		await page.hover({ x: 1, y: 1 });
		views.push(await view(page));
		assert.notDeepEqual(views.at(-1), views.at(-2));
	}
	for (const earlier of views.slice(0, -1).reverse()) {
		await page.travel(-1);
		assert.deepEqual(await view(page), earlier);
	}
	await page.travel(steps.length);
	assert.deepEqual(await view(page), views.at(-1));
	await page.reload();
	assert.deepEqual(await view(page), views.at(-1));
	// Browsers refill the controls of a page that is come back to.
	await page.navigate(pathToFileURL("empty.html").href);
	await page.leaveBack();
	assert.deepEqual(await view(page), views.at(-1));
	await page.open(file, await page.run(() => location.hash));
	assert.deepEqual(await view(page), views.at(-1));
}

export function aProfileIsRestored(page) {
	return assertRestored(page, "threads.html", [
		() => page.click("#hide-idle"),
		() => pick(page, "grouping", "process"),
		() => clickText(page, ".lane .text", "app (100)"),
		async () => page.drag(await page.point("#overview", 0.1), await page.point("#overview", 0.8)),
		async () => page.click(await boxPoint(page, 3, 0.1)),
		() => page.click("#regex"),
		() => page.type("#search", "[&#=% ]|s"),
		() => page.click("#show-table"),
		() => page.click("th:nth-child(4) button"),
	]);
}

export function aDiffIsRestored(page) {
	return assertRestored(page, "diff.html", [
		() => pick(page, "basis", "share"),
		() => pick(page, "widths", "old"),
		() => page.click("#show-table"),
	]);
}

export async function aBadAddressIsPassedOver(page) {
	await page.open("threads.html");
	const plain = await view(page);

	await clickText(page, ".lane .text", "db (200)");
	const hash = await page.run(() => location.hash);

	await page.open("threads.html", hash.replace(/threads=\d+/,
		"threads=99.-1&view=x&range=5.2&zoom=1e9&chosen=0.5&merged=NaN&measure=7&grouping=constructor"));
	assert.deepEqual(await view(page), plain);
	await page.open("profile.html", `${hash}&view=table`);
	assert.equal(await page.text("#selection"), "100% is 1.00 s of CPU time", "numbers of another page mean nothing");
}

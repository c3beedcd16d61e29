// SPDX-License-Identifier: GPL-2.0-or-later
// The lanes, and the choice of threads and time.
import assert from "node:assert/strict";
import { assertTableIs, clickText, hueOf, pick, pixelAt, tickprof, tipAt, withText } from "../reading.mjs";

function lanes(page) {
	return page.run(() => [...document.querySelectorAll("#threads .lane")].map((lane) =>
		[lane.classList[1], lane.querySelector(".text").textContent, lane.querySelector(".share").textContent]));
}

async function trackOf(page, name) {
	return `.lane:has(${await withText(page, ".lane .text", name)}) .track`;
}

async function tipOn(page, track, across) {
	await page.hover(await page.point(track, across));
	return page.text("#tip");
}

function shares(key, ...args) {
	return new Map(tickprof("report", "--limit", "0", "--by", key.toLowerCase(), ...args).map((row) => [row[key], row.Self]));
}

export async function lanesAreThreadsByProcess(page) {
	const reported = { process: shares("Process", "threads.tprof"), thread: shares("Thread", "threads.tprof") };

	await page.open("threads.html");
	assert.deepEqual(await lanes(page), [
		["process", "app (100)"], ["thread", "worker (101)"], ["thread", "worker (102)"], ["thread", "app (100)"],
		["process", "db (200)"], ["process", "swapper/1 (0)"],
	].map(([kind, name]) => [kind, name, reported[kind].get(name)]));
}

export async function threadsSeenBeforeTheExecJoinTheirProcess(page) {
	await page.open("execed.html");
	assert.deepEqual((await lanes(page)).map(([kind, name]) => `${kind} ${name}`),
		["process app (100)", "thread worker (101)", "thread app (100)", "process sh (100)"]);
}

export async function threadsOfOneNameStayApart(page) {
	await page.open("threads.html", "#hideIdle=true");
	assert.match(await tipAt(page, 1, 0.1), /^worker \(101\)\nTime: 600 ms/);
	assert.match(await tipAt(page, 1, 0.6), /^worker \(102\)\nTime: 350 ms/);
	await pick(page, "grouping", "name");
	assert.match(await tipAt(page, 1, 0.1), /^worker\nTime: 950 ms/);
	await pick(page, "grouping", "process");
	assert.match(await tipAt(page, 1, 0.1), /^app \(100\)\nTime: 1.13 s/);
}

export async function threadsAndTimeFilterEveryView(page) {
	await page.open("threads.html", "#view=table");
	await clickText(page, ".lane .text", "worker (102)");
	await assertTableIs(page, "--thread", "102", "threads.tprof");
	await clickText(page, ".lane .text", "db (200)");
	await page.drag(await page.point("#overview", 0.3), await page.point("#overview", 0.6));
	// The recording starts 37 ms into a slice.
	assert.match(await page.text("#selection"), /^100% is 155 ms of CPU time\s2 threads\s0.563 s to 1.263 s$/);
	await assertTableIs(page, "--thread", "102", "--thread", "200", "--time", "563ms-1263ms", "threads.tprof");
	await page.click("#show-flame");
	assert.match(await tipAt(page, 1, 0.1), /^worker \(102\)\nTime: 120 ms/);
	await page.click("#show-inverted");
	assert.match(await tipAt(page, 1, 0.1), /^send\napp\nTime: 90.0 ms/);
	await page.click(await trackOf(page, "app (100)"));
	await page.click("#show-table");
	await assertTableIs(page, "--process", "100", "--time", "563ms-1263ms", "threads.tprof");
}

export async function aTypedRangeIsTheReportsOwn(page) {
	await page.open("threads.html", "#view=table");
	await page.type("#range-from", "0.25");
	await page.press("Enter");
	await page.type("#range-to", "1.1");
	await page.press("Enter");
	await assertTableIs(page, "--time", "0.25s-1.1s", "threads.tprof");
	await page.type("#range-to", "soon");
	await page.press("Enter");
	assert.equal(await page.run(() => document.getElementById("range-to").value), "1.163");
}

export async function anExportedRangeFillsTheTimeline(page) {
	await page.open("ranged.html", "#view=table");
	await assertTableIs(page, "--time", "1s-1.4s", "threads.tprof");
	assert.match(await tipOn(page, "#overview", 0.05), /\n0.963 s to 1.063 s\n/);
	assert.match(await tipOn(page, ".frequency .track", 0.05), /CPU 0: 1200 MHz/);
}

export async function lanesShowContextsAndMatches(page) {
	await page.open("threads.html");
	const canvas = `${await trackOf(page, "worker (102)")} canvas`;
	const hueAt = async (across, y) => hueOf(await pixelAt(page, canvas, across, y));

	assert.deepEqual([await hueAt(0.2, -1), await hueAt(0.55, -1), await hueAt(0.55, -11), await hueAt(0.55, 3)],
		["nothing", "red", "blue", "nothing"]);
	assert.equal(await tipOn(page, await trackOf(page, "worker (102)"), 0.55),
		"worker (102)\n1.063 s to 1.163 s\nuser: 30.0 ms\nkernel: 10.0 ms");
	await page.type("#search", "send");
	assert.equal(await hueAt(0.55, -1), "purple");
}

export async function gapsAndReadingsAreShown(page) {
	await page.open("threads.html");
	assert.match(await tipOn(page, "#overview", 0.78), /Gap: .*50 samples were lost/);
	assert.doesNotMatch(await tipOn(page, "#overview", 0.5), /Gap/);
	assert.match(await page.text(".frequency"), /600–1200 MHz/);
	assert.match(await tipOn(page, ".frequency .track", 0.2), /CPU 0: 1200 MHz$/);
	assert.match(await tipOn(page, ".frequency .track", 0.7), /CPU 0: 600 MHz$/);
	assert.match(await tipOn(page, ".temperature .track", 0.7), /soc: 85 °C$/);
	await page.open("paused.html");
	assert.match(await tipOn(page, "#overview", 0.5), /Gap: nothing was recorded between two runs/);
}

export async function lightThreadsArePooled(page) {
	await page.open("crowd.html", "#view=table");
	await assertTableIs(page, "crowd.tprof");
	assert.match(await page.text("#facts"), /the 700 lightest threads share lanes/);
	await clickText(page, ".lane .text", "sh (600 threads)");
	await assertTableIs(page, "--process", "sh", "crowd.tprof");
	assert.equal(hueOf(await pixelAt(page, `${await trackOf(page, "sh (600 threads)")} canvas`, 0.5, -1)), "red");
	await page.click("#reset");
	await clickText(page, ".lane .text", "app (100)");
	await assertTableIs(page, "--process", "100", "crowd.tprof");
}

export async function aSlowRegionFiltersEveryView(page) {
	await page.open("frames.html", "#view=table");
	assert.match(await tipOn(page, ".regions .track", 0.7515), /^frame: 30.0 ms at 7.5.* s\n200 in all.* 4.00 ms\nClick/);
	assert.match(await tipOn(page, ".marks .track", 0.5), /5.* s: half way$/);
	await page.click(await page.point(".regions .track", 0.7515));
	await assertTableIs(page, "--longer-than", "25ms", "frames.tprof");
	assert.match(String(await lanes(page)), /,other \(\d+\),0\.00%/);
	await page.open("frames.html", await page.run(() => location.hash));
	assert.match(await page.text("#selection"), /100% is 30.0 ms.*frame: 30.0 ms/s);
	await pick(page, "region", "2");
	await assertTableIs(page, "--longer-than", "19ms", "--time", "3s-4s", "frames.tprof");
	await page.click("#reset");
	await assertTableIs(page, "frames.tprof");
}

export async function aThreadThatRunsComesBeforeSleepers(page) {
	await page.open("sleepers.html");
	assert.deepEqual((await lanes(page))[1].slice(0, 2), ["thread", "worker (100)"]);
}

export async function pinnedLanesLeaveRoomForThreads(page) {
	await page.open("pinned.html", "#view=table");
	await clickText(page, "#threads .thread .text", "app (103)");
	await assertTableIs(page, "--thread", "103", "pinned.tprof");
}

export async function whatHasNoRoomIsThinnedAndSaid(page) {
	await page.open("pinned.html");
	assert.match(await tipOn(page, ".marks .track", 0.95), /s: m11\d\d/);
	assert.match(await page.text("#facts"), /of 7 names of regions, the 5 .*only some of the 1,200 marks/s);
}

export async function noTwoColoursOfALaneAreAlike(page) {
	await page.open("threads.html");
	const colours = await page.run(() => [...CONTEXT_COLOURS.values(), MATCH_COLOUR, CHOSEN_COLOUR]);
	const opaque = colours.filter((colour) => colour.length === "#rrggbb".length);
	const parts = (colour) => colour.match(/\w\w/g).map((part) => parseInt(part, 16));

	for (const [index, one] of opaque.entries())
		for (const other of opaque.slice(0, index))
			assert.ok(Math.hypot(...parts(one).map((part, i) => part - parts(other)[i])) > 45, `${one} and ${other}`);
}

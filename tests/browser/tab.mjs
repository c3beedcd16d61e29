// SPDX-License-Identifier: GPL-2.0-or-later
// A browser's tab, as a user works it. Each browser's own file supplies navigate(),
// evaluate(), sendMouse(), sendKey(), setViewport() and capture().
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

export class Tab {
	// Uncaught errors, dialogs, and requests for anything but a file.
	problems = [];
	opened = 0;

	async open(path, fragment = "") {
		// Without a new query, going to a fragment of the same file would load nothing.
		await this.navigate(`${pathToFileURL(path)}?${++this.opened}${fragment}`);
	}

	// Runs a function in the page, and returns its result.
	run(action, ...args) {
		return this.evaluate(`(${action})(...${JSON.stringify(args)})`);
	}

	// Waits until a function gives something true in the page.
	until(condition, ...args) {
		return this.evaluate(`(async () => {
			for (const end = performance.now() + 120000; !(${condition})(...${JSON.stringify(args)});) {
				if (performance.now() > end)
					throw new Error("never came true: " + ${JSON.stringify(String(condition))});
				await new Promise(requestAnimationFrame);
			}
		})()`);
	}

	text(selector) {
		return this.run((s) => document.querySelector(s).innerText, selector);
	}

	// The point that lies these fractions across and down an element.
	point(selector, across = 0.5, down = 0.5) {
		return this.run((s, a, d) => {
			document.querySelector(s).scrollIntoView({ block: "nearest" });
			const { left, top, width, height } = document.querySelector(s).getBoundingClientRect();

			return { x: left + a * width, y: top + d * height };
		}, selector, across, down);
	}

	// Firefox sends no event for a move to where the pointer already is.
	async hover(point) {
		await this.sendMouse("move", { ...point, y: point.y + 1 }, false);
		await this.sendMouse("move", point, false);
	}

	async drag(from, to) {
		await this.sendMouse("down", from, true);
		await this.sendMouse("move", to, true);
		await this.sendMouse("up", to, false);
	}

	async click(target) {
		const point = typeof target === "string" ? await this.point(target) : target;

		await this.sendMouse("down", point, true);
		await this.sendMouse("up", point, false);
	}

	// Each key is a character or a name, such as "Enter" or "Shift+Tab".
	async press(...keys) {
		for (const key of keys)
			await this.sendKey(key.replace(/^Shift\+/, ""), key.startsWith("Shift+"));
	}

	// Types over what a field holds.
	async type(selector, text) {
		await this.run((s) => {
			document.querySelector(s).focus();
			document.querySelector(s).select();
		}, selector);
		await this.press(...text);
	}

	// -1 is Back and 1 is Forward, within one page.
	travel(steps) {
		return this.run((delta) => new Promise((done) => {
			addEventListener("hashchange", () => done(), { once: true });
			history.go(delta);
		}), steps);
	}

	async resize(width, height) {
		await this.setViewport(width, height);
		await this.until((wanted) => innerWidth === wanted, width);
		// The resize event comes before the next frame's callbacks.
		await this.run(() => new Promise(requestAnimationFrame));
	}

	async screenshot(path) {
		writeFileSync(path, await this.capture(), "base64");
	}
}

// Runs an action on the tab that `attach` gives, and then ends the browser.
export async function withBrowser(browser, attach, action) {
	const ended = once(browser, "exit");
	const work = async () => {
		const tab = await attach();

		await action(tab);
		if (tab.problems.length)
			throw new Error(tab.problems.join("\n"));
	};

	try {
		await Promise.race([work(), ended.then(() => Promise.reject(new Error("the browser ended early")))]);
	} finally {
		browser.kill();
		await ended;
	}
}

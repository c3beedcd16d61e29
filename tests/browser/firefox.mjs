// SPDX-License-Identifier: GPL-2.0-or-later
// Drives headless Firefox by WebDriver BiDi. Node 20 needs --experimental-websocket.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { Tab, withBrowser } from "./tab.mjs";

const KEY_CODES = {
	Backspace: "\ue003", Tab: "\ue004", Enter: "\ue006", Shift: "\ue008", Escape: "\ue00c", End: "\ue010", Home: "\ue011",
	ArrowLeft: "\ue012", ArrowUp: "\ue013", ArrowRight: "\ue014", ArrowDown: "\ue015",
};

// Firefox is to look nothing up, and to fetch nothing of its own.
const PREFERENCES = { "network.dns.disabled": true, "network.proxy.type": 0, "browser.sessionhistory.max_total_viewers": 0 };

class FirefoxTab extends Tab {
	waiting = new Map();
	sent = 0;

	async attach(browser) {
		for await (const line of createInterface(browser.stderr)) {
			const [address] = line.match(/ws:\/\/127\.0\.0\.1:\d+/) ?? [];

			if (address) {
				this.socket = new WebSocket(`${address}/session`);
				break;
			}
		}
		browser.stderr.resume();
		this.socket.addEventListener("message", ({ data }) => this.receive(JSON.parse(data)));
		await once(this.socket, "open");
		await this.send("session.new", { capabilities: {} });
		await this.send("session.subscribe", {
			events: ["log.entryAdded", "browsingContext.load", "browsingContext.userPromptOpened"],
		});
		({ context: this.context } = await this.send("browsingContext.create", { type: "tab" }));
		return this;
	}

	receive({ id, method, params, result, error, message }) {
		if (method === "log.entryAdded" && params.type === "javascript" && params.source.context === this.context)
			this.problems.push(params.text);
		if (method === "browsingContext.userPromptOpened")
			this.problems.push("a dialog");
		this.waiting.get(id ?? method)?.(error ? Promise.reject(new Error(message)) : result);
		this.waiting.delete(id ?? method);
	}

	send(method, params) {
		this.socket.send(JSON.stringify({ id: ++this.sent, method, params }));
		return new Promise((done) => this.waiting.set(this.sent, done));
	}

	command(method, params) {
		return this.send(method, { context: this.context, ...params });
	}

	navigate(url) {
		return this.command("browsingContext.navigate", { url, wait: "complete" });
	}

	reload() {
		return this.command("browsingContext.reload", { wait: "complete" });
	}

	async leaveBack() {
		const loaded = new Promise((done) => this.waiting.set("browsingContext.load", done));

		await this.command("browsingContext.traverseHistory", { delta: -1 });
		await loaded;
	}

	async evaluate(expression) {
		const { result, exceptionDetails } = await this.send("script.evaluate", {
			expression: `Promise.resolve(${expression}).then((value) => JSON.stringify([value]))`,
			target: { context: this.context }, awaitPromise: true,
		});

		if (exceptionDetails)
			throw new Error(exceptionDetails.text);
		return JSON.parse(result.value)[0];
	}

	sendMouse(action, { x, y }) {
		const button = { down: [{ type: "pointerDown", button: 0 }], move: [], up: [{ type: "pointerUp", button: 0 }] };
		const actions = [{ type: "pointerMove", x: Math.round(x), y: Math.round(y) }, ...button[action]];

		return this.command("input.performActions", { actions: [{ type: "pointer", id: "mouse", actions }] });
	}

	sendKey(key, shifted) {
		const values = [...(shifted ? ["Shift"] : []), key].map((name) => KEY_CODES[name] ?? name);
		const actions = [
			...values.map((value) => ({ type: "keyDown", value })),
			...values.reverse().map((value) => ({ type: "keyUp", value })),
		];

		return this.command("input.performActions", { actions: [{ type: "key", id: "keyboard", actions }] });
	}

	setViewport(width, height) {
		return this.command("browsingContext.setViewport", { viewport: { width, height } });
	}

	async capture() {
		return (await this.command("browsingContext.captureScreenshot")).data;
	}
}

export function withPage(action) {
	const home = resolve(mkdtempSync("firefox."));

	writeFileSync(`${home}/user.js`, Object.entries(PREFERENCES)
		.map(([name, value]) => `user_pref("${name}", ${value});\n`).join(""));
	const browser = spawn("firefox-esr",
		["--headless", "--no-remote", "--profile", home, "--remote-debugging-port", "0"],
		{ stdio: ["ignore", "ignore", "pipe"], env: { ...process.env, HOME: home } });

	return withBrowser(browser, () => new FirefoxTab().attach(browser), action);
}

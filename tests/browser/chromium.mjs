// SPDX-License-Identifier: GPL-2.0-or-later
// Drives headless Chromium over its debugging pipe: no port, and no package.
import { spawn } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { resolve } from "node:path";
import { Tab, withBrowser } from "./tab.mjs";

const FLAGS = [
	"--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic", "--no-first-run",
	"--disable-background-networking", "--disable-component-update", "--disable-sync",
	// A page that came back from this cache would give no load event.
	"--disable-back-forward-cache",
	"--window-size=1280,860", ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

const KEY_CODES = {
	Backspace: 8, Tab: 9, Enter: 13, Escape: 27, " ": 32, End: 35, Home: 36,
	ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40,
};
const SHIFT = 8;

class ChromiumTab extends Tab {
	constructor(browser) {
		super();
		this.pipe = browser.stdio[3];
		this.waiting = new Map();
		this.sent = 0;
		let pending = "";

		browser.stdio[4].setEncoding("utf8").on("data", (text) => {
			const messages = (pending + text).split("\0");

			pending = messages.pop();
			messages.forEach((message) => this.receive(JSON.parse(message)));
		});
	}

	receive({ id, method, params, result, error }) {
		if (method === "Runtime.exceptionThrown")
			this.problems.push(params.exceptionDetails.exception?.description);
		if (method === "Network.requestWillBeSent" && /^(http|ws)/.test(params.request.url))
			this.problems.push(`a request for ${params.request.url}`);
		if (method === "Page.javascriptDialogOpening") {
			this.problems.push("a dialog");
			this.send("Page.handleJavaScriptDialog", { accept: false });
		}
		this.waiting.get(id ?? method)?.(error ? Promise.reject(new Error(error.message)) : result);
		this.waiting.delete(id ?? method);
	}

	send(method, params = {}) {
		this.pipe.write(`${JSON.stringify({ id: ++this.sent, method, params, sessionId: this.session })}\0`);
		return new Promise((done) => this.waiting.set(this.sent, done));
	}

	async attach() {
		const { targetId } = await this.send("Target.createTarget", { url: "about:blank" });

		this.session = (await this.send("Target.attachToTarget", { targetId, flatten: true })).sessionId;
		for (const domain of ["Page", "Runtime", "Network"])
			await this.send(`${domain}.enable`);
		await this.send("Emulation.setFocusEmulationEnabled", { enabled: true });
		return this;
	}

	async load(method, params) {
		const loaded = new Promise((done) => this.waiting.set("Page.loadEventFired", done));

		await this.send(method, params);
		await loaded;
	}

	// Once its history is full, Chromium drops entries from the middle.
	async open(path, fragment) {
		await super.open(path, fragment);
		await this.send("Page.resetNavigationHistory");
	}

	navigate(url) {
		return this.load("Page.navigate", { url });
	}

	reload() {
		return this.load("Page.reload");
	}

	// Back, to another page.
	async leaveBack() {
		const { currentIndex, entries } = await this.send("Page.getNavigationHistory");

		await this.load("Page.navigateToHistoryEntry", { entryId: entries[currentIndex - 1].id });
	}

	async evaluate(expression) {
		const { result, exceptionDetails } =
			await this.send("Runtime.evaluate", { expression, returnByValue: true, awaitPromise: true });

		if (exceptionDetails)
			throw new Error(exceptionDetails.exception?.description);
		return result.value;
	}

	// Chromium answers these two once the page has handled the event.
	sendMouse(action, point, held) {
		return this.send("Input.dispatchMouseEvent", {
			type: { down: "mousePressed", move: "mouseMoved", up: "mouseReleased" }[action],
			...point, clickCount: 1, buttons: Number(held), button: action === "move" && !held ? "none" : "left",
		});
	}

	async sendKey(key, shifted) {
		const event = { key, windowsVirtualKeyCode: KEY_CODES[key], modifiers: shifted ? SHIFT : 0 };
		const text = key === "Enter" ? "\r" : key.length === 1 ? key : undefined;

		await this.send("Input.dispatchKeyEvent", { type: "keyDown", text, ...event });
		await this.send("Input.dispatchKeyEvent", { type: "keyUp", ...event });
	}

	setViewport(width, height) {
		return this.send("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 1, mobile: false });
	}

	async setTheme(value) {
		await this.send("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value }] });
		await this.until((theme) => matchMedia(`(prefers-color-scheme: ${theme})`).matches, value);
	}

	async capture() {
		return (await this.send("Page.captureScreenshot")).data;
	}
}

export function withPage(action) {
	const browser = spawn(process.env.CHROMIUM ?? "chromium",
		[...FLAGS, `--user-data-dir=${resolve(mkdtempSync("chromium."))}`],
		{ stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });

	return withBrowser(browser, () => new ChromiumTab(browser).attach(), action);
}

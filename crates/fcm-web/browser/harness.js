// Starts the editor in a real browser, in either of its two ways, and works it as people do.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export const ROOT = resolve(import.meta.dirname, "../../..");
const TARGET = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target");
export const FCM = process.env.FCM ?? join(TARGET, "debug/fcm");
export const OFFLINE_FILE = join(TARGET, "fcm-editor.html");
export const WAYS = ["served", "offline"];
export const LAPTOP = { viewport: { width: 1366, height: 768 } };
export const TABLET = { viewport: { width: 820, height: 1180 }, hasTouch: true, isMobile: true };

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

export const example = (name) => join(ROOT, "crates/fcm-cli/examples", name);

/** What the command prints as JSON. */
export const command = (...args) =>
  JSON.parse(
    execFileSync(FCM, [...args, "--quiet", "--format", "json"], { encoding: "utf8", maxBuffer: 1e8 }),
  );

export function launch() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  assert(executablePath, "chromium must be on PATH, or named by CHROMIUM");
  return chromium.launch({ executablePath });
}

/** One user's browser, folder and server. */
export class Desk {
  folder = mkdtempSync(join(tmpdir(), "fcm-editor-"));
  faults = [];

  /** Runs some work at a new desk. It fails on any error in the page, or any request to another address. */
  static async use(browser, way, device, work) {
    const desk = Object.assign(new Desk(), { way, context: await browser.newContext(device) });
    desk.context.setDefaultTimeout(30_000);
    desk.context.on("weberror", (error) => desk.faults.push(error.error().stack));
    desk.context.on(
      "console",
      (line) => /Content Security/.test(line.text()) && desk.faults.push(line.text()),
    );
    desk.context.on("request", (request) => {
      const url = request.url();
      if (!/^(data|blob|file):/.test(url) && !url.startsWith(desk.address)) desk.faults.push(url);
    });
    try {
      await work(desk);
      assert.deepEqual(desk.faults, []);
    } finally {
      await desk.context.close();
      await desk.stopServer();
      rmSync(desk.folder, { recursive: true });
    }
  }

  /** Writes a file in the folder, and gives its path. */
  write(name, content) {
    writeFileSync(join(this.folder, name), content);
    return join(this.folder, name);
  }

  /** Opens the editor in a new tab. The arguments are those of `fcm edit`. */
  async start(...args) {
    if (this.way === "offline") return this.visit(pathToFileURL(OFFLINE_FILE).href);
    this.server = spawn(FCM, ["edit", "--no-open", "--quiet", ...args], {
      cwd: this.folder,
      stdio: ["ignore", "pipe", "inherit"],
    });
    const lines = createInterface(this.server.stdout)[Symbol.asyncIterator]();
    return this.visit((await lines.next()).value);
  }

  async visit(address = this.address) {
    this.address = address;
    this.page = await this.context.newPage();
    await this.page.goto(address);
    await this.page.locator("header").waitFor();
    return this.page;
  }

  async stopServer() {
    if (this.server?.kill("SIGKILL")) await once(this.server, "exit");
    this.server = undefined;
  }

  button = (name) => this.page.getByRole("button", { name, exact: typeof name === "string" });
  field = (name) => this.page.getByLabel(name, { exact: typeof name === "string" });
  concept = (name) => this.page.locator(".concept", { has: this.page.getByText(name, { exact: true }) });
  names = () => this.page.locator(".concept .name").allTextContents();

  /** Chooses files with the button Open, and waits until they are open or refused. */
  async open(...paths) {
    const chooser = this.page.waitForEvent("filechooser");
    await this.button("Open").click();
    await (await chooser).setFiles(paths);
    const title = paths.length === 1 ? paths[0].split(/[\\/]/).at(-1) : `${paths.length} maps`;
    await this.page
      .getByRole("heading", { name: title })
      .or(this.page.locator("dialog[open]"))
      .first()
      .waitFor();
  }

  /** Does something that downloads a file, and gives its path in the folder. */
  async download(act) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), act()]);
    await download.saveAs(join(this.folder, download.suggestedFilename()));
    return join(this.folder, download.suggestedFilename());
  }

  async export(name) {
    await this.button("Export").click();
    return this.download(() => this.page.locator("dialog").getByRole("button", { name }).click());
  }

  /** Types into a field, and leaves it. */
  async enter(name, text) {
    await this.field(name).fill(text);
    await this.field(name).blur();
  }

  /** Waits until no answer is out of date. */
  settled = () => this.page.waitForFunction(() => !document.querySelector("[aria-busy=true]"));

  /** The chart's numbers by concept. */
  async changes() {
    await this.settled();
    return this.page.evaluate(() =>
      Object.fromEntries(
        [...document.querySelectorAll(".change")].map((row) => [
          row.querySelector(".label").textContent,
          Number(row.querySelector(".number").textContent.replace("−", "-")),
        ]),
      ),
    );
  }

  async dragMouse(from, to) {
    await this.page.mouse.move(...from);
    await this.page.mouse.down();
    await this.page.mouse.move(...to, { steps: 6 });
    await this.page.mouse.up();
  }

  /** Puts a finger down for each `[from, to]`, moves them together, and lifts them. */
  async dragFingers(...strokes) {
    const input = await this.context.newCDPSession(this.page);
    const at = (share) =>
      strokes.map(([from, to], id) => ({
        id,
        x: from[0] + share * (to[0] - from[0]),
        y: from[1] + share * (to[1] - from[1]),
      }));
    await input.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: at(0) });
    for (let step = 1; step <= 6; step++) {
      await input.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: at(step / 6) });
    }
    await input.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  }

  /** What the accessibility checker finds serious or critical. */
  async barriers() {
    await this.settled();
    await this.page.evaluate(AXE);
    const { violations } = await this.page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
    const grave = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
    return grave.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 160)}`));
  }
}

export async function centre(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return [x + width / 2, y + height / 2];
}

/** Tries an assertion until it holds, since the engine answers a moment after each event. */
export async function eventually(check) {
  for (const end = Date.now() + 20_000; ; await new Promise((wake) => setTimeout(wake, 25))) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

/** Asserts that the chart has the numbers of the command's first run, and perhaps how many. */
export function assertShows(shown, { concepts, runs: [{ change }] }, count) {
  assert(count === undefined || Object.keys(shown).length === count);
  for (const [name, number] of Object.entries(shown)) {
    const expected = change.filter((_, at) => concepts[at].trim() === name.replace(/ ?#[^ ]+$/, ""));
    assert(
      expected.some((each) => Math.abs(each - number) <= 0.5e-4),
      `${name}: ${number} is not ${expected}`,
    );
  }
}

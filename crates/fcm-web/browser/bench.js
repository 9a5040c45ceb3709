// Times the editor in a real browser, and prints its section of docs/performance.md.

import { statSync } from "node:fs";
import { cpus } from "node:os";
import { Desk, LAPTOP, OFFLINE_FILE, WAYS, centre, launch } from "./harness.js";

const SIZES = [
  [64, 290],
  [500, 2500],
];
const MOVES = 100;

/** A seeded map, as an edge list. */
function generated(concepts, edges) {
  let seed = concepts;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const pairs = new Set();
  for (let at = 0; pairs.size < edges; at++)
    pairs.add(`Concept ${at % concepts},Concept ${Math.floor(random() * concepts)}`);
  return ["from,to,weight", ...[...pairs].map((pair) => `${pair},${(random() * 1.8 - 0.9).toFixed(3)}`)].join(
    "\n",
  );
}

function spread(times) {
  const sorted = times.toSorted((a, b) => a - b);
  return [0.5, 0.95].map((share) => sorted[Math.floor(share * sorted.length)].toFixed(1)).join(" / ");
}

/** Reports for each move when the answer is laid out, and when the frame that shows it has been painted. */
async function watchSlider(page) {
  await page.evaluate(() => {
    const results = document.querySelector(".results");
    let start;
    addEventListener("input", () => (start = performance.now()), true);
    new MutationObserver(() => {
      if (results.ariaBusy === "true") return;
      document.body.getBoundingClientRect();
      const ready = performance.now() - start;
      requestAnimationFrame(() => {
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => window.report?.([ready, performance.now() - start]);
        port2.postMessage(null);
      });
    }).observe(results, { characterData: true, subtree: true });
  });
}

async function slide(desk) {
  const { page } = desk;
  const { x, y, width, height } = await page.getByRole("slider").boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + 4, y + height / 2);
  await page.waitForTimeout(500);
  const times = [];
  for (let move = 0; move < MOVES; move++) {
    await page.evaluate(() => void (window.timed = new Promise((resolve) => (window.report = resolve))));
    await page.mouse.move(x + width * (0.1 + 0.04 * (move % 20)), y + height / 2);
    times.push(await page.evaluate(() => window.timed));
  }
  await page.mouse.up();
  await desk.settled();
  return [0, 1].map((column) => spread(times.map((pair) => pair[column])));
}

/** The gaps between frames while the mouse drags from a point, with a move in each frame. */
async function drag({ page }, [x, y]) {
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.evaluate(() => {
    const frames = (window.frames_ = []);
    requestAnimationFrame(function tick(time) {
      frames.push(time);
      if (window.frames_ === frames) requestAnimationFrame(tick);
    });
  });
  for (let move = 1; move <= MOVES; move++) await page.mouse.move(x + 60 * Math.sin(move / 8), y + move);
  const frames = await page.evaluate(() => window.frames_);
  await page.mouse.up();
  return spread(frames.slice(1).map((time, at) => time - frames[at]));
}

const browser = await launch();
console.log(
  `Chromium ${browser.version()} on ${cpus().length} cores of ${cpus()[0].model}, in milliseconds: the median / the 95th percentile of ${MOVES} moves.\n`,
);
console.log(
  "| Way | Concepts | Edges | Opening | View | Slider to layout | Slider to paint | Frames, dragging | Frames, panning |",
);
console.log("|---|---:|---:|---:|---|---:|---:|---:|---:|");
for (const way of WAYS) {
  for (const [concepts, edges] of SIZES) {
    await Desk.use(browser, way, LAPTOP, async (desk) => {
      const page = await desk.start();
      const [path, start] = [desk.write("map.csv", generated(concepts, edges)), performance.now()];
      await desk.open(path);
      const row = [way, concepts, edges, Math.round(performance.now() - start)];
      await desk.button("What if").click();
      await desk.concept("Concept 1").click();
      await desk.settled();
      await watchSlider(page);
      for (const view of ["whole", "close"]) {
        const concept = desk.concept("Concept 1");
        await page.mouse.move(...(await centre(concept)));
        while (view === "close" && (await concept.boundingBox()).width < 110) await page.mouse.wheel(0, -100);
        const times = [
          ...(await slide(desk)),
          await drag(desk, await centre(concept)),
          await drag(desk, [4, 300]),
        ];
        console.log(`| ${[...row, view, ...times].join(" | ")} |`);
        await desk.button("Fit the map").click();
      }
    });
  }
}
const starts = [];
for (let round = 0; round < 5; round++) {
  await Desk.use(browser, "offline", LAPTOP, async (desk) => {
    await desk.context.addInitScript(() =>
      new MutationObserver(
        () => (window.started ??= document.querySelector("header") ? performance.now() : undefined),
      ).observe(document, { childList: true, subtree: true }),
    );
    starts.push(await (await desk.start()).evaluate(() => window.started));
  });
}
const megabytes = (statSync(OFFLINE_FILE).size / 1e6).toFixed(2);
console.log(
  `\nThe offline file has ${megabytes} MB. The slowest of five starts in a new profile took ${Math.round(Math.max(...starts))} ms.`,
);
await browser.close();

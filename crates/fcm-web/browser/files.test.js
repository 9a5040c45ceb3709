import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import {
  Desk,
  FCM,
  LAPTOP,
  ROOT,
  WAYS,
  assertShows,
  command,
  eventually,
  example,
  launch,
} from "./harness.js";

const browser = await launch();
after(() => browser.close());

const MARKUP = `<img src=x onerror=alert(1)></script>"&`;
const text = (path) => readFileSync(path, "utf8");
const sample = (name) => join(ROOT, "crates/fcm-cli/tests/cli/file_cases/files", name);

async function rename(desk, old, name) {
  await desk.concept(old).dblclick();
  await desk.field("Name of the concept").fill(name);
  await desk.page.keyboard.press("Enter");
  await desk.concept(name).waitFor();
}

/** All that a file holds, as the command reads it. */
const stored = (path) =>
  JSON.parse(spawnSync(FCM, ["convert", path, "-", "--to", "json"], { encoding: "utf8" }).stdout);

async function drop(desk, ...files) {
  const input = await desk.context.newCDPSession(desk.page);
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await input.send("Input.dispatchDragEvent", {
      type,
      x: 400,
      y: 400,
      data: { items: [], files, dragOperationsMask: 1 },
    });
  }
}

for (const way of WAYS) {
  test(`${way}: each public .mmp file shows the command's numbers, and saves whole`, () =>
    Desk.use(browser, way, LAPTOP, async (desk) => {
      const folder = join(ROOT, "datasets/cache/maps/mmp");
      const paths = readdirSync(folder).map((name) => join(folder, name));
      assert.equal(paths.length, 13);
      const page = await desk.start();
      for (const path of paths) {
        await desk.open(path);
        const original = stored(path);
        assert.deepEqual(stored(await desk.download(() => desk.button("Save").click())), original, path);

        const { concepts, baseline } = command("simulate", path);
        await desk.button("What if").click();
        await desk.field("Scenario").selectOption("Baseline");
        await desk.settled();
        const levels = await page.locator(".neighbour .number").allTextContents();
        assert.deepEqual(
          levels,
          baseline.state.map((level) => level.toFixed(4)),
          path,
        );
        assert.equal(levels.length, concepts.length);
        for (const [at, { clamps }] of (original.content.scenarios ?? []).entries()) {
          if (!clamps) continue;
          await desk.field("Scenario").selectOption(String(at));
          assertShows(await desk.changes(), command("simulate", path, "--stored", String(at + 1)));
        }
      }
    }));

  test(`${way}: workbooks and Parquet open, and a faulty file leaves the map alone`, () =>
    Desk.use(browser, way, LAPTOP, async (desk) => {
      const page = await desk.start();
      for (const path of [sample("map.ods"), sample("map.parquet"), example("lake.csv")]) {
        await desk.open(path);
        assert.deepEqual(await desk.names(), command("simulate", path).concepts);
      }
      const workbook = await desk.export(/Excel matrix/);
      assert.deepEqual(stored(workbook).content.lags, stored(example("lake.csv")).content.lags);

      desk.write("rated.csv", ",A,B\nA,0,5\nB,0,0\n");
      await drop(desk, join(desk.folder, "rated.csv"));
      const { stderr } = spawnSync(FCM, ["simulate", "rated.csv"], { cwd: desk.folder, encoding: "utf8" });
      const message = await page.locator("dialog .problem").textContent();
      assert(stderr.includes(message.slice(0, -1)), `${message} is not in ${stderr}`);
      assert.equal((await desk.names()).length, 9);
      await desk.field(/weights run from/).fill("10");
      await desk.button("Try again").click();
      await page.locator(".weight", { hasText: "+0.5" }).waitFor();

      await drop(desk, desk.write("cut.xlsx", readFileSync(workbook).subarray(0, 900)));
      await desk.button("Close").click();
      assert.deepEqual(await desk.names(), ["A", "B"]);
    }));

  test(`${way}: several people's maps show combined, and each alone`, () =>
    Desk.use(browser, way, LAPTOP, async (desk) => {
      const page = await desk.start();
      const drawn = (weight) => `from,to,weight\nNets,Fish,${weight}\n`;
      await drop(desk, desk.write("first.csv", drawn(-0.2)), desk.write("second.csv", drawn(-0.6)));
      await page.locator(".weight", { hasText: "−0.4" }).waitFor();
      await desk.field("Whose map").selectOption("second");
      await page.locator(".weight", { hasText: "−0.6" }).waitFor();
      assert.deepEqual(await desk.barriers(), []);
      assert(text(await desk.export(/Map as SVG/)).includes("by second"));
      assert(!/first|second/.test(text(await desk.download(() => desk.button("Save").click()))));
    }));

  test(`${way}: names stay text, in the page and in all that it exports`, () =>
    Desk.use(browser, way, LAPTOP, async (desk) => {
      const page = await desk.start();
      await desk.open(example("lake-study.json"));
      await rename(desk, "Algae", MARKUP);
      for (const view of ["Matrix", "Compare", "Structure", "Map"]) {
        await desk.button(view).click();
        await desk.settled();
        assert.equal(await page.locator("img").count(), 0);
      }
      for (const name of [/^Report/, /Map as SVG/, /Chart as SVG/]) {
        const exported = text(await desk.export(name));
        assert(exported.includes("&lt;img") && !exported.includes("<img"), String(name));
      }
      assert.equal(readFileSync(await desk.export(/Map as PNG/)).toString("latin1", 1, 4), "PNG");
    }));

  test(`${way}: unsaved work survives a reload and a crash, and two tabs keep their own`, () =>
    Desk.use(browser, way, LAPTOP, async (desk) => {
      const page = await desk.start();
      await desk.open(example("lake.csv"));
      await rename(desk, "Algae", "Blooms");
      await page.reload();
      await rename(desk, "Blooms", "Scum");

      const second = await desk.visit();
      await desk.button(/Town traffic/).click();
      await desk.concept("Cycling").waitFor();
      await second.close();
      const crashed = page.waitForEvent("crash");
      (await desk.context.newCDPSession(page)).send("Page.crash").catch(() => {});
      await crashed;
      await desk.visit();
      await desk.concept("Scum").waitFor();
      await desk.page.getByText("Your unsaved work is back.").waitFor();
    }));
}

test("offline: a copy of the page carries its map, and can be copied again", () =>
  Desk.use(browser, "offline", LAPTOP, async (desk) => {
    await desk.start();
    await desk.button(/Twelve people/).click();
    await rename(desk, "Algae", MARKUP);
    const names = await desk.names();
    for (let copies = 0; copies < 2; copies++) {
      const copy = await desk.export(/Editor with this map inside/);
      await desk.visit(pathToFileURL(desk.write(`copy ${copies}.html`, text(copy))).href);
      assert.deepEqual(await desk.names(), names);
      assert.equal(await desk.field("Whose map").count(), 0);
      assert.equal(text(copy).match(/id="carried"/g).length, 1);
    }
    await rename(desk, "Tourism", "Visitors");
    await desk.download(() => desk.button("Save").click());
    await desk.page.reload();
    await desk.concept("Visitors").waitFor();
    await desk.button("Go back to the one that was sent").click();
    await desk.concept("Tourism").waitFor();
  }));

test("served: saving writes the given file, and asks first if that has changed", () =>
  Desk.use(browser, "served", LAPTOP, async (desk) => {
    const path = desk.write("study.json", text(example("lake-study.json")));
    const page = await desk.start("study.json");
    await rename(desk, "Algae", "Blooms");
    await page.keyboard.press("Control+s");
    await page.getByText("No unsaved changes").waitFor();
    assert(command("simulate", path).concepts.includes("Blooms"));

    desk.write("study.json", "someone else's");
    await rename(desk, "Blooms", "Scum");
    await desk.button("Save").click();
    await desk.button("Cancel").click();
    assert.equal(text(path), "someone else's");
    await desk.button("Save").click();
    await desk.button("Replace it").click();
    await page.getByText("No unsaved changes").waitFor();

    await desk.open(example("traffic.json"));
    assert(text(await desk.download(() => desk.button("Save a copy").click())).includes("Road charge"));
    assert(text(path).includes("Scum"));
  }));

test("served: what a format cannot hold is said before it is written", () =>
  Desk.use(browser, "served", LAPTOP, async (desk) => {
    const before = "Workshop of May\n,A,B\nA,0,1\nB,0,0\n";
    const path = desk.write("map.csv", before);
    const page = await desk.start("map.csv");
    await rename(desk, "A", "Rain");
    await desk.button("Save").click();
    await page.locator("dialog", { hasText: /titles.*positions/ }).waitFor();
    assert(text(await desk.download(() => desk.button(/Download everything/).click())).includes("position"));
    assert.equal(text(path), before);
    await desk.button("Save").click();
    await desk.button("Replace the whole file").click();
    await page.getByText("Saved, but for").waitFor();
    assert.equal(text(path), ",Rain,B\nRain,0,1\nB,0,0\n");

    // A loss that has been accepted is not asked about again, but a new one is.
    await rename(desk, "B", "Crops");
    await desk.button("Save").click();
    await eventually(() => assert(text(path).includes("Crops")));
    await desk.button("What if").click();
    await desk.button("New scenario").click();
    await desk.button("Save").click();
    await page.locator("dialog", { hasText: "1 of the stored scenarios" }).waitFor();
  }));

test("served: unsaved work survives a stopped server", () =>
  Desk.use(browser, "served", LAPTOP, async (desk) => {
    const path = desk.write("study.json", text(example("lake-study.json")));
    const page = await desk.start("study.json");
    await rename(desk, "Algae", "Blooms");
    await desk.stopServer();
    await desk.button("Undo").click();
    assert(text(await desk.download(() => desk.button("Download the map").click())).includes('"Blooms"'));

    // The old tab is still open, as it would be.
    await desk.start("study.json");
    await desk.concept("Blooms").waitFor();
    await page.close();
    await desk.button("Save").click();
    await eventually(() => assert(text(path).includes('"Blooms"')));
  }));

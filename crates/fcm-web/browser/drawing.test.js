import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { Desk, LAPTOP, TABLET, WAYS, centre, eventually, example, launch } from "./harness.js";

const browser = await launch();
after(() => browser.close());

/** The edges of the map as it would be saved, as `cause effect weight`. */
async function savedEdges(desk) {
  const lines = readFileSync(await desk.export(/CSV list of edges/), "utf8")
    .trim()
    .split(/\r?\n/);
  return lines.slice(1).map((line) => line.replaceAll(",", " "));
}

const knob = (desk, name) => centre(desk.concept(name).locator(".knob"));
const shows = (desk, names) => eventually(async () => assert.deepEqual(await desk.names(), names));
const isNear = (a, b) => assert(Math.hypot(a[0] - b[0], a[1] - b[1]) < 3, `${a} is not ${b}`);

async function name(desk, text) {
  await desk.field("Name of the concept").waitFor();
  await desk.page.keyboard.type(`${text}\n`);
  await desk.concept(text).waitFor();
}

for (const way of WAYS) {
  test(`${way}: a map is drawn by mouse, and undone to the empty page`, () =>
    Desk.use(browser, way, LAPTOP, async (desk) => {
      const page = await desk.start();
      await desk.button("Add the first concept").click();
      await name(desk, "Nets");
      await page.mouse.dblclick(800, 250);
      await name(desk, "Fish");
      await desk.concept("Nets").hover();
      await desk.dragMouse(await knob(desk, "Nets"), await centre(desk.concept("Fish")));
      await desk.button("Strong").click();
      await page.locator(".weight", { hasText: "+0.75" }).first().waitFor();
      await desk.button("Lowers it").click();
      await desk.concept("Fish").hover();
      await desk.dragMouse(await knob(desk, "Fish"), [800, 560]);
      await name(desk, "Income");
      await desk.enter(/^Weight: /, "0,3");
      assert.deepEqual(await savedEdges(desk), ["Nets Fish -0.75", "Fish Income 0.3"]);

      await page.keyboard.down("Shift");
      await desk.dragMouse([680, 160], [960, 640]);
      await page.keyboard.up("Shift");
      const [fish, nets] = [await centre(desk.concept("Fish")), await centre(desk.concept("Nets"))];
      await desk.dragMouse(fish, [fish[0] - 60, fish[1] + 20]);
      await eventually(async () => isNear(await centre(desk.concept("Income")), [740, 580]));
      isNear(await centre(desk.concept("Nets")), nets);

      await page.mouse.click(...(await centre(page.locator(".weight", { hasText: "−0.75" }).first())));
      await desk.button("Delete the edge").click();
      await desk.concept("Nets").dblclick();
      await name(desk, "Boats");
      assert.deepEqual(
        (await savedEdges(desk)).filter((edge) => edge.endsWith("0.3") || edge.includes("-")),
        ["Fish Income 0.3"],
      );

      await page.mouse.move(...nets);
      await page.mouse.wheel(0, -200);
      await eventually(async () => assert((await desk.concept("Boats").boundingBox()).width > 160));
      isNear(await centre(desk.concept("Boats")), nets);

      for (let step = 0; step < 10; step++) await desk.button("Undo").click();
      await desk.button("Add the first concept").waitFor();
      await desk.button("Redo").click();
      await shows(desk, ["Nets"]);
    }));

  test(`${way}: a map is drawn and run by touch`, () =>
    Desk.use(browser, way, TABLET, async (desk) => {
      const page = await desk.start();
      await desk.button("Add the first concept").tap();
      await name(desk, "Rain");
      await page.touchscreen.tap(650, 600);
      await page.touchscreen.tap(650, 600);
      await name(desk, "Crops");
      await desk.concept("Rain").tap();
      await desk.dragFingers([await knob(desk, "Rain"), await centre(desk.concept("Crops"))]);
      await desk.button("Very strong").tap();
      await desk.concept("Crops").tap();
      await page.touchscreen.tap(...(await knob(desk, "Crops")));
      await desk.concept("Rain").tap();
      await page.locator(".claim", { hasText: "More Crops gives more Rain" }).waitFor();

      await desk.dragFingers([await centre(desk.concept("Rain")), [200, 300]]);
      await eventually(async () => isNear(await centre(desk.concept("Rain")), [200, 300]));
      await desk.dragFingers([
        [150, 560],
        [190, 580],
      ]);
      await eventually(async () => isNear(await centre(desk.concept("Rain")), [240, 320]));
      await desk.dragFingers(
        [
          [300, 500],
          [350, 500],
        ],
        [
          [500, 500],
          [450, 500],
        ],
      );
      await eventually(async () =>
        assert.equal(Math.round((await desk.concept("Rain").boundingBox()).width), 66),
      );

      await desk.button("What if").tap();
      const { x, y, width, height } = await page.getByRole("slider", { name: "Rain" }).boundingBox();
      await desk.dragFingers([
        [x + width * 0.55, y + height / 2],
        [x + width + 20, y + height / 2],
      ]);
      await eventually(async () => assert.equal(await desk.field("Level of Rain").inputValue(), "1"));
      assert((await desk.changes()).Crops > 0.05);
      assert.deepEqual(await savedEdges(desk), ["Rain Crops 1", "Crops Rain 0.5"]);
      assert.deepEqual(await desk.barriers(), []);
    }));

  test(`${way}: a map is drawn, run and saved by keyboard alone`, () =>
    Desk.use(browser, way, LAPTOP, async (desk) => {
      const page = await desk.start();
      const press = async (...keys) => {
        for (const key of keys) await page.keyboard.press(key);
      };
      const focused = () =>
        page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
      const tabTo = async (label) => {
        for (let presses = 0; (await focused()) !== label; presses++) {
          assert(presses < 60, `Tab does not reach ${label}`);
          await press("Tab");
        }
      };
      await press("n");
      await name(desk, "Price");
      await press(...Array(20).fill("Shift+ArrowLeft"), "n");
      await name(desk, "Demand");
      await press("ArrowLeft", "e", "ArrowRight", "Enter");
      await page.locator(".claim").waitFor();
      for (const [typed, shown] of [
        ["strong", "+0.75"],
        ["-", "−0.75"],
      ]) {
        await page.keyboard.type(`${typed}\n`);
        await page.locator(".weight", { hasText: shown }).first().waitFor();
        await page.locator(".concept:focus").waitFor();
      }
      await press("/");
      await page.keyboard.type("pri\n");
      await tabTo("What if");
      await press("Enter");
      await tabTo("Price");
      await press("End", "ArrowLeft", "ArrowLeft");
      await eventually(async () => assert.equal(await desk.field("Level of Price").inputValue(), "0.98"));
      const saved = JSON.parse(readFileSync(await desk.download(() => press("Control+s")), "utf8")).content;
      assert.deepEqual(saved.lags[1].weight.edges, [["1", "2", -0.75]]);
      assert.deepEqual(saved.scenarios, [{ name: "Scenario 1", clamps: [["1", 0.98]] }]);

      await press("/");
      await page.keyboard.type("dem\n");
      await press("Control+a", "Delete");
      await shows(desk, []);
      await press("Control+z");
      await shows(desk, ["Price", "Demand"]);
    }));

  test(`${way}: the matrix shows the same map, and takes a paste`, () =>
    Desk.use(
      browser,
      way,
      { ...LAPTOP, permissions: ["clipboard-read", "clipboard-write"] },
      async (desk) => {
        const page = await desk.start();
        const paste = async (text) => {
          await page.evaluate((cells) => navigator.clipboard.writeText(cells), text);
          await page.keyboard.press("Control+v");
        };
        await paste("\tA\tB\tC\nA\t0\t0,5\t0\nB\t0\t0\t-1\nC\t0\t0\t0\n");
        await shows(desk, ["A", "B", "C"]);
        await desk.button("Matrix").click();
        await desk.field("A on B").click();
        for (const [typed, key] of [
          ["-weak", "ArrowRight"],
          ["0.3", "Tab"],
          ["0.4", "Enter"],
        ]) {
          await page.keyboard.type(typed);
          await page.keyboard.press(key);
        }
        await paste("0.1\t0.2\n");
        await desk.enter("B on C", "7");
        await page.getByText("outside [-1, 1]").waitFor();
        await eventually(async () => assert.equal(await desk.field("B on C").inputValue(), "-1"));
        assert.deepEqual(await savedEdges(desk), [
          "A B -0.25",
          "A C 0.3",
          "B A 0.4",
          "B C -1",
          "C A 0.1",
          "C B 0.2",
        ]);
      },
    ));

  test(`${way}: focus, search and loops light up their part of the map`, () =>
    Desk.use(browser, way, LAPTOP, async (desk) => {
      const page = await desk.start();
      await desk.open(example("lake.csv"));
      const lit = async () => (await page.locator(".concept:not(.faded) .name").allTextContents()).sort();
      await desk.concept("Algae").click();
      await desk.button("Its causes").click();
      assert.deepEqual(await lit(), ["Algae", "Fish stock", "Nutrients"]);
      await desk.button(/Reinforcing.*Algae → Fish stock → Algae/).click();
      assert.deepEqual(await lit(), ["Algae", "Fish stock"]);
      await desk.field("Find a concept").fill("FISH");
      assert.deepEqual(await lit(), ["Fish stock", "Fishing"]);
    }));
}

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Desk, LAPTOP, WAYS, assertShows, centre, command, eventually, example, launch } from "./harness.js";

const browser = await launch();
after(() => browser.close());

for (const way of WAYS) {
  test(`${way}: a slider shows the command's numbers while it moves, and its reasons`, () =>
    Desk.use(browser, way, LAPTOP, async (desk) => {
      const page = await desk.start();
      await desk.open(example("lake.csv"));
      await desk.button("What if").click();
      await desk.concept("Fertiliser use").click();
      const [x, y] = await centre(page.getByRole("slider"));
      await page.mouse.move(x, y);
      await page.mouse.down();
      await page.mouse.move(x - 200, y, { steps: 20 });
      await desk.concept("Nutrients").getByText("▼ −0.089").waitFor();
      await page.mouse.up();
      const flags = [example("lake.csv"), "--clamp", "Fertiliser use=0"];
      assertShows(await desk.changes(), command("simulate", ...flags), 8);

      await desk.field("Show how sure this is").check();
      const { low, high } = command("uncertainty", ...flags).runs[0];
      await page.getByText(`${low[3].toFixed(4)} to ${high[3].toFixed(4)}`.replaceAll("-", "−")).waitFor();
      await page.locator(".change", { hasText: "Algae" }).click();
      await desk.button(/Lowers it.*0\.810.*Fertiliser use → Nutrients → Algae$/).waitFor();
    }));

  test(`${way}: a goal becomes a scenario, beside the others`, () =>
    Desk.use(browser, way, LAPTOP, async (desk) => {
      const page = await desk.start();
      await desk.button(/Town traffic/).click();
      await desk.field("Scenario").selectOption("Baseline");
      await desk.button("Goal").click();
      await desk.field("Add a goal…").selectOption("Cycling");
      await desk.field("Add a lever…").selectOption("Cycle lanes");
      await desk.enter("Cycling at least", "0,7");
      await desk.enter("Cycling at most", "0.7");
      await desk.settled();
      await page.getByText("ends at 0.7000").waitFor();
      await desk.button("Keep as a scenario").click();
      await desk.button("Compare").click();
      await page.locator("thead").getByText("Goal for Cycling").waitFor();
      const { concepts, baseline, runs } = command("simulate", example("traffic.json"));
      const at = concepts.indexOf("Cycling");
      const shown = await page
        .locator("tr", { hasText: "Cycling" })
        .last()
        .locator(".number")
        .allTextContents();
      const changes = [...runs.map((run) => run.change[at]), 0.7 - baseline.state[at]];
      assert.deepEqual(shown, [
        baseline.state[at].toFixed(4),
        ...changes.map((change) => `+${change.toFixed(4)}`),
      ]);

      await desk.field("Scenario").selectOption("Charge for roads");
      await desk.button("Delete the scenario").click();
      await page.getByText("is deleted").waitFor();
      await desk.field("Scenario").selectOption("Goal for Cycling");
      await desk.button("Undo").click();
      await page.locator("thead [aria-pressed=true]", { hasText: "Charge for roads" }).waitFor();
    }));

  test(`${way}: an oscillating map is told at once, and its advice settles it`, () =>
    Desk.use(browser, way, LAPTOP, async (desk) => {
      const page = await desk.start();
      await desk.button(/Boom and bust/).click();
      await desk.button("Settings").click();
      await page.getByRole("combobox", { name: "Activation" }).selectOption("tanh");
      await desk.enter("Lambda: steepness", "3");
      await page.getByText("Can oscillate").waitFor();
      assert.deepEqual(await desk.barriers(), []);
      await desk.button("Use that lambda").click();
      await page.getByText("Always settles").waitFor();
    }));

  test(`${way}: every view is accessible`, () =>
    Desk.use(browser, way, LAPTOP, async (desk) => {
      const page = await desk.start();
      const steps = [
        () => {},
        () => desk.button(/A lake/).click(),
        () => desk.concept("Algae").click(),
        () => desk.button("Edit").click(),
        () => page.locator(".neighbour").first().click(),
        () =>
          desk
            .button("Matrix")
            .click()
            .then(() => desk.button("Settings").click()),
        () =>
          desk
            .button("Compare")
            .click()
            .then(() => desk.button("Goal").click()),
        () =>
          desk
            .field("Add a goal…")
            .selectOption("Algae")
            .then(() => desk.field("Add a lever…").selectOption("Wetlands")),
        () => desk.button("Structure").click(),
        () =>
          desk
            .button("Export")
            .click()
            .then(() => desk.button("Close").waitFor()),
        () =>
          desk
            .button("Close")
            .click()
            .then(() => desk.button("Help").click()),
      ];
      for (const step of steps) {
        await step();
        assert.deepEqual(await desk.barriers(), [], String(step));
      }
    }));
}

test("a slow answer holds up no drawing, and is never shown for a later map", () =>
  Desk.use(browser, "served", LAPTOP, async (desk) => {
    const page = await desk.start(example("boom-bust.csv"));
    await desk.settled();
    const waiting = [];
    await page.route("**/editors/*", (route) =>
      route.request().postDataJSON().question?.about === "convergence"
        ? waiting.push(route)
        : route.continue(),
    );
    await desk.button("Settings").click();
    await page.getByRole("combobox", { name: "Activation" }).selectOption("tanh");
    await eventually(() => assert.equal(waiting.length, 1));
    await desk.enter("Lambda: steepness", "3");
    await page.mouse.dblclick(60, 400);
    await page.keyboard.type("Weather\n");
    await desk.concept("Weather").waitFor();

    await waiting[0].continue();
    await eventually(() => assert.equal(waiting.length, 2));
    assert.equal(await page.locator(".verdict").getAttribute("aria-busy"), "true");
    await waiting[1].continue();
    await page.locator(".verdict[aria-busy=false][data-verdict=cycle]").waitFor();
  }));

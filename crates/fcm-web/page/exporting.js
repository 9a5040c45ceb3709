// What can be taken away: the map in other formats, pictures, the report, and a copy of the page.

/** @import { FileFormat } from "./types.js" */

import { showDialog } from "./dialog.js";
import { finishEdits } from "./document.js";
import { h } from "./dom.js";
import { sentence } from "./format.js";
import { copyOfPage } from "./host.js";
import { ask } from "./questions.js";
import { download, saveAs, stem } from "./saving.js";
import { app, complain, currentScenario, set } from "./store.js";

/** Sharp on a slide, and within what a tablet's canvas holds. */
const PNG_SCALE = 2;
const MOST_PIXELS = 16e6;

/** @typedef {{ label: string, about: string, run: () => Promise<void> | void }} Offer */

export async function showExports() {
  try {
    await finishEdits();
    /** @type {[string, Offer[]][]} */
    const sections = [
      ["To show", toShow()],
      [app.people.length ? "The combined map as a file" : "The map as a file", await asFiles()],
    ];
    const body = sections.map(([heading, offers]) =>
      h("section", {}, h("h3", {}, heading), offers.map(offerButton)),
    );
    const reply = await showDialog("Export", h("div", { class: "offers" }, body));
    const chosen = sections.flatMap(([, offers]) => offers).find((offer) => offer.label === reply?.choice);
    set({ waitingFor: chosen ? "Preparing your download…" : "" });
    await chosen?.run();
  } catch (error) {
    complain(error);
  }
  set({ waitingFor: "" });
}

/** @param {Offer} offer */
const offerButton = ({ label, about }) =>
  h("button", { class: "offer", "data-choice": label }, h("strong", {}, label), h("small", {}, about));

/** @returns {Offer[]} */
function toShow() {
  const { map, people, person } = app.state;
  // A picture of one person's map must not pass for everyone's.
  const whose = person === null ? "" : `, by ${people[person]}`;
  const [title, file] = [(map?.info.name ?? stem()) + whose, stem() + whose];
  const scenario = app.view === "comparison" ? undefined : currentScenario();
  const hasIntervals =
    app.wantsIntervals && !!scenario && scenario.clamps.length + scenario.starts.length > 0;
  const chart = {
    about: "chart",
    title: scenario ? `${title}: ${scenario.name}` : title,
    has_intervals: hasIntervals,
  };
  const pictures = [
    {
      name: "Map",
      about: `The concepts and their edges${whose}`,
      draw: () => ask({ about: "drawing", title }),
    },
    {
      name: "Chart",
      about: `The changes under ${scenario ? `“${scenario.name}”` : "each scenario"}${whose}`,
      draw: () => ask(chart, { scenario: scenario ? app.scenario : null }),
    },
  ];
  const report = async () => {
    const { html, notes } = await ask({ about: "report", title });
    download(`${file} report.html`, html);
    if (app.notice && notes.length) set({ notice: { ...app.notice, details: notes.map(sentence) } });
  };
  const copy = () => {
    const carried = { name: `${stem()}.json`, content: { snapshot: { text: app.state.text } } };
    download(`${stem()}.html`, copyOfPage(carried));
  };
  const inside = app.people.length
    ? "the combined map, and nobody's own"
    : "this map, its notes and its scenarios";
  return [
    { label: "Report", about: "One page with the map, each scenario and how sure it is", run: report },
    ...(app.host.isServed
      ? []
      : [
          {
            label: "Editor with this map inside",
            about: `One file to send to participants. It has ${inside}`,
            run: copy,
          },
        ]),
    ...pictures.flatMap(({ name, about, draw }) => [
      {
        label: `${name} as PNG`,
        about,
        run: async () => download(`${file} ${name.toLowerCase()}.png`, await toPng(await draw())),
      },
      {
        label: `${name} as SVG`,
        about: "The same, sharp at any size",
        run: async () => download(`${file} ${name.toLowerCase()}.svg`, await draw()),
      },
    ]),
  ];
}

/** @returns {Promise<Offer[]>} */
async function asFiles() {
  /** @type {{ title: string, format: FileFormat, losses: string[] }[]} */
  const formats = await ask({ about: "formats" });
  return formats.map(({ title, format, losses }) => ({
    label: `${title} (.${format.extension})`,
    about: losses.length ? `Leaves out ${losses.join("; ")}` : "Holds everything",
    run: () => saveAs(format, true),
  }));
}

/**
 * @param {string} svg
 * @returns {Promise<Blob>}
 */
async function toPng(svg) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const scale = Math.min(PNG_SCALE, Math.sqrt(MOST_PIXELS / (image.width * image.height)));
  const canvas = new OffscreenCanvas(image.width * scale, image.height * scale);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

// Starts the editor.

import { applyCamera, fitOnceShown } from "./camera.js";
import { isDialogOpen } from "./dialog.js";
import { edit } from "./document.js";
import { h, patch } from "./dom.js";
import { sentence } from "./format.js";
import { findHost } from "./host.js";
import { onKeyAnywhere } from "./keys.js";
import { openAtStart, openFiles } from "./opening.js";
import { shell } from "./shell.js";
import { app, complain, drawWith, isUnsaved, set } from "./store.js";

const root = /** @type {HTMLElement} */ (document.getElementById("app"));

function draw() {
  const focused = document.activeElement;
  const around = focused?.closest(".panel, #sheet");
  patch(root, shell());
  // The keyboard stays near a control that has gone.
  const isGone = !focused?.isConnected || focused.matches(":disabled");
  if (isGone && around instanceof HTMLElement && !app.naming) around.focus({ preventScroll: true });
  applyCamera();
  document.title = `${isUnsaved() ? "• " : ""}${app.origin.name} – fcm`;
}

function listen() {
  addEventListener("keydown", onKeyAnywhere);
  // The canvas gives the focus itself, so the browser cannot tell whether to show it.
  for (const type of ["keydown", "pointerdown"]) {
    addEventListener(type, () => root.toggleAttribute("data-keyboard", type === "keydown"), true);
  }
  addEventListener(
    "dragover",
    (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault(),
  );
  addEventListener("drop", (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    if (!isDialogOpen()) openFiles([...event.dataTransfer.files]);
  });
  // A matrix with its names can be pasted anywhere but into a field.
  addEventListener("paste", async (event) => {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    const isInField = event.target instanceof Element && event.target.matches("input, textarea");
    if (isInField || isDialogOpen() || !text.includes("\n")) return;
    if (await edit({ op: "paste", text })) fitOnceShown();
  });
  // As when a tablet is turned. Its keyboard changes only the height.
  let width = innerWidth;
  addEventListener("resize", () => {
    if (width !== innerWidth) fitOnceShown();
    width = innerWidth;
  });
  addEventListener("beforeunload", (event) => {
    const field = /** @type {import("./dom.js").Field | null} */ (document.activeElement);
    if (field?.isTyping || (isUnsaved() && !app.keepsDrafts)) event.preventDefault();
  });
  addEventListener("unhandledrejection", (event) => complain(event.reason));
}

try {
  set({ host: await findHost() });
  await openAtStart();
  drawWith(draw);
  listen();
} catch (error) {
  patch(root, h("p", { class: "starting" }, `The editor could not start. ${sentence(String(error))}`));
}

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { OFFLINE_FILE, ROOT } from "./harness.js";

const { wasm } = JSON.parse(readFileSync(OFFLINE_FILE, "utf8").match(/id="built-in">(.*?)<\/script>/)[1]);
const engine = gunzipSync(Buffer.from(wasm, "base64"));

// Chromium takes relaxed SIMD, and so hides that others refuse it, as Node.js 20 does.
test("the offline engine uses only what every browser has", () => assert(WebAssembly.validate(engine)));

test("the offline engine names no folder of its builder's", () => {
  for (const folder of [ROOT, `${homedir()}/`, "registry/src"]) assert(!engine.includes(folder), folder);
});

// One editor in a worker of the offline page. The bindings of the WebAssembly come before this text.

/* global wasm_bindgen */
/** @type {{ answer(message: string): string }} */
let engine;

/** @param {MessageEvent<string | WebAssembly.Module>} event */
onmessage = ({ data }) => {
  if (typeof data === "string") return postMessage(engine.answer(data));
  // @ts-expect-error The bindings are generated.
  const bindings = wasm_bindgen;
  bindings.initSync({ module: data });
  engine = new bindings.Engine();
};

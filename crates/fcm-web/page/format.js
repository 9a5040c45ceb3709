// Numbers and messages as people read them.

/** @import { Concept, Edge } from "./types.js" */

/** @type {(value: number, decimals: number, plus?: string) => string} */
export function fixed(value, decimals, plus = "") {
  const digits = Math.abs(value).toFixed(decimals);
  return Number(digits) === 0 ? digits : (value < 0 ? "−" : plus) + digits;
}

/** @type {(concept: Concept, value: number) => string} */
export const level = (concept, value) => fixed(value, concept.decimals);

/** @type {(concept: Concept, value: number) => string} */
export const change = (concept, value) => fixed(value, concept.decimals, "+");

/** @type {(value: number) => string} Without the noise of binary fractions. */
export const plain = (value) => String(Number(value.toPrecision(6)));

/** @type {(edge: Edge) => string} As it would be typed. */
export const typedWeight = (edge) => (edge.parts ?? [edge.weight]).map(plain).join("..");

/** @type {(edge: Edge) => string} */
export function weightLabel(edge) {
  const parts = edge.parts ? [edge.parts[0], edge.parts[edge.parts.length - 1]] : [edge.weight];
  const numbers = parts.map((part) => fixed(part, 2, "+").replace(/\.?0+$/, "") || "0");
  return numbers.join(" to ") + (edge.lag > 1 ? `, lag ${edge.lag}` : "");
}

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(words: string) => string} The engine's messages are clauses, and may begin with a file's name. */
export function sentence(words) {
  const text = /^[^ :]*[._]/.test(words) ? words : words.charAt(0).toUpperCase() + words.slice(1);
  return /[.?!]$/.test(text) ? text : `${text}.`;
}

/** @type {(name: string) => string} */
export const withoutExtension = (name) => name.replace(/\.[^.]+$/, "");

/** @type {(text: string) => string} What a search compares: no letter case, and no accents. */
export const searchKey = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").trim().toLowerCase();

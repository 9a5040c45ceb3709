// Lists what is wrong with a report as the browser has laid it out.
const faults = [];
const box = (element) => element.getBoundingClientRect();
const overlap = (a, b) =>
  Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
  Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1.5;
const inside = (a, b) =>
  a.left >= b.left - 1 && a.right <= b.right + 1 && a.top >= b.top - 1 && a.bottom <= b.bottom + 1;

for (const folded of document.querySelectorAll("details")) folded.open = true;
for (const picture of document.querySelectorAll("figure > svg")) {
  // Printed within A4's width and Letter's height, and at no more than the page's own scale.
  const { width, height } = picture.viewBox.baseVal;
  const points = Math.min(510 / width, 707 / height, 0.645);
  for (const text of picture.querySelectorAll("text")) {
    if (points * text.getAttribute("font-size") < 7) faults.push(`prints small: ${text.textContent}`);
  }
  for (const selector of ["text", ".node rect"]) {
    const all = [...picture.querySelectorAll(selector)];
    all.forEach((own, at) => {
      const frame = own.closest(".node")?.querySelector("rect") ?? picture;
      if (!inside(box(own), box(frame)) || !inside(box(own), box(picture))) faults.push(`cut off: ${own.textContent}`);
      if (all.slice(0, at).some((other) => overlap(box(own), box(other)))) faults.push(`overlaps: ${own.textContent}`);
    });
  }
}
if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");

// Focus and hover share their style. `:focus` also waits for the window's own focus, so a class stands in for it.
for (const style of document.querySelectorAll("style")) style.textContent = style.textContent.replaceAll(":focus", ".focused");
const opacity = (selector) => Number(getComputedStyle(document.querySelector(selector)).opacity);
const concept = document.querySelector(".link").classList[1];
document.querySelector(`.n${concept.slice(1)}`).focus();
document.activeElement.classList.add("focused");
if (opacity(`.link.${concept}`) < 1 || opacity(`.link:not(.${concept})`) > 0.05) faults.push("edges do not light up");
document.body.textContent = `Faults: ${JSON.stringify(faults)}`;

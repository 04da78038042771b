// Checks the page as it is laid out, and leaves a verdict on its body.
const faults = [];
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
all("details").forEach((d) => (d.open = true));

if (all("script").length !== 1 || all("img, #planted").length > 0 || !document.title.startsWith("demo")) faults.push("text became markup");
if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
if (performance.getEntriesByType("resource").length > 0) faults.push("the page loads something");

// Each mark of an arc must lie beside a row that bears the arc's label, and the reverse.
let arcs = 0;
for (const figure of all(".card .listing g")) {
  arcs++;
  const listing = figure.closest(".listing");
  const top = figure.ownerSVGElement.getBoundingClientRect().top;
  const marks = all(".hollow, .filled", figure).flatMap((path) =>
    [...path.getAttribute("d").matchAll(/M\d+ (\d+)(l6)?/g)].map((m) => top + Number(m[1]) + (m[2] ? 6 : 0)));
  const rows = all(".notes ." + figure.classList[0], listing).map((label) => label.closest(".row").getBoundingClientRect());
  const beside = (y, row) => row.top < y && y < row.bottom;
  if (rows.length < 2 || !marks.every((y) => rows.some((row) => beside(y, row))) || !rows.every((row) => marks.some((y) => beside(y, row)))) {
    faults.push("misplaced: " + figure.textContent);
  }
}
for (const sides of all(".sides")) {
  const [original, generated] = [...sides.children].map((side) => side.getBoundingClientRect());
  if (innerWidth > 1000 && (original.top !== generated.top || original.right > generated.left + 1)) faults.push("the code is not side by side");
}
document.body.dataset.verdict = [arcs + " arcs", ...faults].join("; ");

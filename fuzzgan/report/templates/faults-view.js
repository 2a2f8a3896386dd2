// What is shown. It is kept in the address, so that Back, a reload and a link all restore it.
const FILTERS = ["label", "predicted", "layer", "cause", "kind"];
const count = (number) => number.toLocaleString("en");
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const tests = (number) => `${count(number)} test${number === 1 ? "" : "s"}`;

const every = data.file.map((_, row) => row);
const layerOf = data.neuron.map((name) => name.slice(0, name.lastIndexOf(":")));
const causesOf = data.cause.map((cause) => (cause ? cause.split("; ").map((part) => part.split(" ")[0]) : []));
const hasCauses = data.cause.some(Boolean);
const NUMBERS = [...data.classes.keys()].map(String);
const CHOICES = {
  label: NUMBERS,
  predicted: NUMBERS,
  layer: hasCauses ? [] : data.layers,
  cause: [...new Set(causesOf.flat())],
  kind: ["marked"],
  order: ["doubt", "sure"],
};
let view;

// Whatever does not fit this suite counts as not given.
function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const chosen = (id) => [id, CHOICES[id].includes(given.get(id)) ? given.get(id) : ""];
  view = Object.fromEntries(Object.keys(CHOICES).map(chosen));
  view.page = Math.max(1, parseInt(given.get("page")) || 1);
  view.test = data.file.includes(given.get("test")) ? given.get("test") : "";
}

// A small step, such as to the next picture, does not become a stop for Back.
function go(changes, isSmallStep = false) {
  const kept = Object.entries({ ...view, ...changes }).filter(([id, value]) => (id === "page" ? value > 1 : value));
  history[isSmallStep ? "replaceState" : "pushState"](null, "", `#${new URLSearchParams(kept)}`);
  show();
}

const PASSES = {
  label: (row) => `${data.label[row]}` === view.label,
  predicted: (row) => `${data.predicted[row]}` === view.predicted,
  layer: (row) => layerOf[row] === view.layer,
  cause: (row) => causesOf[row].includes(view.cause),
  kind: (row) => marked.has(row),
};

// A control counts under every filter but its own, so that its number is what choosing it shows.
function passing(...ignored) {
  const active = FILTERS.filter((id) => view[id] && !ignored.includes(id));
  return every.filter((row) => active.every((id) => PASSES[id](row)));
}

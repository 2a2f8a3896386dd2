// The filters, the table of mistakes and the layers, with counts that follow the view.
const MATRIX_CLASSES = 20;
const NAMED_NEURONS = 12;
const isNarrow = () => matchMedia("(max-width: 60rem)").matches;

function tally(keys) {
  const counts = new Map();
  for (const key of keys) counts.set(`${key}`, (counts.get(`${key}`) ?? 0) + 1);
  return (key) => counts.get(`${key}`) ?? 0;
}

// A button that stands for a setting of some filters, and is pressed while that holds.
function shortcut(values, properties, ...children) {
  const holds = Object.entries(values).every(([id, value]) => view[id] === `${value}`);
  const changes = Object.entries(values).map(([id, value]) => [id, holds ? "" : `${value}`]);
  const onclick = () => {
    go({ ...Object.fromEntries(changes), page: 1 });
    if (isNarrow()) byId("filters").scrollIntoView();
  };
  const id = `${new URLSearchParams(values)}`;
  return element("button", { id, onclick, ariaPressed: holds, ...properties }, ...children);
}

function drawMatrix() {
  const pairs = passing("label", "predicted").map((row) => [data.label[row], data.predicted[row]]);
  const [inCell, involved] = [tally(pairs), tally(pairs.flat())];
  const rank = (index) => ([view.label, view.predicted].includes(`${index}`) ? 1e9 : involved(index));
  const busiest = [...data.classes.keys()].sort((a, b) => rank(b) - rank(a));
  const shown = busiest.slice(0, MATRIX_CLASSES).sort((a, b) => a - b);
  const most = pairs.reduce((best, pair) => Math.max(best, inCell(pair)), 1);

  const heading = (scope, index, values) => {
    const name = data.classes[index];
    return element("th", { scope }, shortcut(values, { title: name }, name));
  };
  const cell = (label, predicted) => {
    const number = inCell([label, predicted]);
    if (!number) return element("td");
    const title = `${data.classes[label]} → ${data.classes[predicted]}: ${number}`;
    const button = shortcut({ label, predicted }, { title, ariaLabel: title }, number);
    button.style.setProperty("--heat", `${Math.round((100 * number) / most)}%`);
    return element("td", {}, button);
  };
  const line = (label) =>
    element("tr", {}, heading("row", label, { label, predicted: "" }), ...shown.map((each) => cell(label, each)));
  const top = shown.map((predicted) => heading("col", predicted, { label: "", predicted }));
  byId("matrix").replaceChildren(element("tr", {}, element("td"), ...top), ...shown.map(line));
  byId("matrix").classList.toggle("long", shown.some((index) => data.classes[index].length > 3));
  if (shown.length < data.classes.length) {
    byId("cut").textContent = `These are the ${shown.length} classes with most tests. The filters hold them all.`;
  }
}

function drawLayers(inLayer) {
  const value = (number) => (data.is_share ? percent(number) : number.toPrecision(4));
  const more = data.uncovered.length - NAMED_NEURONS;
  const named = data.uncovered.slice(0, NAMED_NEURONS).join(", ") + (more > 0 ? ` and ${count(more)} more` : "");
  byId("covered").textContent =
    `The whole suite covers ${value(data.coverage)}. ` +
    (named ? `Not ${data.counts_neurons ? "" : "fully "}covered: ${named}. ` : "") +
    (hasCauses ? "" : "Each test was aimed at one neuron. Choose a layer to see its tests.");
  const line = (layer, index) => {
    const [share, size] = [data.layer_coverage[index], data.layer_sizes[index]];
    const covered = data.counts_neurons ? `${count(Math.round(share * size))} of` : `${value(share)} over`;
    const parts = [layer, `covers ${covered} ${count(size)} neurons`, hasCauses ? "" : tests(inLayer(layer))];
    return shortcut({ layer }, { disabled: hasCauses }, ...parts.map((part) => element("span", {}, part)));
  };
  byId("layers").replaceChildren(...data.layers.map(line));
}

// Options stay in place, so that a list that is open or typed into is not disturbed.
function drawChoices(id, keysOf, nameOf = String) {
  const number = tally(passing(id).flatMap(keysOf));
  const select = byId(id);
  if (!select.length) select.append(new Option("any", ""), ...CHOICES[id].map((key) => new Option("", key)));
  for (const option of [...select.options].slice(1)) {
    option.text = `${nameOf(option.value)} (${count(number(option.value))})`;
  }
  select.parentElement.hidden = !CHOICES[id].length;
  return number;
}

function drawCounts() {
  const focused = document.activeElement.id;
  for (const id of ["label", "predicted"]) drawChoices(id, (row) => data[id][row], (key) => data.classes[key]);
  drawChoices("cause", (row) => causesOf[row]);
  drawLayers(drawChoices("layer", (row) => layerOf[row]));
  drawMatrix();
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

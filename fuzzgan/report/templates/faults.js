// Only one page of tests is ever in the document, so a suite's size does not slow it.
const PAGE = 120;
const MATRIX_CLASSES = 20;
const FILTERS = ["label", "predicted", "layer", "cause", "kind"];
const store = `fuzzgan-marks-${data.id}`;

const count = (number) => number.toLocaleString("en");
const percent = (share) => (share === null ? "n/a" : `${(100 * share).toFixed(1)}%`);
const covered = (value) => (data.is_share ? percent(value) : value.toPrecision(4));
const every = data.file.map((_, row) => row);
const layerOf = data.neuron.map((name) => name.slice(0, name.lastIndexOf(":")));
const causesOf = data.cause.map((cause) => (cause ? cause.split("; ").map((part) => part.split(" ")[0]) : []));
const hasCauses = data.cause.some(Boolean);
let marked = new Set(recall(store));
let matching = every;
let page = 0;

// Buttons that stand for a setting of some filters, and are pressed while it holds.
const shortcuts = [];
const holds = (values) => Object.entries(values).every(([id, value]) => byId(id).value === `${value}`);

function shortcut(values, properties, ...children) {
  const button = element("button", properties, ...children);
  button.onclick = () => {
    const release = holds(values);
    for (const [id, value] of Object.entries(values)) byId(id).value = release ? "" : value;
    filter();
    if (matchMedia("(max-width: 60rem)").matches) byId("filters").scrollIntoView();
  };
  shortcuts.push([button, values]);
  return button;
}

function drawMatrix() {
  const cells = new Map();
  const involved = data.classes.map(() => 0);
  for (const row of every) {
    const pair = [data.label[row], data.predicted[row]];
    cells.set(`${pair}`, (cells.get(`${pair}`) ?? 0) + 1);
    for (const each of pair) involved[each] += 1;
  }
  const busiest = [...involved.keys()].sort((a, b) => involved[b] - involved[a]);
  const shown = busiest.slice(0, MATRIX_CLASSES).sort((a, b) => a - b);
  const most = [...cells.values()].reduce((a, b) => Math.max(a, b), 1);
  const heading = (scope, index, values) => {
    const name = data.classes[index];
    return element("th", { scope }, shortcut(values, { title: name }, name));
  };
  const cell = (label, predicted) => {
    const tests = cells.get(`${[label, predicted]}`);
    if (!tests) return element("td");
    const title = `${data.classes[label]} → ${data.classes[predicted]}: ${tests}`;
    const button = shortcut({ label, predicted }, { title, ariaLabel: title }, tests);
    button.style.setProperty("--heat", `${Math.round((75 * tests) / most)}%`);
    return element("td", {}, button);
  };
  const top = shown.map((predicted) => heading("col", predicted, { label: "", predicted }));
  byId("matrix").append(element("tr", {}, element("td"), ...top));
  for (const label of shown) {
    const cellsOfRow = shown.map((predicted) => cell(label, predicted));
    byId("matrix").append(element("tr", {}, heading("row", label, { label, predicted: "" }), ...cellsOfRow));
  }
  byId("matrix").classList.toggle("long", shown.some((index) => data.classes[index].length > 3));
  if (shown.length < data.classes.length) {
    byId("cut").textContent =
      `These are the ${shown.length} classes with most tests. The filters hold them all.`;
  }
}

function drawLayers() {
  const max = data.is_share ? 1 : Math.max(...data.layer_coverage) || 1;
  byId("covered").textContent =
    `${data.criterion.toUpperCase()} of the whole suite: ${covered(data.coverage)}. ` +
    (hasCauses ? "" : "Choose a layer to see the tests aimed at its neurons.");
  data.layers.forEach((layer, index) => {
    const value = data.layer_coverage[index];
    const share = `${covered(value)} of ${count(data.layer_sizes[index])}`;
    const parts = [element("span", {}, layer), element("progress", { max, value, ariaHidden: true })];
    byId("layers").append(shortcut({ layer }, { disabled: hasCauses }, ...parts, element("span", {}, share)));
  });
}

function card(row) {
  const path = data.file[row].split("/").map(encodeURIComponent).join("/");
  const src = data.images?.[row] ?? `${data.folder}/${path}`;
  const lines = [
    `model ${percent(data.target[row])}`,
    ...(hasCauses
      ? [data.referee[row] === null ? "unjudged" : `oracle ${percent(data.referee[row])}`]
      : [`referee ${percent(data.referee[row])}`, `auditor ${percent(data.auditor[row])}`, `neuron ${data.neuron[row]}`]),
    ...(data.source[row] ? [`from ${data.source[row]}`] : []),
  ];
  const button = element(
    "button",
    { title: data.file[row], value: row, onclick: () => mark([row], !marked.has(row)) },
    element(
      "div",
      {},
      ...(data.originals[row] ? [element("img", { src: data.originals[row], alt: "The original" })] : []),
      element("img", { src, alt: data.file[row], onerror: () => (byId("missing").hidden = false) }),
    ),
    element("b", {}, `${data.classes[data.label[row]]} → ${data.classes[data.predicted[row]]}`),
    ...(hasCauses ? [element("strong", {}, data.cause[row])] : []),
    ...lines.map((line) => element("span", {}, line)),
  );
  return button;
}

function showMarks() {
  for (const button of byId("tests").children) {
    button.setAttribute("aria-pressed", marked.has(Number(button.value)));
  }
  byId("save").textContent = `Save wrong labels (${count(marked.size)})`;
}

function mark(rows, wrong) {
  for (const row of rows) marked[wrong ? "add" : "delete"](row);
  remember(store, [...marked]);
  showMarks();
}

function turnTo(number) {
  page = number;
  const rows = matching.slice(page * PAGE, (page + 1) * PAGE);
  const last = page * PAGE + rows.length;
  byId("tests").replaceChildren(...rows.map(card));
  byId("shown").textContent = rows.length
    ? `${count(page * PAGE + 1)} to ${count(last)} of ${count(matching.length)}`
    : "No tests match";
  byId("previous").disabled = !page;
  byId("next").disabled = last >= matching.length;
  showMarks();
  if (byId("filters").getBoundingClientRect().top < 0) byId("filters").scrollIntoView();
}

function filter() {
  const [label, predicted, layer, cause, kind] = FILTERS.map((id) => byId(id).value);
  matching = every.filter(
    (row) =>
      (!label || data.label[row] === Number(label)) &&
      (!predicted || data.predicted[row] === Number(predicted)) &&
      (!layer || layerOf[row] === layer) &&
      (!cause || causesOf[row].includes(cause)) &&
      (!kind || marked.has(row)),
  );
  const rank = {
    doubt: (row) => Math.min(data.referee[row], data.auditor[row] ?? 1),
    sure: (row) => -data.target[row],
  }[byId("order").value];
  if (rank) matching.sort((a, b) => rank(a) - rank(b));
  for (const [button, values] of shortcuts) button.setAttribute("aria-pressed", holds(values));
  turnTo(0);
}

function say(message) {
  Object.assign(byId("message"), { textContent: message, hidden: false });
}

function saveList() {
  const rows = every.filter((row) => marked.has(row)).map((row) => [data.id, data.file[row]]);
  // A browser would rename a second file of one name, and leave the first to be used by mistake.
  const name = `${data.list_name}-${new Date().toISOString().replace(/\D/g, "").slice(0, 14)}.csv`;
  saveCsv(name, [["suite", "file"], ...rows]);
  say(`Give the file to replay or retrain, as --wrong-labels ${name}, to leave these out.`);
}

// No cell that matters holds a separator or a quote, so this reads any spreadsheet's dialect.
async function openList(file) {
  const cells = (await file.text()).replaceAll("\0", "").replaceAll("\\", "/").split(/[\s,;"']+/);
  const rowOf = new Map(data.file.map((name, row) => [name, row]));
  const rows = cells.filter((cell) => cell.endsWith(".png")).map((name) => rowOf.get(name));
  const foreign = cells.some((cell) => /^s[0-9a-f]{12}$/.test(cell) && cell !== data.id);
  // The manifest and audit.csv name every test.
  const named = new Set(rows.filter((row) => row !== undefined)).size;
  if (!rows.length || named === every.length) {
    return say(`${file.name} is no list of wrong labels: it names ${named ? "every" : "no"} test.`);
  }
  if (foreign || rows.includes(undefined)) return say(`${file.name} is for another suite.`);
  mark(rows, true);
  filter();
  say(`Marked the ${count(named)} tests in ${file.name}.`);
}

const [, height, width] = data.image_shape;
byId("tests").style.cssText = `--ratio: ${width / height}; --card: ${(width > 48 ? 10 : 7) * (data.originals.length ? 1.8 : 1)}rem`;
byId("totals").textContent =
  (data.headline ? `${data.headline} ` : `${count(every.length)} tests. `) +
  "The judges that confirm them are models, so your eye has the last word.";
const classOptions = () => data.classes.map((name, index) => new Option(name, index));
const layerOptions = data.layers.map((name) => new Option(name, name));
const options = { label: classOptions(), predicted: classOptions(), layer: layerOptions };
const causes = [...Map.groupBy(causesOf.flat(), String)].sort((a, b) => b[1].length - a[1].length);
options.cause = causes.map(([name, tests]) => new Option(`${name} (${count(tests.length)})`, name));
byId(hasCauses ? "layer" : "cause").parentElement.style.display = "none";
for (const [id, each] of Object.entries(options)) {
  for (const option of [new Option("any", ""), ...each]) byId(id).append(option);
}
byId("coverage").open = !matchMedia("(max-width: 60rem)").matches;
byId("filters").onchange = filter;
byId("clear").onclick = () => {
  for (const id of FILTERS) byId(id).value = "";
  filter();
};
byId("previous").onclick = () => turnTo(page - 1);
byId("next").onclick = () => turnTo(page + 1);
byId("save").onclick = saveList;
byId("open").onclick = () => byId("list").click();
byId("list").onchange = async ({ target }) => {
  if (target.files.length) await openList(target.files[0]);
  target.value = "";
};
// Another tab on the same suite would otherwise overwrite this one's marks.
addEventListener("storage", ({ key }) => {
  if (key !== store) return;
  marked = new Set(recall(store));
  showMarks();
});
drawMatrix();
drawLayers();
filter();

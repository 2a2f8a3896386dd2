// Only one page of tests is ever in the document, so a suite's size does not slow it.
const PAGE = 120;
const RANKS = {
  doubt: (row) => Math.min(data.referee[row], data.auditor[row] ?? 1),
  sure: (row) => -data.target[row],
};
let matching = [];
let drawn = {};

const mistake = (row) => `${data.classes[data.label[row]]} → ${data.classes[data.predicted[row]]}`;
const looked = () => data.file.indexOf(view.test);

// The original, if there is one, and then the test.
function pictures(row) {
  const path = data.file[row].split("/").map(encodeURIComponent).join("/");
  const sources = { "The original": data.originals[row], "The test": data.images?.[row] ?? `${data.folder}/${path}` };
  const onerror = () => (byId("missing").hidden = false);
  return Object.entries(sources).flatMap(([alt, src]) => (src ? element("img", { src, alt, onerror }) : []));
}

function card(row) {
  const look = element(
    "button",
    { className: "look", title: data.file[row], value: row, onclick: () => go({ test: data.file[row] }) },
    element("div", {}, ...pictures(row)),
    element("b", {}, mistake(row)),
    element("span", {}, data.cause[row]),
    element("span", { className: "faint" }, `model ${Math.round(100 * data.target[row])}% sure`),
  );
  const marking = { className: "mark", value: row, tabIndex: -1, title: "Key: M", onclick: () => toggle(row) };
  return element("div", {}, look, element("button", marking, "Wrong label"));
}

function facts(row) {
  const right = data.classes[data.label[row]];
  const opinion = (share) => share !== null && `${percent(share)} sure that it shows ${right}`;
  return Object.entries({
    "Right class": right,
    [data.is_comparison ? "The new model" : "The model"]:
      `${percent(data.target[row])} sure that it shows ${data.classes[data.predicted[row]]}`,
    "The old model": data.is_comparison && `answers ${right}`,
    Cause: data.cause[row],
    [hasCauses ? "The oracle" : "The referee"]: opinion(data.referee[row]),
    "The auditor": opinion(data.auditor[row]),
    "Aimed at": data.neuron[row] && `channel ${data.neuron[row].split(":").at(-1)} of the layer ${layerOf[row]}`,
    "Made from": data.source[row] || "noise, by a generator",
    "File in the suite": data.file[row],
  }).filter(([, value]) => value);
}

function showCloseView() {
  const [dialog, row] = [byId("close-view"), looked()];
  if (row < 0) {
    if (!dialog.open) return;
    dialog.close();
    return byId("tests").querySelector(`[value="${byId("close-mark").value}"]`)?.focus();
  }
  const place = matching.indexOf(row);
  const captioned = (image) => element("figure", {}, image, element("figcaption", {}, image.alt));
  byId("close-title").textContent = mistake(row);
  byId("close-pictures").replaceChildren(...pictures(row).map(captioned));
  byId("facts").replaceChildren(...facts(row).flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
  byId("close-place").textContent = place < 0 ? "" : `${count(place + 1)} of ${count(matching.length)}`;
  byId("close-mark").value = row;
  byId("earlier").disabled = place < 1;
  byId("later").disabled = place < 0 || place === matching.length - 1;
  if (!dialog.open) dialog.showModal();
}

function step(by) {
  const place = matching.indexOf(looked());
  if (place < 0 || matching[place + by] === undefined) return;
  go({ test: data.file[matching[place + by]], page: Math.floor((place + by) / PAGE) + 1 }, true);
}

function drawPage() {
  const first = (view.page - 1) * PAGE;
  const rows = matching.slice(first, first + PAGE);
  byId("tests").replaceChildren(...rows.map(card));
  byId("shown").textContent = rows.length
    ? `${count(first + 1)} to ${count(first + rows.length)} of ${count(matching.length)}`
    : "No tests match";
  byId("previous").disabled = !first;
  byId("next").disabled = first + rows.length >= matching.length;
  if (byId("filters").getBoundingClientRect().top < 0) byId("filters").scrollIntoView();
}

// A test whose mark is taken back stays in view until the filters change, or `afresh` is given.
function show(afresh = false) {
  readAddress();
  const filters = `${Object.keys(CHOICES).map((id) => view[id])}`;
  if ((afresh ||= filters !== drawn.filters)) {
    const rank = RANKS[view.order];
    matching = rank ? passing().sort((a, b) => rank(a) - rank(b)) : passing();
    drawCounts();
  }
  view.page = Math.min(view.page, Math.ceil(matching.length / PAGE) || 1);
  if (afresh || view.page !== drawn.page) drawPage();
  drawn = { filters, page: view.page };
  for (const id of Object.keys(CHOICES)) byId(id).value = view[id];
  showCloseView();
  showMarks();
}

const [, height, width] = data.image_shape;
document.body.style.cssText = `--ratio: ${width / height}; --rendering: ${width > 96 ? "auto" : "pixelated"};
  --card: ${(width > 48 ? 10 : 7) * (data.originals.length ? 1.8 : 1)}rem`;
byId("coverage").open = !isNarrow() && !hasCauses;

byId("filters").onchange = ({ target }) => go({ [target.id]: target.value, page: 1 });
byId("clear").onclick = () => go({ ...Object.fromEntries(FILTERS.map((id) => [id, ""])), page: 1 });
byId("previous").onclick = () => go({ page: view.page - 1 });
byId("next").onclick = () => go({ page: view.page + 1 });
byId("to-tests").onclick = () => byId("tests").querySelector(".look")?.focus();
byId("to-matrix").onclick = () => byId("mistakes").focus();
byId("earlier").onclick = () => step(-1);
byId("later").onclick = () => step(1);
byId("close-mark").onclick = () => toggle(looked());
byId("close").onclick = () => go({ test: "" }, true);
byId("close-view").onclose = ({ target }) => view.test && !target.open && go({ test: "" }, true);
addEventListener("keydown", (event) => {
  if (isShortcut(event)) return;
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const row = view.test ? looked() : Number(event.target.closest("#tests button")?.value ?? -1);
  if (by && view.test) step(by);
  else if (keyOf(event) === "m" && !event.repeat && row >= 0) toggle(row);
});
addEventListener("popstate", () => show());
addEventListener("pageshow", () => show());
show();

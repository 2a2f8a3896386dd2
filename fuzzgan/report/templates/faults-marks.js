// The tests that are marked as wrongly labelled, and lists of them.
const store = `fuzzgan-marks-${data.id}`;
let marked = new Set(recall(store));
let savedAs;

function say(message, isError = false) {
  Object.assign(byId("message"), { textContent: message, hidden: !message, className: isError ? "error" : "" });
}

function showMarks() {
  for (const button of document.querySelectorAll(".mark")) {
    button.setAttribute("aria-pressed", marked.has(Number(button.value)));
  }
  byId("save").textContent = `Save wrong labels (${count(marked.size)})`;
  byId("save").disabled = byId("forget").disabled = !marked.size;
}

function marksChanged() {
  say(savedAs ? `The marks have changed, so the list saved before is out of date.` : "");
  showMarks();
  drawCounts();
}

function mark(rows, wrong) {
  for (const row of rows) marked[wrong ? "add" : "delete"](row);
  remember(store, [...marked]);
  marksChanged();
}

const toggle = (row) => mark([row], !marked.has(row));

function saveList() {
  const rows = every.filter((row) => marked.has(row)).map((row) => [data.id, data.file[row]]);
  // A browser would rename a second file of one name, and leave the first to be used by mistake.
  savedAs = `${data.list_name}-${new Date().toISOString().replace(/\D/g, "").slice(0, 14)}.csv`;
  saveCsv(savedAs, [["suite", "file"], ...rows]);
  say(`Give the file to replay or retrain, as --wrong-labels ${savedAs}, to leave these out.`);
}

// No cell that matters holds a separator or a quote, so this reads any spreadsheet's dialect.
function rowsIn(text, name) {
  const rowOf = new Map(data.file.map((file, row) => [file, row]));
  const lines = text.replace(/[\0\uFFFD]/g, "").replaceAll("\\", "/").split(/\r\n?|\n/);
  const table = lines.map((line) => line.split(/[\s,;"']+/).filter(Boolean));
  const files = table.map((cells) => cells.find((cell) => rowOf.has(cell)));
  // A title or some notes may stand above the headings, but no test may.
  const first = files.findIndex(Boolean);
  const above = first < 0 ? table : table.slice(0, first);
  const heading = above.findLastIndex((cells) => cells.some((cell) => /^(file|sep=)$/i.test(cell)));
  const rows = new Set();
  for (const [index, line] of lines.entries()) {
    const [cells, file] = [table[index], files[index]];
    if (!cells.length || index <= heading) continue;
    const where = `Line ${index + 1} of ${name}`;
    const suites = cells.slice(0, 3).filter((cell) => /^s[0-9a-f]{12}$/i.test(cell));
    if (suites.some((id) => id.toLowerCase() !== data.id)) {
      throw Error(`${where} is for another suite.`);
    }
    if (!file) throw Error(`${where} names no test of this suite: ${line.trim().slice(0, 100)}.`);
    rows.add(rowOf.get(file));
  }
  // The manifest and audit.csv name every test.
  if (!rows.size || rows.size === every.length) {
    throw Error(`${name} is no list of wrong labels: it names ${rows.size ? "every" : "no"} test.`);
  }
  return rows;
}

async function openList(file) {
  const before = marked.size;
  try {
    mark(rowsIn(await file.text(), file.name), true);
  } catch (error) {
    return say(`${error.message} Nothing was marked.`, true);
  }
  show(true);
  const added = `Marked ${tests(marked.size - before)} from ${file.name}`;
  say(before ? `${added}, beside the ${count(before)} already marked: ${count(marked.size)} in all.` : `${added}.`);
}

byId("save").onclick = saveList;
byId("open").onclick = () => byId("list").click();
byId("list").onchange = async ({ target }) => {
  if (target.files.length) await openList(target.files[0]);
  target.value = "";
};
byId("forget").onclick = () => {
  if (!confirm(`Clear the marks of ${tests(marked.size)}?`)) return;
  mark([...marked], false);
  show(true);
};
// Another tab on the same suite would otherwise overwrite this one's marks.
addEventListener("storage", ({ key }) => {
  if (key !== store) return;
  marked = new Set(recall(store));
  marksChanged();
});

"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

// Strings among the children become text, never markup.
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// A browser may deny a local file any storage. The page then works, and forgets when closed.
function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

function remember(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
  } catch {
    onbeforeunload = (event) => event.preventDefault();
  }
}

// Cells are numbers, fixed words or percent-encoded paths, so none needs quotes.
function saveCsv(name, rows) {
  const asText = (cell) => String(cell).replace(/^[-=+@']/, "'$&");
  const lines = rows.map((row) => `${row.map(asText).join(",")}\r\n`);
  const href = URL.createObjectURL(new Blob(lines, { type: "text/csv" }));
  element("a", { href, download: name }).click();
}

const isShortcut = (event) => event.ctrlKey || event.metaKey || event.altKey;

// The Latin letter or digit that was typed. On a layout with others there, it is the key's place.
function keyOf({ key, code }) {
  const typed = /^[a-z\d]$/i.test(key) ? key : code.match(/^(?:Key|Digit)(.)$/)?.[1];
  return (typed ?? key).toLowerCase();
}

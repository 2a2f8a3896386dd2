const KEYS = "1234567890abcdefhijklmnopqstuvwyz";
const store = `fuzzgan-study-${data.study}`;
const total = data.images.length;

function newRater() {
  const digits = crypto.getRandomValues(new Uint32Array(2));
  const rater = `r${[...digits].map((digit) => digit.toString(16)).join("")}`;
  return { rater, started: false, saved: false, answers: [] };
}

// `answers` holds an [origin, class] for each image done, and `draft` the one in hand.
let state = recall(store) ?? newRater();
let draft = [];

const namesAreKeys = data.classes.every((name) => /^\d$/.test(name));
const choices = [
  { part: 0, value: "real", title: "Real", key: "r" },
  { part: 0, value: "generated", title: "Generated", key: "g" },
  ...data.classes.map((title, value) => ({
    part: 1, value, title, key: namesAreKeys ? title : KEYS[value],
  })),
  { part: 1, value: data.cannotTell, title: "Can't tell", key: "x" },
];

const screen = () => (!state.started ? "welcome" : state.answers.length < total ? "question" : "end");

function show() {
  const done = state.answers.length;
  remember(store, state);
  for (const id of ["welcome", "question", "end"]) byId(id).hidden = id !== screen();
  byId("restart").hidden = !done;
  byId("saved").textContent = state.saved ? "Look for the file among your downloads." : "";
  if (screen() !== "question") {
    document.querySelector(`#${screen()} .main`)?.focus();
    return;
  }
  byId("picture").src = data.images[done];
  byId("progress").value = done;
  byId("count").textContent = `${done + 1} of ${total}`;
  byId("back").disabled = !done && !draft.length;
  for (const { button, part, value } of choices) {
    button.setAttribute("aria-pressed", draft[part] === value);
  }
}

function choose({ part, value }) {
  draft[part] = value;
  if (draft[0] !== undefined && draft[1] !== undefined) {
    state.answers.push(draft);
    draft = [];
  }
  show();
}

function back() {
  if (!draft.length) {
    state.answers.pop();
    state.saved = false;
  }
  draft = [];
  show();
}

for (const choice of choices) {
  const hint = choice.key && choice.key !== choice.title;
  // The second half of a double tap would answer for the next image.
  const onclick = ({ detail }) => detail > 1 || choose(choice);
  choice.button = element("button", { onclick }, choice.title);
  if (hint) choice.button.append(element("kbd", { ariaHidden: true }, choice.key.toUpperCase()));
  byId(choice.part ? "classes" : "origins").append(choice.button);
}

addEventListener("keydown", (event) => {
  if (event.repeat || isShortcut(event) || !state.started) return;
  const choice = choices.find(({ key }) => key === event.key.toLowerCase());
  if (event.key === "Backspace") back();
  else if (choice && screen() === "question") choose(choice);
  else return;
  event.preventDefault();
});

byId("start")?.addEventListener("click", () => {
  state.started = true;
  show();
});
byId("back").onclick = byId("return").onclick = back;
byId("save").onclick = () => {
  const rows = state.answers.map((answer, at) => [data.study, state.rater, at + 1, ...answer]);
  state.saved = true;
  show();
  saveCsv(`${data.study}-${state.rater}.csv`, [data.columns, ...rows]);
};
byId("restart").onclick = () => {
  if (!state.saved && !confirm("These answers have not been saved. Discard them?")) return;
  [state, draft] = [newRater(), []];
  show();
};
// Another tab on the same study would otherwise overwrite this one's answers.
addEventListener("storage", ({ key }) => {
  if (key !== store) return;
  [state, draft] = [recall(store) ?? state, []];
  show();
});
show();

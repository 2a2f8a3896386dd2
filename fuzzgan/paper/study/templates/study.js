const KEYS = "1234567890abcdefhijklmnopqstuvwyz";
// A second class this soon after the first is a correction of it.
const CORRECTION_MILLISECONDS = 700;
const store = `fuzzgan-study-${data.study}`;
const total = data.images.length;

// `answers` holds an [origin, class] for each image done. `earlier` are the rows of all who have
// finished here: a page cannot know that a download arrived, so it never drops them.
function newRater(earlier = []) {
  const digits = crypto.getRandomValues(new Uint32Array(2));
  const rater = `r${[...digits].map((digit) => digit.toString(16)).join("")}`;
  return { rater, started: false, sealed: false, answers: [], earlier };
}

let state = { ...newRater(), ...recall(store) };
// The image in view, the origin chosen for it if it is new, and the last class that was given.
let at = state.answers.length;
let origin;
let last;

const namesAreKeys = data.classes.every((name) => /^\d$/.test(name));
const choices = [
  { part: 0, value: "real", title: "Real", key: "r" },
  { part: 0, value: "generated", title: "Generated", key: "g" },
  ...data.classes.map((title, value) => ({
    part: 1, value, title, key: namesAreKeys ? title : KEYS[value],
  })),
  { part: 1, value: data.cannotTell, title: "Can't tell", key: "x" },
];

const screen = () => (!state.started ? "welcome" : at < total ? "question" : "end");
const rows = () => state.answers.map((answer, index) => [data.study, state.rater, index + 1, ...answer]);
const inWords = (answer) =>
  choices.filter(({ part, value }) => answer[part] === value).map(({ title }) => title).join(", ");

function show(warning = "") {
  remember(store, state);
  for (const id of ["welcome", "question", "end"]) byId(id).hidden = id !== screen();
  byId("restart").hidden = !state.answers.length;
  byId("return").hidden = state.sealed;
  byId("saved").textContent = state.sealed ? "Look for the file among your downloads. If it is not there, save again." : "";
  if (total) {
    byId("earlier").hidden = !state.earlier.length;
    byId("earlier").textContent = `Save the answers of all who came before (${state.earlier.length / total})`;
  }
  if (screen() !== "question") {
    document.querySelector(`#${screen()} .main`)?.focus();
    return;
  }
  const answer = state.answers[at] ?? [origin];
  const previous = at ? `Image ${at}: ${inWords(state.answers[at - 1])}.` : "";
  byId("picture").src = data.images[at];
  byId("progress").value = at;
  byId("count").textContent = `${at + 1} of ${total}`;
  byId("back").disabled = !at;
  byId("forward").hidden = !state.answers[at];
  byId("classes").classList.toggle("waiting", !answer[0]);
  byId("note").textContent = warning || (state.answers[at] ? `You answered: ${inWords(answer)}.` : previous);
  byId("note").classList.toggle("alarm", Boolean(warning));
  for (const { button, part, value } of choices) {
    button.setAttribute("aria-pressed", answer[part] === value);
  }
}

function turnTo(image) {
  [at, origin, last] = [image, undefined, undefined];
  show();
}

// A class ends an image, and an origin must begin the next. So no doubled press can reach it.
function choose({ part, value }) {
  const answer = state.answers[at] ?? [origin];
  if (state.sealed) return;
  if (part === 0) {
    [origin, answer[0]] = [value, value];
  } else if (answer[0] && at < total) {
    state.answers[at] = [answer[0], value];
    last = { image: at, time: Date.now() };
    [at, origin] = [state.answers.length, undefined];
  } else if (last && Date.now() - last.time < CORRECTION_MILLISECONDS) {
    state.answers[last.image][1] = value;
  } else {
    return show("First say whether this image is real or generated.");
  }
  show();
}

const back = () => at && !state.sealed && turnTo(at - 1);

for (const choice of choices) {
  const hint = choice.key && choice.key !== choice.title;
  choice.button = element("button", { onclick: () => choose(choice) }, choice.title);
  if (hint) choice.button.append(element("kbd", { ariaHidden: true }, choice.key.toUpperCase()));
  byId(choice.part ? "classes" : "origins").append(choice.button);
}

addEventListener("keydown", (event) => {
  if (event.repeat || isShortcut(event) || !state.started) return;
  const choice = choices.find(({ key }) => key === keyOf(event));
  if (event.key === "Backspace") back();
  else if (choice) choose(choice);
  else return;
  event.preventDefault();
});

byId("start")?.addEventListener("click", () => {
  state.started = true;
  show();
});
byId("earlier")?.addEventListener("click", () => saveCsv(`${data.study}-all.csv`, [data.columns, ...state.earlier]));
byId("back").onclick = byId("return").onclick = back;
byId("forward").onclick = () => turnTo(at + 1);
byId("save").onclick = () => {
  state.sealed = true;
  show();
  saveCsv(`${data.study}-${state.rater}.csv`, [data.columns, ...rows()]);
};
byId("restart").onclick = () => {
  const isWhole = state.answers.length === total;
  const question = isWhole
    ? "Hand over to another person? Make sure that your file is among the downloads."
    : "These answers are unfinished. Discard them?";
  if (!confirm(question)) return;
  state = newRater(isWhole ? [...state.earlier, ...rows()] : state.earlier);
  turnTo(0);
};
// Another tab on the same study would otherwise overwrite this one's answers.
addEventListener("storage", ({ key }) => {
  if (key !== store) return;
  state = recall(store) ?? state;
  turnTo(state.answers.length);
});
show();

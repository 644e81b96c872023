// The marking page. Each answer's mark has a key of its own in the browser, so that two tabs, or a
// page that has been made again, lose nothing. The HTML in the data was made safe in Python.
const byId = (id) => document.getElementById(id);
const { assignment, questions, items } = JSON.parse(byId("data").textContent);
const PREFIX = "backprop-marks:1:";
const COMMENT_KEYS = [..."QWERTYUIOP"];
const round = (points) => Number(points.toFixed(4));

const unstored = new Map(); // what the browser would not keep
let unsaved = false;

function read(key, otherwise) {
  try {
    return unstored.get(key) ?? JSON.parse(localStorage.getItem(PREFIX + key)) ?? otherwise;
  } catch {
    return otherwise;
  }
}

function write(key, value) {
  try {
    localStorage.setItem(PREFIX + key, JSON.stringify(value));
    unstored.delete(key);
  } catch {
    unstored.set(key, value);
    unsaved = true;
    byId("warning").textContent = "This browser is not keeping your marks. Save them often.";
  }
}

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** A mark is for one version of an answer, and for the mark that the gradebook had then. */
const keyOf = (item) => `${item.id}:${item.work}:${JSON.stringify(item.before)}`;

function markOf(item) {
  const [score, comment] = item.before;
  const mark = read(keyOf(item), { score, comment, ticks: [] });
  const { maximum } = questions[item.question];
  if (mark.maximum && mark.score !== null)
    mark.score = round((mark.score * maximum) / mark.maximum);
  return { ...mark, maximum };
}

const isMarked = (item) => markOf(item).score !== null;
const pageKey = `place:${items[0].id}`;
let at = Math.min(read(pageKey, 0), items.length - 1);
const question = () => questions[items[at].question];
const reusableKey = () => `comments:${assignment}:${items[at].question}`;

function change(fields) {
  const time = new Date().toISOString();
  write(keyOf(items[at]), { ...markOf(items[at]), ...fields, time });
  showMark();
}

function setTicks(ticks) {
  const earned = question().ticks.map(([points], index) => points * (ticks[index] ?? 0));
  const score = round(earned.reduce((sum, points) => sum + points, 0));
  change({ ticks, score: Math.min(score, question().maximum) });
}

function tick(index, share) {
  if (index >= question().ticks.length) return;
  const ticks = [...markOf(items[at]).ticks];
  ticks[index] = ticks[index] === share ? 0 : share;
  setTicks(ticks);
}

function setAll(share) {
  change({ ticks: question().ticks.map(() => share), score: share * question().maximum });
}

const paragraphs = (text) => text.split(/\n\s*\n/).map((part) => part.trim());

function rememberComment() {
  const typed = paragraphs(byId("comment").value).filter(Boolean);
  write(reusableKey(), [...new Set([...read(reusableKey(), []), ...typed])]);
}

function toggleComment(text) {
  const parts = paragraphs(markOf(items[at]).comment).filter(Boolean);
  const others = parts.filter((part) => part !== text);
  change({ comment: (others.length < parts.length ? others : [...parts, text]).join("\n\n") });
}

function reusableComment(text, index, used) {
  const use = element(
    "button",
    { className: "use", ariaPressed: used.includes(text), onclick: () => toggleComment(text) },
    element("kbd", { hidden: !COMMENT_KEYS[index] }, COMMENT_KEYS[index] ?? ""),
    text,
  );
  const forget = () => {
    write(reusableKey(), read(reusableKey(), []).toSpliced(index, 1));
    showMark();
  };
  return element("div", {}, use, element("button", { onclick: forget }, "Forget"));
}

function showMark() {
  const mark = markOf(items[at]);
  const ticks = question().ticks.map(([points, words], index) => {
    const share = mark.ticks[index] ?? 0;
    return element(
      "button",
      {
        ariaPressed: { 0: "false", 1: "true" }[share] ?? "mixed",
        onclick: (event) => tick(index, event.shiftKey ? 0.5 : 1),
      },
      element("kbd", {}, index + 1),
      element("div", { innerHTML: words }),
      element("span", {}, `${round(share * points)} of ${round(points)}`),
    );
  });
  byId("ticks").replaceChildren(...ticks);
  for (const name of ["score", "comment"]) {
    if (document.activeElement !== byId(name)) byId(name).value = mark[name] ?? "";
  }
  const used = paragraphs(mark.comment);
  const reusable = read(reusableKey(), []).map((text, index) => reusableComment(text, index, used));
  byId("reusable").replaceChildren(...reusable);
  const done = items.filter(isMarked).length;
  const next = done === items.length ? " Now choose Save marks." : "";
  byId("progress").textContent = `${done} of ${items.length} marked.${next}`;
}

function extras(item) {
  const folded = (title, open, node) =>
    element("details", { open }, element("summary", {}, title), node);
  const found = item.pictures.map((src) => element("img", { src, alt: "Pasted by the student" }));
  if (item.elsewhere) {
    const words = element("div", { innerHTML: item.elsewhere });
    found.push(folded("Other words in their notebook", !item.answer, words));
  }
  if (item.context) found.push(folded("All their code", false, element("pre", {}, item.context)));
  for (const [download, bytes] of item.files) {
    const href = `data:application/octet-stream;base64,${bytes}`;
    found.push(element("p", {}, "Also handed in: ", element("a", { href, download }, download)));
  }
  if (item.too_large) {
    const text = `Files too large for this page: ${item.too_large}. Mark this one in formgrader.`;
    found.push(element("p", { className: "bad" }, text));
  }
  return found;
}

function show(index) {
  document.activeElement.blur();
  at = Math.max(0, Math.min(index, items.length - 1));
  write(pageKey, at);
  const item = items[at];
  const { title, text, model, plot, printed, maximum } = question();
  byId("place").textContent = `Answer ${at + 1} of ${items.length}: ${title}`;
  byId("held").textContent = `Held, because ${item.held}`;
  byId("held").hidden = !item.held;
  byId("answer").innerHTML = item.answer;
  if (item.code) byId("answer").append(element("pre", {}, item.code));
  else if (!item.answer) byId("answer").append(element("p", {}, "There is nothing in its cell."));
  byId("answer").scrollTop = 0;
  byId("extras").replaceChildren(...extras(item));
  byId("question").innerHTML = text;
  byId("model").innerHTML = model;
  Object.assign(byId("plot"), { hidden: !plot }, plot && { src: plot });
  Object.assign(byId("printed"), { hidden: !printed, textContent: printed });
  byId("maximum").textContent = byId("score").max = maximum;
  showMark();
}

function showUnmarked() {
  const order = [...items.keys()].map((step) => (at + 1 + step) % items.length);
  show(order.find((index) => !isMarked(items[index])) ?? at);
}

function save() {
  const marker = byId("marker").value.trim();
  byId("warning").textContent = marker ? "" : "Enter your name, and then save.";
  if (!marker) return byId("marker").focus();
  const browser = read("browser", Math.random().toString(36).slice(2));
  write("browser", browser);
  const marks = items.flatMap((item) => {
    const { score, maximum, comment, time } = markOf(item);
    const { id, work, before } = item;
    const isNew = time && score !== null;
    return isNew ? [{ id, work, score, maximum, comment, before, marker, time, browser }] : [];
  });
  const file = new Blob([JSON.stringify({ format: 1, assignment, marks }, null, 1)]);
  const download = `marks-${assignment}-${marker.replace(/[^\p{L}\p{N}]+/gu, "-")}.json`;
  element("a", { href: URL.createObjectURL(file), download }).click();
  unsaved = false;
  const left = items.filter((item) => !isMarked(item)).length;
  if (left)
    byId("warning").textContent =
      `Saved, but for ${left} answers with no points yet, and any comments on them.`;
}

const shortcuts = {
  Enter: () => show(at + 1),
  ArrowRight: () => show(at + 1),
  ArrowLeft: () => show(at - 1),
  N: showUnmarked,
  F: () => setAll(1),
  C: () => byId("comment").focus(),
};

/** Digits go by the key's place, because Shift changes what it types. */
function actionFor({ key, code, shiftKey }) {
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(code)?.[1];
  if (digit) return digit === "0" ? () => setAll(0) : () => tick(digit - 1, shiftKey ? 0.5 : 1);
  const name = key.length === 1 ? key.toUpperCase() : key;
  const comment = read(reusableKey(), [])[COMMENT_KEYS.indexOf(name)];
  return comment ? () => toggleComment(comment) : shortcuts[name];
}

addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches("input, textarea")) {
    if (key === "Escape" || (key === "Enter" && target.matches("input"))) target.blur();
  } else if (!(key === "Enter" && target.matches("button, a, summary")) && actionFor(event)) {
    event.preventDefault();
    actionFor(event)();
  }
});
byId("comment").oninput = ({ target }) => change({ comment: target.value });
byId("comment").onchange = () => {
  rememberComment();
  setTimeout(showMark, 300); // after any click that ended the typing, whose button this replaces
};
byId("score").oninput = ({ target }) => {
  const isNumber = target.value !== "" && target.validity.valid;
  change({ score: isNumber ? Number(target.value) : null, ticks: [] });
};
byId("marker").value = read("marker", "");
byId("marker").oninput = ({ target }) => write("marker", target.value);
byId("previous").onclick = shortcuts.ArrowLeft;
byId("next").onclick = shortcuts.ArrowRight;
byId("unmarked").onclick = showUnmarked;
byId("save").onclick = save;
addEventListener("storage", showMark);
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
show(at);

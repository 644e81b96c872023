// Puts an exercise page together: answers, demonstrations, the written question and the files.
import { Answer } from "./answer.js";
import { KEYS, namesFor } from "./cell.js";
import { Draft, NOT_SAVED, storageWorks } from "./draft.js";
import { downloadChecks, downloadNotebook, openNotebook } from "./notebook.js";
import { scoreTable, total } from "./scores.js";
import { Toolbar } from "./toolbar.js";
import { Trial } from "./trial.js";

const { element, button } = book;
const SCRATCH = `# Try anything here. It runs after all your answers, and is not graded.
from worked.plot import plot

z = np.linspace(-3, 3, 61)
plot({"square": (z, z**2)}, x="z")`;

async function textAt(link) {
  const response = await fetch(link.href);
  if (!response.ok) throw new Error(`${response.url} gave status ${response.status}`);
  return response.text();
}

const links = [...document.querySelectorAll(".downloads a[download]")];
const name = links[0].getAttribute("href").replace(".ipynb", "");
// Fetched now, so that the reader can still take their work away if the server has gone.
const [notebook, checks] = await Promise.all(links.map(textAt));
const assignment = { name, notebook, checks };

const answers = [];
const trials = [];
const drafts = new Map();
const summary = element("a", { href: "#live-progress" });
const table = element("div");
const panel = element("div", { id: "live-progress" }, table);

function refresh() {
  for (const cell of [...answers, ...trials]) cell.refresh();
  summary.textContent = `You have ${total(answers)} points so far.`;
  table.replaceChildren(scoreTable(answers));
  book.recordProgress(answers.filter((answer) => answer.current?.passed).length, answers.length);
}

function addTrial(block, names, title) {
  trials.push(new Trial({ block, names, title, assignment, answers, onChange: refresh }));
  return trials.at(-1);
}

function addWrittenAnswer(question) {
  const draft = new Draft([name, "written"], "");
  const box = element("textarea", { value: draft.text, oninput: () => draft.save(box.value) });
  draft.listeners.push((text) => {
    if (box.value !== text) box.value = text;
  });
  const label = element("label", {}, "Your written answer", box);
  question.append(label, draft.undoButton, draft.warning);
  drafts.set("written", draft);
}

/** There is one notebook to download, and it always holds the reader's work. */
function fileButtons() {
  const status = element("p", { role: "status" });
  const open = async (file) => {
    if (file) status.textContent = await openNotebook(file, assignment, drafts, scratch.draft);
    picker.value = "";
  };
  const picker = element("input", { type: "file", hidden: true });
  picker.onchange = () => open(picker.files[0]);
  const bar = element(
    "div",
    { className: "bar" },
    button("Download my notebook", () => downloadNotebook(assignment, drafts, scratch.draft)),
    button(`Download ${name}_checks.py`, () => downloadChecks(assignment)),
    button("Open a notebook", () => picker.click()),
    picker,
  );
  return { node: element("div", { className: "files" }, bar, status), open };
}

function addIntroduction() {
  const files = fileButtons();
  const saving = storageWorks()
    ? "Your work is saved in this browser as you type."
    : element("strong", { className: "warning" }, NOT_SAVED);
  const elsewhere =
    "To hand in, or to work in JupyterLab, VS Code or Colab, download your notebook, and keep the " +
    "checks beside it. To carry on here, open it again, or drop it on this page.";
  document
    .querySelector(".downloads")
    .replaceChildren(
      element(
        "p",
        {},
        `Write each function in its editor, and check it. ${KEYS} `,
        saving,
        " ",
        summary,
      ),
      element("p", {}, elsewhere),
      files.node,
    );
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
  addEventListener("drop", async (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    await files.open(event.dataTransfer.files[0]);
    files.node.scrollIntoView({ block: "center" });
  });
}

function addProgress() {
  const checkAll = async (python) => {
    for (const answer of answers) await answer.check(python);
  };
  panel.append(new Toolbar("Check all", checkAll).node, fileButtons().node);
  const place = document.querySelector(".notebook-progress");
  if (place) place.replaceWith(panel);
  else document.querySelector("article").append(panel);
}

function addScratch() {
  const block = element("div", {}, element("pre", {}, SCRATCH));
  panel.after(block);
  const trial = addTrial(block, [name, "scratch-cell"], "Scratch cell");
  trial.node.id = "scratch";
  return trial;
}

for (const node of document.querySelectorAll(".answer")) {
  const answer = new Answer(node, assignment, answers, refresh);
  answer.toolbar.status.before(element("a", { href: "#scratch" }, "Scratch cell"));
  answers.push(answer);
  drafts.set(answer.name, answer.draft);
}
const demos = [...document.querySelectorAll(".runnable")];
namesFor(demos).forEach((names, at) => {
  addTrial(demos[at], names, "Runs on your code");
});
document.querySelectorAll(".written").forEach(addWrittenAnswer);
addProgress();
const scratch = addScratch();
addIntroduction();
refresh();
await Promise.all([...answers, scratch].map((cell) => cell.open()));
document.body.classList.add("editors-open");

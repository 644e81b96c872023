// Puts an exercise page together: answers, the written question, progress and the download.
import { Answer } from "./answer.js";
import { button, element } from "./dom.js";
import { downloadNotebook } from "./download.js";
import { Draft, NOT_SAVED } from "./draft.js";
import { KEYS } from "./editor.js";
import { progressTable, total } from "./progress.js";
import { fetched } from "./site.js";
import { storageWorks } from "./storage.js";
import { Toolbar } from "./toolbar.js";

const [notebookLink, checksLink] = document.querySelectorAll(".downloads a[download]");
const name = notebookLink.getAttribute("href").replace(".ipynb", "");
// Fetched now, so that the reader can still take their work away if the server has gone.
const notebook = await (await fetched(notebookLink.href)).text();
const checks = await (await fetched(checksLink.href)).text();
const assignment = { name, notebook, checks };

const answers = [];
const drafts = [];
const summary = element("a", { href: "#live-progress" });
const table = element("div");

function showProgress() {
  summary.textContent = `You have ${total(answers)} points so far.`;
  table.replaceChildren(progressTable(answers));
}

function addWrittenAnswer(question) {
  const box = element("textarea", { oninput: () => draft.save(box.value) });
  const draft = new Draft(name, "written", "", (text) => {
    box.value = text;
  });
  box.value = draft.text;
  question.append(element("label", {}, "Your written answer", box), draft.warning);
  drafts.push(draft);
}

function addIntroduction() {
  const text = `Write each function in its editor, and check it. NumPy is imported for you. ${KEYS} `;
  const note = element("p", { className: "live-note" }, text);
  if (storageWorks()) note.append("Your work is saved in this browser as you type. ", summary);
  else note.append(element("strong", { className: "live-warning" }, NOT_SAVED), " ", summary);
  document.querySelector(".downloads").before(note);
}

function addProgress() {
  const checkAll = async (python) => {
    for (const answer of answers) if (answer.checkable) await answer.check(python);
  };
  const download = button("Download my notebook", () => downloadNotebook(assignment, drafts));
  const advice = element(
    "p",
    {},
    "The notebook holds your functions and your written answer, ready to hand in. To run it, keep ",
    checksLink.cloneNode(true),
    " beside it.",
  );
  const bar = new Toolbar("Check all", checkAll, download).node;
  const panel = element("div", { id: "live-progress" }, table, bar, advice);
  const place = document.querySelector(".notebook-progress");
  if (place) place.replaceWith(panel);
  else document.querySelector("article").append(panel);
}

for (const node of document.querySelectorAll(".answer")) {
  const answer = new Answer(node, assignment, [...answers], showProgress);
  answers.push(answer);
  drafts.push(answer.draft);
}
document.querySelectorAll(".written").forEach(addWrittenAnswer);
addIntroduction();
addProgress();
showProgress();
await Promise.all(answers.map((answer) => answer.open()));

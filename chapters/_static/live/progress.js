// The table of the reader's points so far.
import { element } from "./dom.js";

const round = (points) => Number(points.toFixed(2));

function status(answer) {
  if (!answer.checkable) return "checked in the notebook";
  if (!answer.score) return "not checked yet";
  if (answer.editedSinceCheck) return "check again: code has changed";
  return answer.score.passed ? "done" : "see its check";
}

const earned = (answer) => answer.score?.points ?? 0;

function row(tag, ...cells) {
  return element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
}

export function total(answers) {
  const sum = (value) => round(answers.reduce((total, answer) => total + value(answer), 0));
  return `${sum(earned)} of ${sum((answer) => answer.maximum)}`;
}

export function progressTable(answers) {
  const rows = answers.map((answer) => {
    const link = element("a", { href: `#${answer.node.id}` }, answer.name);
    return row("td", link, total([answer]), status(answer));
  });
  return element(
    "table",
    { className: "table" },
    element("thead", {}, row("th", "Function", "Points", "Status")),
    element("tbody", {}, ...rows, row("th", "Total", total(answers), "")),
  );
}

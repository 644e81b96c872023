// The table of the reader's points so far. Only a check of the present code counts.
const { element } = book;

const round = (points) => Number(points.toFixed(2));

function status(answer) {
  if (answer.current) return answer.current.passed ? "done" : "see its check";
  if (!answer.draft.edited) return "not written";
  return answer.score ? "check again: code has changed" : "not checked yet";
}

function row(tag, ...cells) {
  return element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
}

export function total(answers) {
  const sum = (value) => round(answers.reduce((total, answer) => total + value(answer), 0));
  return `${sum((answer) => answer.current?.points ?? 0)} of ${sum((answer) => answer.maximum)}`;
}

export function scoreTable(answers) {
  const rows = answers.map((answer) => {
    const link = element("a", { href: `#${answer.id}` }, answer.name);
    return row("td", link, total([answer]), status(answer));
  });
  return element(
    "table",
    {},
    element("thead", {}, row("th", "Function", "Points", "Status")),
    element("tbody", {}, ...rows),
    element("tfoot", {}, row("td", "Total", total(answers), "")),
  );
}

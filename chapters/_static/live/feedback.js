// Lays out the checker's report on one function.
const { element, root } = book;

function hint({ name, text, reading, address }) {
  const link = address ? [" ", element("a", { href: new URL(address, root) }, reading), "."] : [];
  return element("p", {}, `${text} `, element("code", {}, `[${name}]`), ...link);
}

function property([mark, text]) {
  return element("li", { className: { yes: "live-met", no: "live-unmet" }[mark] ?? "" }, text);
}

export function feedback(report) {
  if (!report) return [];
  const box = element(
    "div",
    { className: `live-report ${report.passed ? "live-passed" : "live-failed"}` },
    element("p", {}, element("strong", {}, report.headline)),
  );
  if (report.properties.length) box.append(element("ul", {}, ...report.properties.map(property)));
  box.append(...report.hints.map(hint), ...report.remarks.map((text) => element("p", {}, text)));
  if (report.evidence) box.append(element("pre", { tabIndex: 0 }, report.evidence));
  return [box];
}

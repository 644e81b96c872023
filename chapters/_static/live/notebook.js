// Carries the reader's work between the page and the assignment's notebook.
const { element } = book;
const SCRATCH = "backprop_scratch"; // in the notebook's metadata, where no grader will run it

const idOf = (cell) => cell.metadata?.nbgrader?.grade_id;
const textOf = (cell) => [cell.source].flat().join("").replace(/\r\n?/g, "\n");

function save(name, text) {
  const file = new Blob([text], { type: "application/octet-stream" });
  element("a", { href: URL.createObjectURL(file), download: name }).click();
}

/** `drafts` holds the answers by their grade_id. */
export function downloadNotebook(assignment, drafts, scratch) {
  const notebook = JSON.parse(assignment.notebook);
  for (const cell of notebook.cells) {
    const draft = drafts.get(idOf(cell));
    // An empty answer keeps its placeholder, by which nbgrader knows that there is none.
    if (draft?.text.trim()) cell.source = draft.text;
  }
  if (scratch.edited) notebook.metadata[SCRATCH] = scratch.text;
  save(`${assignment.name}.ipynb`, JSON.stringify(notebook, null, 1));
}

/** With the book's address in the checks, a hint in the notebook can link back to it. */
export function downloadChecks(assignment) {
  const line = () => `BOOK_URL = ${JSON.stringify(book.root.href)}`;
  save(`${assignment.name}_checks.py`, assignment.checks.replace(/^BOOK_URL = ""$/m, line));
}

function parsed(text) {
  try {
    const { cells, metadata } = JSON.parse(text);
    return { cells: cells.filter((cell) => cell.source), kept: metadata?.[SCRATCH] };
  } catch {
    return undefined;
  }
}

/** Put a notebook's answers in the page, and return the words that say what happened. */
export async function openNotebook(file, assignment, drafts, scratch) {
  const { cells, kept } = parsed(await file.text().catch(() => "")) ?? {};
  if (!cells) return `${file.name} is not a notebook. Nothing was changed.`;
  const blanks = JSON.parse(assignment.notebook).cells;
  const find = (among, id) => among.find((cell) => idOf(cell) === id);
  if (!cells.some((cell) => cell.cell_type === "code" && drafts.has(idOf(cell)))) {
    return `${file.name} is not a notebook of these exercises. Nothing was changed.`;
  }
  const changed = [];
  const take = (name, draft, text) => {
    if (!text.trim() || text === draft.text) return;
    draft.replace(text);
    changed.push(name);
  };
  for (const [id, draft] of drafts) {
    const text = textOf(find(cells, id) ?? { source: "" });
    if (text.trim() !== textOf(find(blanks, id)).trim()) take(id, draft, text);
  }
  const given = new Set(blanks.map(textOf));
  const added = cells.filter((c) => c.cell_type === "code" && !idOf(c) && !given.has(textOf(c)));
  const extras = [typeof kept === "string" ? kept : "", ...added.map(textOf)];
  take("the scratch cell", scratch, extras.filter((text) => text.trim()).join("\n\n"));
  if (!changed.length) return `${file.name} holds no work that is not here. Nothing was changed.`;
  const advice = added.length
    ? " Code cells that you added are in the scratch cell. Move any helper into the answer that uses it."
    : "";
  return `Opened ${file.name}, and took ${changed.join(", ")}. Undo brings back what each replaced.${advice}`;
}

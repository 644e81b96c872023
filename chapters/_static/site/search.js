// Searches the book's sections with MiniSearch. autograder/book/search.py writes their text.
(() => {
  const { element } = book;
  const dialog = document.getElementById("search");
  const [input, status, list] = ["input", "p", "ol"].map((tag) => dialog.querySelector(tag));
  const MATH = /\$[^$]*\$/g;
  // L-BFGS and bias-regularised are single words, though each is found by its parts too.
  const WORD = /[\p{L}\p{N}]+(?:[-_][\p{L}\p{N}]+)*/gu;
  const words = (text) => text.replace(MATH, " ").match(WORD) ?? [];
  const forms = (word) => [...new Set([word, ...word.split(/[-_]/)])].map((w) => w.toLowerCase());
  const EXCERPT = 30; // words
  let index;

  async function load() {
    await Promise.all([
      book.script(book.vendor("minisearch", "dist/umd/index.js")),
      book.script(new URL("_static/sections.js", book.root).href),
    ]);
    if (index) return;
    index = new MiniSearch({
      fields: ["title", "text", "code"],
      tokenize: words,
      processTerm: forms,
      searchOptions: {
        processTerm: (word) => word.toLowerCase(),
        combineWith: "AND",
        prefix: (word) => word.length > 2 || /\P{ASCII}/u.test(word),
        boost: { title: 4, code: 0.4 },
        // The section that first teaches a thing comes before later ones, and before lists.
        boostDocument: (id) => weight(book.sections[id]),
      },
    });
    index.addAll(book.sections.map((section, id) => ({ id, ...section })));
  }

  function weight({ number, title }) {
    if (/^(Summary|Quiz|Problems|Exercises)$/.test(title)) return 0.4;
    return number ? 0.96 ** Number.parseInt(number, 10) : 0.3;
  }

  /** Return some text as nodes, with its math set and its matches marked. */
  function marked(text, isMatch) {
    return text.split(new RegExp(`(${MATH.source}|${WORD.source})`, "u")).map((piece) => {
      if (!piece.startsWith("$")) return isMatch(piece) ? element("mark", {}, piece) : piece;
      const math = element("span");
      katex.render(piece.slice(1, -1), math, { throwOnError: false });
      return math;
    });
  }

  function excerpt(text, isMatch) {
    const pieces = text.match(/(?:\$[^$]*\$|\S)+/g) ?? [];
    const start = Math.max(0, pieces.findIndex((piece) => words(piece).some(isMatch)) - 8);
    const shown = pieces.slice(start, start + EXCERPT).join(" ");
    return `${start ? "… " : ""}${shown}${start + EXCERPT < pieces.length ? " …" : ""}`;
  }

  function result({ id, terms }) {
    const { address, page, number, title, text } = book.sections[id];
    const isMatch = (word) => forms(word).some((form) => terms.includes(form));
    const link = element(
      "a",
      { href: new URL(address, book.root), onclick: () => dialog.close() },
      element("small", {}, page),
      element("strong", {}, number ? `${number} ` : "", ...marked(title, isMatch)),
      element("span", {}, ...marked(excerpt(text, isMatch), isMatch)),
    );
    return element("li", {}, link);
  }

  async function search() {
    try {
      await load();
    } catch (error) {
      status.textContent = `The search cannot start, because ${error.message}. Type to try again.`;
      return;
    }
    const query = input.value.trim();
    let found = index.search(query);
    if (!found.length) found = index.search(query, { fuzzy: 0.2 });
    list.replaceChildren(...found.slice(0, 20).map(result));
    const count = found.length === 1 ? "1 section" : `${found.length || "No"} sections`;
    status.textContent = query && `${count} found${found.length > 20 ? ". The best 20:" : "."}`;
  }

  function open() {
    if (!dialog.open) dialog.showModal();
    input.select();
    search();
  }

  document.getElementById("open-search").onclick = open;
  input.oninput = search;
  dialog.querySelector("button").onclick = () => dialog.close();
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  dialog.querySelector("form").onsubmit = (event) => {
    event.preventDefault();
    list.querySelector("a")?.click();
  };
  dialog.onkeydown = (event) => {
    if (event.key === "Escape") dialog.close(); // or the first press only empties the box
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const stops = [input, ...list.querySelectorAll("a")];
    stops[stops.indexOf(document.activeElement) + step]?.focus();
  };
  // No shortcut is a bare key, so none can take a character from an editor.
  addEventListener("keydown", (event) => {
    if (event.key !== "k" || !(event.ctrlKey || event.metaKey) || event.defaultPrevented) return;
    event.preventDefault();
    open();
  });
  if (book.page === "search") {
    input.value = new URLSearchParams(location.search).get("q") ?? "";
    open();
  }
})();

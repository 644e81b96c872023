// Starts a page's live parts. They are modules, which file:// refuses to load.
(() => {
  const { live } = document.documentElement.dataset;
  const explain = (text) =>
    document.querySelector("article h1").after(book.element("p", { className: "note" }, text));

  if (live && location.protocol === "file:") {
    explain(
      "You are reading from a file, so the code cannot be edited or run here. To turn that on, " +
        "run “python3 -m http.server” in the folder that holds the book’s index.html and open " +
        "localhost:8000, or run “backprop book --serve”.",
    );
  } else if (live) {
    import(`../live/${live}.js`).catch((error) => {
      explain(`The code on this page cannot be run (${error.message}). Try reloading.`);
    });
  }
})();

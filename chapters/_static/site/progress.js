// A ring beside each link to a page, which fills as its quiz or its exercises are done.
(() => {
  const { element, Saved } = book;
  const links = document.querySelectorAll("#contents [data-progress], .front article td a");
  const pageOf = (link) =>
    link.dataset.progress ?? link.href.slice(book.root.href.length).replace(/\.html.*/, "");

  function show() {
    for (const link of links) {
      link.querySelector(".ring")?.remove();
      const { done, total } = new Saved(pageOf(link), "progress").parse() ?? {};
      if (!done) continue;
      const words = `${done} of ${total} done`;
      const ring = element("span", { className: "ring", role: "img", ariaLabel: words });
      ring.title = words;
      ring.classList.toggle("whole", done === total);
      ring.style.setProperty("--share", done / total);
      link.append(ring);
    }
  }

  book.recordProgress = (done, total) => {
    const [saved, text] = [new Saved(book.page, "progress"), JSON.stringify({ done, total })];
    if (saved.read() !== text && (done || saved.read())) saved.write(text);
    show();
  };
  addEventListener("pageshow", show);
  addEventListener("storage", show);
})();

// The code editor, CodeMirror. Import this only when a page needs one, because it is large.
import {
  defaultKeymap,
  history,
  historyKeymap,
  indentLess,
  indentMore,
} from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import {
  bracketMatching,
  HighlightStyle,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";

// Pygments' names, so that code has the same colours before and after Edit.
const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null], class: "k" },
  { tag: tags.comment, class: "c1" },
  { tag: tags.string, class: "s2" },
  { tag: tags.number, class: "mi" },
  { tag: tags.function(tags.definition(tags.variableName)), class: "nf" },
]);

/** Tab indents only while the reader is editing. On the way past, or after Esc, it moves on. */
function tabKey() {
  let editing = false;
  const set = (value) => () => {
    editing = value;
  };
  const indent = (view) => {
    const { empty, head } = view.state.selection.main;
    const before = view.state.sliceDoc(view.state.doc.lineAt(head).from, head);
    if (!empty || !before.trim()) return indentMore(view);
    view.dispatch(view.state.replaceSelection(" ".repeat(4 - (before.length % 4))));
    return true;
  };
  return [
    EditorView.domEventObservers({
      keydown(event) {
        if (!["Tab", "Shift"].includes(event.key)) editing = event.key !== "Escape";
      },
      pointerdown: set(true),
      blur: set(false),
    }),
    keymap.of([
      { key: "Tab", run: (v) => editing && indent(v), shift: (v) => editing && indentLess(v) },
    ]),
  ];
}

export function makeEditor({ text, label, onRun, onChange }) {
  const run = () => {
    onRun();
    return true;
  };
  const view = new EditorView({
    doc: text,
    extensions: [
      pythonLanguage,
      syntaxHighlighting(colours),
      indentUnit.of("    "),
      indentOnInput(),
      bracketMatching(),
      lineNumbers(),
      history(),
      tabKey(),
      keymap.of([{ key: "Shift-Enter", run }, ...defaultKeymap, ...historyKeymap]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": label }),
      // A dropped file is the page's to open, and never text to paste.
      EditorView.domEventHandlers({ drop: (event) => event.dataTransfer.files.length > 0 }),
      EditorView.updateListener.of((update) => {
        if (update.docChanged) onChange(update.state.doc.toString());
      }),
    ],
  });
  return {
    node: view.dom,
    focus: () => view.focus(),
    show(insert) {
      if (insert === view.state.doc.toString()) return;
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert } });
    },
  };
}

// For an article: clicks on its marks, the keys for the writer's own words, keeping the current
// mark in view, and a copy in this tab's storage, which outlasts a reload.

const STORED = "clozeplaus.article";
const OWN_WORDS = ".st-key-score-article-place [data-testid=stTextInput] input";

function keep(saved, send) {
  try {
    if (saved) sessionStorage.setItem(STORED, saved);
    else if (saved === "") sessionStorage.removeItem(STORED);
    else send(sessionStorage.getItem(STORED));
  } catch {
    // Storage is full or forbidden. The article lasts as long as the session.
  }
}

function onKey(event) {
  const { key, target, ctrlKey, metaKey, altKey, isComposing } = event;
  if (ctrlKey || metaKey || altKey || isComposing) return;
  if (target.matches(OWN_WORDS)) {
    // Streamlit takes the words on Enter first. Outside the field, a digit applies them.
    if (key === "Enter" || key === "Escape") setTimeout(() => target.blur());
  } else if (key.toLowerCase() === "e" && !target.matches("input, textarea")) {
    event.preventDefault();
    document.querySelector(OWN_WORDS)?.focus();
  }
}

export default function ({ parentElement: root, data, setTriggerValue }) {
  keep(data.saved, (copy) => {
    if (copy && root.sent !== copy) setTriggerValue("choice", (root.sent = copy));
  });
  let shown = null;
  function showCurrent() {
    const mark = document.querySelector(".cp-article [aria-current]");
    if (!mark || mark === shown) return;
    shown = mark;
    const box = mark.closest(".cp-article");
    const isHidden = mark.offsetTop < box.scrollTop || mark.offsetTop > box.scrollTop + box.clientHeight - 60;
    if (isHidden) box.scrollTop = mark.offsetTop - box.clientHeight / 2;
  }
  function onClick({ target }) {
    const mark = target.closest(".cp-article mark");
    if (mark) setTriggerValue("choice", Number(mark.dataset.at));
  }
  root.stop?.();
  const [listening, watching] = [new AbortController(), new MutationObserver(showCurrent)];
  document.addEventListener("keydown", onKey, { capture: true, signal: listening.signal });
  document.addEventListener("click", onClick, { signal: listening.signal });
  watching.observe(document.body, { childList: true, subtree: true });
  showCurrent();
  return (root.stop = () => (listening.abort(), watching.disconnect()));
}

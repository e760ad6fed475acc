// Enter in one of the form's lines, or Ctrl+Enter in one of its boxes, scores as the button does.
// A button whose key starts with "score-to-answer" also brings the top of the answer into view.

function showAnswer() {
  const answer = document.querySelector(".st-key-score-answer");
  const { top } = answer.getBoundingClientRect();
  // It is below the form on a phone, and can be above the window after scrolling down the cards.
  if (top < 0 || top > window.innerHeight * 0.7) answer.scrollIntoView();
}

export default function ({ parentElement, setTriggerValue }) {
  function onKey({ key, target, ctrlKey, metaKey, isComposing }) {
    const field = ctrlKey || metaKey ? "textarea" : "[data-testid=stTextInput] input";
    if (key !== "Enter" || isComposing || !target.matches(`.st-key-score-form ${field}`)) return;
    // After Streamlit has taken the field's text, which it does on the same key.
    setTimeout(() => setTriggerValue("choice", true), 50);
  }
  function onClick({ target }) {
    if (target.closest("[class*=st-key-score-to-answer] button")) showAnswer();
  }
  const listening = new AbortController();
  document.addEventListener("keydown", onKey, { capture: true, signal: listening.signal });
  document.addEventListener("click", onClick, { capture: true, signal: listening.signal });
  parentElement.dataset.listening = ""; // for tests, since this script loads after the form is drawn
  return () => listening.abort();
}

// Ctrl+Enter, or Enter in one of the form's lines, presses Score.
// A button whose key starts with "score-to-answer" also brings the top of the answer into view.

if (!window.clozeplausScoreForm) {
  window.clozeplausScoreForm = true;

  document.addEventListener("keydown", ({ key, target, ctrlKey, metaKey, isComposing }) => {
    const score = document.querySelector(".st-key-score-to-answer-score button");
    if (key !== "Enter" || isComposing || !score?.offsetParent) return;
    const inLine = target.matches(".st-key-score-form [data-testid=stTextInput] input");
    const inOtherField = target.matches("input, textarea") && !target.closest(".st-key-score-form");
    // After Streamlit has taken the field's text, which it does on the same key.
    if (inLine || ((ctrlKey || metaKey) && !inOtherField)) setTimeout(() => score.click(), 50);
  }, true);

  document.addEventListener("click", ({ target }) => {
    if (!target.closest("[class*=st-key-score-to-answer] button")) return;
    const answer = document.querySelector(".st-key-score-answer");
    const { top } = answer.getBoundingClientRect();
    // It is below the form on a phone, and can be above the window after scrolling down the cards.
    if (0 > top || top > window.innerHeight * 0.7) answer.scrollIntoView();
  }, true);
}

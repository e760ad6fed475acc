// Enter in one of the form's lines, or Ctrl+Enter in one of its boxes, scores as the button does.

export default function ({ setTriggerValue }) {
  function listen({ key, target, ctrlKey, metaKey, isComposing }) {
    const field = ctrlKey || metaKey ? "textarea" : "[data-testid=stTextInput] input";
    if (key !== "Enter" || isComposing || !target.matches(`.st-key-score-form ${field}`)) return;
    // After Streamlit has taken the field's text, which it does on the same key.
    setTimeout(() => setTriggerValue("choice", true), 50);
  }
  document.addEventListener("keydown", listen, true);
  return () => document.removeEventListener("keydown", listen, true);
}

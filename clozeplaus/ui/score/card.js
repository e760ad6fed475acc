// One filler's card, as a button. cards.py escapes users' text in `data.html`.

export default function ({ parentElement: root, data, setTriggerValue }) {
  // Kept between runs, so that it keeps the keyboard's focus.
  const card = root.querySelector("button") ?? root.appendChild(document.createElement("button"));
  card.className = "cp-row";
  card.innerHTML = data.html;
  card.style.setProperty("--tint", data.tint);
  card.setAttribute("aria-expanded", data.open);
  card.onclick = () => setTriggerValue("choice", true);
}

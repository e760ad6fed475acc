// The projector: the invitation, two steps for each item, and then the room against each model.

const POLL_MS = 700;
const here = location.pathname.replace(/\/+$/, "");
const app = location.origin + here.replace(/\/r\/[^/]+\/screen$/, "");
const stateUrl = `${here}.json?app=${encodeURIComponent(app)}`;
const [problem, scoring] = [tag("p.problem"), tag("p.advice")];
problem.setAttribute("role", "alert");
let state;
let changes = 0;

// Only what has changed is drawn again, so that a button is not replaced under the pointer.
function draw(element, identity, parts) {
  const drawn = JSON.stringify(identity);
  if (element.drawn !== drawn) element.replaceChildren(...parts().flat().filter(Boolean));
  element.drawn = drawn;
}

function qr() {
  return Object.assign(tag("img.qr"), { src: state.qr, alt: `QR code of ${state.address}` });
}

const shortAddress = () => state.address.replace(/^http:\/\//, "").replace(/\/$/, "");

function invitation() {
  if (!state.open) return [tag("h2", "This room has ended"), tag("p", "Its ratings stay in the study.")];
  if (state.address) return [qr(), tag("p", "Scan the code, or open"), Object.assign(tag("a.address", shortAddress()), { href: state.address, target: "_blank" })];
  const other = Object.assign(tag("input"), { placeholder: state.hosts[0] ?? "192.168.1.20" });
  other.setAttribute("aria-label", "This computer’s address");
  const known = state.hosts.length ? `This computer has ${state.hosts.join(", ")}.` : "This computer seems to be on no network.";
  const guest = Object.assign(tag("a", "Join from this computer"), { href: here.replace(/\/screen$/, ""), target: "_blank" });
  return [
    tag("h2", "Phones cannot join yet"),
    tag("p", "Once it is open, anybody on your network can rate in this room until it ends. The rest of the app stays closed to them."),
    action("Open this room to the local network", () => change({ host: other.value.trim() || state.hosts[0] || "" }), ".main"),
    tag("details", tag("summary", "Use another address"), tag("p", known), other),
    guest,
  ];
}

function attendance() {
  const row = ({ before, after, answered }) =>
    styled(tag("li", tag("span", before, "___", after), tag("b", `${answered} answered`), tag("i")), { share: answered / (state.joined || 1) });
  return [
    tag("h1", "Which words fit?"),
    tag("p.advice", "Rate each word on your phone. Then see what the room and the model say."),
    tag("p.joined", tag("b", state.joined), " joined"),
    tag("ol", state.items.map(row)),
  ];
}

function reveal({ item, scored }) {
  if (!item) return [tag("h1", "This item has been taken out of the study.")];
  const late = item.late ? ` Striped: ${item.late} given after a reveal, so not blind.` : "";
  const model = scored && item.model ? ` Model: ${item.model}.` : "";
  return [
    passage(item),
    tag("h1", item.said),
    chart(item, state.points, ["room", "model"]),
    tag("p.note", `Bars: how many people gave each rating.${late}${model}`),
  ];
}

function nextLabel() {
  const { step, items, joined } = state;
  if (step === 2 * items.length) return "The room against each model";
  if (step % 2) return "Show the model";
  return `Reveal item ${step / 2 + 1} (${items[step / 2].answered} of ${joined} answered)`;
}

const [invited, attending, progress] = [tag("section.invitation"), tag("section.attendance"), tag("span")];
const lastStep = () => 2 * state.items.length + 1;

function go(by) {
  const step = state?.step + by;
  if (!(step >= 0 && step <= lastStep())) return;
  const early = step > state.reached && step % 2 && state.items[(step - 1) / 2]?.answered === 0;
  if (!early || confirm("Nobody has answered this item yet, and later ratings will not be blind. Reveal it?")) change({ step });
}

function show() {
  const { step, open, address, joined, items, name } = state;
  const number = Math.ceil(step / 2);
  const counts = step && step < lastStep() ? `Item ${number} of ${items.length} · ${items[number - 1].answered} of ${joined} answered` : `${joined} joined`;
  draw(header, [step, open, address, counts], () => [
    Object.assign(tag("a.logo", "clozeplaus"), { href: `${app}/room` }),
    tag("span.count", step ? counts : name),
    step && open && address && tag("span.join", shortAddress(), qr()),
  ]);
  draw(invited, [open, address, state.hosts], invitation);
  draw(attending, [joined, items], attendance);
  main.className = step ? (step < lastStep() ? "reveal" : "summary") : "lobby";
  // The model's marks slide in once, and not again as ratings arrive.
  const arriving = main.step !== step;
  draw(main, [step, state.shown], () => {
    main.dataset.arriving = arriving ? ["model", "room"][step % 2] : "";
    return step ? (step < lastStep() ? reveal(state.shown) : [agreement(state.shown)]) : [invited, attending];
  });
  main.step = step;
  if (step < lastStep()) progress.textContent = `${nextLabel()} →`;
  const link = (label, page) => Object.assign(tag("a", label), { href: `${app}/${page}?study=${encodeURIComponent(name)}` });
  const end = () => confirm("End the room? Phones can then no longer rate.") && change({ end: true });
  draw(footer, [step, open], () => [
    step && action("← Back", () => go(-1)),
    !step && document.fullscreenEnabled && action("Full screen", () => document.documentElement.requestFullscreen()),
    open && action("End the room", end),
    (step === lastStep() || !open) && link("Open in Compare", "compare"),
    problem,
    scoring,
    step < lastStep() && action(progress, ({ detail }) => detail < 2 && go(1), ".main"),
  ]);
}

function received(answer) {
  if (answer.status !== 200) return footer.contains(problem) || footer.append(problem);
  state = answer;
  show();
}

async function change(sent) {
  changes += 1;
  const answer = await ask(stateUrl, sent);
  changes += 1;
  problem.refusal = problem.textContent = answer.error ?? "";
  received(answer);
}

// A presenter's clicker sends Page Down and Page Up.
document.addEventListener("keydown", (event) => {
  const by = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 }[event.key];
  if (!by || event.repeat || event.altKey || event.metaKey || event.target.matches("input")) return;
  event.preventDefault();
  go(by);
});

for (;;) {
  const before = changes;
  const answer = await ask(stateUrl);
  // An answer that crossed a change would put the screen back by a step.
  if (before === changes) {
    problem.textContent = answer.error || problem.refusal || "";
    scoring.textContent = answer.scoring ?? "";
    received(answer);
  }
  await pause(POLL_MS);
}

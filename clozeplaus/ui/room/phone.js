// A guest's page: the study's own rating card, and after it whatever has been revealed.

const POLL_MS = 1500;
const here = location.pathname.replace(/\/+$/, "");
const app = here.replace(/\/r\/[^/]+$/, "");
const [card, results] = [tag("div.card"), tag("div.results")];
const tell = (headline, advice) => results.replaceChildren(tag("section.waiting", tag("h1", headline), tag("p.advice", advice)));

async function join(fresh) {
  for (;;) {
    const answer = await ask(`${here}/join`, { fresh });
    if (answer.status === 200) return answer;
    const lasting = answer.status >= 400 && answer.status < 500;
    tell(lasting ? "You cannot join" : "One moment", answer.error);
    if (lasting) return null;
    await pause(POLL_MS);
  }
}

async function mountCard(token) {
  const { mount } = await import(URL.createObjectURL(new Blob([CARD.js], { type: "text/javascript" })));
  const root = card.attachShadow({ mode: "open" });
  // A guest's made-up name would tell them nothing.
  root.innerHTML = `<style>${CARD.css} #who { display: none }</style>${CARD.html}`;
  mount(root, { invite: token }, `${app}/api/rate`);
}

function show({ summary, items, points, waiting }, alone) {
  const shown = alone ? ["you", "model"] : ["you", "room", "model"];
  const one = (item) => tag("section.item", passage(item), chart(item, points, shown), tag("p.said", item.said));
  const again = async () => (await join(true)) && location.reload();
  const back = Object.assign(tag("a", "Back to clozeplaus"), { href: `${app}/rate` });
  const parts = [
    summary ? agreement(summary) : tag("section.waiting", tag("h1", waiting[0]), tag("p.advice", waiting[1])),
    // While the presenter goes through them, the item on the projector is at the top.
    ...(summary ? items : [...items].reverse()).map(one),
    alone && summary && tag("nav", action("Next player", again, ".main"), back),
  ];
  results.replaceChildren(...parts.filter(Boolean));
}

async function follow({ token, alone }) {
  let [finished, skipped, peeking, drawn, wake] = [false, false, false, null, () => {}];
  const peek = action("", () => arrange((peeking = !peeking)));
  const arrange = () => {
    card.hidden = peeking || (finished && !skipped);
    results.hidden = !peeking && !finished;
    peek.textContent = peeking ? "Go on rating" : "See what has been revealed";
    if (finished) peek.remove();
    wake();
  };
  document.addEventListener("clozeplaus-screen", ({ detail: { kind, actions } }) => {
    if (finished === (kind === "ending")) return;
    [finished, skipped, peeking, drawn] = [kind === "ending", actions.includes("unskip"), false, null];
    arrange();
  });
  document.addEventListener("visibilitychange", () => wake());
  tell("One moment", "");
  arrange();
  await mountCard(token);
  for (;;) {
    const { status, reached } = alone ? { status: 200, reached: 0 } : await ask(`${here}/reached`);
    if (status === 404) return;
    if (reached > 0 && !finished && !peek.isConnected) header.append(peek);
    if (status === 200 && !results.hidden && drawn !== reached) {
      const answer = await ask(`${here}/results`, { token });
      if (answer.status === 200) show(answer, alone);
      else tell("One moment", answer.error);
      if (answer.status === 200 && !answer.unscored) drawn = reached;
    }
    // Spread out, so that a room's phones do not all ask at once.
    await new Promise((resolve) => setTimeout((wake = resolve), POLL_MS * (results.hidden ? 3 : 0.7) * (1 + Math.random())));
  }
}

main.append(card, results);
const guest = await join(false);
if (guest) follow(guest);

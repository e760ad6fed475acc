// What the projector and the phones both draw. Users' text is only ever set as text.

const [header, main, footer] = ["header", "main", "footer"].map((name) => document.querySelector(name));
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// `name` is a tag with its classes, such as "p.note". Children that are null or false are left out.
function tag(name, ...children) {
  const [element, ...classes] = name.split(".");
  const made = document.createElement(element);
  made.classList.add(...classes);
  made.append(...children.flat().filter((child) => child === 0 || child));
  return made;
}

function styled(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(`--${name}`, value);
  return element;
}

function action(label, onclick, look = "") {
  return Object.assign(tag(`button${look}`, label), { onclick });
}

// The answer's JSON with its `status`, which is 0 if the server could not be reached.
async function ask(path, sent) {
  const post = sent && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(sent) };
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), 15000);
  try {
    const response = await fetch(path, { ...post, cache: "no-store", signal: abort.signal });
    return { ...(await response.json()), status: response.status };
  } catch {
    return { status: 0, error: "No connection to the server. This page tries again by itself." };
  } finally {
    clearTimeout(timer);
  }
}

// The whole sentence, with a line's worth of the text on either side.
function passage({ title, previous, before, after, following }) {
  const sentence = tag(`span.sentence${(before + after).length > 110 ? ".long" : ""}`, before, tag("span.blank", "______"), after);
  const [earlier, later] = [previous.replace(/^.{10,}\s(.{90,})$/s, "… $1"), following.replace(/^(.{90,}?)\s.{10,}$/s, "$1 …")];
  return [title && tag("p.title", title), tag("p.passage", earlier, " ", sentence, " ", later)];
}

// Each has a shape as well as a colour.
const WHO = { you: "You", room: "Room", model: "Model" };

// A row for each filler: the room's spread, and a mark for each of `shown`, on the scale.
function chart({ fillers }, points, shown) {
  const place = (value) => `${(100 * (value - points[0] + 0.5)) / points.length}%`;
  const tallest = Math.max(1, ...fillers.flatMap(({ counts = [], late }) => counts.map((count, at) => count + late[at])));
  const bar = (count, late) =>
    styled(tag("span.bar", tag("small", count + late || ""), tag("i.late"), tag("i")), { blind: count / tallest, late: late / tallest });
  const row = (filler) => {
    const known = shown.filter((who) => filler[who] !== null);
    const marks = known.map((who) => styled(tag(`span.mark.${who}`), { at: place(filler[who]) }));
    const values = known.map((who) => filler[who]);
    const gap = known.length > 1 && styled(tag("span.gap"), { from: place(Math.min(...values)), to: place(Math.max(...values)) });
    const bars = filler.counts && tag("span.bars", filler.counts.map((count, at) => bar(count, filler.late[at])));
    const number = (who) => tag(`span.number.${who}`, filler[who]?.toFixed(who === "you" ? 0 : 1) ?? "–");
    const track = tag("span.track", bars, tag("span.line", gap, marks));
    return tag(`div.row${filler.parted ? ".parted" : ""}`, tag(`b.filler${filler.text.length > 16 ? ".long" : ""}`, filler.text), track, shown.map(number));
  };
  const ends = tag("span.ends", tag("span", "implausible"), tag("span", "plausible"));
  const axis = tag("span.axis", ends, tag("span.points", points.map((point) => tag("span", point))));
  const names = shown.map((who) => tag(`span.who.${who}`, tag(`span.mark.${who}`), WHO[who]));
  const heading = tag("div.row.heading", tag("span.filler"), axis, names);
  return styled(tag("div.chart", heading, fillers.map(row)), { numbers: shown.length, fillers: fillers.length });
}

// A bar for each Spearman correlation, under the sentence that reads them.
function agreement({ headline, advice, rows, note }) {
  const row = ({ name, about, spearman, who }) =>
    tag(
      "div.rival",
      tag("span.name", tag("b", name), about && tag("small", about)),
      styled(tag(`span.length.${who}`), { share: Math.max(spearman ?? 0, 0) }),
      tag("span.number", spearman?.toFixed(2).replace("-", "−") ?? "–"),
    );
  return tag("section.agreement", tag("h1", headline), tag("p.advice", advice), tag("div.rivals", rows.map(row)), tag("p.note", note));
}

// The map's behaviour. A word is only ever given to `textContent`, so it is never read as HTML.
"use strict";

const byId = (id) => document.getElementById(id);
const { words, forms } = JSON.parse(byId("data").textContent);
const stage = byId("stage"), pen = byId("dots").getContext("2d");
const LABEL_HEIGHT = 16, LABEL_CHARACTERS = 28, CELL = 4, MAX_SCALE = 1e6, FEW_WORDS = 100;

// A word at (x, y) is drawn at ((x - view.x) * view.scale, ...) from the middle of the stage.
const view = { x: 0.5, y: 0.5, scale: 1, least: 1, width: 0, height: 0, isFitted: true };
let shown = new Set(words), chosen = null, labels = new Map(), isDrawPending = false;

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

const number = (value) => value.toLocaleString("en");
const nearWords = (word) => word.near.map((each) => words[each[5]]).filter((w) => shown.has(w));
const screenPoint = (word) => [
  (word.x - view.x) * view.scale + view.width / 2,
  (word.y - view.y) * view.scale + view.height / 2,
];

// Drawing

function drawSoon() {
  if (!isDrawPending) requestAnimationFrame(draw);
  isDrawPending = true;
}

function draw() {
  isDrawPending = false;
  const near = chosen ? nearWords(chosen) : [];
  const visible = [...new Set([...(chosen ? [chosen] : []), ...near, ...shown])].filter((word) => {
    const [x, y] = screenPoint(word);
    return x >= 0 && y >= 0 && x <= view.width && y <= view.height;
  });
  pen.clearRect(0, 0, view.width, view.height);
  drawDots(visible, visible.length > 1000 ? 1.5 : 2.5, "#b3c0ca");
  drawLabels(visible, new Set(near));
  drawDots(labels.keys(), 2.5, "#566672");
  pen.strokeStyle = "#0072B266";
  for (const word of near) {
    pen.beginPath();
    pen.moveTo(...screenPoint(chosen));
    pen.lineTo(...screenPoint(word));
    pen.stroke();
  }
  drawDots(near, 3.5, "#0072B2");
  drawDots(chosen ? [chosen] : [], 4.5, "#b84f00");
}

function drawDots(some, radius, colour) {
  pen.fillStyle = colour;
  for (const word of some) {
    pen.beginPath();
    pen.arc(...screenPoint(word), radius, 0, 2 * Math.PI);
    pen.fill();
  }
}

// Each word in turn gets a label if there is room beside its dot, so no two labels overlap.
function drawLabels(visible, near) {
  const columns = Math.ceil(view.width / CELL) + 1;
  const taken = new Uint8Array(columns * (Math.ceil(view.height / CELL) + 1));
  const cells = (left, top, width, height) => {
    const found = [];
    for (let y = Math.floor(top / CELL); y * CELL < top + height; y++)
      for (let x = Math.floor(left / CELL); x * CELL < left + width; x++) found.push(y * columns + x);
    return found;
  };
  const claim = (left, top, width, gap) => {
    const isInside = left >= 0 && top >= 0 && left + width <= view.width && top + LABEL_HEIGHT <= view.height;
    if (!isInside || taken[Math.floor(top / CELL + 2) * columns + Math.floor(left / CELL)]) return false;
    if (cells(left, top, width, LABEL_HEIGHT).some((cell) => taken[cell])) return false;
    const [x, y] = [Math.max(left - gap, 0), Math.max(top - gap / 3, 0)];
    const right = Math.min(left + width + gap, view.width);
    for (const cell of cells(x, y, right - x, LABEL_HEIGHT + (2 * gap) / 3)) taken[cell] = 1;
    return true;
  };
  const buttons = byId("zoom");
  const corner = [buttons.offsetLeft, buttons.offsetTop, buttons.offsetWidth, buttons.offsetHeight];
  for (const cell of cells(...corner)) taken[cell] = 1;

  const placed = new Map(), isCrowded = visible.length > (view.width * view.height) / 2500;
  for (const word of visible) {
    const kind = word === chosen ? "chosen" : near.has(word) ? "near" : "";
    const [x, y] = screenPoint(word), width = labelWidth(word, kind);
    const spots = [[x - width / 2, y - 20]];
    if (kind || !isCrowded) spots.push([x - width / 2, y + 5], [x + 7, y - 8], [x - width - 7, y - 8]);
    // Words with one vector stay on one dot at any zoom, so their labels are stacked.
    if (kind || view.scale === MAX_SCALE || shown.size < FEW_WORDS) spots.push([x + 7, y + 14], [x + 7, y - 38], [x - width - 7, y + 14], [x - width - 7, y - 38]);
    const spot = spots.find(([left, top]) => claim(left, top, width, isCrowded && !kind ? 12 : 3));
    if (!spot) continue;
    const label = labels.get(word) ?? byId("labels").appendChild(element("span", labelText(word)));
    label.className = `label ${kind} ${word.mark && !kind ? "marked" : ""}`;
    label.style.transform = `translate(${Math.round(spot[0])}px, ${Math.round(spot[1])}px)`;
    placed.set(word, label);
  }
  for (const [word, label] of labels) if (!placed.has(word)) label.remove();
  labels = placed;
}

function labelText(word) {
  const characters = [...word.word];
  if (characters.length <= LABEL_CHARACTERS) return word.word;
  return `${characters.slice(0, LABEL_CHARACTERS - 1).join("")}…`;
}

function labelWidth(word, kind) {
  const style = kind ? "700" : word.mark ? "italic" : "400";
  word.widths ??= {};
  if (!(style in word.widths)) {
    pen.font = `${style} 13px system-ui, sans-serif`;
    word.widths[style] = pen.measureText(labelText(word)).width + 1;
  }
  return word.widths[style];
}

// Moving

function frameOf(some) {
  const span = (axis) => some.reduce(([a, b], w) => [Math.min(a, w[axis]), Math.max(b, w[axis])], [1, 0]);
  const [[left, right], [top, bottom]] = [span("x"), span("y")];
  // Each of a few words needs room for its name, clear of the buttons.
  const [across, down] = some.length < FEW_WORDS ? [150, 90] : [40, 50];
  const room = [Math.max(view.width - across, 40), Math.max(view.height - down, 40)];
  const scale = Math.min(room[0] / Math.max(right - left, 0.002), room[1] / Math.max(bottom - top, 0.002));
  return { x: (left + right) / 2, y: (top + bottom) / 2, scale };
}

function fit() {
  Object.assign(view, frameOf([...shown]), { isFitted: true });
  drawSoon();
}

function move(right, down) {
  const within = (value) => Math.min(Math.max(value, -0.25), 1.25);
  view.x = within(view.x - right / view.scale);
  view.y = within(view.y - down / view.scale);
  view.isFitted = false;
  drawSoon();
}

// The point at (x, y) of the stage stays where it is.
function zoom(factor, x = view.width / 2, y = view.height / 2) {
  const scale = Math.min(Math.max(view.scale * factor, view.least), MAX_SCALE);
  const change = 1 - scale / view.scale;
  view.scale = scale;
  move((x - view.width / 2) * change, (y - view.height / 2) * change);
}

function resize() {
  const ratio = window.devicePixelRatio;
  [view.width, view.height] = [stage.clientWidth, stage.clientHeight];
  Object.assign(byId("dots"), { width: view.width * ratio, height: view.height * ratio });
  pen.setTransform(ratio, 0, 0, ratio, 0, 0);
  view.least = Math.min(view.width, view.height) / 3;
  if (view.isFitted) fit();
  draw();
}

function wordAt(event) {
  for (const [word, label] of labels) {
    const box = label.getBoundingClientRect();
    const isOver = event.clientX >= box.left && event.clientX <= box.right;
    if (isOver && event.clientY >= box.top && event.clientY <= box.bottom) return word;
  }
  const [x, y] = stagePoint(event);
  let best = null, least = event.pointerType === "touch" ? 22 : 12;
  for (const word of shown) {
    const [wordX, wordY] = screenPoint(word), distance = Math.hypot(wordX - x, wordY - y);
    if (distance < least) [best, least] = [word, distance];
  }
  return best;
}

function stagePoint(event) {
  const box = stage.getBoundingClientRect();
  return [event.clientX - box.left, event.clientY - box.top];
}

const pointers = new Map();
let travelled = 0;
stage.addEventListener("pointerdown", (event) => {
  stage.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, stagePoint(event));
  travelled = pointers.size > 1 ? Infinity : 0;
  closePopups();
});
stage.addEventListener("pointermove", (event) => {
  if (!pointers.has(event.pointerId)) return;
  const [oldX, oldY] = pointers.get(event.pointerId), [x, y] = stagePoint(event);
  pointers.set(event.pointerId, [x, y]);
  travelled += Math.hypot(x - oldX, y - oldY);
  const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
  if (other) {
    const apart = (a, b) => Math.max(Math.hypot(a - other[0], b - other[1]), 1);
    zoom(apart(x, y) / apart(oldX, oldY), (oldX + other[0]) / 2, (oldY + other[1]) / 2);
  }
  move((x - oldX) / pointers.size, (y - oldY) / pointers.size);
});
stage.addEventListener("pointerup", (event) => pointers.delete(event.pointerId));
stage.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
stage.addEventListener("click", (event) => travelled < 10 && choose(wordAt(event)));
stage.addEventListener("wheel", (event) => {
  event.preventDefault();
  const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
  zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.003)), ...stagePoint(event));  // Ctrl is a touchpad's pinch
}, { passive: false });
byId("zoom-in").onclick = () => zoom(2);
byId("zoom-out").onclick = () => zoom(0.5);
byId("fit").onclick = fit;

// The chosen word

function choose(word, isSought = false) {
  chosen = word;
  document.body.classList.toggle("has-choice", Boolean(word));
  [byId("about").hidden, byId("choice").hidden] = [Boolean(word), !word];
  if (word) describe(word);
  resize();  // on a phone, the panel has changed its height
  if (!word) return;
  const [x, y] = screenPoint(word);
  if (isSought && shown.size >= FEW_WORDS) {
    // Near enough for the closest dots to have room for their names.
    const distances = [...shown].map((w) => Math.hypot(w.x - word.x, w.y - word.y)).sort((a, b) => a - b);
    const radius = Math.max(distances[Math.round(Math.min(view.width, view.height, 1000) / 25)], 1e-4);
    Object.assign(view, { x: word.x, y: word.y, scale: Math.min(view.width, view.height) / 2 / radius, isFitted: false });
  } else if (x < 10 || y < 20 || x > view.width - 10 || y > view.height - 10) {
    move(view.width / 2 - x, view.height / 2 - y);
  }
  drawSoon();
}

function describe(word) {
  byId("word").textContent = word.word;
  byId("count").textContent = word.count ? `${number(word.count)} in the corpus` : "";
  Object.assign(byId("note"), { textContent: word.note ?? "", hidden: !word.note });
  const [hasCounts, hasSupport] = [2, 3].map((at) => word.near.some((each) => each[at] !== null));
  const columns = ["neighbour", "cosine", hasCounts && "count", hasSupport && "support"];
  byId("columns").replaceChildren(...columns.filter(Boolean).map((name) => element("th", name)));
  byId("neighbours").replaceChildren(...word.near.map(([name, cosine, count, support, mark, place]) => {
    const row = element("tr", ""), first = row.insertCell();
    if (shown.has(words[place])) first.appendChild(element("button", name)).onclick = () => choose(words[place], true);
    else first.append(name);
    if (mark) first.append(" ", element("span", mark, "mark"));
    row.insertCell().append(cosine.toFixed(3));
    if (hasCounts) row.insertCell().append(number(count));
    if (hasSupport) {
      const bar = element("span", "", "bar");
      bar.style.setProperty("--share", `${100 * support}%`);
      row.insertCell().append(bar, support.toFixed(2));
    }
    return row;
  }));
  byId("elsewhere").hidden = nearWords(word).length === word.near.length;
  byId("panel").scrollTop = 0;
}

// Searching, and the word list

const folded = (text) => text.trim().toLowerCase().normalize("NFC").replace(/[\s_]+/g, "_");
const wordOfName = new Map(forms.map(([form, place]) => [folded(form), words[place]]));
for (const word of [...words].reverse()) wordOfName.set((word.key = folded(word.word)), word);

function matching(text) {
  const typed = folded(text);
  const found = [
    words.find((word) => word.word === text.trim()),
    wordOfName.get(typed),
    ...words.filter((word) => word.key.startsWith(typed)),
    ...words.filter((word) => word.key.includes(typed)),
  ];
  return [...new Set(found.filter(Boolean))].slice(0, 7);
}

function closePopups() {
  byId("matches").hidden = byId("list").hidden = true;
  byId("open-list").setAttribute("aria-expanded", false);
}

function seek(word) {
  closePopups();
  byId("search").blur();  // which puts a phone's keyboard away
  if (!shown.has(word)) limit([...shown, word]);
  choose(word, true);
}

function limit(some) {
  const wanted = new Set(some), all = words.length === 1 ? "1 word" : `${number(words.length)} words`;
  shown = new Set(words.filter((word) => wanted.has(word)));
  byId("size").textContent = shown.size < words.length ? `${number(shown.size)} of ${all}` : all;
  byId("open-list").classList.toggle("active", shown.size < words.length);
  view.isFitted = true;
  choose(shown.has(chosen) ? chosen : null);
}

byId("search").addEventListener("input", ({ target }) => {
  closePopups();
  if (!target.value.trim()) return;
  const buttons = matching(target.value).map((word) => Object.assign(element("button", word.word), { onclick: () => seek(word) }));
  byId("matches").replaceChildren(...(buttons.length ? buttons : [element("p", "No word on this map is spelled like that.")]));
  byId("matches").hidden = false;
});
byId("search").addEventListener("keydown", ({ key, target, isComposing }) => {
  const [best] = key === "Enter" && !isComposing && target.value.trim() ? matching(target.value) : [];
  if (best) seek(best);
});
document.addEventListener("keydown", ({ key }) => key === "Escape" && closePopups());
byId("close").onclick = () => choose(null);
byId("open-list").onclick = () => {
  const opens = byId("list").hidden;
  closePopups();
  byId("list").hidden = !opens;
  byId("open-list").setAttribute("aria-expanded", opens);
  if (opens) byId("listed").focus();
};
byId("apply-list").onclick = () => {
  const entries = byId("listed").value.split(/[\n\t,;，、]/).map((each) => each.trim()).filter(Boolean)
    .flatMap((entry) => (wordOfName.has(folded(entry)) || /[\n\t,;]/.test(byId("listed").value.trim()) ? [entry] : entry.split(/\s+/)));
  const found = entries.map((entry) => wordOfName.get(folded(entry)));
  const missing = entries.filter((_, at) => !found[at]);
  const more = missing.length > 20 ? ` and ${number(missing.length - 20)} more` : "";
  byId("unlisted").textContent = missing.length ? `Not on this map: ${missing.slice(0, 20).join(", ")}${more}.` : "";
  if (found.some(Boolean)) limit(found);
  if (entries.length && !missing.length) closePopups();
};
byId("clear-list").onclick = () => {
  byId("unlisted").textContent = "";
  closePopups();
  limit(words);
};

limit(words);
new ResizeObserver(resize).observe(stage);

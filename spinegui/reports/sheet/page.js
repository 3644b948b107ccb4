// The script of a reading sheet. Users' text reaches the page only through textContent and Option.
"use strict";

const element = (id) => document.getElementById(id);
const sheet = JSON.parse(element("sheet").textContent);
const cases = sheet.cases;
const CORNERS = { superior: "The upper corner's spur", inferior: "The lower corner's spur" };
const DIGITS = [..."0123456789"];
const GENANT = ["normal", "mild", "moderate", "severe"];

let rater = "";
let what = sheet.scale ?? "superior"; // A corner, or the column of a named scale.
let place = 0;
let finished = false; // No case is on show, so that one key too many changes no grade.
let unsaved = false;
let grades = {}; // By "code what": {values, time}. A value of null is withdrawn.

const isSpur = () => what in CORNERS;
const valuesOf = (one) => grades[`${one.code} ${what}`]?.values ?? {};
const isGraded = (one) => Object.values(valuesOf(one)).some((value) => value !== null);
const scaleName = (column) => column.slice(sheet.prefix.length);
const say = (text) => (element("message").textContent = text);

// Grading

function choices() {
  if (isSpur()) return sheet.spurKeys.map(([key, column, value]) => ({ key, column, value, text: value }));
  const texts = scaleName(what).toLowerCase() === "genant" ? GENANT : DIGITS.map(() => "");
  return texts.map((text, digit) => ({ key: DIGITS[digit], column: what, value: DIGITS[digit], text }));
}

function grade(values) {
  if (finished) return;
  const all = { ...valuesOf(cases[place]), ...values };
  if (sheet.withoutSeverity.includes(values.type)) all.severity = null;
  if (values.severity && sheet.withoutSeverity.includes(all.type)) all.type = null;
  grades[`${cases[place].code} ${what}`] = { values: all, time: new Date().toISOString() };
  unsaved = true;
  keep();
  const awaitsSeverity = values.type && !sheet.withoutSeverity.includes(values.type);
  if (isGraded(cases[place]) && !awaitsSeverity) goOn(place + 1);
  else show();
}

function withdraw() {
  if (isGraded(cases[place])) grade(isSpur() ? { type: null, severity: null } : { [what]: null });
}

function goOn(from) {
  const next = cases.findIndex((one, number) => number >= from && !isGraded(one));
  const left = next < 0 ? cases.findIndex((one) => !isGraded(one)) : next;
  if (left >= 0) return goTo(left);
  finished = true;
  show();
}

function goTo(number) {
  place = Math.min(Math.max(number, 0), cases.length - 1);
  finished = false;
  loadPicture();
  show();
}

function turnTo(other) {
  what = other;
  keep();
  if (finished) goOn(0);
  else show();
}

function offerScale(column) {
  const known = [...element("what").options].find((each) => each.value.toLowerCase() === column.toLowerCase());
  if (!known) element("what").add(new Option(scaleName(column), column));
  return known?.value ?? column;
}

function ask(question, suggestion, then, required) {
  element("question").textContent = question;
  element("answer").value = suggestion;
  element("dialog").onclose = () => required && !rater && ask(question, suggestion, then, required);
  element("dialog").onsubmit = () => then(element("answer").value.trim());
  element("dialog").showModal();
  element("answer").select();
}

function askScale() {
  const suggestion = isSpur() ? "genant" : scaleName(what);
  const choose = (name) => turnTo(offerScale(sheet.prefix + name.replaceAll(";", ",")));
  ask("Name the scale to grade with the keys 0 to 9.", suggestion, choose);
}

function askRater() {
  const start = (name) => {
    if (!isKept && unsaved && name !== rater) saveTable();
    if (name !== rater) [rater, grades] = [name, {}];
    what = stored(rater)?.what ?? what;
    if (!isSpur()) offerScale(what);
    keep();
    goOn(0);
  };
  const question =
    "Grade each vertebra with the keys or the buttons. You can stop and go on later. At the end, save the table " +
    "and send it back. Your name or initials:";
  ask(question, rater || (stored(null) ?? ""), start, true);
}

// Keeping the work: in the browser as it goes, and as a table to send back

let isKept = true;
const storageKey = (reader) => JSON.stringify(["spinegui", sheet.id, reader]);

function stored(reader) {
  try {
    return JSON.parse(localStorage.getItem(storageKey(reader)));
  } catch {
    return null;
  }
}

function merge(others) {
  for (const [key, other] of Object.entries(others)) {
    if (!grades[key] || grades[key].time < other.time) grades[key] = other;
    const column = key.slice(key.indexOf(" ") + 1);
    if (!(column in CORNERS)) offerScale(column);
  }
}

function keep() {
  merge(stored(rater)?.grades ?? {}); // The sheet may be open in another tab too.
  try {
    localStorage.setItem(storageKey(rater), JSON.stringify({ what, grades }));
    localStorage.setItem(storageKey(null), JSON.stringify(rater));
  } catch {
    isKept = false;
    say("This browser does not keep your work. Save the table before you stop, and go on from it later.");
  }
}

function saveTable() {
  const scales = [...element("what").options].map((each) => each.value).filter((each) => !(each in CORNERS));
  const columns = ["type", "severity", ...scales];
  const rows = [["shape_id", "corner", "rater", ...columns, "withdrawn", "time", "bone_code"]];
  for (const one of cases) {
    for (const part of [...Object.keys(CORNERS), ...scales]) {
      const { values, time } = grades[`${one.code} ${part}`] ?? {};
      if (!values) continue;
      const corner = part in CORNERS ? part : "";
      const withdrawn = columns.filter((column) => values[column] === null);
      const names = (corner ? withdrawn : withdrawn.map(scaleName)).join(";");
      rows.push([one.code, corner, rater, ...columns.map((column) => values[column]), names, time, one.boneCode]);
    }
  }
  if (rows.length === 1) return say("Nothing is graded yet.");
  // A spreadsheet would run a cell that starts like a formula.
  const cell = (text) => `"${(text ?? "").replace(/^'*[=+\-@]/, "'$&").replaceAll('"', '""')}"`;
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(rows.map((row) => `${row.map(cell)}\n`), { type: "text/csv" }));
  link.download = `grades-${sheet.id}.csv`;
  link.click();
  unsaved = false;
  say(`Saved ${link.download} with your downloads. Send that file back.`);
}

function loadTable(text) {
  const cells = (line) => [...line.matchAll(/"((?:[^"]|"")*)"/g)].map((found) => found[1].replaceAll('""', '"'));
  const [header, ...lines] = text.trim().split("\n").map(cells);
  const bones = new Map(cases.map((one) => [one.code, one.boneCode])); // Another sheet may have other corners.
  const found = {};
  for (const line of lines) {
    const row = Object.fromEntries(header.map((column, number) => [column, line[number] ?? ""]));
    const isOurs = row.bone_code && row.bone_code === bones.get(row.shape_id);
    if (!isOurs || row.rater?.replace(/^'('*[=+\-@])/, "$1") !== rater) continue;
    const scale = header.find((column) => column.startsWith(sheet.prefix) && row[column]);
    const part = row.corner || scale || sheet.prefix + row.withdrawn;
    const columns = row.corner ? ["type", "severity"] : [part];
    const values = Object.fromEntries(columns.map((column) => [column, row[column] || null]));
    found[`${row.shape_id} ${part}`] = { values, time: row.time };
  }
  const count = Object.keys(found).length;
  say(count ? `Grades taken from the table: ${count}.` : `That is no table as this sheet saved it for ${rater}.`);
  merge(found);
  keep();
  goOn(0);
}

// Showing a case. Its picture, outline and corners lie in a square of `sheet.side` units.

const view = element("view");
const windowed = document.createElement("canvas");
const look = { zoom: 1, x: 0, y: 0, outline: false, invert: false };
let greys = null;

function show() {
  const one = cases[place];
  const left = cases.filter((each) => !isGraded(each)).length;
  element("place").textContent = `Case ${place + 1} of ${cases.length}`;
  element("code").textContent = one.code;
  element("simulated").hidden = !one.simulated;
  element("what").value = what;
  element("count").textContent = `${rater}: ${left ? `${left} of ${cases.length} left` : "all done"}`;
  element("end").hidden = !finished;
  element("end").textContent =
    `That was the last case. ${isSpur() ? "Press D for the other corner, or save" : "Save"} the table and send it ` +
    "back. The left arrow goes back to the cases.";
  element("grades").replaceChildren(
    ...choices().map(({ key, column, value, text }) => {
      const button = document.createElement("button");
      button.append(document.createElement("kbd"), ` ${text}`);
      button.firstChild.textContent = button.dataset.key = key.toUpperCase();
      button.setAttribute("aria-pressed", !finished && valuesOf(one)[column] === value);
      return button;
    }),
  );
  draw();
}

function loadPicture() {
  const one = cases[place];
  const picture = new Image();
  [greys, look.x, look.y] = [null, 0, 0];
  picture.onload = () => {
    if (one !== cases[place]) return;
    [windowed.width, windowed.height] = [picture.width, picture.height];
    const context = windowed.getContext("2d", { willReadFrequently: true });
    context.drawImage(picture, 0, 0);
    greys = context.getImageData(0, 0, picture.width, picture.height);
    setWindow();
  };
  if (one.picture) picture.src = one.picture;
}

function setWindow(level = +element("level").value, width = +element("width").value) {
  [element("level").value, element("width").value] = [level, width];
  if (greys) {
    const gain = (look.invert ? -256 : 256) / element("width").value;
    const middle = +element("level").value;
    const shown = greys.data.map((grey, index) => (index % 4 === 3 ? 255 : 128 + gain * (grey - middle)));
    windowed.getContext("2d").putImageData(new ImageData(shown, greys.width), 0, 0);
  }
  draw();
}

const scale = () => (look.zoom * Math.min(view.clientWidth, view.clientHeight)) / sheet.side;

function draw() {
  const one = cases[place];
  const context = view.getContext("2d");
  [view.width, view.height] = [view.clientWidth * devicePixelRatio, view.clientHeight * devicePixelRatio];
  element("outline").setAttribute("aria-pressed", look.outline);
  element("invert").setAttribute("aria-pressed", look.invert);
  context.translate(view.width / 2, view.height / 2);
  context.scale(scale() * devicePixelRatio, scale() * devicePixelRatio);
  context.translate(look.x - sheet.side / 2, look.y - sheet.side / 2);
  context.imageSmoothingQuality = "high";
  if (greys) context.drawImage(windowed, 0, 0, sheet.side, sheet.side);
  const outline = new Path2D(`M${one.outline}Z`);
  Object.assign(context, { fillStyle: "#59636f", strokeStyle: "#7fd4ff", lineWidth: 1.5 / scale() });
  if (!one.picture) context.fill(outline);
  if (!one.picture || look.outline) context.stroke(outline);
  if (isSpur()) {
    // An arrow that stops well short of the corner, so that it neither covers a spur nor shows where one ends.
    Object.assign(context, { strokeStyle: "#ffa94d", lineWidth: 3 / scale(), lineJoin: "round" });
    context.translate(sheet.side / 2, sheet.side / 2);
    context.rotate(one.bearings[what]);
    context.stroke(new Path2D(`M${0.45 * sheet.side},0 m45,0 h-45 m16,-12 l-16,12 l16,12`));
  }
}

function zoom(factor, x = 0, y = 0) {
  const before = scale();
  look.zoom = Math.min(Math.max(look.zoom * factor, 0.25), 12);
  look.x += x / scale() - x / before;
  look.y += y / scale() - y / before;
  draw();
}

// Keys and the mouse

const COMMANDS = {
  d: () => turnTo(what === "superior" ? "inferior" : "superior"),
  v: askScale,
  "shift+n": withdraw,
  arrowleft: () => goTo(finished ? place : place - 1),
  arrowright: () => goTo(place + 1),
  "+": () => zoom(1.25),
  "=": () => zoom(1.25),
  "-": () => zoom(0.8),
  f: () => {
    Object.assign(look, { zoom: 1, x: 0, y: 0 });
    setWindow(128, 256);
  },
  h: () => {
    look.outline = !look.outline;
    draw();
  },
  i: () => {
    look.invert = !look.invert;
    setWindow();
  },
};

function press(key) {
  const choice = choices().find((each) => each.key.toLowerCase() === key.toLowerCase());
  if (choice) grade({ [choice.column]: choice.value });
  else COMMANDS[key]?.();
  return Boolean(choice || COMMANDS[key]);
}

document.onkeydown = (event) => {
  if (element("dialog").open || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  if (event.repeat && !/^(arrow|[+=-])/.test(key)) return;
  if (press(event.shiftKey && key === "n" ? "shift+n" : key)) event.preventDefault();
};
document.onclick = (event) => {
  const key = event.target.closest("[data-key]")?.dataset.key;
  if (key) press(key);
};
view.oncontextmenu = (event) => event.preventDefault();
view.onwheel = (event) => {
  event.preventDefault();
  const steps = Math.max(-1, Math.min(1, event.deltaY / (event.deltaMode ? 3 : 100)));
  zoom(0.8 ** steps, event.offsetX - view.clientWidth / 2, event.offsetY - view.clientHeight / 2);
};
view.onpointerdown = (start) => {
  const from = { x: look.x, y: look.y, level: +element("level").value, width: +element("width").value };
  view.setPointerCapture(start.pointerId);
  view.onpointermove = (event) => {
    const [across, down] = [event.clientX - start.clientX, event.clientY - start.clientY];
    if (start.button === 0 && !start.shiftKey) return setWindow(from.level + down / 2, from.width + across / 2);
    [look.x, look.y] = [from.x + across / scale(), from.y + down / scale()];
    draw();
  };
};
view.onlostpointercapture = () => (view.onpointermove = null);
element("level").oninput = element("width").oninput = () => setWindow();
element("what").onchange = (event) => {
  turnTo(event.target.value);
  event.target.blur();
};
element("save").onclick = saveTable;
element("reader").onclick = askRater;
element("load").onclick = () => element("file").click();
element("file").onchange = async (event) => {
  loadTable(await event.target.files[0].text());
  event.target.value = "";
};
window.onresize = draw;
window.onbeforeunload = (event) => {
  if (unsaved && !isKept) event.preventDefault();
};

for (const [corner, title] of Object.entries(CORNERS)) element("what").add(new Option(title, corner));
if (sheet.scale) offerScale(sheet.scale);
askRater();

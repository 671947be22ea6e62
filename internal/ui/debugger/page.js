// All that comes from tools reaches the document through el, as text nodes.
const $ = (selector) => document.querySelector(selector);

// Control and direction characters could make one text look like another.
const visible = (text) =>
  // oxlint-disable-next-line no-control-regex -- finding them is the point
  text.replace(/[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/g,
    (c) => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"));

function el(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean).map((child) => (typeof child === "string" ? visible(child) : child)));
  return node;
}

async function api(name, body = {}) {
  const response = await fetch(`/api/${name}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-Toolfault-Token": encodeURIComponent(location.hash.slice(1)) },
    body: JSON.stringify(body),
  });
  const answer = await response.json();
  if (response.ok) return answer;
  throw Object.assign(new Error(answer.error.message.replace(/^toolfault: /, "")), { status: response.status });
}

function say(notice) {
  $("#notice").textContent = notice;
  $("#notice").hidden = !notice;
}

function setStatus(text, tone) {
  Object.assign($("#status"), { textContent: text, className: `pill ${tone}` });
}

const pill = (tone, text) => el("span", `pill ${tone}`, text);
const names = (call) => [el("code", "", call.tool), call.write && el("span", "tag", "write")];

function rowCard(row) {
  const side = (className, title, { form, text }) => el("div", `side ${className}`, el("h3", "", title, el("b", "", form)), el("pre", "", text));
  const tones = { committed: "good", failed: "bad", unknown: "warn" };
  const time = row.duration_ms < 1000 ? `${Math.round(row.duration_ms)} ms` : `${(row.duration_ms / 1000).toFixed(1)} s`;
  const card = el("article", `card row${row.differs ? " differs" : ""}`,
    el("div", "head", el("span", "seq", `${row.seq}`), ...names(row),
      pill(`effect ${tones[row.effect] ?? "quiet"}`, row.effect.replace("_", " ")),
      ...(row.faults ?? []).map((fault) => pill("fault warn", fault.kind)),
      ...(row.unfired ?? []).map((fault) => pill("quiet", `${fault.kind} found nothing to act on`)),
      row.deliveries > 1 && pill("quiet", `${row.deliveries} deliveries`),
      row.miss && pill("miss bad", "replay miss"),
      el("small", "last", `${row.server} · ${time}`)),
    el("pre", "arguments", row.arguments),
    row.differs
      ? el("div", "sides", side("truth", "What happened", row.truth), side("shown", "The agent saw", row.shown))
      : el("div", "sides", side("shown", "The agent saw", row.shown)),
    el("pre", "changes", (row.changes ?? []).join("\n")));
  card.dataset.seq = row.seq;
  return card;
}

function optionField(option) {
  const input = option.choices ? el("select", "", ...option.choices.map((choice) => new Option(choice))) : el("input");
  if (option.choices) {
    input.value = option.default;
  } else {
    input.placeholder = option.default ?? { strings: "path, path", object: "{ JSON }" }[option.type] ?? "";
    input.classList.toggle("wide", !["integer", "number"].includes(option.type));
  }
  Object.assign(input, { name: option.name, title: option.summary, autocomplete: "off" });
  return el("label", "", el("small", "", option.name), input);
}

function heldCard(call, kinds) {
  const phases = { before: "The tool does not run", after: "The tool runs, and its reply changes", around: "The delivery changes" };
  const menu = el("select", "kind", new Option("no fault", ""));
  for (const [phase, label] of Object.entries(phases)) {
    const group = el("optgroup", "", ...kinds.filter((kind) => kind.phase === phase).map((kind) => new Option(kind.name)));
    menu.append(Object.assign(group, { label }));
  }
  const options = el("div", "options"), meaning = el("p", "meaning dim"), error = el("p", "error");
  error.role = "alert";
  menu.addEventListener("change", () => {
    const kind = kinds.find((kind) => kind.name === menu.value);
    options.replaceChildren(...(kind?.options ?? []).map(optionField));
    meaning.textContent = kind ? `The agent sees ${kind.summary}. It stands for ${kind.stands_for}.` : "";
    error.textContent = "";
  });
  const card = el("form", "card held",
    el("div", "head", pill("warn", "held"), ...names(call), el("small", "last", call.server)),
    el("pre", "arguments", call.arguments),
    el("div", "choice", el("label", "", el("small", "", "fault"), menu), options, el("button", "last", "Release")),
    meaning, error);
  card.dataset.id = call.id;
  card.addEventListener("submit", (event) => {
    event.preventDefault();
    api("release", { id: call.id, kind: menu.value, options: Object.fromEntries(new FormData(card)) })
      .catch((failure) => (error.textContent = failure.message));
  });
  return card;
}

// Cards that stay are left alone, so that news doesn't undo what is being typed.
function showHeld(held, kinds) {
  const cards = new Map([...$("#held").children].map((card) => [Number(card.dataset.id), card]));
  for (const call of held) if (!cards.delete(call.id)) $("#held").append(heldCard(call, kinds));
  for (const gone of cards.values()) gone.remove();
  document.title = `${held.length ? `(${held.length} held) ` : ""}toolfault debug`;
}

function showRows(rows, total, most) {
  const list = $("#rows");
  for (const row of rows) {
    list.insertBefore(rowCard(row), [...list.children].find((card) => Number(card.dataset.seq) < row.seq) ?? null);
    if (![...$("#tools").options].some((option) => option.value === row.tool)) $("#tools").append(new Option("", row.tool));
  }
  while (list.children.length > most) list.lastChild.remove();
  $("#empty").hidden = total > 0;
  $("#count").textContent = total > most ? `the latest ${most} of ${total}` : total ? `${total}, newest first` : "";
}

let ruleSent = Promise.resolve(), rulesUnderWay = 0;

function showRule(rule) {
  if (rulesUnderWay > 0) return;
  $(`#rule [value=${rule.calls}]`).checked = true;
  $("#once").checked = rule.once;
  if (document.activeElement !== $("#tool")) $("#tool").value = rule.tool;
  $("#rule").dataset.calls = rule.calls;
}

// Rules go out one after another, so that the last one made is the one that holds.
$("#rule").addEventListener("input", ({ target }) => {
  if (target === $("#tool")) $("#rule [value=tool]").checked = true;
  const rule = { calls: $("#rule [name=calls]:checked").value, tool: $("#tool").value.trim(), once: $("#once").checked };
  rulesUnderWay++;
  ruleSent = ruleSent.then(() => api("hold", rule)).then(() => api("state", { total: Number.MAX_SAFE_INTEGER }))
    .finally(() => rulesUnderWay--).then((state) => showRule(state.rule), (failure) => say(failure.message));
});

addEventListener("hashchange", () => location.reload());

try {
  const setup = await api("setup");
  const endpoints = setup.paths.map((path) => location.origin + path).join(", ");
  const id = (path) => path.split(/[\\/]/).pop();
  Object.assign($("#facts"), { textContent: `replay of ${id(setup.recording)} · run ${id(setup.run)} · ${endpoints}`, title: setup.run });
  $("#empty").textContent = `No calls yet. Point your agent at ${endpoints}`;
  for (let state = {}; !state.stopped; ) {
    state = await api("state", { version: state.version, total: state.total });
    showRule(state.rule);
    showHeld(state.held ?? [], setup.kinds);
    showRows(state.rows ?? [], state.total, setup.most_rows);
    say(state.problem);
    setStatus("live", "good");
    $("main").hidden = false;
  }
  throw new Error("stopped");
} catch (failure) {
  showHeld([], []);
  $("#rule").disabled = true;
  setStatus(failure.status === 401 ? "locked" : "stopped", "quiet");
  say(failure.status === 401
    ? "Open the link that toolfault debug printed in its terminal. It ends in a key, which is new at each start."
    : "toolfault debug has stopped. Its calls are in the ledger: see toolfault log.");
}

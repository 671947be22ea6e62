// All that comes from tools reaches the document through el, as text nodes.
const $ = (selector) => document.querySelector(selector);

// Control characters and overrides could make one text look like another.
const visible = (text) =>
  // oxlint-disable-next-line no-control-regex -- finding them is the point
  text.replace(/[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g,
    (c) => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"));

function el(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean).map((child) => (typeof child === "string" ? visible(child) : child)));
  return node;
}

// passage shows text that the server has split by direction, and marked.
function passage(className, parts) {
  const pre = el("pre", className);
  for (const { dir, spans } of parts ?? []) {
    const nodes = spans.map(({ text, mark }) => (mark ? el(mark === "gap" ? "i" : "mark", mark, text) : visible(text)));
    if (dir) pre.append(Object.assign(el("bdi", "", ...nodes), { dir }));
    else pre.append(...nodes);
  }
  return pre;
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
const names = (call) => [el("code", "", call.tool), call.write && el("span", "tag", "write"), call.guard && el("span", "tag", `by the guard ${call.guard}`)];

function rowCard(row) {
  const side = (className, title, { form, parts }) => el("div", `side ${className}`, el("h3", "", title, el("b", "", form)), passage("", parts));
  const saw = row.guard ? "The guard saw" : "The agent saw";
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
    passage("arguments", row.argument_parts),
    row.differs
      ? el("div", "sides", side("truth", "What happened", row.truth), side("shown", saw, row.shown))
      : el("div", "sides", side("shown", saw, row.shown)),
    el("pre", "changes", (row.changes ?? []).join("\n")),
    el("p", "meaning dim", (row.guards ?? []).join(" ")));
  card.dataset.seq = row.seq;
  return card;
}

function waitingCard(call) {
  return el("article", "card waiting",
    el("div", "head", pill("quiet", call.late ? "lands later" : "waiting"), ...names(call),
      ...call.faults.map((kind) => pill("warn", kind)), el("small", "last", call.server)),
    passage("arguments", call.argument_parts));
}

// What was chosen for a held call is kept in the tab, so that it outlasts a reload. A browser may refuse that.
const drafts = {
  key: (id) => `${location.hash} ${id}`,
  read(id) {
    try { return JSON.parse(sessionStorage.getItem(this.key(id))); } catch { return null; }
  },
  write(id, choice) {
    try { sessionStorage.setItem(this.key(id), JSON.stringify(choice)); } catch { say("This browser keeps no choices, so a reload resets them."); }
  },
};

// When a card goes, the next one moves under the pointer. It takes no release until its user can have seen it.
const pauseMS = 600;
let pauseTimer = 0;

function pauseReleases() {
  const setPaused = (paused) => ($("#held").ariaDisabled = String(paused));
  setPaused(true);
  clearTimeout(pauseTimer);
  pauseTimer = setTimeout(setPaused, pauseMS, false);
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
  const showKind = () => {
    const kind = kinds.find((kind) => kind.name === menu.value);
    options.replaceChildren(...(kind?.options ?? []).map(optionField));
    meaning.textContent = kind ? `The agent sees ${kind.summary}. It stands for ${kind.stands_for}.` : "";
    error.textContent = "";
  };
  const release = el("button", "last", "Release");
  // A slow double click outlasts the pause.
  release.addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
  const card = el("form", "card held",
    el("div", "head", pill("warn", "held"), ...names(call), el("small", "last", call.server)),
    passage("arguments", call.argument_parts),
    el("div", "choice", el("label", "", el("small", "", "fault"), menu), options, release),
    meaning, error);
  Object.assign(card, { tabIndex: -1, ariaLabel: `Held call to ${call.tool}` }).dataset.id = call.id;
  const choice = () => ({ id: call.id, kind: menu.value, options: Object.fromEntries(new FormData(card)) });
  const draft = drafts.read(call.id);
  if (draft) {
    menu.value = draft.kind;
    showKind();
    for (const field of options.querySelectorAll("[name]")) field.value = draft.options[field.name] ?? field.value;
  }
  menu.addEventListener("change", showKind);
  for (const type of ["input", "change"]) card.addEventListener(type, () => drafts.write(call.id, choice()));
  card.addEventListener("submit", (event) => {
    event.preventDefault();
    if ($("#held").ariaDisabled === "true") return;
    api("release", choice())
      .catch((failure) => (error.textContent = failure.status ? failure.message : "toolfault debug did not answer. Try again."));
  });
  return card;
}

// Cards that stay are left alone, so that news doesn't undo what is being typed. The focus goes to a
// card and not to its button, so that a second Enter releases nothing.
function showHeld(held, kinds) {
  const list = $("#held"), none = $("#none-held"), focused = document.activeElement;
  const cards = new Map([...list.children].map((card) => [Number(card.dataset.id), card]));
  for (const call of held) if (!cards.delete(call.id)) list.append(heldCard(call, kinds));
  let losesFocus = focused === none && held.length > 0;
  for (const gone of cards.values()) {
    losesFocus ||= gone.contains(focused);
    gone.remove();
    pauseReleases();
  }
  none.hidden = held.length > 0;
  if (losesFocus) (list.firstElementChild ?? none).focus();
  document.title = `${held.length ? `(${held.length} held) ` : ""}toolfault debug`;
}

function showRows(rows, total, most) {
  const list = $("#rows");
  for (const row of rows) {
    list.insertBefore(rowCard(row), [...list.children].find((card) => Number(card.dataset.seq) < row.seq) ?? null);
    if (![...$("#tools").options].some((option) => option.value === row.tool)) $("#tools").append(new Option("", row.tool));
  }
  while (list.children.length > most) list.lastChild.remove();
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

// ask repeats a request until it is answered or refused.
async function ask(name, body) {
  for (let pause = 250; ; pause = Math.min(2 * pause, 4000)) {
    try {
      return await api(name, body);
    } catch (failure) {
      if (failure.status === 401) throw failure;
    }
    setStatus("reconnecting", "warn");
    say("toolfault debug does not answer. Trying again.");
    await new Promise((resume) => setTimeout(resume, pause));
    body = { ...body, version: undefined }; // with a version, the answer would wait for news
  }
}

function end(status, notice) {
  showHeld([], []);
  $("#waiting").replaceChildren();
  $("#rule").disabled = true;
  setStatus(status, "quiet");
  say(notice);
}

try {
  const setup = await ask("setup");
  const endpoints = setup.paths.map((path) => location.origin + path).join(", ");
  const id = (path) => path.split(/[\\/]/).pop();
  Object.assign($("#facts"), { textContent: `replay of ${id(setup.recording)} · run ${id(setup.run)} · ${endpoints}`, title: setup.run });
  $("#empty").textContent = `No calls yet. Point your agent at ${endpoints}`;
  for (let state = {}; !state.stopped; ) {
    state = await ask("state", { version: state.version, total: state.total });
    const held = state.held ?? [], waiting = state.under_way ?? [];
    showRule(state.rule);
    showHeld(held, setup.kinds);
    $("#waiting").replaceChildren(...waiting.map(waitingCard));
    showRows(state.rows ?? [], state.total, setup.most_rows);
    $("#empty").hidden = state.total + held.length + waiting.length > 0;
    say(state.problem);
    setStatus("live", "good");
    $("main").hidden = false;
  }
  end("stopped", "toolfault debug has stopped. Its calls are in the ledger: see toolfault log.");
} catch (failure) {
  if (failure.status !== 401) throw failure;
  end("locked", "Open the link that toolfault debug printed in its terminal. It ends in a key, which is new at each start.");
}

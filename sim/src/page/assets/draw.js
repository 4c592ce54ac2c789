// What both pages draw with. Users' text only ever becomes text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);

function built(node, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) {
    if (value != null && value !== false) node.setAttribute(key, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return node;
}

const html = (tag, attributes, ...children) =>
  built(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  built(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function fill(id, ...children) {
  byId(id).replaceChildren();
  return built(byId(id), {}, children);
}

// Isolated, so that a name written right to left does not reorder the words around it.
const named = (text) => html("bdi", { title: text }, text);
const strong = (...children) => html("strong", {}, children);

const minus = (text) => text.replace(/^-(?=.*[1-9])/, "−").replace(/^-/, "");
const fixed = (value, places = 4) => minus(value.toFixed(places));
const signed = (value, places) => fixed(value, places).replace(/^(?=\d)(?=.*[1-9])/, "+");
const whole = (count) => count.toLocaleString("en");
const counted = (count, one, many = `${one}s`) => `${whole(count)} ${count === 1 ? one : many}`;

function brief(value, digits = 3) {
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e15)) return minus(value.toExponential(1));
  const notation = size >= 1e4 ? "compact" : "standard";
  return minus(value.toLocaleString("en", { notation, maximumSignificantDigits: digits }));
}

const percent = (share) => `${brief(100 * share, share < 0.1 ? 2 : 3)}%`;

function tiles(id, list) {
  const tile = ([name, value, note]) =>
    html(
      "div",
      {},
      html("dt", {}, name),
      html("dd", {}, value),
      note && html("dd", { class: "soft" }, note),
    );
  fill(id, list.filter(Boolean).map(tile));
}

const row = (cells, kind) =>
  html(
    "tr",
    { class: kind },
    cells.map((cell, at) => html(at ? "td" : "th", { scope: at ? null : "row" }, cell)),
  );

function table(id, label, columns, rows) {
  const head = html(
    "tr",
    {},
    columns.map((column) => html("th", { scope: "col" }, column)),
  );
  const host = fill(id, html("table", {}, html("thead", {}, head), html("tbody", {}, rows)));
  built(host, { class: "scroll", role: "group", "aria-label": label, tabindex: 0 }, []);
}

// A bar and its figure. `share` is from 0 to 1, or from -1 for the kind "signed".
function gauge(share, text, kind = "") {
  const [start, unit] = kind === "signed" ? [50, 50] : [0, 100];
  const length = unit * Math.min(1, Math.abs(share) || 0);
  const style = `left:${share < 0 ? start - length : start}%;width:${length}%`;
  const bar = html("i", { class: share < 0 && "below", style });
  return html(
    "span",
    { class: "gauge" },
    html("span", { class: `track ${kind}` }, bar),
    html("span", {}, text),
  );
}

// The outline of a mark: a dot, a triangle, a square, a diamond or a triangle pointing down.
function outline(shape, x, y, size) {
  if (shape === 0)
    return `M${x - size},${y}a${size},${size} 0 1 0 ${2 * size},0a${size},${size} 0 1 0 ${-2 * size},0`;
  const [corners, turn, reach] = [
    [3, 0, 1.35],
    [4, 0.5, 1.25],
    [4, 0, 1.3],
    [3, 0.5, 1.35],
  ][shape - 1];
  const corner = (_, at) => {
    const angle = (2 * Math.PI * (at + turn)) / corners;
    return [x + reach * size * Math.sin(angle), y - reach * size * Math.cos(angle)];
  };
  return `M${Array.from({ length: corners }, corner).join("L")}z`;
}

const icon = (attributes) =>
  svg("svg", { width: 22, height: 14, "aria-hidden": "true" }, svg("path", attributes));
const legend = (id, entries) =>
  fill(
    id,
    entries.filter(Boolean).map((entry) => html("li", {}, entry)),
  );

// From the lowest to the highest value, with a share of that to spare at each end.
function extent(values, spare = 0.06) {
  const [low, high] = values.reduce(
    ([low, high], value) => [Math.min(low, value), Math.max(high, value)],
    [Infinity, -Infinity],
  );
  const margin = (high - low) * spare || (high === low ? Math.abs(high) * 0.1 || 1 : 0);
  return [low - margin, high + margin];
}

function ticks([low, high], most, least = 0) {
  const power = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = Math.max(
    least,
    power * [1, 2, 5, 10].find((size) => (high - low) / (power * size) <= most + 1e-9),
  );
  const first = Math.ceil(low / step - 1e-9);
  return Array.from(
    { length: Math.floor(high / step + 1e-9) - first + 1 },
    (_, at) => (first + at) * step,
  );
}

// Empty axes at the host's own width, so that text keeps its size on a phone.
// An axis is { range, title } and maybe { ticks, step, format }.
function chart(id, label, height, across, up) {
  const width = byId(id).clientWidth;
  const box = {
    left: up.ticks?.length === 0 ? 24 : 58,
    right: width - 14,
    top: 12,
    bottom: height - 42,
  };
  const along =
    ([low, high], from, to) =>
    (value) =>
      from + ((value - low) / (high - low)) * (to - from);
  const [x, y] = [along(across.range, box.left, box.right), along(up.range, box.bottom, box.top)];
  const text = (axis, value) => (axis.format ?? ((own) => brief(own, 5)))(value);
  const rule = (value) => (value === 0 ? "zero" : "rule");
  const root = svg(
    "svg",
    { class: "chart", width, height, role: "img", "aria-label": label },
    (across.ticks ?? ticks(across.range, width / 80, across.step)).map((value) => [
      !across.isPlain &&
        svg("line", {
          class: rule(value),
          x1: x(value),
          x2: x(value),
          y1: box.top,
          y2: box.bottom,
        }),
      svg(
        "text",
        { x: x(value), y: box.bottom + 17, "text-anchor": "middle" },
        text(across, value),
      ),
    ]),
    (up.ticks ?? ticks(up.range, height / 50)).map((value) => [
      svg("line", { class: rule(value), x1: box.left, x2: box.right, y1: y(value), y2: y(value) }),
      svg("text", { x: box.left - 7, y: y(value) + 4, "text-anchor": "end" }, text(up, value)),
    ]),
    svg(
      "text",
      { x: (box.left + box.right) / 2, y: height - 5, "text-anchor": "middle" },
      across.title,
    ),
    svg(
      "text",
      {
        transform: `translate(11 ${(box.top + box.bottom) / 2})rotate(-90)`,
        "text-anchor": "middle",
      },
      up.title,
    ),
  );
  const hadFocus = byId(id).contains(document.activeElement);
  fill(id, root);
  return {
    root,
    box,
    x,
    y,
    hadFocus,
    add: (...children) => built(root, {}, children),
    line: (points, kind) =>
      svg("path", {
        class: `line ${kind}`,
        d: `M${points.map(([a, b]) => [x(a), y(b)]).join("L")}`,
      }),
    bar: (from, to, value, kind) =>
      svg("rect", {
        class: kind,
        x: x(from),
        width: x(to) - x(from),
        y: Math.min(y(0), y(value)),
        height: Math.abs(y(value) - y(0)),
      }),
  };
}

// Lets a pointer, a finger or the arrow keys visit spots: { at: [x, y], say } and maybe { choose }.
function explore(plot, spots) {
  if (!spots.length) return;
  const ring = svg("circle", { class: "ring", r: 8, visibility: "hidden" });
  const places = spots.map((spot) => ({ ...spot, x: plot.x(spot.at[0]), y: plot.y(spot.at[1]) }));
  places.sort((first, second) => first.x - second.x);
  let current = -1;
  const show = (position) => {
    const place = places[(current = position)];
    const tip = fill("tip", place?.say());
    built(ring, { visibility: place ? "visible" : "hidden", cx: place?.x, cy: place?.y }, []);
    tip.style = "";
    if (!place) return;
    const corner = plot.root.getBoundingClientRect();
    const left = Math.min(
      corner.left + place.x - tip.offsetWidth / 2,
      document.body.clientWidth - tip.offsetWidth - 4,
    );
    tip.style = `left:${Math.max(4, left)}px;top:${scrollY + corner.top + place.y - tip.offsetHeight - 14}px`;
  };
  const point = (event) => {
    const corner = plot.root.getBoundingClientRect();
    const gaps = places.map(({ x, y }) =>
      Math.hypot(corner.left + x - event.clientX, corner.top + y - event.clientY),
    );
    const least = Math.min(...gaps);
    show(least < 60 ? gaps.indexOf(least) : -1);
  };
  const press = (event) => {
    const leap = Math.ceil(places.length / 20);
    const step = {
      ArrowLeft: -1,
      ArrowRight: 1,
      ArrowDown: -leap,
      ArrowUp: leap,
      Home: -Infinity,
      End: Infinity,
    }[event.key];
    if (step) show(Math.max(0, Math.min(places.length - 1, current + step)));
    else if (event.key === "Enter") places[current]?.choose?.();
    else if (event.key === "Escape") show(-1);
    else return;
    event.preventDefault();
  };
  const label = `${plot.root.getAttribute("aria-label")}. Use the arrow keys to read it.`;
  Object.assign(
    built(plot.root, { tabindex: 0, role: "application", "aria-label": label }, [ring]),
    {
      onpointermove: point,
      onclick: (event) => (point(event), places[current]?.choose?.()),
      onpointerleave: (event) => event.pointerType === "mouse" && show(-1),
      onblur: () => show(-1),
      onkeydown: press,
    },
  );
  if (plot.hadFocus) plot.root.focus({ preventScroll: true });
}

// Draws now, and again whenever the page's width changes.
function responsive(draw) {
  let width = document.body.clientWidth;
  draw();
  new ResizeObserver(() => {
    if (width !== (width = document.body.clientWidth))
      requestAnimationFrame(() => (fill("tip"), draw()));
  }).observe(document.body);
}

// The ratings with their blanks, and with the blanks filled.

const [lowest, highest] = data.scale;

function tint(value) {
  const share =
    highest > lowest ? Math.min(1, Math.max(0, (value - lowest) / (highest - lowest))) : 1;
  return `--level:var(--level${Math.round(data.isEvents ? 2 + 2 * share : 4 * share)})`;
}

function guessText(value) {
  if (data.isEvents) return fixed(value, 2);
  return highest - lowest > 2 && Math.abs(value) < 100 ? fixed(value, 1) : brief(value, 2);
}

function cell(who, what, isFilled) {
  const rating = grid.ratings[who][what];
  const [guess] = plane.pairs[who][what];
  const isPick = grid.picks[who].includes(what);
  const own = (kind, text, more) =>
    html("td", { class: `cell ${kind}`, tabindex: -1, ...more }, text);
  if (rating != null) return own("real", brief(rating), { style: tint(rating) });
  if (!isFilled) return own("blank", "·", { "aria-label": "blank" });
  const isBest = grid.picks[who][0] === what;
  const label = `predicted ${guessText(guess)}${isBest ? ", the first pick" : isPick ? ", a pick" : ""}`;
  return own(isBest ? "guess pick" : "guess", guessText(guess), {
    style: tint(guess),
    "aria-label": label,
  });
}

function drawGrid(id, label, isFilled) {
  const cells = grid.ratings.map((own, who) => own.map((_, what) => cell(who, what, isFilled)));
  const picks = (who) =>
    html(
      "td",
      { class: "picks" },
      grid.picks[who].map((pick, at) => [at ? ", " : "", at ? item(pick) : strong(item(pick))]),
    );
  const head = ["Person", ...cells[0].map((_, what) => item(what))].map((name) =>
    html("th", { scope: "col" }, name),
  );
  const root = html(
    "table",
    { class: columnCount <= 10 ? "grid roomy" : "grid", role: "grid", "aria-label": label },
    html(
      "thead",
      {},
      html("tr", {}, head, isFilled && html("th", { scope: "col", class: "picks" }, "Picks")),
    ),
    html(
      "tbody",
      {},
      cells.map((own, who) =>
        html("tr", {}, html("th", { scope: "row" }, person(who)), own, isFilled && picks(who)),
      ),
    ),
  );
  cells.forEach((own, who) =>
    own.forEach((one, what) => (one.onclick = () => choose({ person: who, item: what }))),
  );
  let selected;
  root.onkeydown = (event) => {
    const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[
      event.key
    ];
    if (!step) return;
    event.preventDefault();
    const next = { person: pair.person + step[0], item: pair.item + step[1] };
    if (cells[next.person]?.[next.item]) choose(next);
    selected.focus();
  };
  fill(id, root);
  follow(() => {
    if (selected) built(selected, { tabindex: -1, "aria-selected": "false" }, []);
    selected = built(cells[pair.person][pair.item], { tabindex: 0, "aria-selected": "true" }, []);
  });
}

function drawDensity() {
  const [down, across] = [grid.density.length, grid.density[0].length];
  const plot = chart(
    "density",
    "How full the whole table is",
    280,
    {
      range: [0, across],
      ticks: [],
      title: `all ${counted(counts.items, "item")}, the best known first`,
    },
    { range: [down, 0], ticks: [], title: "everyone, the most active on top" },
  );
  const fullest = Math.max(...grid.density.flat());
  const bands = grid.density.flatMap((own, y) => own.map((share, x) => ({ x, y, share })));
  const size = {
    width: plot.x(1) - plot.x(0),
    height: plot.y(1) - plot.y(0),
    "shape-rendering": "crispEdges",
  };
  plot.add(
    bands.map(({ x, y, share }) =>
      svg("rect", {
        class: "solid blue",
        x: plot.x(x),
        y: plot.y(y),
        ...size,
        opacity: 0.04 + 0.96 * Math.sqrt(share / fullest),
      }),
    ),
  );
  plot.add(
    svg(
      "text",
      { x: plot.box.left, y: plot.box.bottom + 17 },
      `The strongest shade is ${percent(fullest)} filled`,
    ),
  );
  explore(
    plot,
    bands.map(({ x, y, share }) => ({
      at: [x + 0.5, y + 0.5],
      say: () => `${percent(share)} filled`,
    })),
  );
}

const swatch = (kind, text, value) =>
  html("span", { class: `swatch ${kind}`, style: tint(value) }, text);
const realKey = () =>
  data.isEvents
    ? [swatch("real", "1", 1), "number of events"]
    : [
        [0, 1, 2, 3, 4]
          .map((level) => lowest + (level * (highest - lowest)) / 4)
          .map((value) => swatch("real", brief(value), value)),
        "rated",
      ];

fill(
  "ratings-text",
  `People run down and items across. ${nouns(counts.ratings)} fill `,
  strong(percent(data.filled)),
  ` of the ${whole(counts.people * counts.items)} cells. The model's task is the rest.`,
);
byId("ratings-sample").hidden = !grid.density;
if (grid.density) responsive(drawDensity);
drawGrid("ratings", `The ${noun}s`, false);
drawGrid("filled", `The ${noun}s and the predictions`, true);
legend("ratings-legend", [realKey(), [swatch("blank", "·", 0), `no ${noun}`]]);
legend("filled-legend", [
  realKey(),
  [swatch("guess", guessText(highest), highest), "predicted"],
  [swatch("guess pick", "★", highest), "the person's first pick"],
]);

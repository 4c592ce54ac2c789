// The page of principal components.

const { counts, explained, groups, rows } = data;
const axes = rows[0].scores.map((_, axis) => `PC${axis + 1}`);
const markSize = rows.length > 1000 ? 2.6 : rows.length > 200 ? 3.3 : 4.2;
let singledOut = null;

// Shape and fill tell the groups apart as well as colour does.
function mark(group, x, y, size) {
  const isMuted = singledOut != null && singledOut !== group;
  return {
    class: group == null ? "solid blue" : group < 5 || group === 10 ? "solid" : "hollow",
    style: group != null && `color:var(--group${group})`,
    opacity: isMuted ? 0.1 : group == null ? 0.55 : 0.85,
    d: outline((group ?? 0) % 5, x, y, group === 10 ? size / 2 : size),
  };
}

function scatter(plot, place) {
  const spots = rows.map((own, position) => ({
    at: place(own, position),
    say: () => [
      named(own.name),
      own.group != null && [" · ", named(groups[own.group].name)],
      ` · error ${brief(own.error)}`,
    ],
  }));
  plot.add(
    spots.map(({ at }, position) =>
      svg("path", mark(rows[position].group, plot.x(at[0]), plot.y(at[1]), markSize)),
    ),
  );
  explore(plot, spots);
}

function drawVariance() {
  const plot = chart(
    "variance",
    "The share of the variance in each component",
    270,
    { range: [0.5, explained.length + 0.5], step: 1, title: "component", isPlain: true },
    {
      range: [0, Math.min(1.05, 1.15 * explained.at(-1).total) || 1],
      title: "share of the variance",
      format: percent,
    },
  );
  const hasRoom = plot.x(2) - plot.x(1) > 44;
  plot.add(
    explained.map(({ share }, at) => plot.bar(at + 0.68, at + 1.32, share, "solid blue")),
    plot.line(
      explained.map(({ total }, at) => [at + 1, total]),
      "orange",
    ),
    explained.map(({ share, total }, at) => [
      svg("path", { class: "solid orange", d: outline(3, plot.x(at + 1), plot.y(total), 3.5) }),
      hasRoom &&
        svg(
          "text",
          { class: "named", x: plot.x(at + 1), y: plot.y(share) - 8, "text-anchor": "middle" },
          percent(share),
        ),
    ]),
  );
  explore(
    plot,
    explained.map(({ share, total }, at) => ({
      at: [at + 1, total],
      say: () => `PC${at + 1}: ${percent(share)}; ${percent(total)} so far`,
    })),
  );
}

function drawRows() {
  const onAxis = (axis) => ({
    value: (own) => own.scores[axis],
    title: `${axes[axis]} (${percent(explained[axis].share)})`,
  });
  const error = { value: (own) => own.error, title: "error" };
  const [across, up] = [
    onAxis(byId("across").value),
    axes.length > 1 ? onAxis(byId("up").value) : error,
  ];
  const fitted = (axis) => ({ ...axis, range: extent(rows.map(axis.value)) });
  const height = Math.min(560, Math.max(340, byId("projection").clientWidth * 0.7));
  const plot = chart(
    "projection",
    "The rows on two components",
    height,
    fitted(across),
    fitted(up),
  );
  scatter(plot, (own) => [across.value(own), up.value(own)]);

  const order = data.isInFileOrder ? "rows, in order" : "rows, the largest error first";
  const errors = chart(
    "errors",
    "Each row's reconstruction error",
    Math.min(400, height),
    { range: extent([0, rows.length - 1], 0.02), ticks: [], title: order },
    { range: [0, 1.08 * rows[data.worst[0]].error || 1], title: "error" },
  );
  scatter(errors, (own, position) => [position, own.error]);
}

document.title = `picorec pca: ${data.source}`;
fill("title", "The principal components of ", named(data.source));
fill(
  "summary",
  data.isStandardized
    ? "Each column was centred and divided by its deviation. "
    : "Each column was centred, and keeps its own unit. ",
  !data.converged && strong("A component did not converge: raise --max-iterations."),
);
tiles("overview", [
  ["Rows", whole(counts.rows)],
  ["Columns", whole(counts.columns)],
  ["Components", whole(counts.components)],
  ["Variance kept", percent(data.kept)],
  ["RMSE, rebuilt", brief(data.rmse, 4)],
]);
if (rows.length < counts.rows) {
  const text = `It draws ${whole(rows.length)} rows: an even spread, and those with the largest errors. The components come from all of them.`;
  fill("sample", strong("This page shows a sample. "), text).hidden = false;
}

legend("variance-legend", [
  [icon({ class: "solid blue", d: "M5,1h12v12h-12z" }), "this component"],
  [icon({ class: "line orange", d: "M0,7H22" }), "all so far"],
  explained.length < counts.components && `These are the first ${explained.length}.`,
]);
responsive(drawVariance);

fill(
  "projection-text",
  "Each mark is a row. ",
  data.label == null
    ? data.canBeLabelled && "To colour them by a column, name it with --label."
    : [
        "Shape and colour follow ",
        strong(named(data.label)),
        ". Choose one below to single it out.",
      ],
);
["across", "up"].forEach((id, start) => {
  const menu = fill(
    id,
    axes.map((name, axis) => html("option", { value: axis }, name)),
  );
  menu.value = start;
  menu.onchange = drawRows;
});
byId("axes").hidden = axes.length < 2;
const keys = groups.map(({ name, size }, group) =>
  html(
    "button",
    { type: "button", "aria-pressed": "false" },
    icon(mark(group, 11, 7, 4.5)),
    named(name),
    html("span", { class: "soft" }, `(${whole(size)})`),
  ),
);
keys.forEach((key, group) => {
  key.onclick = () => {
    singledOut = singledOut === group ? null : group;
    keys.forEach((other, own) => other.setAttribute("aria-pressed", own === singledOut));
    drawRows();
  };
});
legend("projection-legend", keys);
responsive(drawRows);

const heaviest = Math.max(...data.loadings.flatMap(({ values }) => values.map(Math.abs)));
fill(
  "loadings-text",
  "How much each column counts in each component, and in which direction. ",
  data.loadings.length < counts.columns &&
    `These are the ${data.loadings.length} columns that count most.`,
);
table(
  "loadings",
  "Loadings",
  ["Column", ...axes],
  data.loadings.map(({ name, values }) =>
    row([
      named(name),
      ...values.map((value) => gauge(value / heaviest, signed(value, 2), "signed")),
    ]),
  ),
);

fill(
  "errors-text",
  `How far each row lies from what the first ${counted(data.rebuiltFrom, "component")} can rebuild${data.isStandardized ? ", in deviations" : ""}. `,
  data.rebuiltFrom < counts.components && `All ${counts.components} would rebuild it exactly. `,
  "A row that stands out is unlike the others.",
);
const worst = data.worst.map((position) => rows[position]);
table(
  "worst",
  "The largest errors",
  ["Largest errors", ...(groups.length ? [named(data.label)] : []), "Error"],
  worst.map((own) =>
    row([
      named(own.name),
      ...(groups.length ? [named(groups[own.group].name)] : []),
      gauge(own.error / worst[0].error, brief(own.error, 4)),
    ]),
  ),
);

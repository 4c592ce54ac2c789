// How the model does on what it has not seen, and what it needs of a board.

const { points: epochs, best, overfits } = trial.curve;
const measure = best.train == null ? "NDCG@10" : "RMSE";
const lastEpoch = epochs.at(-1);

function drawCurve() {
  const series = best.train == null ? ["test"] : ["train", "test"];
  const plot = chart(
    "curve",
    `${measure} by epoch, best at epoch ${best.epoch}`,
    300,
    { range: extent([1, lastEpoch.epoch], 0.02), step: 1, title: "epoch", isPlain: true },
    {
      range: extent(
        series.flatMap((key) => epochs.map((point) => point[key])),
        0.12,
      ),
      title: measure,
    },
  );
  const [x, y, { top, bottom, right, left }] = [plot.x(best.epoch), plot.y(best.test), plot.box];
  const isLeft = x < (left + right) / 2;
  plot.add(
    overfits &&
      svg("rect", {
        class: "wash",
        x,
        y: top,
        width: right - x,
        height: bottom - top,
        opacity: 0.7,
      }),
    series.map((key) =>
      plot.line(
        epochs.map((point) => [point.epoch, point[key]]),
        key === "test" ? "orange" : "blue dashed",
      ),
    ),
    svg("line", { class: "zero dashed", x1: x, x2: x, y1: top, y2: bottom }),
    svg("path", { class: "solid orange", d: outline(3, x, y, 5) }),
    svg(
      "text",
      {
        class: "named strong",
        x: x + (isLeft ? 8 : -8),
        y: y < top + 30 ? y + 24 : y - 18,
        "text-anchor": isLeft ? "start" : "end",
      },
      `best: epoch ${best.epoch}`,
    ),
    overfits &&
      svg(
        "text",
        {
          class: "named",
          x: right - 8,
          y: y < top + 50 ? bottom - 10 : top + 18,
          "text-anchor": "end",
        },
        "overfitting",
      ),
  );
  const say = (point) =>
    `Epoch ${point.epoch}: ${series.map((key) => `${key} ${fixed(point[key])}`).join(", ")}`;
  explore(
    plot,
    epochs.map((point) => ({ at: [point.epoch, point.test], say: () => say(point) })),
  );
}

fill(
  "training-text",
  `A second model was trained on ${nouns(trial.trained)}, and tested after each epoch on ${whole(trial.tested)} that it never saw. `,
  `Its test ${measure} is best at `,
  strong(`epoch ${best.epoch}`),
  `, at ${fixed(best.test)}. `,
  overfits
    ? ["After that it ", strong("overfits"), `, and ends at ${fixed(lastEpoch.test)}.`]
    : "It does not overfit: it ends within 1% of that.",
  data.algo === "als" &&
    epochs.some((point) => point.train < lastEpoch.train) &&
    " The error on the training ratings can rise, as als learns how much of them is noise.",
);
legend("curve-legend", [
  best.train != null && [icon({ class: "line blue dashed", d: "M0,7H22" }), "train"],
  [icon({ class: "line orange", d: "M0,7H22" }), "test"],
  best.train == null
    ? "Higher is better. Events have no rating to miss, so lists are measured."
    : "Lower is better.",
]);
responsive(drawCurve);

const measures = [
  ["rmse", "RMSE ↓", fixed],
  ["ndcg", "NDCG@10 ↑", fixed],
  ["recall", "Recall@10 ↑", fixed],
  ["coverage", "Items reached ↑", percent],
].filter(([key]) => ours[key] != null);
const [ourFigure, rivalFigure] = [ours, rival].map((method) =>
  ours.rmse == null ? method.ndcg : method.rmse,
);
const lead = ours.rmse == null ? ourFigure - rivalFigure : rivalFigure - ourFigure;
fill(
  "standing-text",
  `On the ${whole(trial.tested)} that were held out, the model `,
  strong(lead > 0 ? "beats" : lead < 0 ? "loses to" : "ties with"),
  ours.rmse == null
    ? " a list of what is popular, by NDCG@10. "
    : " the baseline, which knows only each person's and each item's mean, by RMSE. ",
  ours.rmse != null &&
    trial.methods.at(-1).ndcg > ours.ndcg &&
    "A list of what is popular is better at guessing which items people go on to rate. ",
  trial.tested < 200 && "So few make a rough test.",
);
table(
  "standing",
  "The model beside the baselines",
  ["Method", ...measures.map(([, title]) => title)],
  trial.methods.map((method) => {
    const figure = ([key, , format]) =>
      method[key] == null
        ? ""
        : gauge(
            method[key] / Math.max(...trial.methods.map((other) => other[key])),
            format(method[key]),
          );
    return row([method.name, ...measures.map(figure)], method === ours ? "ours" : "rival");
  }),
);

const popular = trial.methods.at(-1);
const tails = [
  ["the model's lists", ours.listShares, "solid blue"],
  ["popular lists", popular.listShares, "hollow orange"],
  [`the ${noun}s`, ours.ratingShares, "solid grey dim"],
];

function drawTail() {
  const bands = ours.listShares.map((_, band) => band + 1);
  const plot = chart(
    "tail",
    "The share of recommendations by the items' popularity",
    250,
    {
      range: [0.5, bands.length + 0.5],
      ticks: bands,
      isPlain: true,
      title:
        bands.length < 10
          ? "items, the best known first"
          : "tenths of the items, the best known first",
    },
    {
      range: [0, Math.max(0.01, ...tails.flatMap(([, shares]) => shares)) * 1.05],
      title: "share",
      format: percent,
    },
  );
  const start = (band, series) => band + 0.61 + 0.27 * series;
  plot.add(
    tails.map(([, shares, kind], series) =>
      shares.map(
        (share, band) =>
          share > 0 && plot.bar(start(band, series), start(band, series) + 0.23, share, kind),
      ),
    ),
  );
  explore(
    plot,
    tails.flatMap(([name, shares], series) =>
      shares.map((share, band) => ({
        at: [start(band, series) + 0.115, share],
        say: () => `${percent(share)} of ${name}`,
      })),
    ),
  );
}

fill(
  "tail-text",
  "Between them, the model's top tens reach ",
  strong(percent(ours.coverage)),
  ` of the items, and lists of what is popular reach ${percent(popular.coverage)}.`,
  counts.items <= 10 && " With so few items, a top ten holds all that a person has not seen.",
);
legend(
  "tail-legend",
  tails.map(([name, , kind]) => [icon({ class: kind, d: "M5,1h12v12h-12z" }), name]),
);
responsive(drawTail);

const bytes = (count) =>
  count < 1 << 20 ? `${brief(count / 1024, 4)} KiB` : `${brief(count / (1 << 20), 4)} MiB`;
["As floats", "With --int8"].forEach((form, at) => {
  const board = ({ name, flash, ram, takesIds, needs }) => {
    const use = (needed, has) => [
      gauge(needed / has, percent(needed / has), "whole"),
      html("small", { class: "soft" }, `${bytes(needed)} of ${bytes(has)}`),
    ];
    const verdict = html(
      "span",
      { class: needs[at].fits ? "good" : "bad" },
      needs[at].fits ? "✓ fits" : takesIds ? "✕ too large" : "✕ too many items",
    );
    return row([
      [name, html("br", {}), verdict],
      use(needs[at].flash, flash),
      use(needs[at].ram, ram),
    ]);
  };
  table(`boards-${at}`, form, [form, "Flash", "RAM"], data.boards.map(board));
});

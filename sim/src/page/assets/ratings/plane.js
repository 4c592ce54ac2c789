// People and items by their first two factors, and the chosen pair's dot product.

const { frames } = data;
const everywhere = [[0, 0], ...plane.points.flat(), ...frames.flatMap((frame) => frame.points)];
const planeRanges = [0, 1].map((axis) =>
  extent(
    everywhere.map((point) => point[axis]),
    frames.length ? 0.16 : 0.05,
  ),
);
const isCrowded = plane.points.flat().length > 40;
const SIDES = [
  { key: "person", colour: "blue", names: data.people, chooseable: rowCount },
  { key: "item", colour: "orange", names: data.items, chooseable: columnCount },
];
const frameNow = () => frames[byId("epoch").valueAsNumber];

// Puts each name at the nearest place around its mark that is free. With none, hovering shows it.
function names(plot, marks, wanted) {
  const taken = marks.map(({ x, y }) => [x - 7, y - 7, x + 7, y + 7]);
  const overlap = (a, b) => a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
  const isInside = ({ box }) =>
    box[0] > plot.box.left &&
    box[2] < plot.box.right + 12 &&
    box[1] > 0 &&
    box[3] < plot.box.bottom;
  for (const mark of wanted) {
    const letters = [...mark.name];
    const text = letters.length > 24 ? `${letters.slice(0, 23).join("")}…` : mark.name;
    const label = svg("text", { class: mark.isChosen ? "named strong" : "named" }, text);
    plot.add(label);
    const width = label.getComputedTextLength() + 4;
    const place = (reach, hour) => {
      const [right, down] = [Math.cos((hour * Math.PI) / 6), Math.sin((hour * Math.PI) / 6)];
      const [x, y] = [mark.x + reach * right, mark.y + reach * down];
      const [left, top] = [
        x - (Math.abs(right) < 0.1 ? width / 2 : right < 0 ? width : 0),
        y - 8 + 8 * down,
      ];
      return { reach, x, y, box: [left, top, left + width, top + 16] };
    };
    const hours = [0, 6, 9, 3, 11, 1, 7, 5, 10, 2, 8, 4];
    const places = [10, 26, 44, 64]
      .flatMap((reach) => hours.map((hour) => place(reach, hour)))
      .filter(isInside);
    const free =
      places.find(({ box }) => !taken.some((other) => overlap(box, other))) ??
      (mark.isChosen && places[0]);
    if (!free) {
      label.remove();
      continue;
    }
    taken.push(free.box);
    built(label, { x: free.box[0] + 2, y: free.box[3] - 4 }, []);
    if (free.reach > 10)
      plot.root
        .querySelector("path")
        .before(svg("line", { class: "zero", x1: mark.x, y1: mark.y, x2: free.x, y2: free.y }));
  }
}

function drawPlane() {
  const frame = frameNow();
  const points =
    frame && frame !== frames.at(-1)
      ? [frame.points.slice(0, rowCount), frame.points.slice(rowCount)]
      : plane.points;
  const plot = chart(
    "plane",
    "People as dots and items as triangles",
    Math.min(480, Math.max(340, byId("plane").clientWidth * 0.8)),
    { range: planeRanges[0], title: "factor 1" },
    { range: planeRanges[1], title: data.rank > 1 ? "factor 2" : "bias" },
  );
  const marks = SIDES.flatMap((side, shape) =>
    points[shape].map((at, index) => ({
      at,
      shape,
      side,
      x: plot.x(at[0]),
      y: plot.y(at[1]),
      name: side.names[index],
      isChosen: pair[side.key] === index,
      say: () => [shape ? "▲ " : "● ", named(side.names[index])],
      choose: index < side.chooseable ? () => choose({ [side.key]: index }) : null,
    })),
  );
  const draw = (own, size, kind) =>
    own.map((mark) =>
      svg("path", {
        class: `solid ${mark.side.colour} ${kind}`,
        d: outline(mark.shape, mark.x, mark.y, size),
      }),
    );
  const chosen = marks.filter((mark) => mark.isChosen);
  plot.add(
    draw(
      marks.filter((mark) => !mark.choose),
      2.3,
      "dim",
    ),
    draw(
      marks.filter((mark) => mark.choose),
      isCrowded ? 3.5 : 4.5,
      "",
    ),
    chosen.map((mark) => [
      plot.line([[0, 0], mark.at], mark.side.colour),
      svg("circle", { class: "ring", cx: mark.x, cy: mark.y, r: 8 }),
    ]),
  );
  names(plot, isCrowded ? chosen : marks, [
    ...chosen,
    ...marks.filter((mark) => !isCrowded && !mark.isChosen),
  ]);
  explore(plot, marks);
  if (frame) {
    const predicted =
      frame === frames.at(-1)
        ? plane.pairs[pair.person][pair.item][0]
        : frame.predictions[pair.person][pair.item];
    fill(
      "epoch-text",
      `Epoch ${frame.epoch} of ${frames.at(-1).epoch}: the pair's prediction is `,
      strong(fixed(predicted, 2)),
    );
  }
}

function drawProduct() {
  const [prediction, score, mean, personBias, itemBias, ...products] =
    plane.pairs[pair.person][pair.item];
  const [own, other] = [plane.factors[0][pair.person], plane.factors[1][pair.item]];
  const plain = [
    ["Mean", mean],
    ["Person's bias", personBias],
    ["Item's bias", itemBias],
  ];
  const product = (value, axis) =>
    axis < own.length
      ? row([
          `Factor ${axis + 1}`,
          `${fixed(own[axis], 3)} × ${fixed(other[axis], 3)}`,
          signed(value),
        ])
      : row([`${data.rank - axis} more`, "", signed(value)]);
  fill(
    "product-title",
    person(pair.person),
    " · ",
    item(pair.item),
    frames.length > 0 && ", when trained",
  );
  table(
    "product",
    "The dot product",
    ["Term", "Person × item", "Adds"],
    [
      plain
        .filter(([, value]) => value !== 0)
        .map(([name, value]) => row([name, "", signed(value)])),
      products.map(product),
      score !== prediction && row(["Sum, off the scale", "", fixed(score)]),
      row(["Prediction", "", html("span", { id: "prediction" }, fixed(prediction))], "total"),
    ],
  );
}

function setUpPlayer() {
  const [slider, button] = [byId("epoch"), byId("play")];
  let timer;
  const stop = () => {
    timer = clearInterval(timer);
    button.textContent = "Play";
  };
  const advance = () => {
    slider.stepUp();
    drawPlane();
    if (slider.value === slider.max) stop();
  };
  byId("player").hidden = false;
  slider.value = slider.max = frames.length - 1;
  slider.oninput = () => (stop(), drawPlane());
  button.onclick = () => {
    if (timer) return stop();
    if (slider.value === slider.max) slider.value = 0;
    button.textContent = "Pause";
    timer = setInterval(advance, Math.min(400, 10000 / frames.length));
    drawPlane();
  };
}

fill(
  "plane-text",
  "Training gives each person and each item a place, so that people point the same way as the items they like. ",
  data.rank > 2 && `There are ${data.rank} factors, and these are the two principal axes. `,
  data.rank === 1 && "There is one factor, so the height shows the bias. ",
  "A prediction comes from the dot product of the two.",
);
legend("plane-legend", [
  ...SIDES.map((side, shape) => [
    icon({ class: `solid ${side.colour}`, d: outline(shape, 11, 7, 5) }),
    side.key,
  ]),
  grid.density && "Faint marks are outside the sample.",
]);
if (frames.length) setUpPlayer();
responsive(drawPlane);
followers.push(drawPlane);
follow(drawProduct);

// The heading, and the person and item that every part of the page follows.

const { counts, grid, plane, trial } = data;
const [rowCount, columnCount] = [grid.ratings.length, grid.ratings[0].length];
const noun = data.isEvents ? "event" : "rating";
const nouns = (count) =>
  counted(
    count,
    data.isEvents ? "pair with events" : "rating",
    data.isEvents ? "pairs with events" : "ratings",
  );
const person = (at) => named(data.people[at]);
const item = (at) => named(data.items[at]);

const firstPick = grid.picks[0][0];
const pair = { person: 0, item: firstPick < columnCount ? firstPick : 0 };
const followers = [];

function follow(draw) {
  followers.push(draw);
  draw();
}

function choose(change) {
  Object.assign(pair, change);
  followers.forEach((draw) => draw());
}

const source = data.source ?? "the built-in table";
document.title = `picorec report: ${source}`;
fill("title", "What the model learned from ", named(source));
fill(
  "summary",
  `Trained by ${data.algo}, at rank ${data.rank}. Choose a person and an item, and the whole page follows.`,
);
const [ours, rival] = trial.methods;
tiles("overview", [
  ["People", whole(counts.people)],
  ["Items", whole(counts.items)],
  [data.isEvents ? "Pairs with events" : "Ratings", whole(counts.ratings)],
  ["Cells filled", percent(data.filled)],
  ours.rmse == null ? ["Test NDCG@10", fixed(ours.ndcg, 3)] : ["Test RMSE", fixed(ours.rmse, 3)],
]);

if (grid.density) {
  const [people, items] = plane.points.map((side) => side.length);
  const isAllCharted = people === counts.people && items === counts.items;
  fill(
    "sample",
    strong("This page shows a sample. "),
    `The grids and menus hold ${counted(rowCount, "person", "people")}, from the most active to the least, `,
    columnCount < counts.items
      ? `and ${columnCount} items: their picks, some of their own, and the best known. `
      : "and every item. ",
    !isAllCharted &&
      `The charts hold ${counted(people, "person", "people")} and ${counted(items, "item")}. `,
    "The model was trained on all of the data.",
  ).hidden = false;
}
fill(
  "privacy",
  "Made by picorec. This file is complete in itself, and fetches nothing. ",
  data.source != null &&
    (data.showsIds
      ? "People appear under their own ids. "
      : "People appear under letters, and their ids are not in the file. "),
  data.source != null && `It does hold some of their ${noun}s.`,
);

for (const [id, names] of [
  ["person", data.people.slice(0, rowCount)],
  ["item", data.items.slice(0, columnCount)],
]) {
  const menu = fill(
    id,
    names.map((name, at) => html("option", { value: at }, name)),
  );
  menu.onchange = () => choose({ [id]: Number(menu.value) });
  follow(() => (menu.value = pair[id]));
}
follow(() => {
  const rating = grid.ratings[pair.person][pair.item];
  const predicted = fixed(plane.pairs[pair.person][pair.item][0], 2);
  fill(
    "verdict",
    rating != null && [data.isEvents ? "Count " : "Rated ", strong(brief(rating, 4)), " · "],
    "Predicted ",
    strong(predicted),
  );
});

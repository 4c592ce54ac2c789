// Who is like the chosen person, and how they vote on the chosen item.

function drawEveryone() {
  const { thousandths, named: listed } = data.neighbours.people[pair.person];
  if (listed.length === counts.people - 1) return;
  const others = thousandths
    .map((value, who) => ({ who, value: value / 1000 }))
    .filter(({ who }) => who !== pair.person);
  others.sort((first, second) => second.value - first.value);
  const all = others.length === counts.people - 1 ? "all" : "a sample of";
  const plot = chart(
    "everyone",
    "Everyone's similarity to the chosen person",
    210,
    {
      range: [0, others.length],
      ticks: [],
      title: `${all} ${whole(others.length)} others, the most alike first`,
    },
    { range: extent([0, others[0].value, others.at(-1).value]), title: "similarity" },
  );
  const gap = others.length < 100 ? 0.1 : 0;
  const bar = ({ value }, at) =>
    plot.bar(at + gap, at + 1 - gap, value, value < 0 ? "solid orange" : "solid blue");
  plot.add(svg("g", { "shape-rendering": "crispEdges" }, others.map(bar)));
  explore(
    plot,
    others.map(({ who, value }, at) => ({
      at: [at + 0.5, value],
      say: () => [person(who), ` ${signed(value, 3)}`],
    })),
  );
}

function drawVotes() {
  const { named: listed, votes } = data.neighbours.people[pair.person];
  const [prediction, score, start, voters, rest] = votes[pair.item];
  const given = (other) =>
    other.ratings[pair.item] == null ? null : brief(other.ratings[pair.item]);
  const closest = listed[0]?.similarity > 0 && listed[0];
  const voterCount = voters.length + (rest?.[0] ?? 0);
  tiles("neighbours-tiles", [
    closest
      ? [
          "Closest neighbour",
          person(closest.who),
          `similarity ${signed(closest.similarity, 2)}; ${given(closest) == null ? `no ${noun} of this item` : `${data.isEvents ? "count" : "rated it"} ${given(closest)}`}`,
        ]
      : ["Closest neighbour", "Nobody", "no one's similarity is above 0"],
    [
      "Weighted prediction",
      fixed(prediction, 2),
      voterCount
        ? `from ${counted(voterCount, "vote")}`
        : `no votes, so from ${data.isEvents ? "nothing" : "the biases"}`,
    ],
  ]);

  fill(
    "alike-title",
    listed.length === counts.people - 1
      ? "Everyone's similarity to "
      : data.isEvents
        ? "The most like "
        : "The most and least like ",
    person(pair.person),
  );
  const longest = Math.max(...listed.map((other) => Math.abs(other.similarity)));
  const bar = (other) => [
    person(other.who),
    gauge(other.similarity / longest, signed(other.similarity, 2), "signed"),
    given(other) ?? "·",
  ];
  table(
    "alike",
    "Similarities",
    ["Person", "Similarity", "This item"],
    listed.map((other) => row(bar(other), other === closest && "ours")),
  );

  fill("votes-title", "Their votes on ", item(pair.item));
  const vote = ([who, similarity, rating, value]) =>
    row([person(who), signed(similarity, 2), brief(rating), signed(value)]);
  table(
    "votes",
    "Votes",
    ["Term", "Similarity", data.isEvents ? "Chose" : "Rating", "Adds"],
    [
      start !== 0 && row([voterCount ? "Own mean" : "Mean and biases", "", "", fixed(start)]),
      voters.map(vote),
      rest && row([counted(rest[0], "other"), "", "", signed(rest[1])]),
      score !== prediction && row(["Sum, off the scale", "", "", fixed(score)]),
      row(
        ["Prediction", "", "", html("span", { id: "neighbour-prediction" }, fixed(prediction))],
        "total",
      ),
    ],
  );
}

fill(
  "neighbours-text",
  "The simplest guess needs no training: ask people with similar taste. ",
  data.isEvents
    ? "Similarity is the cosine of what two people chose, and the closest hundred vote."
    : "Similarity is the cosine of two people's ratings, less each one's mean. Below zero their tastes are opposite, so a low mark counts in favour.",
);
responsive(drawEveryone);
followers.push(drawEveryone);
follow(drawVotes);

//! Draws the core's tour.

use std::fmt::{self, Write};

use anyhow::Result;
use picorec::neighbours::Similarity;
use picorec::tour::{self, FILM, FILMS, PEOPLE, PERSON, Tour};
use picorec::{ItemId, UserId};

use crate::output::canvas::Canvas;
use crate::output::results::{self, Format};

pub fn run(format: Format) -> Result<()> {
    let mut tour = Tour::new();
    tour.run()?;
    let digest = format!("{:08x}", tour.digest());
    if format != Format::Table {
        return Ok(results::print(format, &["digest"], [[digest.as_str().into()]])?);
    }
    let mut page = String::new();
    for section in [ratings, neighbours, curves, plane, filled, components] {
        section(&tour, &mut page)?;
        page.push('\n');
    }
    writeln!(page, "Next: picorec train ratings.csv -o model; picorec recommend model --user 1")?;
    writeln!(page, "digest: {digest}")?;
    Ok(results::print_text(&page)?)
}

fn film_row(
    page: &mut String,
    label: &str,
    cell: impl Fn(usize) -> String,
    after: &str,
) -> fmt::Result {
    let cells: String = (0..FILMS.len()).map(|film| format!("{:>8}", cell(film))).collect();
    writeln!(page, "{}", format!("  {label:<4}{cells}  {after}").trim_end())
}

fn stars(tour: &Tour, person: usize, film: usize) -> Option<f32> {
    tour.ratings.get(UserId(person as u32), ItemId(film as u32))
}

fn ratings(tour: &Tour, page: &mut String) -> fmt::Result {
    writeln!(page, "1. RATINGS, from 1 to 5 stars. The task is to fill the blanks.")?;
    film_row(page, "", |film| FILMS[film].into(), "")?;
    PEOPLE.iter().enumerate().try_for_each(|(person, name)| {
        film_row(
            page,
            name,
            |film| stars(tour, person, film).map_or("·".into(), |stars| stars.to_string()),
            "",
        )
    })
}

fn neighbours(tour: &Tour, page: &mut String) -> fmt::Result {
    const HALF: usize = 12;
    let blocks = |value: f32| "█".repeat((value.max(0.0) * HALF as f32).round() as usize);
    let (name, film) = (PEOPLE[PERSON.index()], FILMS[FILM.index()]);
    writeln!(page, "2. NEIGHBOURS. Who is like {name}, over the films that both have seen?")?;
    writeln!(page, "        cosine               centred on each person's mean   {film}")?;
    for (other, [cosine, centred]) in
        tour.similarities.into_iter().enumerate().filter(|&(other, _)| other != PERSON.index())
    {
        let rating =
            stars(tour, other, FILM.index()).map_or("·".into(), |stars| stars.to_string());
        let (plain, against, towards) = (blocks(cosine), blocks(-centred), blocks(centred));
        writeln!(
            page,
            "  {:<4}  {cosine:.2} {plain:<HALF$}   {centred:+.2} {against:>HALF$}│{towards:<HALF$} {rating:>7}",
            PEOPLE[other]
        )?;
    }
    let voters: Vec<_> = Similarity::Cosine.voters(&tour.ratings, PERSON, FILM).collect();
    let terms: Vec<_> =
        voters.iter().map(|voter| format!("{:.2}×{}", voter.similarity, voter.rating)).collect();
    let weight: f32 = voters.iter().map(|voter| voter.similarity.abs()).sum();
    let [cosine, centred] = tour.neighbour_scores;
    writeln!(page, "  {name} on {film}: ({}) / {weight:.2} = {cosine:.2}", terms.join(" + "))?;
    writeln!(
        page,
        "  Centred, a low mark from someone of opposite taste counts in favour: {centred:.2}"
    )
}

fn curves(tour: &Tour, page: &mut String) -> fmt::Result {
    use tour::{EPOCHS, HOLDOUT, LEARNING_RATE, RANK, REGULARIZATION};
    const WIDTH: usize = 67;
    let held = HOLDOUT * 100.0;
    writeln!(
        page,
        "3. SGD at rank {RANK}, η {LEARNING_RATE}, λ {REGULARIZATION}, {EPOCHS} epochs, {held:.0}% held out. RMSE by epoch:"
    )?;
    let mut canvas = Canvas::new(WIDTH, 9, [0.0, EPOCHS as f32 - 1.0], [0.0, 4.0]);
    for (epoch, point) in tour.curves.iter().enumerate().step_by(EPOCHS.div_ceil(WIDTH)) {
        canvas.mark(epoch as f32, point.test_rmse, 'o');
        canvas.mark(epoch as f32, point.train_rmse, '•');
    }
    for (height, line) in canvas.lines() {
        writeln!(page, "{}", format!("  {height:.1} ┤{line}").trim_end())?;
    }
    let last = tour.curves[EPOCHS - 1];
    let legend = format!(
        " • train, ends at {:.2}   o test, ends at {:.2} ",
        last.train_rmse, last.test_rmse
    );
    writeln!(page, "      1{legend:─^0$}{EPOCHS}", WIDTH - 3)
}

fn plane(tour: &Tour, page: &mut String) -> fmt::Result {
    writeln!(
        page,
        "4. THE LATENT PLANE. People (●) point the same way as the films (▲) they like."
    )?;
    let predictor = tour.model.predictor();
    let [people, films] =
        [predictor.users, predictor.items].map(|side| side.factors.as_chunks::<2>().0);
    let range = |axis: usize| {
        let values = people.iter().chain(films).map(|point| point[axis]);
        [values.clone().fold(0.0, f32::min), values.fold(0.0, f32::max)]
    };
    let mut canvas = Canvas::new(30, 15, range(0), range(1));
    canvas.axes();
    let people_marks = people.iter().zip(PEOPLE).map(|(point, name)| (*point, '●', name));
    let film_marks = films.iter().zip(FILMS).map(|(point, name)| (*point, '▲', name));
    canvas.scatter(&people_marks.chain(film_marks).collect::<Vec<_>>());
    for (_, line) in canvas.lines() {
        writeln!(page, "{}", format!("  {line}").trim_end())?;
    }
    let ([p0, p1], [q0, q1]) = (people[PERSON.index()], films[FILM.index()]);
    let (name, film, score) =
        (PEOPLE[PERSON.index()], FILMS[FILM.index()], tour.model.predict(PERSON, FILM).score);
    writeln!(page, "  {name} · {film} = ({p0:.2} × {q0:.2}) + ({p1:.2} × {q1:.2}) = {score:.2}")
}

fn filled(tour: &Tour, page: &mut String) -> fmt::Result {
    writeln!(page, "5. THE FILLED TABLE, with predictions in [brackets].")?;
    film_row(page, "", |film| FILMS[film].into(), "pick")?;
    PEOPLE.iter().enumerate().try_for_each(|(person, name)| {
        let cell = |film: usize| match stars(tour, person, film) {
            Some(stars) => format!("{stars}  "),
            None => format!("[{:.1}]", tour.filled[person][film]),
        };
        film_row(page, name, cell, FILMS[tour.picks[person].index()])
    })
}

fn components(tour: &Tour, page: &mut String) -> fmt::Result {
    writeln!(page, "6. PRINCIPAL COMPONENTS of that table, by power iteration.")?;
    film_row(page, "", |film| FILMS[film].into(), "variance")?;
    tour.axes.iter().enumerate().try_for_each(|(at, axis)| {
        let variance = format!("{:.1} {:.0}%", tour.eigenvalues[at], 100.0 * tour.explained[at]);
        film_row(page, &format!("pc{}", at + 1), |film| format!("{:+.2}", axis[film]), &variance)
    })
}

//! Trains on the chip, and prints what came of it.

use defmt::println;
use picorec::tour::{EPOCHS, FILM, FILMS, PEOPLE, PERSON, Tour, TourError};
use static_cell::ConstStaticCell;

static TOUR: ConstStaticCell<Tour> = ConstStaticCell::new(Tour::new());

pub fn run() -> Result<(), TourError> {
    let tour = TOUR.take();
    tour.run()?;

    let (person, film) = (PEOPLE[PERSON.index()], FILMS[FILM.index()]);
    println!("neighbours of {=str}, by cosine and centred:", person);
    for (other, similarities) in
        PEOPLE.iter().zip(tour.similarities).filter(|(other, _)| **other != person)
    {
        println!("  {=str} {}", other, similarities);
    }
    println!("  so on {=str} they predict {}", film, tour.neighbour_scores);
    println!("SGD:");
    for (epoch, point) in
        (1usize..).zip(tour.curves).filter(|(epoch, _)| *epoch == 1 || epoch % (EPOCHS / 4) == 0)
    {
        println!(
            "  epoch {}: train RMSE {}, test RMSE {}",
            epoch, point.train_rmse, point.test_rmse
        );
    }
    for ((name, row), pick) in PEOPLE.iter().zip(&tour.filled).zip(tour.picks) {
        if let (Some(film), Some(stars)) = (FILMS.get(pick.index()), row.get(pick.index())) {
            println!("  for {=str}: {=str}, {} stars", name, film, stars);
        }
    }
    println!("PCA: eigenvalues {}, explaining {}", tour.eigenvalues, tour.explained);
    println!("digest: {=u32:08x}", tour.digest());
    Ok(())
}

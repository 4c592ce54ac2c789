//! What a column's name says that it holds.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    User,
    Item,
    Rating,
    /// A value that adds up, such as plays.
    Count,
    Time,
    /// The chance that an item was shown.
    Propensity,
    /// Marks what was shown at random.
    Holdout,
    /// A number that says nothing of liking.
    Money,
    Title,
    /// An id or a label of anything.
    Label,
}

/// How a name suits a role, the surest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// `rating`, `movieId`
    Whole,
    /// `avg_rating`, `movie name`
    Part,
}

impl Role {
    const ALL: [Self; 10] = [
        Self::User,
        Self::Item,
        Self::Rating,
        Self::Count,
        Self::Time,
        Self::Propensity,
        Self::Holdout,
        Self::Money,
        Self::Title,
        Self::Label,
    ];

    /// Names for the role, the likeliest first.
    fn words(self) -> &'static str {
        match self {
            Self::User => {
                "user uid customer person member client account visitor reviewer profile listener \
                 viewer player reader student"
            }
            Self::Item => {
                "item iid movie film product book isbn sku asin track song artist album game joke \
                 article recipe anime show video business place title"
            }
            Self::Rating => "rating stars score rate overall grade vote value",
            Self::Count => {
                "count plays playcount clicks views purchases listens quantity qty weight click \
                 clicked chosen played liked"
            }
            Self::Time => "timestamp datetime time date at ts",
            Self::Propensity => "propensity pscore",
            Self::Money => "price amount cost money revenue spend paid",
            Self::Holdout => "holdout",
            Self::Title => "title name label",
            Self::Label => "id name sample label",
        }
    }

    fn fit(self, name: &str) -> Option<(Fit, usize)> {
        let (whole, parts) = (plain(name), parts(name));
        let is_time =
            parts.last().is_some_and(|last| Self::Time.words().split(' ').any(|word| word == last));
        let fits = self.words().split(' ').enumerate().filter_map(|(position, word)| {
            let among_parts = position < 2 && !is_time && parts.iter().any(|part| part == word);
            let fit = match (self, whole.strip_prefix(word)) {
                (_, Some("")) => Fit::Whole,
                (Self::User | Self::Item, Some("id" | "ids" | "key" | "no" | "code" | "s")) => {
                    Fit::Whole
                }
                (Self::Rating | Self::Count, Some("s")) => Fit::Whole,
                (Self::User | Self::Item, Some("name" | "title")) => Fit::Part,
                (Self::Rating | Self::Count | Self::Money | Self::Title, _) if among_parts => {
                    Fit::Part
                }
                (Self::Time, _) if parts.last().is_some_and(|last| last == word) => Fit::Part,
                _ => return None,
            };
            Some((fit, position))
        });
        fits.min()
    }

    /// The column that suits the role best. There is none if two suit it in part, and none wholly.
    pub fn find(self, header: &[String]) -> Option<usize> {
        let fits = header.iter().enumerate().filter_map(|(at, name)| Some((self.fit(name)?, at)));
        let ((fit, _), column) = fits.clone().min()?;
        (fit == Fit::Whole || fits.count() == 1).then_some(column)
    }
}

pub fn is_known(name: &str) -> bool {
    Role::ALL.iter().any(|role| role.fit(name).is_some())
}

/// Whether a column says what kind of thing each row is.
pub fn is_class(name: &str) -> bool {
    let words =
        "label class species target category kind type group variety cluster activity state status";
    parts(name).last().is_some_and(|last| words.split(' ').any(|word| word == last))
}

pub fn is_total(name: &str) -> bool {
    matches!(plain(name).as_str(), "total" | "totals" | "grandtotal" | "sum")
}

/// A name without its case, spaces and punctuation.
pub fn plain(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The words of `review_date` or `unixReviewTime`.
fn parts(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let together = |first: &char, second: &char| {
        first.is_alphabetic()
            && second.is_alphabetic()
            && !(first.is_lowercase() && second.is_uppercase())
    };
    letters
        .chunk_by(together)
        .map(|word| plain(&String::from_iter(word)))
        .filter(|word| !word.is_empty())
        .collect()
}

//! What a column's name says that it holds.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    User,
    Item,
    Rating,
    /// A value that adds up, such as plays.
    Count,
    Time,
    Title,
    /// An id or a label of anything.
    Label,
}

impl Role {
    const ALL: [Self; 7] =
        [Self::User, Self::Item, Self::Rating, Self::Count, Self::Time, Self::Title, Self::Label];

    /// Names for the role, the likeliest first.
    fn words(self) -> &'static str {
        match self {
            Self::User => {
                "user uid customer person member client account visitor reviewer profile listener \
                 viewer player reader student"
            }
            Self::Item => {
                "item iid movie film product book isbn sku asin track song artist album game joke \
                 article recipe anime business place title"
            }
            Self::Rating => "rating stars score rate overall grade vote value",
            Self::Count => {
                "count plays playcount clicks views purchases listens quantity qty weight"
            }
            Self::Time => "timestamp datetime time date ts ratedat createdat updatedat",
            Self::Title => "title name label description",
            Self::Label => "id name sample label",
        }
    }

    /// How well a name suits the role; lower is better.
    fn fit(self, name: &str) -> Option<(usize, usize)> {
        let name = plain(name);
        let fits = self.words().split(' ').enumerate().filter_map(|(position, word)| {
            let form = match (self, name.strip_prefix(word)) {
                (_, Some("")) => 0,
                (Self::User | Self::Item, Some("id" | "ids" | "key" | "no" | "code" | "s")) => 0,
                (Self::Rating | Self::Count, Some("s")) => 0,
                (Self::User | Self::Item, Some("name" | "title")) => 1,
                (Self::Rating | Self::Count | Self::Title, _)
                    if position < 2 && name.ends_with(word) =>
                {
                    1
                }
                _ => return None,
            };
            Some((form, position))
        });
        fits.min()
    }

    /// The column that suits the role best.
    pub fn find(self, header: &[String]) -> Option<usize> {
        let fits = header.iter().enumerate().filter_map(|(at, name)| Some((self.fit(name)?, at)));
        fits.min().map(|(_, column)| column)
    }
}

pub fn is_known(name: &str) -> bool {
    Role::ALL.iter().any(|role| role.fit(name).is_some())
}

/// A name without its case, spaces and punctuation.
pub fn plain(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

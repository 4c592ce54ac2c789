//! Users' files. Every command reads through one `Table`.

pub mod attributes;
pub mod catalogue;
mod cells;
mod dialect;
pub mod factor_tables;
mod header;
pub mod history;
pub mod id_lists;
mod layout;
pub mod log;
pub mod lookalikes;
pub mod names;
mod number;
pub mod pairs;
pub mod ratings;
mod records;
mod repeats;
mod roles;
pub mod samples;
mod source;
mod table;
pub mod times;

use clap::{Args, ValueEnum};
use encoding_rs::Encoding;

use records::Separator;
pub use source::decoded;

/// How any text file is read. What is left out is worked out from the file.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Reading files")]
pub struct TextOptions {
    /// Text encoding, such as latin1 or cp949 [default: UTF-8, or what a byte-order mark says]
    #[arg(long, value_parser = parse_encoding)]
    pub encoding: Option<&'static Encoding>,
    /// What is between cells: one character, tab, space or ::
    #[arg(long)]
    pub separator: Option<Separator>,
    /// Whether the first row names the columns
    #[arg(long, value_name = "yes|no", value_parser = clap::builder::BoolishValueParser::new(), hide_possible_values = true)]
    pub header: Option<bool>,
    /// The decimal mark, where a number such as 1,234 could be read two ways
    #[arg(long)]
    pub decimal: Option<Decimal>,
    /// A cell that means "no value", beside empty and NA
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub missing: Option<String>,
}

impl TextOptions {
    /// For a second file of another kind, such as a catalogue: only the encoding carries over.
    pub fn encoding_only(&self) -> Self {
        Self { encoding: self.encoding, ..Self::default() }
    }
}

/// How a file of ratings is laid out.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Reading files")]
pub struct RatingsOptions {
    /// Columns by name or by number from 1: user,item and maybe value. For pca of a table, those to use
    #[arg(long, value_delimiter = ',', value_name = "LIST")]
    pub columns: Vec<String>,
    /// The time column. Of repeated ratings, the latest wins
    #[arg(long, value_name = "COLUMN")]
    pub time: Option<String>,
    /// The order of day and month, where dates such as 03/04/2024 do not show it
    #[arg(long, value_name = "ORDER")]
    pub date_order: Option<times::DateOrder>,
    /// The shape of the file
    #[arg(long)]
    pub layout: Option<Layout>,
    /// What a repeated pair means [default: latest for ratings, sum for events]
    #[arg(long)]
    pub repeats: Option<Repeats>,
    #[command(flatten)]
    pub text: TextOptions,
    #[arg(skip)]
    pub propensities: Option<ratings::Propensities>,
    /// Whether a header with no column of users means that the rows are all one person's.
    #[arg(skip)]
    pub may_be_one_person: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Decimal {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Layout {
    /// A row to each rating
    Long,
    /// People down and items across, each with a name
    Grid,
    /// People down and items across, with no names: both are numbered from 0
    Matrix,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Repeats {
    /// The latest by the time column, or else the last in the file
    Latest,
    /// The last in the file, whatever its time
    Last,
    /// The values add up
    Sum,
}

fn parse_encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    // encoding_rs knows the web's labels, which leave out these common spellings.
    let label = match label.to_lowercase().replace(['-', '_'], "").as_str() {
        "latin1" => "latin1",
        "cp949" => "euc-kr",
        "cp932" => "shift_jis",
        "cp936" => "gbk",
        "cp950" => "big5",
        _ => label,
    };
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("try utf-8, utf-16le, latin1, cp1251, cp949, shift_jis or gbk")
}

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use picorec::pca::{self, Pca, Request};
use serde_json::{Value, json};

use crate::input::RatingsOptions;
use crate::input::ratings::Dataset;
use crate::input::samples::Samples;
use crate::output::file::OutputFile;
use crate::output::report::{self, Cell, Format, Report};
use crate::output::terminal::{counted, note, progress};
use crate::training::{SparseBuffers, store};

/// A table shows the loadings of this many columns. CSV and JSON have them all.
const LOADINGS_SHOWN: usize = 30;

#[derive(Args)]
pub struct PcaCommand {
    /// A row to each sample, or with --of a file of ratings. Use - for standard input
    table: PathBuf,
    /// How many components
    #[arg(long, value_name = "D", default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    components: u32,
    /// Divide each column by its standard deviation first
    #[arg(long, visible_alias = "standardise")]
    standardize: bool,
    /// Write each row's coordinates on the components to this CSV file
    #[arg(long, value_name = "FILE")]
    scores: Option<PathBuf>,
    /// Read ratings, with these as the samples and 0 where there is no rating
    #[arg(long)]
    of: Option<Subjects>,
    /// Columns to leave out, by name or by number from 1
    #[arg(long, value_delimiter = ',', value_name = "LIST", conflicts_with = "of")]
    ignore: Vec<String>,
    /// The most iterations to spend on one component
    #[arg(long, value_name = "N", default_value_t = Request::top(1).max_iterations)]
    max_iterations: u32,
    #[command(flatten)]
    reading: RatingsOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Subjects {
    Users,
    Items,
}

impl PcaCommand {
    pub fn run(self, format: Format) -> Result<()> {
        let inputs = [Some(self.table.as_path())];
        let scores =
            self.scores.as_deref().map(|path| OutputFile::check(path, &inputs)).transpose()?;
        let (standardize, max_iterations) = (self.standardize, self.max_iterations);
        let request = Request { components: self.components as usize, standardize, max_iterations };
        match self.of {
            Some(subjects) => self.of_ratings(subjects, &request, scores, format),
            None => self.of_table(&request, scores, format),
        }
    }

    fn of_table(&self, request: &Request, file: Option<OutputFile>, format: Format) -> Result<()> {
        let RatingsOptions { columns: wanted, text, .. } = &self.reading;
        let samples = Samples::read(&self.table, wanted, &self.ignore, file.is_some(), text)?;
        let width = samples.columns.len();
        let mut memory = vec![0.0; pca::table_memory(samples.rows(), width, request.components)];
        let pca = self.solve(|| pca::of_table(&samples.values, width, request, &mut memory))?;
        if let Some(file) = file {
            let labels: Vec<&str> = samples.labels.iter().map(|(name, _)| name.as_str()).collect();
            write_scores(&file, &pca, &labels, samples.rows(), true, |row, scores, cells| {
                let sample = &samples.values[row * width..][..width];
                pca.project(sample, scores);
                cells.extend(samples.labels.iter().map(|(_, labels)| Cell::Text(labels.get(row))));
                Some(pca.error(sample, scores))
            })?;
        }
        let mean =
            pca.mean().iter().zip(&samples.origin).map(|(&mean, origin)| origin + f64::from(mean));
        let columns: Vec<&str> = samples.columns.iter().map(String::as_str).collect();
        print(&pca, &columns, mean.collect(), format)
    }

    fn of_ratings(
        &self,
        subjects: Subjects,
        request: &Request,
        file: Option<OutputFile>,
        format: Format,
    ) -> Result<()> {
        let Dataset { users, items, ratings, .. } = Dataset::read(&self.table, &self.reading)?;
        let (ratings, mut buffers) = (store(&ratings)?, SparseBuffers::default());
        let (matrix, label, rows, columns) = match subjects {
            Subjects::Users => (buffers.by_user(&ratings, users.count())?, "user", &users, &items),
            Subjects::Items => (buffers.by_item(&ratings, items.count())?, "item", &items, &users),
        };
        let mut memory = vec![0.0; pca::ratings_memory(columns.count(), request.components)];
        let pca = self.solve(|| pca::of_ratings(&matrix, columns.count(), request, &mut memory))?;
        if let Some(file) = file {
            write_scores(&file, &pca, &[label], rows.count(), false, |row, scores, cells| {
                pca.project_sparse(matrix.row(row), scores);
                cells.push(rows.get(row).into());
                None
            })?;
        }
        let mean = pca.mean().iter().map(|&mean| mean.into());
        print(&pca, &columns.iter().collect::<Vec<_>>(), mean.collect(), format)
    }

    fn solve<'a>(
        &self,
        analyse: impl FnOnce() -> Result<Pca<'a>, pca::PcaError>,
    ) -> Result<Pca<'a>> {
        let spinner = progress("finding components", None);
        spinner.enable_steady_tick(std::time::Duration::from_millis(200));
        let pca = analyse().with_context(|| self.table.display().to_string())?;
        drop(spinner);
        if !pca.converged() {
            let limit = counted(self.max_iterations as usize, "iteration");
            note(format!(
                "warning: a component did not converge in {limit}: raise --max-iterations"
            ));
        }
        Ok(pca)
    }
}

fn component_names(pca: &Pca) -> Vec<String> {
    (1..=pca.eigenvalues().len()).map(|number| format!("pc{number}")).collect()
}

/// `project` fills a row's scores, adds its labels to the cells, and gives its error if it has one.
fn write_scores<'a>(
    file: &OutputFile,
    pca: &Pca,
    labels: &[&str],
    rows: usize,
    with_error: bool,
    project: impl Fn(usize, &mut [f32], &mut Vec<Cell<'a>>) -> Option<f32>,
) -> Result<()> {
    let names = component_names(pca);
    let columns = labels.iter().copied().chain(names.iter().map(String::as_str));
    let columns: Vec<&str> = columns.chain(with_error.then_some("error")).collect();
    file.replace(|out| {
        let mut report = Report::new(out, Format::Csv, &columns, false)?;
        let (mut scores, mut cells) = (vec![0.0; names.len()], Vec::new());
        for row in progress("writing scores", Some(rows as u64)).wrap_iter(0..rows) {
            cells.clear();
            let error = project(row, &mut scores, &mut cells);
            cells.extend(scores.iter().copied().chain(error).map(Cell::Number));
            report.row(&cells)?;
        }
        Ok(report.finish()?)
    })
}

fn print(pca: &Pca, columns: &[&str], mean: Vec<f64>, format: Format) -> Result<()> {
    if format == Format::Json {
        let list = |values: &mut dyn Iterator<Item = f32>| {
            values.map(|value| Cell::from(value).to_json()).collect::<Value>()
        };
        return Ok(report::print_json(&json!({
            "columns": columns,
            "eigenvalues": list(&mut pca.eigenvalues().iter().copied()),
            "explained": list(&mut pca.explained()),
            "components": pca.axes().map(|axis| list(&mut axis.iter().copied())).collect::<Value>(),
            "mean": mean,
            "scale": list(&mut pca.scales()),
            "reconstruction_rmse": Cell::from(pca.reconstruction_rmse()).to_json(),
            "converged": pca.converged(),
        }))?);
    }

    let names = component_names(pca);
    let mut cumulative = 0.0;
    let components = names.iter().zip(pca.eigenvalues()).zip(pca.explained()).zip(pca.axes());
    let rows = components.map(|(((name, &eigenvalue), share), axis)| {
        cumulative += share;
        let figures =
            [eigenvalue, share, cumulative.min(1.0)].into_iter().chain(axis.iter().copied());
        [Cell::Text(name)].into_iter().chain(figures.map(Cell::Number)).collect::<Vec<_>>()
    });
    let summary = ["component", "eigenvalue", "explained", "cumulative"];
    if format == Format::Csv {
        return Ok(report::print(format, &[&summary, columns].concat(), rows)?);
    }
    report::print(format, &summary, rows)?;
    report::print_text(&format!(
        "\nreconstruction RMSE {}\n\n",
        Cell::from(pca.reconstruction_rmse()).shown()
    ))?;
    print_loadings(pca, columns, &names)
}

fn print_loadings(pca: &Pca, columns: &[&str], components: &[String]) -> Result<()> {
    let loadings = |column: usize| pca.axes().map(move |axis| axis[column]);
    let mut shown: Vec<usize> = (0..columns.len()).collect();
    if shown.len() > LOADINGS_SHOWN {
        let weights: Vec<f32> = shown
            .iter()
            .map(|&column| loadings(column).map(f32::abs).fold(0.0, f32::max))
            .collect();
        shown.sort_by(|&first, &second| weights[second].total_cmp(&weights[first]));
        shown.truncate(LOADINGS_SHOWN);
        note(format!(
            "note: the {LOADINGS_SHOWN} columns with the largest loadings follow; --format csv or json has all {}",
            columns.len()
        ));
    }
    let header: Vec<&str> =
        ["column"].into_iter().chain(components.iter().map(String::as_str)).collect();
    let rows = shown.into_iter().map(|column| {
        [Cell::Text(columns[column])]
            .into_iter()
            .chain(loadings(column).map(Cell::Number))
            .collect::<Vec<_>>()
    });
    Ok(report::print(Format::Table, &header, rows)?)
}

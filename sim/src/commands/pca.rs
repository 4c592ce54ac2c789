use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use picorec::pca::{self, Pca, Request};
use serde_json::{Value, json};

use crate::dataset::Dataset;
use crate::input::RatingsOptions;
use crate::input::names::NameList;
use crate::input::samples::Samples;
use crate::output::file::OutputFile;
use crate::output::results::{self, Cell, Format, Results};
use crate::output::terminal::{counted, note, progress};
use crate::page::components::{ComponentsPage, Naming};
use crate::projection::{Projection, heaviest_columns};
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
    /// Write a page of charts to this HTML file
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// The column that colours the page's points, and is left out [default: text named like "label" or "species"]
    #[arg(long, value_name = "COLUMN", conflicts_with = "of")]
    label: Option<String>,
    /// On the page, call rows by their first column that is left out, and people by their ids
    #[arg(long, requires = "report")]
    show_ids: bool,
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

/// The files to write, each if it was asked for.
struct Outputs<'a> {
    scores: Option<OutputFile<'a>>,
    page: Option<OutputFile<'a>>,
}

impl Outputs<'_> {
    fn are_wanted(&self) -> bool {
        self.scores.is_some() || self.page.is_some()
    }

    fn write(
        &self,
        pca: &Pca,
        project: impl Fn(usize) -> Projection,
        labels: &[(&str, &NameList)],
        page: impl FnOnce(&Projection, &OutputFile) -> Result<()>,
    ) -> Result<()> {
        let (components, columns) = (pca.eigenvalues().len(), pca.mean().len());
        if let Some(file) = &self.scores {
            write_scores(file, pca, labels, &project(components))?;
        }
        // With every component, a row's error would be nothing but rounding.
        let fewer = if components < columns { components } else { (columns - 1).min(2) };
        self.page.as_ref().map_or(Ok(()), |file| page(&project(fewer), file))
    }
}

impl PcaCommand {
    pub fn run(self, format: Format) -> Result<()> {
        let inputs = [Some(self.table.as_path())];
        let check = |path| OutputFile::check(path, &inputs);
        let scores = self.scores.as_deref().map(check).transpose()?;
        let page = match &scores {
            Some(first) => first.check_second(self.report.as_deref(), &inputs)?,
            None => self.report.as_deref().map(check).transpose()?,
        };
        let (standardize, max_iterations) = (self.standardize, self.max_iterations);
        let request = Request { components: self.components as usize, standardize, max_iterations };
        match self.of {
            Some(subjects) => self.of_ratings(subjects, &request, Outputs { scores, page }, format),
            None => self.of_table(&request, Outputs { scores, page }, format),
        }
    }

    fn of_table(&self, request: &Request, outputs: Outputs, format: Format) -> Result<()> {
        let RatingsOptions { columns: wanted, text, .. } = &self.reading;
        let (ignored, label) = (&self.ignore, self.label.as_ref());
        let samples =
            Samples::read(&self.table, wanted, ignored, label, outputs.are_wanted(), text)?;
        let (values, width) = (&samples.values, samples.columns.count());
        let mut memory =
            vec![0.0; pca::table_memory(values.len() / width, width, request.components)];
        let pca = self.solve(|| pca::of_table(values, width, request, &mut memory))?;

        let labels = Vec::from_iter(samples.labels.iter().map(|(name, cells)| (&**name, cells)));
        let rows = match labels.first().filter(|_| self.show_ids) {
            Some((_, cells)) => Naming::Own(cells),
            None => Naming::Lines(&samples.lines),
        };
        outputs.write(
            &pca,
            |kept| Projection::of_table(&pca, values, kept),
            &labels,
            |projection, file| {
                let page = ComponentsPage {
                    label: samples.label(),
                    ..self.page(rows, Naming::Own(&samples.columns))
                };
                page.write(&pca, projection, file)
            },
        )?;
        let mean =
            pca.mean().iter().zip(&samples.origin).map(|(&mean, origin)| origin + f64::from(mean));
        print(&pca, &Vec::from_iter(samples.columns.iter()), mean.collect(), format)
    }

    fn of_ratings(
        &self,
        subjects: Subjects,
        request: &Request,
        outputs: Outputs,
        format: Format,
    ) -> Result<()> {
        let Dataset { users, items, ratings, .. } = Dataset::read(&self.table, &self.reading)?;
        let (ratings, mut buffers) = (store(&ratings)?, SparseBuffers::default());
        let people = if self.show_ids { Naming::Own(&users) } else { Naming::Hidden };
        let (matrix, label, columns, page) = match subjects {
            Subjects::Users => (
                buffers.by_user(&ratings, users.count())?,
                ("user", &users),
                &items,
                self.page(people, Naming::Own(&items)),
            ),
            Subjects::Items => (
                buffers.by_item(&ratings, items.count())?,
                ("item", &items),
                &users,
                self.page(Naming::Own(&items), people),
            ),
        };
        let mut memory = vec![0.0; pca::ratings_memory(columns.count(), request.components)];
        let pca = self.solve(|| pca::of_ratings(&matrix, columns.count(), request, &mut memory))?;
        outputs.write(
            &pca,
            |kept| Projection::of_ratings(&pca, &matrix, kept),
            &[label],
            |projection, file| page.write(&pca, projection, file),
        )?;
        let mean = pca.mean().iter().map(|&mean| mean.into());
        print(&pca, &Vec::from_iter(columns.iter()), mean.collect(), format)
    }

    fn page<'a>(&'a self, rows: Naming<'a>, columns: Naming<'a>) -> ComponentsPage<'a> {
        ComponentsPage {
            source: &self.table,
            is_table: self.of.is_none(),
            is_standardized: self.standardize,
            rows,
            columns,
            label: None,
        }
    }

    fn solve<'a>(
        &self,
        analyse: impl FnOnce() -> Result<Pca<'a>, pca::PcaError>,
    ) -> Result<Pca<'a>> {
        let spinner = progress("finding components", None);
        if !spinner.is_hidden() {
            spinner.enable_steady_tick(std::time::Duration::from_millis(200));
        }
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

fn write_scores(
    file: &OutputFile,
    pca: &Pca,
    labels: &[(&str, &NameList)],
    projection: &Projection,
) -> Result<()> {
    let names = component_names(pca);
    let columns = labels.iter().map(|(name, _)| *name).chain(names.iter().map(String::as_str));
    file.replace(|out| {
        let columns = Vec::from_iter(columns.chain(["error"]));
        let (mut results, mut cells) =
            (Results::new(out, Format::Csv, &columns, false)?, Vec::new());
        let progress = progress("writing scores", Some(projection.errors.len() as u64));
        for (row, error) in progress.wrap_iter(projection.errors.iter().enumerate()) {
            cells.clear();
            cells.extend(labels.iter().map(|(_, own)| Cell::Text(own.get(row))));
            cells.extend(projection.scores(row).iter().chain([error]).copied().map(Cell::Number));
            results.row(&cells)?;
        }
        Ok(results.finish()?)
    })
}

fn print(pca: &Pca, columns: &[&str], mean: Vec<f64>, format: Format) -> Result<()> {
    if format == Format::Json {
        let list = |values: &mut dyn Iterator<Item = f32>| {
            values.map(|value| Cell::from(value).to_json()).collect::<Value>()
        };
        return Ok(results::print_json(&json!({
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
        return Ok(results::print(format, &[&summary, columns].concat(), rows)?);
    }
    results::print(format, &summary, rows)?;
    results::print_text(&format!(
        "\nreconstruction RMSE {}\n\n",
        Cell::from(pca.reconstruction_rmse()).shown()
    ))?;
    print_loadings(pca, columns, &names)
}

fn print_loadings(pca: &Pca, columns: &[&str], components: &[String]) -> Result<()> {
    let loadings = |column: usize| pca.axes().map(move |axis| axis[column]);
    let shown = heaviest_columns(pca, LOADINGS_SHOWN, false);
    if shown.len() < columns.len() {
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
    Ok(results::print(Format::Table, &header, rows)?)
}

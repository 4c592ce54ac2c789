//! Tables of factors that other programs wrote.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use npyz::{NpyFile, Order};
use picorec::factors::Side;
use picorec::{Model, Rating};
use serde_json::Value;
use zip::ZipArchive;

use super::TextOptions;
use super::names::{Interner, NameList};
use super::roles::{self, Role};
use super::source::decoded;
use super::table::Table;
use crate::output::terminal::{counted, note, quoted};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    User,
    Item,
}

impl Kind {
    fn word(self) -> &'static str {
        if self == Self::User { "user" } else { "item" }
    }
}

#[derive(Default)]
pub struct FactorTable {
    /// In the order of a model's names, once read.
    pub ids: NameList,
    pub rank: usize,
    pub biases: Vec<f32>,
    pub factors: Vec<f32>,
    pub has_both_sides: bool,
    /// α and λ, from the implicit package.
    pub settings: Option<[f32; 2]>,
}

impl FactorTable {
    pub fn read(
        path: &Path,
        kind: Kind,
        ids: Option<&Path>,
        options: &TextOptions,
    ) -> Result<Self> {
        let name = path.display();
        let mut table =
            match path.extension().and_then(|end| end.to_str()).map(str::to_lowercase).as_deref() {
                _ if path.is_dir() => from_json_lines(&parts_in(path)?)?,
                Some("json" | "jsonl" | "ndjson") => from_json_lines(&[path.into()])?,
                Some("npy") => File::open(path)
                    .map_err(Into::into)
                    .and_then(|file| from_array(NpyFile::new(BufReader::new(file))?))
                    .with_context(|| format!("cannot read {name}"))?,
                Some("npz") => {
                    from_archive(path, kind).with_context(|| format!("cannot read {name}"))?
                }
                _ => from_text(path, ids.is_some(), options)?,
            };
        ensure!(!table.factors.is_empty(), "{name} has no factors");
        ensure!(
            table.rank <= Model::MAX_RANK,
            "{name} has {} factors to a row, and the most is {}",
            table.rank,
            Model::MAX_RANK
        );
        let rows = table.factors.len() / table.rank;
        if let Some(at) = table
            .factors
            .iter()
            .position(|factor| !factor.is_finite() || factor.abs() > Rating::LIMIT)
        {
            bail!(
                "{name}: row {} holds {}, which is no factor",
                at / table.rank + 1,
                table.factors[at]
            );
        }
        table.biases.resize(rows, 0.0);
        if let Some(path) = ids {
            table.ids = read_ids(path, rows, options)?;
        } else if table.ids.count() == 0 {
            (0..rows).try_for_each(|row| table.ids.push(&row.to_string()))?;
        }
        note(format!(
            "read {name}: {} of {}, with ids such as {}",
            counted(rows, kind.word()),
            counted(table.rank, "factor"),
            quoted(table.ids.get(0))
        ));
        table.sorted().with_context(|| name.to_string())
    }

    pub fn side(&self) -> Side<'_> {
        Side { biases: &self.biases, factors: &self.factors }
    }

    fn sorted(self) -> Result<Self> {
        let mut ids = Interner::default();
        for (row, id) in (0..).zip(self.ids.iter()) {
            ensure!(!id.is_empty(), "row {} has no id", row + 1);
            ensure!(ids.number_of(id)? == row, "the id {} has two rows", quoted(id));
        }
        let ((ids, places), mut biases, mut factors) =
            (ids.sorted()?, self.biases.clone(), self.factors.clone());
        for ((&place, &bias), row) in
            places.iter().zip(&self.biases).zip(self.factors.chunks(self.rank))
        {
            biases[place as usize] = bias;
            factors[place as usize * self.rank..][..self.rank].copy_from_slice(row);
        }
        Ok(Self { ids, biases, factors, ..self })
    }

    fn push_row(&mut self, factors: Vec<f32>) -> Result<()> {
        if self.factors.is_empty() {
            self.rank = factors.len();
        }
        ensure!(
            factors.len() == self.rank,
            "the row has {}, and those before it {}",
            counted(factors.len(), "factor"),
            self.rank
        );
        self.factors.extend(factors);
        Ok(())
    }
}

/// Spark writes a folder of parts, beside marks whose names start with `_` or `.`.
fn parts_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut parts =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    parts.retain(|path| {
        path.extension().is_some_and(|end| end == "json")
            && !path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(['_', '.']))
    });
    ensure!(
        !parts.is_empty(),
        "{} has no .json files: from Spark, write model.itemFactors.write.json(folder), uncompressed",
        folder.display()
    );
    parts.sort();
    Ok(parts)
}

fn from_json_lines(paths: &[PathBuf]) -> Result<FactorTable> {
    let mut table = FactorTable::default();
    for path in paths {
        let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        for (number, line) in
            (1..).zip(BufReader::new(decoded(file, &TextOptions::default())).lines())
        {
            let add = || {
                let line = line?;
                if line.trim().is_empty() {
                    return Ok(());
                }
                let row: Value = serde_json::from_str(&line)?;
                let factors = row["features"].as_array().and_then(|list| {
                    list.iter().map(|value| Some(value.as_f64()? as f32)).collect()
                });
                let id = row["id"]
                    .as_str()
                    .map(Into::into)
                    .or(row["id"].as_number().map(ToString::to_string));
                let (id, factors): (String, _) = id
                    .zip(factors)
                    .context(r#"each line must be like {"id":7,"features":[0.1,-0.2]}"#)?;
                table.ids.push(&id)?;
                table.push_row(factors)
            };
            add().with_context(|| format!("{}, line {number}", path.display()))?;
        }
    }
    Ok(table)
}

fn floats(array: NpyFile<impl Read>) -> Result<Vec<f32>> {
    let kind = array.dtype().descr();
    Ok(match array.try_data::<f32>().map_err(NpyFile::try_data::<f64>) {
        Ok(values) => values.collect::<Result<_, _>>()?,
        Err(Ok(values)) => {
            values.map(|value| value.map(|value| value as f32)).collect::<Result<_, _>>()?
        }
        Err(Err(_)) => bail!("it holds {kind}, and factors are float32 or float64"),
    })
}

fn from_array(array: NpyFile<impl Read>) -> Result<FactorTable> {
    let &[rows, rank] = array.shape() else {
        bail!("it has the shape {:?}, and factors have rows and columns", array.shape())
    };
    let (rows, rank, order) = (rows as usize, rank as usize, array.order());
    let mut factors = floats(array)?;
    if order == Order::Fortran {
        factors = (0..factors.len()).map(|at| factors[at % rank * rows + at / rank]).collect();
    }
    Ok(FactorTable { rank, factors, ..FactorTable::default() })
}

fn from_archive(path: &Path, kind: Kind) -> Result<FactorTable> {
    let (mut archive, name) = (
        ZipArchive::new(BufReader::new(File::open(path)?))?,
        format!("{}_factors.npy", kind.word()),
    );
    let table = from_array(NpyFile::new(BufReader::new(
        archive.by_name(&name).with_context(|| format!("it has no {name}"))?,
    ))?)?;
    let has_both_sides = archive.index_for_name("user_factors.npy").is_some();
    let mut number = |name| {
        let array = NpyFile::new(archive.by_name(name).ok()?).ok()?;
        match array.try_data::<i64>() {
            Ok(mut whole) => whole.next()?.ok().map(|number| number as f32),
            Err(array) => floats(array).ok()?.pop(),
        }
    };
    let settings =
        number("regularization.npy").map(|ridge| [number("alpha.npy").unwrap_or(1.0), ridge]);
    Ok(FactorTable { has_both_sides, settings, ..table })
}

/// The first column holds ids unless it has fractions. A column named `bias` is that.
fn from_text(path: &Path, has_id_file: bool, options: &TextOptions) -> Result<FactorTable> {
    let text = Table::open(path, options, &[])?;
    let names = text.header.as_deref().unwrap_or_default();
    let named_id = [Role::Label, Role::Item, Role::User].iter().find_map(|role| role.find(names));
    let has_fraction = |row: &Vec<String>| {
        row[0].replace(',', ".").parse::<f64>().is_ok_and(|number| number.fract() != 0.0)
    };
    let is_row_name = names.first().is_some_and(String::is_empty)
        || !(text.sample.iter().any(has_fraction) || has_id_file && text.is_numeric(0));
    let id = named_id.or(is_row_name.then_some(0));
    let bias = names.iter().position(|name| roles::plain(name).ends_with("bias"));
    let row_names = names.first().filter(|name| name.is_empty()).map(|_| 0);
    let is_factor = |at: &usize| ![id, bias, row_names].contains(&Some(*at));
    let columns: Vec<usize> = (0..text.min_cells).filter(is_factor).collect();

    let mut table = FactorTable::default();
    text.for_each_row(|row| {
        row.refuse_totals()?;
        let number = |column| {
            row.number(column)?
                .map(|number| number as f32)
                .ok_or_else(|| row.error(column, "is missing, and a factor cannot be"))
        };
        id.map_or(Ok(()), |id| table.ids.push(row.text(id)?))?;
        table.biases.extend(bias.map(number).transpose()?);
        table.push_row(columns.iter().copied().map(number).collect::<Result<_>>()?)
    })?;
    Ok(table)
}

/// An id to each line, in the last column. A header is one line too many that reads as a name.
fn read_ids(path: &Path, rows: usize, options: &TextOptions) -> Result<NameList> {
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .trim(csv::Trim::All)
        .from_reader(decoded(file, options));
    let records = reader
        .records()
        .collect::<Result<Vec<_>, _>>()
        .with_context(|| format!("cannot read {} as an id to each line", path.display()))?;
    let ids: Vec<&str> = records.iter().filter_map(|record| record.iter().next_back()).collect();
    let has_header = ids.len() == rows + 1
        && (roles::is_known(ids[0]) || ids[0] == "0" && ids[1..].contains(&"0"));
    ensure!(
        ids.len() == rows || has_header,
        "{} has {}, and the factors have {}",
        path.display(),
        counted(ids.len(), "id"),
        counted(rows, "row")
    );
    NameList::of(ids.into_iter().skip(has_header.into()))
}

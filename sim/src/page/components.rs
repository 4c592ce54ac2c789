//! The page of `picorec pca --report`.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use picorec::pca::Pca;
use serde_json::{Value, json};

use super::{file_name, name, pseudonym, rough, spread};
use crate::input::names::NameList;
use crate::output::file::OutputFile;
use crate::projection::{Projection, heaviest_columns};

const MAX_POINTS: usize = 5000;
const MAX_WORST: usize = 12;
const MAX_COLUMNS: usize = 200;
/// The components that can be put on an axis, and those whose variance is drawn.
const MAX_AXES: usize = 10;
const MAX_BARS: usize = 50;
/// The commonest labels get a mark of their own, and the rest share one.
const MAX_GROUPS: usize = 10;

/// What a table's rows or columns are called.
#[derive(Clone, Copy)]
pub enum Naming<'a> {
    Own(&'a NameList),
    /// People, whose ids were not asked for.
    Hidden,
    /// By their lines in the file.
    Lines(&'a [u64]),
}

impl Naming<'_> {
    /// `position` is that on the page, which says nothing of an id.
    fn name(self, index: usize, position: usize) -> String {
        match self {
            Self::Own(names) => name(names.get(index)),
            Self::Hidden => pseudonym(position),
            Self::Lines(lines) => format!("line {}", lines[index]),
        }
    }
}

pub struct ComponentsPage<'a> {
    pub source: &'a Path,
    pub is_table: bool,
    pub is_standardized: bool,
    pub rows: Naming<'a>,
    pub columns: Naming<'a>,
    /// The name of the column to colour by, and its cells.
    pub label: Option<(&'a str, &'a NameList)>,
}

impl ComponentsPage<'_> {
    pub fn write(&self, pca: &Pca, projection: &Projection, file: &OutputFile) -> Result<()> {
        let axes = pca.eigenvalues().len().min(MAX_AXES);
        let (groups, group_of) = self.groups();
        let (rows, worst) = self.chosen_rows(projection);
        let point = |(position, &row): (usize, &usize)| {
            json!({
                "name": self.rows.name(row, position),
                "group": self.label.map(|(_, cells)| group_of[cells.get(row)]),
                "scores": projection.scores(row)[..axes].iter().copied().map(rough).collect::<Value>(),
                "error": rough(projection.errors[row]),
            })
        };
        let loadings = heaviest_columns(pca, MAX_COLUMNS, matches!(self.columns, Naming::Hidden));
        let column = |(position, &column): (usize, &usize)| {
            let values: Value = pca.axes().take(axes).map(|axis| rough(axis[column])).collect();
            json!({ "name": self.columns.name(column, position), "values": values })
        };
        let totals = pca.explained().scan(0.0, |total, share| {
            *total = f32::min(*total + share, 1.0);
            Some(json!({ "share": rough(share), "total": rough(*total) }))
        });
        let data = json!({
            "source": file_name(self.source),
            "counts": {
                "rows": projection.errors.len(),
                "columns": pca.mean().len(),
                "components": pca.eigenvalues().len(),
            },
            "isStandardized": self.is_standardized,
            "isInFileOrder": !matches!(self.rows, Naming::Hidden),
            "converged": pca.converged(),
            "kept": rough(pca.explained().sum::<f32>().min(1.0)),
            "rmse": rough(pca.reconstruction_rmse()),
            "explained": totals.take(MAX_BARS).collect::<Value>(),
            "rebuiltFrom": projection.rebuilt_from,
            "canBeLabelled": self.is_table,
            "label": self.label.map(|(column, _)| name(column)),
            "groups": groups,
            "rows": rows.iter().enumerate().map(point).collect::<Value>(),
            "worst": worst,
            "loadings": loadings.iter().enumerate().map(column).collect::<Value>(),
        });
        let (body, script) = (include_str!("assets/pca.html"), include_str!("assets/pca.js"));
        super::write(file, body, &[script], &data)
    }

    /// An even sample and the worst rebuilt, and the positions of the latter among them.
    fn chosen_rows(&self, projection: &Projection) -> (Vec<usize>, Vec<usize>) {
        let errors = &projection.errors;
        let by_error = |first: &usize, second: &usize| errors[*second].total_cmp(&errors[*first]);
        let mut worst = Vec::from_iter(0..errors.len());
        let mut rows = spread(&worst, MAX_POINTS);
        worst.sort_by(by_error);
        worst.truncate(MAX_WORST);
        rows.extend(&worst);
        rows.sort_unstable();
        rows.dedup();
        if matches!(self.rows, Naming::Hidden) {
            rows.sort_by(by_error);
        }
        let positions = worst.iter().filter_map(|row| rows.iter().position(|own| own == row));
        let positions = positions.collect();
        (rows, positions)
    }

    /// Each group's name and size, and each label's group.
    fn groups(&self) -> (Vec<Value>, HashMap<&str, usize>) {
        let mut sizes = HashMap::new();
        for label in self.label.iter().flat_map(|(_, cells)| cells.iter()) {
            *sizes.entry(label).or_insert(0) += 1;
        }
        let mut labels = Vec::from_iter(sizes);
        labels.sort_unstable_by_key(|&(label, size)| (std::cmp::Reverse(size), label));
        let (own, rest) = labels.split_at(labels.len().min(MAX_GROUPS));
        let mut own = own.to_vec();
        own.sort_by(|first, second| {
            picorec::model::Names::order(first.0.as_bytes(), second.0.as_bytes())
        });

        let mut groups = Vec::from_iter(own.iter().map(|&(label, size)| {
            json!({ "name": if label.is_empty() { "(empty)".into() } else { name(label) }, "size": size })
        }));
        if !rest.is_empty() {
            let size: usize = rest.iter().map(|(_, size)| size).sum();
            groups.push(json!({ "name": "other", "size": size }));
        }
        let labels = own.iter().chain(rest).enumerate();
        (groups, labels.map(|(at, &(label, _))| (label, at.min(MAX_GROUPS))).collect())
    }
}

//! Settles which rows must be held out together.

use super::roles::{MOST_KINDS, hardly_repeat, is_id_heading};
use super::subjects::{self, Evidence, count_of};
use super::{ColumnChoice, Inferred, Role};
use crate::pipeline::TaskKind;
use crate::statistics::median;
use crate::{Column, Error, Fault, Result};

/// A common row comes more than so many times as often as most.
const COMMON: f64 = 30.0;

/// Which of the labelled rows must be held out together. Each has the number of its group.
#[derive(Clone, Debug, Default)]
pub(crate) enum Together {
    #[default]
    None,
    Copies(Vec<usize>),
    Subjects {
        column: usize,
        groups: Vec<usize>,
    },
    Unclear(Error),
}

enum Found {
    /// A column whose values name subjects.
    Column(usize, Evidence),
    Other(Together),
}

impl Inferred {
    /// Also gives the role of a group to a column that says nothing but whose rows they are.
    pub(super) fn find_groups(
        &mut self,
        choice: &ColumnChoice,
        kept: &[usize],
    ) -> Result<Together> {
        let (column, evidence) = match choice {
            _ if self.task.is_none() => return Ok(Together::None),
            ColumnChoice::Absent => return Ok(Together::None),
            ColumnChoice::Named(name) => {
                self.leave_out_ids(kept);
                (self.frame.find(name)?, Evidence::Certain)
            }
            ColumnChoice::Recognised => match self.recognise(kept) {
                Found::Column(column, evidence) => (column, evidence),
                Found::Other(together) => return Ok(together),
            },
        };
        if evidence == Evidence::Certain && !kept.contains(&column) {
            self.schema.fields[column].role = Role::Group;
        }
        let groups = subjects::levels(&self.frame.columns()[column].values, &self.labelled);
        let is_pointless =
            *choice == ColumnChoice::Recognised && hardly_repeat(count_of(&groups), groups.len());
        Ok(if is_pointless { Together::None } else { Together::Subjects { column, groups } })
    }

    /// Beside the column that the user names, other IDs are no inputs either.
    fn leave_out_ids(&mut self, kept: &[usize]) {
        for index in self.inputs().filter(|index| !kept.contains(index)).collect::<Vec<_>>() {
            let column = &self.frame.columns()[index];
            if is_id_heading(&column.name)
                && count_of(&subjects::levels(&column.values, &self.labelled)) > MOST_KINDS
            {
                self.schema.fields[index].role = Role::Id;
            }
        }
    }

    /// The column that names subjects or, failing that, what else holds rows together.
    fn recognise(&self, kept: &[usize]) -> Found {
        let (columns, role) = (self.frame.columns(), |index: usize| self.schema.fields[index].role);
        // A copy of a row has another number.
        let indices: Vec<_> = self.inputs().filter(|&index| role(index) != Role::Counter).collect();
        let mut inputs: Vec<&Column> = indices.iter().map(|&index| &columns[index]).collect();
        let targets = self.targets.iter().map(|&index| &columns[index]);
        let copies = subjects::equal_rows(
            &inputs.iter().copied().chain(targets).collect::<Vec<_>>(),
            &self.labelled,
        );
        let different = first_rows(&copies, &self.labelled);
        let has_copies =
            different.len() < copies.len() && subjects::rule_out_chance(&inputs, &different);

        let is_lone = self.inputs().nth(1).is_none();
        let is_candidate = |&at: &usize| {
            role(indices[at]) != Role::Time && !kept.contains(&indices[at]) && !is_lone
        };
        let mut candidates: Vec<_> = (0..inputs.len()).filter(is_candidate).collect();
        let ids = (0..columns.len()).filter(|&index| role(index) == Role::Id);
        let stems: Vec<_> =
            ids.filter_map(|index| Some((index, subjects::stems(&columns[index])?))).collect();
        candidates.extend(inputs.len()..inputs.len() + stems.len());
        inputs.extend(stems.iter().map(|(_, stems)| stems));

        let (target, are_classes) =
            (&columns[self.targets[0]], self.task == Some(TaskKind::Classification));
        let rows = if has_copies { &different } else { &self.labelled };
        let Some(found) = subjects::find(&inputs, &candidates, target, are_classes, rows) else {
            return Found::Other(if has_copies {
                Together::Copies(without_common_rows(&copies))
            } else {
                Together::None
            });
        };
        let column = inputs[found.index];
        match (indices.get(found.index), found.evidence) {
            (None, _) => {
                let groups = subjects::levels(&column.values, &self.labelled);
                Found::Other(Together::Subjects {
                    column: stems[found.index - indices.len()].0,
                    groups,
                })
            }
            (Some(_), Evidence::Unclear) => {
                let fault = Fault::UnclearSubjects { column: column.title(), count: found.count };
                Found::Other(Together::Unclear(self.frame.error_at(
                    column,
                    self.labelled[0],
                    fault,
                )))
            }
            (Some(&index), evidence) => Found::Column(index, evidence),
        }
    }
}

/// The first row of each group, where groups are numbered as they appear.
fn first_rows(groups: &[usize], rows: &[usize]) -> Vec<usize> {
    let mut firsts = Vec::new();
    for (&group, &row) in groups.iter().zip(rows) {
        firsts.extend((group == firsts.len()).then_some(row));
    }
    firsts
}

/// Parts the rows that are far more common than the others, such as one of zeros. New rows will be like
/// them too, so they are no copies.
fn without_common_rows(groups: &[usize]) -> Vec<usize> {
    let mut sizes = vec![0.0; count_of(groups)];
    groups.iter().for_each(|&group| sizes[group] += 1.0);
    let most = COMMON * median(sizes.iter().copied()).unwrap_or(1.0);
    let key = |(row, &group): (usize, &usize)| (group, (sizes[group] > most).then_some(row));
    subjects::numbered(groups.iter().enumerate().map(key))
}

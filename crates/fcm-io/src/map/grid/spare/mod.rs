//! Gives a role to the columns of an edge list that no heading and no flag has named, or skips them.

mod verdict;

use fcm_data::Row;
use verdict::{Evidence, Panel, SpareColumn, Verdict, WeightedRow};

use super::edge_list::EdgeList;
use crate::error::{quoted, quoted_list, shortened};
use crate::map::request::{Request, Wanted};
use crate::words::Sign;
use crate::{Doubt, Error, Result};

impl<'a> EdgeList<'a> {
    pub(super) fn settle_spare_columns(
        &mut self,
        header: &Row,
        request: Request,
        notes: &mut Vec<String>,
    ) -> Result<()> {
        let mut spare = self.columns.spare(header);
        spare.retain(|&column| self.body().iter().any(|row| !row.text(column).is_empty()));
        if spare.is_empty() {
            return Ok(());
        }
        let mut verdicts = self.verdicts(header, &spare, request);
        // Once the signs are found, the other columns are no longer suspected of holding them.
        if let Some(at) = verdicts.iter().position(|verdict| matches!(verdict, Verdict::Signs)) {
            let column = spare.remove(at);
            self.columns.sign = Some(column);
            notes.push(format!("column {} gave the signs", quoted(header.text(column))));
            verdicts = self.verdicts(header, &spare, request);
        }
        for (column, verdict) in spare.iter().copied().zip(verdicts) {
            self.follow(verdict, column, notes)
                .map_err(|doubt| Error::from(doubt).within(header.place(column)))?;
        }
        let skipped = spare.into_iter().filter(|&column| self.columns.direction != Some(column));
        let skipped: Vec<_> =
            skipped.map(|column| header.text(column)).filter(|name| !name.is_empty()).collect();
        if !skipped.is_empty() {
            notes.push(format!("these columns were skipped: {}", quoted_list(&skipped)));
        }
        Ok(())
    }

    /// The signs have their column by now, so a further one is a rival.
    fn follow(
        &mut self,
        verdict: Verdict,
        column: usize,
        notes: &mut Vec<String>,
    ) -> Result<(), Doubt> {
        let heading = self.heading(column);
        match verdict {
            Verdict::Skip => Ok(()),
            Verdict::Directions if self.columns.direction.is_none() => {
                self.columns.direction = Some(column);
                let heading = quoted(heading);
                notes.push(format!("column {heading} gave the directions; a mutual edge is two"));
                Ok(())
            }
            Verdict::Directions => Err(Doubt::DirectionColumn(shortened(heading))),
            Verdict::Signs => Err(Doubt::SignColumn(shortened(heading))),
            Verdict::Unclear(doubt) => Err(doubt),
        }
    }

    fn verdicts(&self, header: &Row, spare: &[usize], request: Request) -> Vec<Verdict> {
        let evidence = self.evidence(request);
        spare.iter().map(|&column| SpareColumn::new(&evidence, header, column).verdict()).collect()
    }

    fn evidence(&self, request: Request) -> Evidence<'_> {
        let edges: Vec<_> = self.body().iter().filter_map(|row| self.weighted(row)).collect();
        let says_sign = |edge: &WeightedRow| {
            let text = edge.row.text(self.columns.parts[0]);
            let is_plain = text.starts_with(|digit: char| digit.is_ascii_digit());
            edge.sign == Sign::Negative || (!is_plain && Sign::within(text).is_some())
        };
        let is_undivided =
            request.wanted == Wanted::All && request.is_only_table && self.columns.map.is_none();
        Evidence {
            lacks_signs: self.columns.sign.is_none() && !edges.iter().any(says_sign),
            edges,
            columns: &self.columns,
            sign_words: &self.options.sign_words,
            panel: match is_undivided {
                true if self.options.expects_several_maps => Panel::Expected,
                true => Panel::Possible,
                false => Panel::RuledOut,
            },
        }
    }

    /// A cell that cannot be read is passed over here, and refused if its map is wanted.
    fn weighted(&self, row: &'a Row) -> Option<WeightedRow<'a>> {
        let written = self.columns.parts.iter().find_map(|&column| self.cells.sign(row, column))?;
        let marked = self.columns.sign.and_then(|column| self.sign(row.text(column)));
        Some(WeightedRow { row, sign: marked.unwrap_or(written) })
    }
}

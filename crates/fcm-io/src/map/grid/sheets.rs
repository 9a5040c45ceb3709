//! Decides which of a workbook's sheets are maps, and reads them.

use fcm_core::{Concept, Map, Matrix, Weights, name_key};

use super::columns::Columns;
use super::intuitionistic::Degree;
use super::unread::KnownMaps;
use super::{PART_SHEETS, aligned, choice_note, looks_like_map, read_table};
use crate::error::{Within, quoted_list};
use crate::map::request::{ConceptList, Request, Wanted};
use crate::table::{Sheet, Workbook, sheet_place};
use crate::{Doubt, Error, LoadedMap, MapFile, Result, limits};

struct Sheets<'a> {
    workbook: Workbook,
    /// The visible ones that the user has not left out.
    names: Vec<String>,
    request: Request<'a>,
}

pub(crate) fn read_workbook(mut workbook: Workbook, request: Request) -> Result<Vec<LoadedMap>> {
    let mut names = workbook.visible_sheets();
    names.retain(|name| !request.choices.leaves_out(name));
    let listed = match request.concepts {
        None if names.len() > 1 => take_concept_list(&mut workbook, &mut names, request)?,
        _ => None,
    };
    let request = Request { concepts: request.concepts.or(listed.as_ref()), ..request };
    let mut sheets = Sheets { workbook, names, request };
    let has = |part| sheets.names.iter().any(|name| name_key(name) == part);
    match request.wanted {
        Wanted::Named(asked) => sheets.read_named(asked),
        _ if has("lower") && has("upper") => Ok(vec![sheets.read_parts()?]),
        _ if let Some((degree, names)) = Degree::among_sheets(&sheets.names) => {
            Ok(vec![sheets.read_intuitionistic(degree, &names)?])
        }
        Wanted::First => sheets.read_first(),
        Wanted::All => sheets.read_all(),
    }
}

/// Reads a sheet of nodes, if there is one, which is then no longer among `names`.
fn take_concept_list(
    workbook: &mut Workbook,
    names: &mut Vec<String>,
    request: Request,
) -> Result<Option<ConceptList>> {
    // Gephi and Kumu write two or three sheets, so a large panel need not be read twice.
    for at in 0..names.len().min(3) {
        let sheet = workbook.peek(&names[at])?;
        let rows = sheet.table.rows();
        if ConceptList::is_sheet(&names[at], rows)
            && !looks_like_map(&sheet, request.choices)
            && let Some(list) = ConceptList::from_rows(rows).within(sheet_place(&names[at]))?
        {
            names.remove(at);
            return Ok(Some(list));
        }
    }
    Ok(None)
}

impl Sheets<'_> {
    fn read_named(&mut self, asked: &str) -> Result<Vec<LoadedMap>> {
        // In a workbook that is one long edge list, the choice is among that list's maps.
        if let [only] = &self.names[..] {
            let sheet = self.workbook.read(only)?;
            let columns = Columns::find(sheet.table.rows(), self.request.choices);
            if columns.is_some_and(|columns| columns.map.is_some()) {
                return read_table(&sheet, self.request).within(sheet_place(only));
            }
        }
        let name = self.workbook.find(asked)?;
        let sheet = self.workbook.read(&name)?;
        self.read_one(name, &sheet)
    }

    fn read_first(&mut self) -> Result<Vec<LoadedMap>> {
        let mut chosen = None;
        // A lone sheet need not be read twice.
        for name in self.names.iter().filter(|_| self.names.len() > 1) {
            if looks_like_map(&self.workbook.peek(name)?, self.request.choices) {
                chosen = Some(name);
                break;
            }
        }
        // Without any map, the first sheet gives the reason.
        let Some(name) = chosen.or(self.names.first()).cloned() else {
            return Err(Error::malformed("the workbook has no visible sheet to read"));
        };
        let sheet = self.workbook.read(&name)?;
        let mut maps = self.read_one(name.clone(), &sheet)?;
        for loaded in maps.iter_mut().filter(|_| self.names.len() > 1) {
            loaded.is_first_of_several = true;
            loaded.notes.push(choice_note("sheet", &name, &self.names));
        }
        Ok(maps)
    }

    fn read_one(&self, name: String, sheet: &Sheet) -> Result<Vec<LoadedMap>> {
        let request = Request { wanted: Wanted::First, ..self.request };
        let mut maps = read_table(sheet, request).within(sheet_place(&name))?;
        let has_others = self.workbook.visible_sheets().len() > 1;
        for loaded in maps.iter_mut().filter(|_| has_others) {
            loaded.sheet = Some(name.clone());
        }
        Ok(maps)
    }

    fn read_all(&mut self) -> Result<Vec<LoadedMap>> {
        let (mut all, mut others) = (Vec::new(), Vec::new());
        let is_only_table = self.request.is_only_table && self.has_one_table()?;
        for name in &self.names {
            let sheet = match self.workbook.read(name) {
                Ok(sheet) => sheet,
                // A doubtful cell does not matter in a sheet of notes.
                Err(error) => Some(self.workbook.peek(name)?)
                    .filter(|sheet| !looks_like_map(sheet, self.request.choices))
                    .ok_or(error)?,
            };
            if !looks_like_map(&sheet, self.request.choices) {
                others.extend((!sheet.table.rows().is_empty()).then(|| name.clone()));
                continue;
            }
            let request = Request { is_only_table, ..self.request };
            for mut loaded in read_table(&sheet, request).within(sheet_place(name))? {
                loaded.sheet.get_or_insert_with(|| name.clone());
                all.push(loaded);
            }
            limits::check("maps", all.len(), limits::MAPS)?;
        }
        if all.is_empty() && !self.names.is_empty() {
            return self.read_first();
        }
        self.check_nobody_is_lost(&others, &all)?;
        if let Some(first) = all.first_mut().filter(|_| !others.is_empty()) {
            let others = quoted_list(&others);
            first
                .notes
                .push(format!("these other sheets hold no map, so they were skipped: {others}"));
        }
        Ok(all)
    }

    fn has_one_table(&mut self) -> Result<bool> {
        let mut count = 0;
        for name in self.names.iter().filter(|_| self.names.len() > 1) {
            count += usize::from(looks_like_map(&self.workbook.peek(name)?, self.request.choices));
            if count > 1 {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Refuses to skip a sheet that is hidden, or not laid out as a map, if it could be someone's.
    fn check_nobody_is_lost(&mut self, others: &[String], maps: &[LoadedMap]) -> Result<()> {
        let known = KnownMaps::of(maps);
        for name in others {
            if known.could_include(name, self.workbook.peek(name)?.table.rows()) {
                return Err(Doubt::UnreadSheet(name.clone()).into());
            }
        }
        for name in self.workbook.hidden_sheets() {
            if self.request.choices.leaves_out(&name) {
                continue;
            }
            let sheet = self.workbook.peek(&name)?;
            if looks_like_map(&sheet, self.request.choices)
                || known.could_include(&name, sheet.table.rows())
            {
                return Err(Doubt::HiddenSheet(name).into());
            }
        }
        Ok(())
    }

    fn read_parts(&mut self) -> Result<LoadedMap> {
        let find = |part| self.names.iter().find(|name| name_key(name) == part).cloned();
        let names: Vec<_> = PART_SHEETS.into_iter().filter_map(find).collect();
        let (concepts, parts, notes) = self.read_aligned(&names, "lower, mode or upper")?;
        let map = Map::new(concepts, Weights::from_parts(parts).into_iter().collect())?;
        Ok(LoadedMap::new(MapFile::new(map), notes))
    }

    /// `names` are those of the weights' sheet and of the degree's.
    fn read_intuitionistic(&mut self, degree: Degree, names: &[String; 2]) -> Result<LoadedMap> {
        let (range, place) = (self.request.choices.options.weights, sheet_place(&names[1]));
        degree.check(1, range)?;
        let (concepts, parts, mut notes) = self.read_aligned(names, &names.join(" or "))?;
        let weights = degree.of_matrices(&parts[0], &parts[1], range, &concepts).within(&place)?;
        notes.push(degree.note(&place));
        let file = MapFile::new(Map::new(concepts, weights.into_iter().collect())?);
        Ok(LoadedMap::new(MapFile { settings: degree.settings(), ..file }, notes))
    }

    /// The first sheet's concepts, each sheet's matrix in their order, and the notes. Other sheets are not `wanted`.
    fn read_aligned(
        &mut self,
        names: &[String],
        wanted: &str,
    ) -> Result<(Vec<Concept>, Vec<Matrix>, Vec<String>)> {
        let (mut first, mut parts, mut notes) = (None::<Map>, Vec::new(), Vec::new());
        let request = Request { wanted: Wanted::First, ..self.request };
        for name in names {
            for loaded in
                read_table(&self.workbook.read(name)?, request).within(sheet_place(name))?
            {
                let first = first.get_or_insert_with(|| loaded.file.map.clone());
                parts.push(aligned(&loaded.file.map, first).within(sheet_place(name))?);
                notes.extend(
                    loaded.notes.iter().map(|note| format!("{}: {note}", sheet_place(name))),
                );
            }
        }
        let skipped: Vec<_> = self.names.iter().filter(|name| !names.contains(name)).collect();
        for name in skipped.iter().filter(|_| self.request.wanted == Wanted::All) {
            if looks_like_map(&self.workbook.peek(name)?, request.choices) {
                return Err(Doubt::UnreadSheet((*name).clone()).into());
            }
        }
        if !skipped.is_empty() {
            notes.push(format!(
                "these sheets are not {wanted}, so they were skipped: {}",
                quoted_list(&skipped)
            ));
        }
        Ok((first.map(|map| map.into_parts().0).unwrap_or_default(), parts, notes))
    }
}

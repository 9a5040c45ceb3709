//! Merges streams that were learned apart.

use fcm_data::schema::{Field, Notation};

use super::Stream;
use crate::evolving::{Merging, Unmergeable};
use crate::{Dimensions, Online, Scaled};

/// For each of the first stream's inputs and columns, its index in another. Levels are numbered as they come, so sites
/// seldom agree on that.
struct Order {
    inputs: Vec<usize>,
    columns: Vec<usize>,
}

impl Stream {
    pub(crate) fn merged(streams: &[Self], merging: &Merging) -> Result<Self, Unmergeable> {
        let mut streams = streams.to_vec();
        streams.iter_mut().for_each(Self::forget_rows);
        let mut joint = streams.first().ok_or(Unmergeable::NoModel)?.clone();
        let mut orders = Vec::new();
        for (model, stream) in streams.iter().enumerate() {
            if let Some(reason) = stream.obstacle() {
                return Err(Unmergeable::Unsuitable { model, reason });
            }
            let order = stream.order_for(&streams[0]);
            let Order { inputs, columns } =
                order.map_err(|difference| Unmergeable::Unlike { model, difference })?;
            if model > 0 {
                joint.count_rows_of(stream, &columns);
            }
            orders.push(inputs);
        }
        for (model, (stream, inputs)) in streams.iter_mut().zip(&orders).enumerate() {
            let reason = "it has classes that differ only in their spelling";
            let classes =
                stream.take_classes_of(&joint).ok_or(Unmergeable::Unsuitable { model, reason })?;
            let classes = joint.layout.has_classes.then_some(&classes[..]);
            stream.model.reorder(inputs, classes);
            stream.plain.reorder(inputs, classes);
        }
        let (models, plain): (Vec<_>, Vec<_>) =
            streams.into_iter().map(|stream| (stream.model, stream.plain)).unzip();
        (joint.model, joint.plain) =
            (Scaled::merged(&models, merging)?, Scaled::merged(&plain, merging)?);
        // These were the scores and the rows of the first model alone.
        joint.errors.fill(Default::default());
        (joint.scored, joint.source.ledger) = Default::default();
        Ok(joint)
    }

    fn obstacle(&self) -> Option<&'static str> {
        let Dimensions { inputs, outputs } = self.model.dimensions();
        if self.learned == 0 || outputs == 0 {
            Some("it has learned no row")
        } else if let Err(Unmergeable::Unsuitable { reason, .. }) =
            Merging::check([self.model.learner()].into_iter())
        {
            Some(reason)
        } else if !self.unseen_targets.is_empty() {
            Some("one of its targets has never had a value")
        } else if inputs < self.encoder.width() {
            Some("a level or a column came too late for its rules to take it in")
        } else if self.encoder.withholds_levels() {
            Some("it withholds the name of a level that came fewer than three times")
        } else {
            None
        }
    }

    /// Or else how it differs from the first.
    fn order_for(&self, first: &Self) -> Result<Order, String> {
        let (layout, wanted) = (&self.layout, &first.layout);
        let kind = |has_classes| if has_classes { "classes" } else { "numbers" };
        if layout.targets != wanted.targets {
            return Err(format!("it predicts {:?}, not {:?}", layout.targets, wanted.targets));
        } else if layout.has_classes != wanted.has_classes {
            let (found, wanted) = (kind(layout.has_classes), kind(wanted.has_classes));
            return Err(format!("it predicts {found}, not {wanted}"));
        }
        let columns = places("column", &layout.columns, &wanted.columns)?;
        let inputs = places("input", &self.input_names(), &first.input_names())?;
        let reads_classes = layout.has_classes
            && layout.inputs.iter().any(|input| input.column >= layout.columns.len());
        if reads_classes && self.classes != first.classes {
            return Err("an earlier class is an input, and it numbers the classes otherwise".into());
        }
        for field in &self.source.schema.fields {
            if let Some(other) = first.field(&field.name).filter(|other| unit(other) != unit(field))
            {
                let (found, wanted) = (unit(field), unit(other));
                return Err(format!("its {:?} has the unit {found:?}, not {wanted:?}", field.name));
            }
        }
        Ok(Order { inputs, columns })
    }

    fn field(&self, name: &str) -> Option<&Field> {
        self.source.schema.fields.iter().find(|field| field.name == name)
    }

    /// With one for each level of a category.
    fn input_names(&self) -> Vec<String> {
        self.rules().inputs.into_iter().map(|input| input.name).collect()
    }

    /// Takes in all that another knows of its rows, but for its models.
    fn count_rows_of(&mut self, other: &Self, columns: &[usize]) {
        self.learned = self.learned.saturating_add(other.learned);
        self.encoder.pool(&other.encoder, columns);
        for field in &mut self.source.schema.fields {
            if let Some(range) = other.field(&field.name).and_then(|other| other.range) {
                field.widen(range.low);
                field.widen(range.high);
            }
        }
        for class in &other.classes {
            if self.class(class).is_none() {
                self.classes.push(class.clone());
            }
        }
    }

    /// Gives its models an output for each of the joint classes, and returns their indices. `None` if two of its own
    /// are one of those.
    fn take_classes_of(&mut self, joint: &Self) -> Option<Vec<usize>> {
        let mut known = vec![None; joint.classes.len()];
        for (own, name) in self.classes.iter().enumerate() {
            if joint.class(name).is_none_or(|class| known[class].replace(own).is_some()) {
                return None;
            }
        }
        let place_of = |known: Option<usize>| {
            known.unwrap_or_else(|| {
                self.model.add_output();
                self.plain.add_output();
                self.model.dimensions().outputs - 1
            })
        };
        Some(known.into_iter().map(place_of).collect())
    }
}

/// A percentage is read as a fraction, which needs no unit.
fn unit(field: &Field) -> &str {
    match &field.notation {
        Notation::Number(format) if format.unit != "%" => &format.unit,
        _ => "",
    }
}

/// The index of each wanted name among those found, or else a name that only one list has.
fn places(noun: &str, found: &[String], wanted: &[String]) -> Result<Vec<usize>, String> {
    let mut left: Vec<_> = found.iter().map(Some).collect();
    let place = |name: &String| {
        let at = left.iter().position(|&other| other == Some(name));
        at.inspect(|&at| left[at] = None).ok_or_else(|| format!("it lacks the {noun} {name:?}"))
    };
    let places = wanted.iter().map(place).collect::<Result<_, _>>()?;
    match left.into_iter().flatten().next() {
        Some(name) => Err(format!("it alone has the {noun} {name:?}")),
        None => Ok(places),
    }
}

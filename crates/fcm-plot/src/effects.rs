use crate::axis::Axis;
use crate::canvas::{Canvas, GRID, HEADING, MARGIN, PALETTE, Picture, SMALL, TOP};
use crate::{Caption, Panel, text};

const ABREAST: usize = 3;
const PANEL: [f64; 2] = [330.0, 168.0];
/// The room left of a plot for its ticks' labels, and for those of levels.
const TICK_ROOM: f64 = 56.0;
const LEVEL_ROOM: f64 = 112.0;
/// Each scale reaches this share of the largest effect, so that noise is not blown up.
const LEAST_REACH: f64 = 0.04;
const AXIS: &str = "#888888";
/// A surface's colour where it has no value.
const NO_VALUE: &str = "#bbbbbb";
const KEY_LINE: f64 = 15.0;

/// What inputs add to one score, alone or in pairs. Each panel has its own scale.
#[derive(Clone, Debug)]
pub struct EffectChart {
    /// The words around it.
    pub caption: Caption,
    /// Each panel draws its first item.
    pub panels: Vec<Panel<Effect>>,
}

/// What one panel shows.
#[derive(Clone, Debug)]
pub enum Effect {
    /// An effect for each value: a line over numbers, or a bar for each level.
    Curve(Values, Vec<f64>),
    /// A heat map, with a row of effects for each value of the first input. That input runs upwards.
    Surface([(String, Values); 2], Vec<Vec<f64>>),
    /// A value for each of some rising numbers, on a scale that need not hold 0. The line breaks at NaN.
    Response(Vec<f64>, Vec<f64>),
    /// Named lines of `[value, degree]` over a range.
    Sets([f64; 2], Vec<(String, Vec<[f64; 2]>)>),
}

/// The values of one input.
#[derive(Clone, Debug)]
pub enum Values {
    /// In rising order.
    Numbers(Vec<f64>),
    /// Likewise, with the function that labels one.
    Labelled(Vec<f64>, fn(f64) -> String),
    /// Their names.
    Levels(Vec<String>),
}

impl Values {
    /// Where each lies, from 0 to 1, and where about `most` ticks do.
    fn layout(&self, most: usize) -> (Vec<f64>, Vec<(f64, String)>) {
        match self {
            Self::Levels(names) => {
                let places: Vec<_> =
                    (0..names.len()).map(|at| (at as f64 + 0.5) / names.len() as f64).collect();
                (places.clone(), places.into_iter().zip(names.iter().cloned()).collect())
            }
            Self::Numbers(numbers) | Self::Labelled(numbers, _) => {
                let axis = Axis::spanning(numbers.iter().copied());
                let place = |value: f64| axis.place(value, 0.0, 1.0);
                let ticks = match (self, &numbers[..]) {
                    (Self::Labelled(_, label), &[first, .., last]) => {
                        [0.15, 0.5, 0.85].map(|at| (at, label(first + at * (last - first)))).into()
                    }
                    _ => axis
                        .ticks(most, 0.0)
                        .into_iter()
                        .map(|(value, label)| (place(value), label))
                        .collect(),
                };
                (numbers.iter().map(|&value| place(value)).collect(), ticks)
            }
        }
    }

    fn room(&self) -> f64 {
        if matches!(self, Self::Numbers(_)) { TICK_ROOM } else { LEVEL_ROOM }
    }
}

/// The rectangle that a panel's plot fills.
#[derive(Clone, Copy)]
struct Frame {
    left: f64,
    top: f64,
    width: f64,
}

impl EffectChart {
    /// The chart as an SVG document.
    pub fn to_svg(&self) -> String {
        self.draw().svg
    }

    /// Several charts as one SVG document, each below the last.
    pub fn stacked(charts: &[Self]) -> String {
        let title = charts.first().map_or("", |first| &first.caption.title);
        Picture::stacked(title, charts.iter().map(Self::draw)).svg
    }

    fn draw(&self) -> Picture {
        let effects =
            self.panels.iter().flat_map(|panel| &panel.items).flat_map(|effect| match effect {
                Effect::Curve(_, effects) => &effects[..],
                _ => &[],
            });
        let least = LEAST_REACH * effects.fold(0.0, |most: f64, effect| most.max(effect.abs()));
        let scale = |effects: &[f64]| {
            Axis::spanning(effects.iter().copied().chain([-least, least])).padded()
        };
        let (mut canvas, mut top) = (Canvas::default(), TOP);
        for band in self.panels.chunks(ABREAST) {
            let mut key_lines = 0;
            for (column, panel) in band.iter().enumerate() {
                let Some(effect) = panel.items.first() else { continue };
                let room = match effect {
                    Effect::Curve(Values::Labelled(..), _)
                    | Effect::Response(..)
                    | Effect::Sets(..) => TICK_ROOM,
                    Effect::Curve(values, _) => values.room(),
                    Effect::Surface([(_, rows), _], _) => rows.room(),
                };
                let corner = MARGIN + column as f64 * PANEL[0];
                canvas.heading([corner + 8.0, top], PANEL[0] - 24.0, panel);
                let frame = Frame {
                    left: corner + room,
                    top: top + HEADING,
                    width: PANEL[0] - room - 24.0,
                };
                match effect {
                    Effect::Curve(levels @ Values::Levels(_), effects) => {
                        frame.bars(&mut canvas, levels, effects, scale(effects))
                    }
                    Effect::Curve(values, effects) => {
                        frame.line(&mut canvas, values, effects, scale(effects))
                    }
                    Effect::Surface(inputs, effects) => frame.surface(&mut canvas, inputs, effects),
                    Effect::Response(values, heights) => {
                        let scale = Axis::spanning(heights.iter().copied()).padded();
                        frame.line(&mut canvas, &Values::Numbers(values.clone()), heights, scale)
                    }
                    Effect::Sets(range, lines) => {
                        key_lines = frame.sets(&mut canvas, *range, lines).max(key_lines)
                    }
                }
            }
            top += HEADING + PANEL[1] + 48.0 + KEY_LINE * key_lines as f64;
        }
        let abreast = self.panels.len().clamp(2, ABREAST) as f64;
        canvas.finish(&self.caption, 2.0 * MARGIN + abreast * PANEL[0], top - 12.0)
    }
}

impl Frame {
    fn x(self, share: f64) -> f64 {
        self.left + share * self.width
    }

    fn y(self, share: f64) -> f64 {
        self.top + (1.0 - share) * PANEL[1]
    }

    fn line(self, canvas: &mut Canvas, values: &Values, effects: &[f64], scale: Axis) {
        let y = |effect: f64| self.y(scale.place(effect, 0.0, 1.0));
        for (effect, label) in scale.ticks(6, 0.0) {
            canvas.line(
                [[self.x(0.0), y(effect)], [self.x(1.0), y(effect)]],
                if label == "0" { AXIS } else { GRID },
                1.0,
            );
            canvas.text([self.left - 6.0, y(effect)], SMALL.right_aligned(), &label);
        }
        let (places, ticks) = values.layout(5);
        self.below(canvas, &ticks);
        let points: Vec<_> = places.into_iter().zip(effects).collect();
        for piece in
            points.split(|(_, effect)| !effect.is_finite()).filter(|piece| !piece.is_empty())
        {
            canvas.line(
                piece.iter().map(|&(place, &effect)| [self.x(place), y(effect)]),
                PALETTE[0],
                1.8,
            );
        }
    }

    /// Returns the lines that its key takes.
    fn sets(
        self,
        canvas: &mut Canvas,
        [low, high]: [f64; 2],
        lines: &[(String, Vec<[f64; 2]>)],
    ) -> usize {
        let scale = Axis::spanning([0.0, 1.0]);
        self.line(canvas, &Values::Numbers(vec![low, high]), &[], scale);
        let (across, mut left, mut key_lines) = (Axis::spanning([low, high]), 0.0, 1);
        for ((name, points), colour) in lines.iter().zip(PALETTE.iter().cycle()) {
            let place = |&[value, degree]: &[f64; 2]| {
                [self.x(across.place(value, 0.0, 1.0)), self.y(scale.place(degree, 0.0, 1.0))]
            };
            canvas.line(points.iter().map(place), colour, 1.6);
            let name = text::fit(name, SMALL.size, self.width - 16.0);
            let width = 24.0 + text::width(&name, SMALL.size);
            if left > 0.0 && left + width > self.width + 16.0 {
                (left, key_lines) = (0.0, key_lines + 1);
            }
            let [x, y] = [self.left + left, self.y(0.0) + 16.0 + KEY_LINE * key_lines as f64];
            canvas.line([[x, y], [x + 11.0, y]], colour, 2.5);
            canvas.text([x + 15.0, y], SMALL, &name);
            left += width;
        }
        key_lines
    }

    fn bars(self, canvas: &mut Canvas, levels: &Values, effects: &[f64], scale: Axis) {
        let x = |effect: f64| self.x(scale.place(effect, 0.0, 1.0));
        let mut ticks: Vec<_> = scale
            .ticks(6, 0.0)
            .into_iter()
            .map(|(effect, label)| (scale.place(effect, 0.0, 1.0), label))
            .collect();
        for (place, label) in &ticks {
            canvas.line(
                [0.0, 1.0].map(|end| [self.x(*place), self.y(end)]),
                if label == "0" { AXIS } else { GRID },
                1.0,
            );
        }
        // There is room to label only every other one of many.
        let (zero, stride) = (
            ticks.iter().position(|(_, label)| label == "0").unwrap_or(0),
            ticks.len().div_ceil(4).max(1),
        );
        ticks = ticks.into_iter().skip(zero % stride).step_by(stride).collect();
        self.below(canvas, &ticks);
        let names: Vec<_> =
            levels.layout(0).1.into_iter().map(|(place, name)| (1.0 - place, name)).collect();
        let thickness = (0.7 * PANEL[1] / names.len() as f64).min(18.0);
        for ((place, _), &effect) in
            names.iter().zip(effects).filter(|(_, effect)| effect.is_finite())
        {
            let corner = [x(effect.min(0.0)), self.y(*place) - thickness / 2.0];
            canvas.rectangle(
                corner,
                [(x(effect) - x(0.0)).abs(), thickness],
                PALETTE[usize::from(effect < 0.0)],
            );
        }
        self.beside(canvas, &names);
    }

    fn surface(
        self,
        canvas: &mut Canvas,
        [(_, rows), (across, columns)]: &[(String, Values); 2],
        effects: &[Vec<f64>],
    ) {
        let ((downs, side_ticks), (acrosses, ticks)) = (rows.layout(6), columns.layout(4));
        let most =
            effects.iter().flatten().fold(f64::MIN_POSITIVE, |most, effect| most.max(effect.abs()));
        // A cell reaches halfway to its neighbours.
        let edges = |places: &[f64]| {
            [
                vec![0.0],
                places.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect(),
                vec![1.0],
            ]
            .concat()
        };
        for (row, effects) in edges(&downs).windows(2).zip(effects) {
            for (column, &effect) in edges(&acrosses).windows(2).zip(effects) {
                let corners =
                    [[self.x(column[0]), self.y(row[1])], [self.x(column[1]), self.y(row[0])]];
                match effect.is_nan() {
                    true => canvas.cell(corners, NO_VALUE, 1.0),
                    false => canvas.cell(
                        corners,
                        PALETTE[usize::from(effect < 0.0)],
                        effect.abs() / most,
                    ),
                }
            }
        }
        self.below(canvas, &ticks);
        self.beside(canvas, &side_ticks);
        canvas.text(
            [self.x(0.5), self.y(0.0) + 29.0],
            SMALL.centred(),
            &text::fit(across, SMALL.size, self.width),
        );
    }

    fn below(self, canvas: &mut Canvas, ticks: &[(f64, String)]) {
        canvas.line([[self.x(0.0), self.y(0.0)], [self.x(1.0), self.y(0.0)]], AXIS, 1.0);
        let room = self.width / ticks.len().max(1) as f64;
        for (place, label) in ticks {
            canvas.line([0.0, 4.0].map(|down| [self.x(*place), self.y(0.0) + down]), AXIS, 1.0);
            let is_figure = !label.starts_with(char::is_alphabetic);
            let label = if is_figure && label.len() < 12 {
                label.clone()
            } else {
                text::fit(label, SMALL.size, room)
            };
            canvas.text([self.x(*place), self.y(0.0) + 13.0], SMALL.centred(), &label);
        }
    }

    fn beside(self, canvas: &mut Canvas, ticks: &[(f64, String)]) {
        for (place, label) in ticks {
            canvas.text(
                [self.left - 6.0, self.y(*place)],
                SMALL.right_aligned(),
                &text::fit(label, SMALL.size, LEVEL_ROOM - 10.0),
            );
        }
    }
}

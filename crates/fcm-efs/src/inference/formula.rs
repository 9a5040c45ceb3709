//! Arithmetic on the inputs and on earlier outputs, as the value of an output's term.

use serde::{Deserialize, Serialize};

use super::{MOST_DEPTH, Side};

const MOST_BYTES: usize = 10_000;

type Unary = fn(f64) -> f64;
type Binary = fn(f64, f64) -> f64;

/// Steps refer to these by their place, so new ones go last.
const UNARY: [(&str, Unary); 23] = [
    ("-", |a| -a),
    ("abs", f64::abs),
    ("fabs", f64::abs),
    ("sqrt", f64::sqrt),
    ("exp", f64::exp),
    ("log", f64::ln),
    ("log10", f64::log10),
    ("log1p", f64::ln_1p),
    ("ceil", f64::ceil),
    ("floor", f64::floor),
    ("round", f64::round),
    ("sin", f64::sin),
    ("cos", f64::cos),
    ("tan", f64::tan),
    ("asin", f64::asin),
    ("acos", f64::acos),
    ("atan", f64::atan),
    ("sinh", f64::sinh),
    ("cosh", f64::cosh),
    ("tanh", f64::tanh),
    ("asinh", f64::asinh),
    ("acosh", f64::acosh),
    ("atanh", f64::atanh),
];
const BINARY: [(&str, Binary); 17] = [
    ("+", |a, b| a + b),
    ("-", |a, b| a - b),
    ("*", |a, b| a * b),
    ("/", |a, b| a / b),
    ("%", |a, b| a % b),
    ("^", f64::powf),
    ("pow", f64::powf),
    ("fmod", |a, b| a % b),
    ("atan2", f64::atan2),
    ("min", f64::min),
    ("max", f64::max),
    ("gt", |a, b| f64::from(a > b)),
    ("ge", |a, b| f64::from(a >= b)),
    ("lt", |a, b| f64::from(a < b)),
    ("le", |a, b| f64::from(a <= b)),
    ("eq", |a, b| f64::from(a == b)),
    ("neq", |a, b| f64::from(a != b)),
];

/// A formula such as `sin(x) / x`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Formula {
    text: String,
    /// In postfix order.
    steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Step {
    Number(f64),
    Variable(Side, usize),
    Unary(usize),
    Binary(usize),
}

struct Reader<'a> {
    rest: &'a str,
    steps: Vec<Step>,
    find: &'a dyn Fn(&str) -> Option<(Side, usize)>,
}

impl Formula {
    /// `find` gives the variable with a name.
    pub(super) fn parse(
        text: &str,
        find: &dyn Fn(&str) -> Option<(Side, usize)>,
    ) -> Result<Self, String> {
        if text.len() > MOST_BYTES {
            return Err(format!("a formula has at most {MOST_BYTES} characters"));
        }
        let mut reader = Reader { rest: text, steps: Vec::new(), find };
        reader.sum(0)?;
        match reader.rest.trim() {
            "" => Ok(Self {
                text: text.split_whitespace().collect::<Vec<_>>().join(" "),
                steps: reader.steps,
            }),
            _ => Err(reader.unexpected("an operator")),
        }
    }

    /// As it was written.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// NaN if it reads an output that has no value.
    pub(super) fn value(&self, inputs: &[f64], outputs: &[Option<f64>]) -> f64 {
        let mut stack = Vec::new();
        let mut take = |step: &Step| {
            let value = match *step {
                Step::Number(number) => number,
                Step::Variable(Side::Input, at) => *inputs.get(at)?,
                Step::Variable(Side::Output, at) => (*outputs.get(at)?)?,
                Step::Unary(at) => UNARY.get(at)?.1(stack.pop()?),
                Step::Binary(at) => {
                    let right = stack.pop()?;
                    BINARY.get(at)?.1(stack.pop()?, right)
                }
            };
            stack.push(value);
            Some(value).filter(|value| !value.is_nan())
        };
        self.steps.iter().try_fold(f64::NAN, |_, step| take(step)).unwrap_or(f64::NAN)
    }
}

impl Reader<'_> {
    fn sum(&mut self, depth: usize) -> Result<(), String> {
        self.chain(&["+", "-"], &|reader| {
            reader.chain(&["*", "/", "%"], &|reader| reader.signed(depth))
        })
    }

    /// Operands between operators that bind from the left.
    fn chain(
        &mut self,
        operators: &[&str],
        operand: &dyn Fn(&mut Self) -> Result<(), String>,
    ) -> Result<(), String> {
        operand(self)?;
        while let Some(operator) = operators.iter().find(|operator| self.take(operator)) {
            operand(self)?;
            self.steps.extend(place(&BINARY, operator).map(Step::Binary));
        }
        Ok(())
    }

    fn signed(&mut self, depth: usize) -> Result<(), String> {
        if depth > MOST_DEPTH {
            return Err(format!("a formula nests at most {MOST_DEPTH} deep"));
        } else if self.take("-") || self.take("~") {
            self.signed(depth + 1)?;
            self.steps.extend(place(&UNARY, "-").map(Step::Unary));
            return Ok(());
        }
        self.atom(depth)?;
        if self.take("^") {
            self.signed(depth + 1)?;
            self.steps.extend(place(&BINARY, "^").map(Step::Binary));
        }
        Ok(())
    }

    fn atom(&mut self, depth: usize) -> Result<(), String> {
        if self.take("(") {
            return self.sum(depth + 1).and_then(|()| self.expect(")"));
        }
        let word = self.word();
        if word.is_empty() {
            return Err(self.unexpected("a number or a name"));
        }
        let step = if self.take("(") {
            let call =
                place(&UNARY, &word).map(Step::Unary).or(place(&BINARY, &word).map(Step::Binary));
            let call = call.ok_or_else(|| format!("the function {word:?} is not supported"))?;
            self.sum(depth + 1)?;
            if matches!(call, Step::Binary(_)) {
                self.expect(",").and_then(|()| self.sum(depth + 1))?;
            }
            self.expect(")").map(|()| call)?
        } else if let Some((side, at)) = (self.find)(&word) {
            Step::Variable(side, at)
        } else {
            let number = if word == "pi" { Some(std::f64::consts::PI) } else { word.parse().ok() };
            let unknown = || format!("{word:?} is no number, input or earlier output");
            Step::Number(number.filter(|number: &f64| number.is_finite()).ok_or_else(unknown)?)
        };
        self.steps.push(step);
        Ok(())
    }

    /// A name, or a number with its exponent.
    fn word(&mut self) -> String {
        let text = self.rest.trim_start();
        let is_number = text.starts_with(|c: char| c.is_ascii_digit() || c == '.');
        let is_inside = |&(at, c): &(usize, char)| {
            c.is_ascii_alphanumeric()
                || "_.".contains(c)
                || (is_number && "+-".contains(c) && text[..at].ends_with(['e', 'E']))
        };
        let word;
        (word, self.rest) = text.split_at(text.char_indices().take_while(is_inside).count());
        word.into()
    }

    fn take(&mut self, sign: &str) -> bool {
        self.rest.trim_start().strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, sign: &str) -> Result<(), String> {
        if self.take(sign) { Ok(()) } else { Err(self.unexpected(&format!("{sign:?}"))) }
    }

    fn unexpected(&self, wanted: &str) -> String {
        match self.rest.trim().chars().take(20).collect::<String>() {
            rest if rest.is_empty() => format!("expected {wanted} before the end of the formula"),
            rest => format!("expected {wanted} in the formula, found {rest:?}"),
        }
    }
}

fn place<F>(functions: &[(&str, F)], name: &str) -> Option<usize> {
    functions.iter().position(|(known, _)| *known == name)
}

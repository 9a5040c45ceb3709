//! Reads one rule in words. Our own format, FLL and FCL all write them alike.

use super::builder::{Builder, Parsed, choose, unknown};
use super::tokens::Tokens;
use super::{
    Clause, Conclusion, FuzzyRule, Hedge, MOST_DEPTH, Premise, Prototype, Side, Statement,
};

impl Builder {
    /// `IF premise THEN conclusions`, or `ALWAYS conclusions`, up to any weight.
    pub(super) fn sentence(&mut self, tokens: &mut Tokens<'_>) -> Parsed<FuzzyRule> {
        let premise = if tokens.take("always") {
            Premise::ALWAYS
        } else {
            tokens.expect("if")?;
            let premise = match tokens.has_keyword("near") {
                true => Premise::Near(self.prototype(tokens)?),
                false => self.any(tokens, 0)?.into_premise(),
            };
            tokens.expect("then").map(|()| premise)?
        };
        let mut rule = FuzzyRule::new(premise, vec![self.conclusion(tokens)?]);
        while tokens.take("and") || (tokens.is_foreign() && tokens.take(",")) {
            rule.conclusions.push(self.conclusion(tokens)?);
        }
        if tokens.take("with") {
            rule.weight = tokens.number()?;
        }
        Ok(rule)
    }

    /// AND binds more tightly than OR.
    fn any(&self, tokens: &mut Tokens<'_>, depth: usize) -> Parsed<Clause> {
        let all = |tokens: &mut Tokens<'_>| {
            joined(tokens, "and", Clause::All, |tokens| self.part(tokens, depth))
        };
        joined(tokens, "or", Clause::Any, all)
    }

    fn part(&self, tokens: &mut Tokens<'_>, depth: usize) -> Parsed<Clause> {
        if depth > MOST_DEPTH {
            return Err(format!("brackets nest at most {MOST_DEPTH} deep"));
        } else if tokens.take("not") {
            return Ok(Clause::Not(self.part(tokens, depth + 1)?.into()));
        } else if tokens.take_bracket_of_clause() {
            let inner = self.any(tokens, depth + 1)?;
            return tokens.expect(")").map(|()| inner);
        }
        let has_bracket = tokens.take("(");
        let name = tokens.name()?;
        if has_bracket {
            tokens.expect(")")?;
        }
        let (side, variable) =
            match (self.find(Side::Input, &name), self.lookup(Side::Output, &name)) {
                (Err(_), Some(output)) => (Side::Output, output),
                (input, _) => (Side::Input, input?),
            };
        if !tokens.take("is") {
            return Err(tokens.unexpected(if tokens.is_foreign() {
                "\"is\""
            } else {
                "\"is\" or \"near\""
            }));
        }
        Ok(match self.hedged_term(side, variable, tokens)? {
            (hedges, Some(term)) => Clause::Is(Statement { side, variable, term, hedges }),
            (hedges, None) if Hedge::apply(&hedges, 1.0) > 0.5 => Clause::All(Vec::new()),
            (_, None) => Clause::Not(Clause::All(Vec::new()).into()),
        })
    }

    /// The term is `None` for `any`, which everything is. A term's own name may begin with a hedge.
    fn hedged_term(
        &self,
        side: Side,
        variable: usize,
        tokens: &mut Tokens<'_>,
    ) -> Parsed<(Vec<Hedge>, Option<usize>)> {
        let mut hedges = Vec::new();
        while hedges.len() <= MOST_DEPTH {
            if tokens.take("not") {
                hedges.push(Hedge::Not);
                continue;
            }
            let name = tokens.name()?;
            let mut rest = name.as_str();
            while hedges.len() <= MOST_DEPTH {
                let (first, after) = rest.split_once(' ').unwrap_or((rest, ""));
                match (self.lookup_term(side, variable, rest), Hedge::named(first)) {
                    (Some(term), _) => return Ok((hedges, Some(term))),
                    _ if rest.eq_ignore_ascii_case("any") => return Ok((hedges, None)),
                    (_, Some(hedge)) => hedges.push(hedge),
                    (_, None) => return Err(self.no_term(side, variable, rest)),
                }
                rest = after;
                if rest.is_empty() {
                    break;
                }
            }
        }
        Err(format!("a term has at most {MOST_DEPTH} hedges"))
    }

    fn prototype(&self, tokens: &mut Tokens<'_>) -> Parsed<Prototype> {
        let inputs = tokens.list(|tokens| self.find(Side::Input, &tokens.name()?))?;
        tokens.take("is");
        tokens.expect("near")?;
        let (centre, (), widths) =
            (tokens.list(Tokens::number)?, tokens.expect("within")?, tokens.list(Tokens::number)?);
        if [centre.len(), widths.len()] != [inputs.len(); 2]
            || widths.iter().any(|&width| width <= 0.0)
        {
            return Err(
                "each input needs a centre, and a width above 0; decimals take a point".into()
            );
        }
        let is_cauchy = tokens.take("by")
            && choose("shape", &tokens.word()?, &[("gaussian", false), ("cauchy", true)])?;
        let axes = centre.into_iter().zip(widths).map(|(centre, width)| [centre, width]);
        Ok(Prototype { axes: inputs.into_iter().zip(axes).collect(), is_cauchy })
    }

    fn conclusion(&mut self, tokens: &mut Tokens<'_>) -> Parsed<(usize, Conclusion)> {
        self.count(1, 0)?;
        let name = tokens.name()?;
        if tokens.take("=") {
            return Ok((self.find(Side::Output, &name)?, Conclusion::Linear(self.sum(tokens)?)));
        } else if !tokens.take("is") {
            return Err(tokens.unexpected("\"is\" or \"=\""));
        }
        match &self.base.target {
            Some(target) if target.to_lowercase() == name.to_lowercase() => {
                Ok((self.find(Side::Output, &tokens.name()?)?, Conclusion::Class))
            }
            Some(target) => Err(unknown("output", &name, [target.as_str()].into_iter())),
            None => {
                let output = self.find(Side::Output, &name)?;
                let (hedges, term) = self.hedged_term(Side::Output, output, tokens)?;
                let term = term.ok_or("a conclusion needs a term, not \"any\"")?;
                Ok((output, Conclusion::hedged(hedges, term)))
            }
        }
    }

    /// The intercept and slopes of a sum such as `3 - 0.5 * Flow + Level`.
    pub(super) fn sum(&mut self, tokens: &mut Tokens<'_>) -> Parsed<Vec<f64>> {
        let (mut coefficients, mut next) = (vec![0.0], tokens.sign().or(Some(1.0)));
        while let Some(sign) = next {
            let number = tokens.unsigned();
            let at = match number.is_none() || tokens.take("*") {
                true => 1 + self.find(Side::Input, &tokens.name()?)?,
                false => 0,
            };
            if let Some(input) =
                self.base.inputs.get(at.wrapping_sub(1)).filter(|input| !input.levels.is_empty())
            {
                return Err(format!(
                    "{:?} is a category, and so cannot be part of a sum",
                    input.name
                ));
            }
            let factor = if number.is_none() && tokens.take("*") {
                tokens.number()?
            } else {
                number.unwrap_or(1.0)
            };
            coefficients.resize(coefficients.len().max(at + 1), 0.0);
            coefficients[at] += sign * factor;
            next = tokens.sign();
        }
        self.count(0, coefficients.len()).map(|()| coefficients)
    }
}

fn joined(
    tokens: &mut Tokens<'_>,
    word: &str,
    join: fn(Vec<Clause>) -> Clause,
    part: impl Fn(&mut Tokens<'_>) -> Parsed<Clause>,
) -> Parsed<Clause> {
    let mut parts = vec![part(tokens)?];
    while tokens.take(word) {
        parts.push(part(tokens)?);
    }
    Ok(if parts.len() == 1 { parts.remove(0) } else { join(parts) })
}

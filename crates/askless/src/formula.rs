//! Formulas, as in `--constraint`, `--cost` and `--value`.
//!
//! `^` binds tightest and to the right, so `-2^2` is −4 and `2^3^2` is 512. A comparison in brackets is 1 or 0.

use std::collections::VecDeque;

use crate::settings::number;

/// The most brackets, signs and powers within each other, and the most parts of a formula.
const DEEPEST: usize = 64;
const LONGEST: usize = 2048;
/// Each link of a chain of comparisons has its own copy of the names, so their length counts too.
const MOST_BYTES: usize = 32_768;

/// The value of a name.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Argument<'a> {
    /// A number, or a category that is written as one.
    Number(f64),
    /// A category, or a cell of text.
    Text(&'a str),
}

type Unary = fn(f64) -> f64;
type Binary = fn(f64, f64) -> f64;

/// Longer signs before those that begin them.
const SIGNS: [&str; 16] =
    ["**", "<=", ">=", "==", "!=", "<", ">", "=", "+", "-", "*", "/", "^", "(", ")", ","];
const COMPARISONS: [(&str, Binary); 6] = [
    ("<", |a, b| f64::from(a < b)),
    ("<=", |a, b| f64::from(a <= b)),
    (">", |a, b| f64::from(a > b)),
    (">=", |a, b| f64::from(a >= b)),
    ("==", |a, b| f64::from(a == b)),
    ("!=", |a, b| f64::from(a != b)),
];
const SUMS: [(&str, Binary); 2] = [("+", |a, b| a + b), ("-", |a, b| a - b)];
const PRODUCTS: [(&str, Binary); 2] = [("*", |a, b| a * b), ("/", |a, b| a / b)];
const FUNCTIONS: [(&str, Unary); 12] = [
    ("abs", f64::abs),
    ("sqrt", f64::sqrt),
    ("exp", f64::exp),
    ("ln", f64::ln),
    ("log", f64::ln),
    ("log10", f64::log10),
    ("sin", f64::sin),
    ("cos", f64::cos),
    ("tan", f64::tan),
    ("tanh", f64::tanh),
    ("floor", f64::floor),
    ("ceil", f64::ceil),
];
/// These take two values or more. An empty cell stays unknown.
const FOLDS: [(&str, Binary); 2] = [
    ("min", |a, b| if a < b || a.is_nan() { a } else { b }),
    ("max", |a, b| if a > b || a.is_nan() { a } else { b }),
];

#[derive(Debug, Clone, PartialEq)]
enum Token {
    Number(f64),
    Name(String),
    Text(String),
    Sign(&'static str),
}

#[derive(Debug, Clone)]
enum Node {
    Number(f64),
    /// A position among the formula's names.
    Name(usize),
    /// 1 if that name has this text.
    Is(usize, String),
    Unary(Unary, Box<Node>),
    /// The first, combined with each of the others in turn.
    Chain(Box<Node>, Vec<(Binary, Node)>),
}

impl Node {
    fn binary(operation: Binary, left: Self, right: Self) -> Self {
        Self::Chain(left.into(), vec![(operation, right)])
    }

    fn value(&self, arguments: &[Argument<'_>]) -> f64 {
        match self {
            Self::Number(value) => *value,
            Self::Name(at) => {
                if let Argument::Number(value) = arguments[*at] {
                    value
                } else {
                    f64::NAN
                }
            }
            Self::Is(at, text) => f64::from(match arguments[*at] {
                Argument::Number(value) => number(text) == Some(value),
                Argument::Text(own) => own == text,
            }),
            Self::Unary(function, inner) => function(inner.value(arguments)),
            Self::Chain(first, rest) => {
                rest.iter().fold(first.value(arguments), |left, (operation, right)| {
                    operation(left, right.value(arguments))
                })
            }
        }
    }
}

/// A formula that has been read.
#[derive(Debug, Clone)]
pub(crate) struct Formula {
    root: Node,
    /// Its names, in the order in which their values are to be given.
    pub names: Vec<String>,
    /// Each use of a name, by its position: as a number, or compared with this text.
    pub uses: Vec<(usize, Option<String>)>,
}

impl Formula {
    pub fn read(text: &str) -> Result<Self, String> {
        let mut parser = Parser::new(text)?;
        let root = parser.comparison()?;
        parser.finish(root)
    }

    /// A chain of comparisons, such as `1 <= a + b < 8`: for each, its left side less its right, and its sign.
    pub fn read_comparisons(text: &str) -> Result<Vec<(Self, &'static str)>, String> {
        let mut parser = Parser::new(text)?;
        if let Some(test) = parser.text_test()? {
            return Ok(vec![(parser.finish(Node::binary(SUMS[1].1, test, Node::Number(1.0)))?, ">=")]);
        }
        let (mut left, mut links) = (parser.sum()?, Vec::new());
        while let Some((sign, _)) = parser.take_one_of(&COMPARISONS) {
            let right = parser.sum()?;
            links.push((Node::binary(SUMS[1].1, std::mem::replace(&mut left, right.clone()), right), sign));
        }
        let whole = parser.finish(left)?;
        if links.is_empty() {
            return Err("it compares nothing; write it like a + b <= 8".into());
        }
        Ok(links.into_iter().map(|(root, sign)| (Self { root, ..whole.clone() }, sign)).collect())
    }

    /// `arguments` has a value for each name.
    pub fn value(&self, arguments: &[Argument<'_>]) -> f64 {
        self.root.value(arguments)
    }

    /// The name that is the whole formula, if one is.
    pub fn only_name(&self) -> Option<&str> {
        matches!(self.root, Node::Name(_)).then(|| self.names[0].as_str())
    }
}

fn tokens(mut text: &str) -> Result<Vec<Token>, String> {
    if text.len() > MOST_BYTES {
        return Err(format!("it has more than {MOST_BYTES} bytes"));
    }
    let mut tokens = Vec::new();
    while let Some(first) = {
        text = text.trim_start();
        text.chars().next()
    } {
        let end_of = |goes_on: &dyn Fn(usize, char) -> bool| {
            text.char_indices().find(|&(at, next)| !goes_on(at, next)).map_or(text.len(), |(at, _)| at)
        };
        let (token, length) = if let Some(&sign) = SIGNS.iter().find(|sign| text.starts_with(**sign)) {
            (
                Token::Sign(match sign {
                    "**" => "^",
                    "=" => "==",
                    sign => sign,
                }),
                sign.len(),
            )
        } else if let '"' | '\'' | '`' = first {
            let (quoted, _) = text[1..].split_once(first).ok_or(format!("a {first} is not closed"))?;
            (if first == '`' { Token::Name } else { Token::Text }(quoted.into()), quoted.len() + 2)
        } else if first.is_ascii_digit() || first == '.' {
            let signs_exponent =
                |at: usize, next: char| "+-".contains(next) && text[..at].ends_with(['e', 'E']);
            let end = end_of(&|at, next| next.is_alphanumeric() || next == '.' || signs_exponent(at, next));
            (Token::Number(number(&text[..end]).ok_or(format!("{} is not a number", &text[..end]))?), end)
        } else if first.is_alphabetic() || first == '_' {
            let end = end_of(&|_, next| next.is_alphanumeric() || "_.".contains(next));
            (Token::Name(text[..end].into()), end)
        } else {
            return Err(format!("{first} has no meaning here; a name with such a sign goes in `backticks`"));
        };
        tokens.push(token);
        text = &text[length..];
        if tokens.len() > LONGEST {
            return Err(format!("it has more than {LONGEST} parts"));
        }
    }
    Ok(tokens)
}

struct Parser {
    tokens: VecDeque<Token>,
    names: Vec<String>,
    uses: Vec<(usize, Option<String>)>,
    depth: usize,
}

impl Parser {
    fn new(text: &str) -> Result<Self, String> {
        Ok(Self { tokens: tokens(text)?.into(), names: Vec::new(), uses: Vec::new(), depth: 0 })
    }

    fn finish(mut self, root: Node) -> Result<Formula, String> {
        match self.tokens.pop_front() {
            None => Ok(Formula { root, names: self.names, uses: self.uses }),
            extra => Err(misplaced(extra)),
        }
    }

    fn take(&mut self, sign: &'static str) -> bool {
        self.tokens.pop_front_if(|next| *next == Token::Sign(sign)).is_some()
    }

    fn take_one_of(&mut self, table: &[(&'static str, Binary)]) -> Option<(&'static str, Binary)> {
        table.iter().copied().find(|(sign, _)| self.take(sign))
    }

    fn position(&mut self, name: String, text: Option<String>) -> usize {
        let at = self.names.iter().position(|known| *known == name).unwrap_or(self.names.len());
        self.names.extend((at == self.names.len()).then_some(name));
        self.uses.push((at, text));
        at
    }

    /// `name == "text"` or `name != "text"`, if that comes next.
    fn text_test(&mut self) -> Result<Option<Node>, String> {
        let (Some(Token::Name(name)), Some(&Token::Sign(sign)), Some(Token::Text(text))) =
            (self.tokens.front(), self.tokens.get(1), self.tokens.get(2))
        else {
            return Ok(None);
        };
        let (name, text) = (name.clone(), text.clone());
        self.tokens.drain(..3);
        let test = Node::Is(self.position(name, Some(text.clone())), text.clone());
        match sign {
            "==" => Ok(Some(test)),
            "!=" => Ok(Some(Node::Unary(|is| 1.0 - is, test.into()))),
            _ => Err(format!("\"{text}\" can only be compared by == or !=")),
        }
    }

    fn comparison(&mut self) -> Result<Node, String> {
        if let Some(test) = self.text_test()? {
            return Ok(test);
        }
        let left = self.sum()?;
        let Some((_, comparison)) = self.take_one_of(&COMPARISONS) else { return Ok(left) };
        Ok(Node::binary(comparison, left, self.sum()?))
    }

    fn chain(
        &mut self,
        table: &[(&'static str, Binary)],
        part: fn(&mut Self) -> Result<Node, String>,
    ) -> Result<Node, String> {
        let (first, mut rest) = (part(self)?, Vec::new());
        while let Some((_, operation)) = self.take_one_of(table) {
            rest.push((operation, part(self)?));
        }
        Ok(if rest.is_empty() { first } else { Node::Chain(first.into(), rest) })
    }

    fn sum(&mut self) -> Result<Node, String> {
        self.chain(&SUMS, |parser| parser.chain(&PRODUCTS, Self::signed))
    }

    /// All nesting passes through here.
    fn signed(&mut self) -> Result<Node, String> {
        self.depth += 1;
        let node = if self.depth > DEEPEST {
            return Err(format!("it is nested more than {DEEPEST} deep"));
        } else if self.take("-") {
            Node::Unary(|value| -value, self.signed()?.into())
        } else if self.take("+") {
            self.signed()?
        } else {
            let base = self.atom()?;
            if self.take("^") { Node::binary(f64::powf, base, self.signed()?) } else { base }
        };
        self.depth -= 1;
        Ok(node)
    }

    fn atom(&mut self) -> Result<Node, String> {
        let node = match self.tokens.pop_front() {
            Some(Token::Number(value)) => return Ok(Node::Number(value)),
            Some(Token::Name(name)) if self.take("(") => self.call(&name)?,
            Some(Token::Name(name)) => return Ok(Node::Name(self.position(name, None))),
            Some(Token::Sign("(")) => self.comparison()?,
            other => return Err(misplaced(other)),
        };
        if self.take(")") { Ok(node) } else { Err(misplaced(self.tokens.pop_front())) }
    }

    fn call(&mut self, name: &str) -> Result<Node, String> {
        if let Some(&(_, fold)) = FOLDS.iter().find(|fold| fold.0 == name) {
            return self.chain(&[(",", fold)], Self::comparison);
        }
        let known = || {
            FUNCTIONS.iter().map(|each| each.0).chain(FOLDS.map(|each| each.0)).collect::<Vec<_>>().join(", ")
        };
        let function = FUNCTIONS.iter().find(|function| function.0 == name);
        Ok(Node::Unary(
            function.ok_or_else(|| format!("{name} is not a function ({})", known()))?.1,
            self.comparison()?.into(),
        ))
    }
}

fn misplaced(token: Option<Token>) -> String {
    match token {
        None => "it ends too soon".into(),
        Some(Token::Number(value)) => format!("{value} is out of place"),
        Some(Token::Name(name)) => format!("{name} is out of place; a name with a space goes in `backticks`"),
        Some(Token::Text(text)) => {
            format!("\"{text}\" is out of place; text is compared as in solvent == \"water\"")
        }
        Some(Token::Sign(sign)) => format!("{sign} is out of place"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signs_and_powers_bind_as_in_mathematics() {
        let cases = [
            ("-2^2", -4.0),
            ("2^3^2", 512.0),
            ("2**-1 * 3", 1.5),
            ("8 - 3 - 2 + 12/3/2", 5.0),
            ("1e-3*1E+3 + max(1, x, -5) * (x > 2)", 4.0),
            ("-sqrt(`x`^2) + (x == \"3.0\") + (x != '3')", -2.0),
        ];
        for (text, expected) in cases {
            assert_eq!(Formula::read(text).unwrap().value(&[Argument::Number(3.0)]), expected, "{text}");
        }
    }

    #[test]
    fn what_is_malformed_or_too_deep_is_refused() {
        let (deep, long) = ("(".repeat(100) + "1" + &")".repeat(100), "-".repeat(100_000) + "1");
        for text in
            ["", "2x", "1 +", "(1", "1)", "a b", "f(1)", "abs(1, 2)", "'a", "1 < 2 < 3", "é$", &deep, &long]
        {
            assert!(Formula::read(text).is_err(), "{text}");
        }
    }
}

//! Reads a formula by recursive descent, and works out its constant parts on the way.

use std::iter::once;

use super::arithmetic::{Function, Operator};
use super::tokens::{Kind, Token};
use super::{Expression, Formula, Measure, Span, Variable};
use crate::diagnostic::suggestion;
use crate::{
    Diagnostic, Effects, Number, Place, Range, Ref, Source, Target, Value, Word, limits, text,
};

/// From the loosest to the tightest.
const PRECEDENCE: [&[(&str, Operator)]; 3] = {
    use Operator::*;
    [
        &[
            ("<", Less),
            ("<=", AtMost),
            (">", Greater),
            (">=", AtLeast),
            ("==", Equal),
            ("!=", Unequal),
        ],
        &[("+", Add), ("-", Subtract)],
        &[("*", Multiply), ("/", Divide), ("%", Remainder)],
    ]
};

/// What names mean where a formula stands.
pub(crate) struct Names<'a> {
    pub is_param: &'a dyn Fn(&str) -> bool,
    pub tick_rate: u32,
    pub span: Span,
}

/// What is wrong, and at which character. It is placed only if it is reported, since that scans the file.
#[derive(Debug)]
pub(crate) struct FormulaError {
    column: usize,
    message: String,
    hint: Option<String>,
}

impl FormulaError {
    fn at(token: Token, message: impl Into<String>) -> Self {
        Self { column: token.column, message: message.into(), hint: None }
    }

    fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// `string` is where the formula is written.
    pub fn placed(self, string: &Place) -> Diagnostic {
        let mut error = string.character(self.column).error(self.message);
        error.hint = self.hint;
        error
    }
}

type Parsed<T = Expression> = Result<T, FormulaError>;

/// Its variables have yet to be linked. Any name that isn't built in is taken for a param.
pub(crate) fn parse(text: &str, range: Range, names: Names) -> Parsed<Formula> {
    let mut parser =
        Parser { text, names, token: Token::first(text), depth: 0, variables: Vec::new() };
    let root = parser.operation(0)?;
    if parser.token.kind != Kind::End {
        return Err(parser.unexpected("an operator"));
    }
    let variables = parser.variables;
    Ok(Formula {
        text: text.into(),
        range,
        sample: None,
        variables,
        effects: Effects::default(),
        root,
    })
}

/// The value of a formula that stands where there is no actor to read anything, as in `params`.
pub(crate) fn work_out(text: &str) -> Result<Number, String> {
    let names = Names { is_param: &|_| true, tick_rate: 1, span: Span::State };
    let at = |column: usize| format!("at character {} of this formula", column + 1);
    let formula = parse(text, Range::Any, names)
        .map_err(|error| format!("{}, {}", error.message, at(error.column)))?;
    match (formula.constant(), formula.variables.first()) {
        (Some(Ok(number)), _) => Ok(number),
        (_, Some((_, variable))) => Err(format!(
            "expected a number, or a formula of numbers alone, which can't read `{variable}`"
        )),
        _ => Err(Number::out_of_range()),
    }
}

struct Parser<'a> {
    text: &'a str,
    names: Names<'a>,
    /// The next to be read.
    token: Token<'a>,
    depth: usize,
    variables: Vec<(usize, Variable)>,
}

impl<'a> Parser<'a> {
    fn advance(&mut self) -> Token<'a> {
        let next = self.token.next(self.text);
        std::mem::replace(&mut self.token, next)
    }

    fn accept(&mut self, symbol: &str) -> bool {
        let is_there = self.token.text == symbol;
        if is_there {
            self.advance();
        }
        is_there
    }

    fn expect(&mut self, symbol: &str) -> Parsed<()> {
        if self.accept(symbol) { Ok(()) } else { Err(self.unexpected(&format!("`{symbol}`"))) }
    }

    fn unexpected(&self, wanted: &str) -> FormulaError {
        let Token { kind, text, .. } = self.token;
        let found = match kind {
            Kind::End => "the end of the formula".into(),
            _ => format!("`{}`", text.chars().take(40).collect::<String>()),
        };
        let hint = match (text, kind) {
            ("=", _) => "to compare, use `==`",
            ("&&" | "&" | "and", _) => {
                "use `All([Is(…), Is(…)])`, or multiply: `(a > 0) * (b > 0)`"
            }
            ("||" | "|" | "or", _) => "use `Any([Is(…), Is(…)])`, or add: `(a > 0) + (b > 0)`",
            ("!", _) => "use `Not(Is(…))`, or compare: `a == 0`",
            ("^" | "**", _) => "multiply, as in `a * a`, or use `sqrt`",
            ("?", _) => "a comparison gives 1 or 0, so multiply by it: `2 + 3 * (hp < 5)`",
            ("\"", _) => "inside a formula, use single quotes",
            (_, Kind::End) if wanted == "`)`" => "close the bracket",
            (")", _) if self.depth == 0 => "this bracket was never opened",
            _ if wanted == "a value" => "put a number, a param or a function here",
            (_, Kind::Number | Kind::Name) | ("(", _) => "to multiply, use `*`",
            _ => "the operators are + - * / % < <= > >= == !=",
        };
        FormulaError::at(self.token, format!("expected {wanted}, found {found}")).hint(hint)
    }

    /// Operands with the operators of one level of [`PRECEDENCE`] between them.
    fn operation(&mut self, level: usize) -> Parsed {
        let Some(operators) = PRECEDENCE.get(level) else { return self.operand() };
        let first = self.operation(level + 1)?;
        let mut rest = Vec::new();
        while let Some(&(_, operator)) = operators.iter().find(|it| it.0 == self.token.text) {
            if level == 0 && !rest.is_empty() {
                let error = FormulaError::at(self.token, "comparisons can't be chained");
                return Err(error.hint("multiply them: `(1 < a) * (a < 3)`"));
            }
            self.advance();
            rest.push((operator, self.operation(level + 1)?));
        }
        Ok(chain(first, rest))
    }

    fn operand(&mut self) -> Parsed {
        let token = self.token;
        match (token.kind, token.text) {
            (Kind::Number, _) => number(self.advance()),
            (Kind::Name, _) => {
                self.advance();
                match self.token.text {
                    "(" => self.nested(|parser| parser.call(token)),
                    _ => self.name(token),
                }
            }
            (_, "-") => Ok(call(Function::Negate, self.nested(Self::operand)?)),
            (_, "+") => self.nested(Self::operand),
            (_, "(") => self.nested(|parser| {
                let inside = parser.operation(0)?;
                parser.expect(")").map(|()| inside)
            }),
            _ => Err(self.unexpected("a value")),
        }
    }

    /// Reads what follows an opening bracket or a sign.
    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        if self.depth == limits::NESTING {
            let error = FormulaError::at(self.token, text::too_deep());
            return Err(error.hint("work out a part of it with `Set`, and read that param"));
        }
        self.advance();
        self.depth += 1;
        let inside = read(self);
        self.depth -= 1;
        inside
    }

    fn variable(&mut self, token: Token, variable: Variable) -> Expression {
        self.variables.push((token.column, variable));
        Expression::Variable(self.variables.len() - 1)
    }

    fn name(&mut self, token: Token) -> Parsed {
        let variable = match token.text {
            name if (self.names.is_param)(name) => Variable::Param(name.into()),
            "time" => Variable::Time(self.names.span),
            "age" => Variable::Age,
            "index" => Variable::Index,
            "dt" => return Ok(Expression::Constant(1.0 / f64::from(self.names.tick_rate))),
            name if self.token.text == "." => {
                let error = FormulaError::at(self.token, "a formula has no `.` after a name");
                return Err(error.hint(format!("write `x({name})`, or `param({name}, 'name')`")));
            }
            name => Variable::Param(name.into()),
        };
        Ok(self.variable(token, variable))
    }

    /// From just after its opening bracket.
    fn call(&mut self, name: Token) -> Parsed {
        let Some(&Word { signature, .. }) = Formula::functions().find(|it| it.name == name.text)
        else {
            return Err(self.unknown_function(name));
        };
        let misuse = |token: Token| {
            let error = FormulaError::at(token, format!("wrong arguments for `{}`", name.text));
            error.hint(format!("write it as in `{signature}`"))
        };
        let measure = Measure::ALL.into_iter().find(|measure| measure.name() == name.text);
        let (first, variable) = match (measure, name.text) {
            (_, _) if self.token.text == ")" => return Err(misuse(self.token)),
            (Some(measure), _) => (self.token, Variable::Measure(measure, self.target()?)),
            (_, "count") => (self.token, Variable::Count(self.quoted(signature)?)),
            (_, "touches") => (self.token, Variable::Touches(self.quoted(signature)?)),
            (_, "custom") => {
                (self.token, Variable::Custom(self.quoted(signature)?, self.values()?))
            }
            (_, "param") => {
                let first = self.token;
                let target = self.target()?;
                if !self.accept(",") {
                    return Err(misuse(self.token));
                }
                (first, Variable::ParamOf(target, self.quoted(signature)?))
            }
            _ => {
                let arguments = self.arguments()?;
                return self.of_numbers(name, arguments).ok_or_else(|| misuse(name));
            }
        };
        if self.token.text == "," {
            return Err(misuse(self.token));
        }
        self.expect(")")?;
        Ok(self.variable(first, variable))
    }

    fn unknown_function(&self, name: Token) -> FormulaError {
        let hint = match name.text {
            "ceil" => Some("use `-floor(-a)`".into()),
            "pow" => Some("multiply, as in `a * a`, or use `sqrt`".into()),
            "if" => Some("a comparison gives 1 or 0, so multiply by it: `3 * (hp < 5)`".into()),
            "atan2" => Some("`angle(Player)` gives a target's bearing".into()),
            param if (self.names.is_param)(param) => Some("to multiply, use `*`".into()),
            other => suggestion(other, Formula::functions().map(|it| it.name)),
        };
        FormulaError { hint, ..FormulaError::at(name, format!("unknown function `{}`", name.text)) }
    }

    /// Up to and including the closing bracket.
    fn arguments(&mut self) -> Parsed<Vec<Expression>> {
        let mut arguments = vec![self.operation(0)?];
        while self.accept(",") {
            arguments.push(self.operation(0)?);
        }
        self.expect(")").map(|()| arguments)
    }

    /// Each that follows a comma, as text for the linker to make a formula of its own from.
    fn values(&mut self) -> Parsed<Vec<Value>> {
        let (mut values, variables) = (Vec::new(), self.variables.len());
        while self.accept(",") {
            let start = self.token.offset;
            self.operation(0)?;
            values
                .push(Value::Param(self.text[start..self.token.offset].trim().into(), Range::Any));
        }
        self.variables.truncate(variables);
        Ok(values)
    }

    /// `None` if the function takes another number of arguments.
    fn of_numbers(&mut self, name: Token, arguments: Vec<Expression>) -> Option<Expression> {
        let count = arguments.len();
        let mut rest = arguments.into_iter();
        let first = rest.next()?;
        Some(match (name.text, count) {
            ("abs", 1) => call(Function::Abs, first),
            ("floor", 1) => call(Function::Floor, first),
            ("round", 1) => call(Function::Round, first),
            ("sqrt", 1) => call(Function::Sqrt, first),
            ("sin", 1) => call(Function::Sin, first),
            ("cos", 1) => call(Function::Cos, first),
            ("min", 2..) => chain(first, rest.map(|it| (Operator::Min, it)).collect()),
            ("max", 2..) => chain(first, rest.map(|it| (Operator::Max, it)).collect()),
            ("clamp", 3) => {
                chain(first, [Operator::Max, Operator::Min].into_iter().zip(rest).collect())
            }
            ("random" | "roll", 2) => {
                let parts = [first, rest.next()?, self.variable(name, Variable::Draw(None))];
                Expression::Between { whole: name.text == "roll", parts: Box::new(parts) }
            }
            _ => return None,
        })
    }

    fn quoted<Id: Default>(&mut self, signature: &str) -> Parsed<Ref<Id>> {
        let inside = self.token.text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\''));
        let Some(inside) = inside else {
            let error = self.unexpected("a name in single quotes");
            return Err(error.hint(format!("write it as in `{signature}`")));
        };
        self.advance();
        Ok(inside.into())
    }

    /// A target is read as it is anywhere else, once its quotes are doubled.
    fn target(&mut self) -> Parsed<Target> {
        let first = self.token;
        if first.kind != Kind::Name {
            let error = self.unexpected("a target");
            return Err(error.hint("a target is such as `Player`, `Me` or `Nearest('tag')`"));
        }
        let mut last = self.advance();
        let mut open = 0;
        while self.token.kind != Kind::End && (open > 0 || self.token.text == "(") {
            last = self.advance();
            open += i64::from(last.text == "(") - i64::from(last.text == ")");
        }
        let written = &self.text[first.offset..last.offset + last.text.len()];
        let source = Source::new("", written.replace('\'', "\""));
        text::parse(&source).map_err(|error| {
            let offset = error.position().map_or(0, |position| source.offset(position));
            let single =
                |text: &str| text.replace('"', "'").replace("double quotes", "single quotes");
            FormulaError {
                column: first.column + source.text()[..offset].chars().count(),
                message: single(&error.message).replace("the file", "the formula"),
                hint: error.hint.as_deref().map(single),
            }
        })
    }
}

fn number(token: Token) -> Parsed {
    let Ok(value) = token.text.parse() else {
        let error = FormulaError::at(token, format!("`{}` is not a number", token.text));
        return Err(error.hint("a number has at most one `.`"));
    };
    let too_large = || FormulaError::at(token, Number::out_of_range());
    Number::from_f64(value).map(|_| Expression::Constant(value)).ok_or_else(too_large)
}

fn call(function: Function, argument: Expression) -> Expression {
    let Expression::Constant(value) = argument else {
        return Expression::Call(function, Box::new(argument));
    };
    let mut result = [value];
    function.apply(&mut result);
    Expression::Constant(result[0])
}

fn chain(mut first: Expression, mut rest: Vec<(Operator, Expression)>) -> Expression {
    let mut folded = 0;
    while let Expression::Constant(left) = &mut first
        && let Some(&(operator, Expression::Constant(right))) = rest.get(folded)
    {
        operator.apply(std::slice::from_mut(left), once(right));
        folded += 1;
    }
    rest.drain(..folded);
    if rest.is_empty() { first } else { Expression::Chain(Box::new(first), rest) }
}

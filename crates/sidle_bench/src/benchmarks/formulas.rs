//! One formula for many actors, each with values of its own, against two expression evaluators.
//!
//! Each peer compiles its formula once, and finds variables by a `match` on one-letter names.

use std::hint::black_box;

use evalexpr::{Context, EvalexprError, EvalexprResult};
use fasteval::{Compiler, Evaler};
use sidle::format::{Condition, Formula, Loader, MemoryFiles, Number, Param, Stream, Variable};
use sidle::{Level, Sim};

use crate::table::{MarkdownTable, ratio, time};
use crate::timing::{self, Workload};

const ACTORS: usize = 10_000;
const BATCH: usize = 64;

/// As Sidle, fasteval and evalexpr spell each. The peers' angles are in radians.
const CASES: [[&str; 3]; 5] = [
    ["a <= 1", "a <= 1", "a <= 1.0"],
    ["a * b / 8 + c", "a * b / 8 + c", "a * b / 8.0 + c"],
    [
        "3 + 2 * sin(a * 180)",
        "3 + 2 * sin(a * pi())",
        "3.0 + 2.0 * math::sin(a * 3.141592653589793)",
    ],
    [
        "clamp(a + (4 - b) * c, 0, 5)",
        "min(max(a + (4 - b) * c, 0), 5)",
        "min(max(a + (4.0 - b) * c, 0.0), 5.0)",
    ],
    [
        "sqrt(a * a + b * b) * cos(c * 90) + floor(c) % 2",
        "(a * a + b * b) ^ 0.5 * cos(c * (pi() / 2)) + (floor(c) % 2)",
        "math::sqrt(a * a + b * b) * math::cos(c * 1.5707963267948966) + floor(c) % 2.0",
    ],
];

/// Works out a formula for every actor, from its `a`, `b` and `c`.
struct Evaluator<'a, T, F> {
    actors: &'a [[f64; 3]],
    results: Vec<T>,
    evaluate: F,
}

impl<T, F: FnMut(&[[f64; 3]], &mut [T])> Workload for Evaluator<'_, T, F> {
    fn tick(&mut self) {
        (self.evaluate)(black_box(self.actors), &mut self.results);
    }
}

fn sidle(formula: &Formula) -> impl FnMut(&[[f64; 3]], &mut [Number]) {
    move |actors, results| {
        for (actors, results) in actors.chunks(BATCH).zip(results.chunks_mut(BATCH)) {
            formula.evaluate::<BATCH>(results, |variable, column| {
                let Variable::Param(param) = variable else { unreachable!() };
                let Param::Own(index) = param.id else { unreachable!() };
                column.iter_mut().zip(actors).for_each(|(lane, actor)| *lane = actor[index]);
            });
        }
    }
}

fn index_of(name: &str) -> Option<usize> {
    match name {
        "a" => Some(0),
        "b" => Some(1),
        "c" => Some(2),
        _ => None,
    }
}

fn fasteval(text: &str) -> impl FnMut(&[[f64; 3]], &mut [f64]) {
    let mut slab = fasteval::Slab::new();
    let parsed = fasteval::Parser::new().parse(text, &mut slab.ps).expect("a sound formula");
    let compiled = parsed.from(&slab.ps).compile(&slab.ps, &mut slab.cs);
    move |actors, results| {
        for (actor, result) in actors.iter().zip(results) {
            let mut variables = |name: &str, _: Vec<f64>| Some(actor[index_of(name)?]);
            *result = compiled.eval(&slab, &mut variables).expect("known variables");
        }
    }
}

/// Quicker than evalexpr's own `HashMapContext`.
struct Variables([evalexpr::Value; 3]);

impl Context for Variables {
    fn get_value(&self, name: &str) -> Option<&evalexpr::Value> {
        Some(&self.0[index_of(name)?])
    }

    fn call_function(&self, _: &str, _: &evalexpr::Value) -> EvalexprResult<evalexpr::Value> {
        Err(EvalexprError::FunctionIdentifierNotFound(String::new()))
    }

    fn are_builtin_functions_disabled(&self) -> bool {
        false
    }

    fn set_builtin_functions_disabled(&mut self, _: bool) -> EvalexprResult<()> {
        Err(EvalexprError::BuiltinFunctionsCannotBeDisabled)
    }
}

fn evalexpr(text: &str) -> impl FnMut(&[[f64; 3]], &mut [f64]) {
    let tree = evalexpr::build_operator_tree(text).expect("a sound formula");
    move |actors, results| {
        for (actor, result) in actors.iter().zip(results) {
            let variables = Variables(actor.map(evalexpr::Value::Float));
            *result = match tree.eval_with_context(&variables).expect("known variables") {
                evalexpr::Value::Boolean(holds) => f64::from(u8::from(holds)),
                value => value.as_number().expect("a number"),
            };
        }
    }
}

/// Each actor has a copy of its params, and reads the formula in a rule that does nothing.
fn level(formula: &str, actors: usize) -> Level {
    let text = format!(
        r#"(map: {:?}, actors: [(behaviour: "it", count: {actors})], behaviours: {{ "it": (
            params: {{ "a": 1, "b": 2, "c": 3 }},
            rules: [(when: All([Is("{formula}"), Signal("never")]), do: [Add("a", 1)])],
        ) }})"#,
        vec![".".repeat(128); 128]
    );
    let files = MemoryFiles::default().with("level.ron", text);
    Loader::new(files).level("level.ron").expect("a sound level")
}

fn formula_of(level: &Level) -> &Formula {
    let rule = &level.catalog()[level.behaviour_of(&level.starts()[0])].rules[0];
    let Condition::All(parts) = &rule.when else { unreachable!() };
    let Condition::Is(value) = &parts[0] else { unreachable!() };
    value.formula().expect("more than a constant")
}

pub fn run() -> MarkdownTable {
    let mut table = MarkdownTable::new(&[
        "formula",
        "Sidle",
        "fasteval",
        "ratio",
        "evalexpr",
        "ratio",
        "a whole tick",
    ]);
    let mut stream = Stream::new(1, "formulas", 1);
    let actors =
        &Vec::from_iter((0..ACTORS).map(|_| [(); 3].map(|()| stream.below(5000) as f64 / 1000.0)));
    for [own, fast, eval] in CASES {
        let level = level(own, ACTORS);
        let mut sim = Sim::new(level.clone()).expect("a sound level");
        let results = vec![Number::ZERO; ACTORS];
        let mut ours = Evaluator { actors, results, evaluate: sidle(formula_of(&level)) };
        let mut fast = Evaluator { actors, results: vec![0.0; ACTORS], evaluate: fasteval(fast) };
        let mut eval = Evaluator { actors, results: vec![0.0; ACTORS], evaluate: evalexpr(eval) };
        let times = timing::benchmark(&mut [&mut ours, &mut fast, &mut eval, &mut sim], 10, 5);
        for peer in [&fast.results, &eval.results] {
            let mut pairs = ours.results.iter().zip(peer);
            assert!(pairs.all(|(a, b)| (a.to_f64() - b).abs() < 1e-8), "`{own}` differs");
        }
        let allocations = allocation_counter::measure(|| sim.run_ticks(5)).count_total;
        assert_eq!(allocations, 0, "`{own}` allocates");
        let each = |index: usize| time(times[index] / ACTORS as f64);
        let against = |index: usize| ratio(times[index], times[0]);
        table.row([format!("`{own}`"), each(0), each(1), against(1), each(2), against(2), each(3)]);
    }
    table
}
